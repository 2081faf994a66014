/*
 * agg_desc.c
 *	  An AggDesc's form inside a CustomScan.
 *
 * An Aggref can be compiled only under core's Agg, so it is listed as a column
 * of the scan tuple, where nothing evaluates it.  Its arguments and FILTER go
 * in custom_exprs as well, the only place where core fixes their references
 * and notices their parameters.  The rest goes in custom_private.
 */
#include "postgres.h"

#include "nodes/extensible.h"

#include "plan/agg_desc.h"
#include "plan/registry.h"

enum
{
	PRIVATE_KEYS, /* for each key: column, operator, collation */
	PRIVATE_SETS,
	PRIVATE_GROUPING_CALLS,
	PRIVATE_NUMBERS,
	PRIVATE_TOP
};

enum
{
	NUMBER_HAS_GROUPING_SETS,
	NUMBER_NEEDS_INPUT,
	NUMBER_COLLIDE_HASHES,
	NUMBER_REFUSES_FILTERS,
	NUMBER_EXPECTED_GROUPS
};

/* The caller must list the aggregates in the scan tuple, in the same order. */
void
agg_desc_store(const AggDesc *desc, CustomScan *scan)
{
	const TopSpec *top = &desc->top;
	List *keys = NIL;
	ListCell *cell;

	for (int k = 0; k < desc->nkeys; k++)
		keys = lappend(keys, list_make3_oid(desc->keys[k].column,
											desc->keys[k].equality,
											desc->keys[k].collation));
	foreach(cell, desc->aggregates)
	{
		Aggref *aggref = lfirst_node(Aggref, cell);

		scan->custom_exprs = lappend(
			scan->custom_exprs, list_make2(aggref->args, aggref->aggfilter));
	}
	if (desc->nkeys == 0 && !desc->has_grouping_sets)
		scan->flags |= FLAG_ONE_GROUP;
	plan_set_description(
		scan, NODE_AGGREGATE,
		list_make5(keys, desc->sets, desc->grouping_calls,
				   list_make5_int(desc->has_grouping_sets, desc->needs_input,
								  desc->collide_hashes, desc->refuses_filters,
								  desc->expected_groups),
				   list_make5_oid(top->count, top->column, top->ordering,
								  top->collation, top->nulls_first)));
}

static List *
load_aggregates(const CustomScan *scan)
{
	int first =
		list_length(((Plan *) linitial(scan->custom_plans))->targetlist);
	List *aggregates = NIL;

	for (int a = 0; a < list_length(scan->custom_exprs); a++)
	{
		TargetEntry *listed = list_nth(scan->custom_scan_tlist, first + a);
		List *inputs = list_nth(scan->custom_exprs, a);
		Aggref *aggref = makeNode(Aggref);

		*aggref = *castNode(Aggref, listed->expr);
		aggref->args = linitial(inputs);
		aggref->aggfilter = lsecond(inputs);
		aggregates = lappend(aggregates, aggref);
	}
	return aggregates;
}

AggDesc *
agg_desc_load(const CustomScan *scan)
{
	AggDesc *desc = palloc0(sizeof(AggDesc));
	List *keys = list_nth(plan_description(scan), PRIVATE_KEYS);
	List *numbers = list_nth(plan_description(scan), PRIVATE_NUMBERS);
	List *top = list_nth(plan_description(scan), PRIVATE_TOP);

	desc->nkeys = list_length(keys);
	desc->keys = palloc(desc->nkeys * sizeof(KeySpec));
	for (int k = 0; k < desc->nkeys; k++)
	{
		List *key = list_nth(keys, k);

		desc->keys[k] = (KeySpec){(int) linitial_oid(key), lsecond_oid(key),
								  lthird_oid(key)};
	}
	desc->aggregates = load_aggregates(scan);
	desc->sets = list_nth(plan_description(scan), PRIVATE_SETS);
	desc->grouping_calls =
		list_nth(plan_description(scan), PRIVATE_GROUPING_CALLS);
	desc->has_grouping_sets = list_nth_int(numbers, NUMBER_HAS_GROUPING_SETS);
	desc->needs_input = list_nth_int(numbers, NUMBER_NEEDS_INPUT);
	desc->collide_hashes = list_nth_int(numbers, NUMBER_COLLIDE_HASHES);
	desc->refuses_filters = list_nth_int(numbers, NUMBER_REFUSES_FILTERS);
	desc->expected_groups = list_nth_int(numbers, NUMBER_EXPECTED_GROUPS);
	desc->top = (TopSpec){(int) linitial_oid(top), (int) lsecond_oid(top),
						  lthird_oid(top), lfourth_oid(top), llast_oid(top)};
	return desc;
}
