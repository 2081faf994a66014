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

/*
 * Make "scan" a BatchAggregate.  The caller must list the aggregates in the
 * scan tuple, in the order of desc->aggregates.
 */
void
agg_desc_store(const AggDesc *desc, CustomScan *scan)
{
	ListCell *cell;

	foreach(cell, desc->aggregates)
	{
		Aggref *aggref = lfirst_node(Aggref, cell);

		scan->custom_exprs = lappend(
			scan->custom_exprs, list_make2(aggref->args, aggref->aggfilter));
	}
	if (desc->nkeys == 0 && !desc->has_grouping_sets)
		scan->flags |= FLAG_ONE_GROUP;
	plan_set_description(
		scan, NODE_AGGREGATE, desc, sizeof(AggDesc),
		list_make3(pack_bytes(desc->keys, desc->nkeys * sizeof(KeySpec)),
				   desc->sets, desc->grouping_calls));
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

/* The description of a BatchAggregate's plan. */
AggDesc *
agg_desc_load(const CustomScan *scan)
{
	List *parts;
	AggDesc *desc = plan_description(scan, &parts);

	desc->keys = unpack_bytes(linitial(parts));
	desc->aggregates = load_aggregates(scan);
	desc->sets = lsecond(parts);
	desc->grouping_calls = lthird(parts);
	return desc;
}
