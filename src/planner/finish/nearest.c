/*
 * nearest.c
 *	  Finding out which rows of a search by inequalities are of use.
 *
 * An as-of lookup is written as ORDER BY with a LIMIT, or as min() or max().
 * Where core scans the table, its Sort or its aggregate stays, and gets the
 * nearest rows in the scan's order.  Where core has an index, we answer for the
 * LIMIT too.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/nbtree.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "agg/accumulator.h"
#include "base/settings.h"
#include "pg/node_traits.h"
#include "plan/agg_desc.h"
#include "planner/common/search_keys.h"
#include "planner/finish/repeats.h"
#include "planner/finish/searched_input.h"
#include "planner/finish/whole_table.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "rules/infallible.h"

#define MAX_NEAREST_ROWS 1000

/* Work for each row, as in whole_table.c. */
#define ORDER_WORK 0.15

/* The order in which a reader wants its rows. */
typedef struct WantedOrder
{
	Expr *key;
	Oid ordering;
	Oid collation;
} WantedOrder;

/* The number of rows that a plain LIMIT takes, or zero. */
static int
limit_count(const Plan *plan)
{
	const Limit *limit = (const Limit *) plan;
	const Const *count;

	if (plan == NULL || !IsA(plan, Limit) || limit->limitOffset != NULL ||
		limit->limitOption == LIMIT_OPTION_WITH_TIES)
		return 0;
	count = (const Const *) limit->limitCount;
	if (count == NULL || !IsA(count, Const) || count->constisnull ||
		(uint64) DatumGetInt64(count->constvalue) > MAX_NEAREST_ROWS)
		return 0;
	return (int) DatumGetInt64(count->constvalue);
}

/* Do the rows that are nearest to the probe come first in this order? */
static bool
approaches(const Inequality *inequality, WantedOrder wanted)
{
	Comparand stored = inequality->comparands[BUILD];
	Expr *value = strip_relabel(stored.expr);
	const FuncExpr *cast = (const FuncExpr *) value;

	/* Dates keep their order when they are made times. */
	if (IsA(cast, FuncExpr) &&
		(cast->funcid == F_TIMESTAMP_DATE ||
		 cast->funcid == F_TIMESTAMPTZ_DATE) &&
		exprType((Node *) wanted.key) == DATEOID)
	{
		value = strip_relabel(linitial(cast->args));
		stored.ordering = lookup_type_cache(DATEOID, TYPECACHE_LT_OPR)->lt_opr;
	}
	return stored.part == PART_WHOLE && !stored.null_passes &&
		   !inequality->comparands[STREAM].null_passes &&
		   equal(value, strip_relabel(wanted.key)) &&
		   wanted.collation == inequality->collation &&
		   wanted.ordering == (inequality->lesser == BUILD
								   ? get_commutator(stored.ordering)
								   : stored.ordering);
}

/* Put an inequality first that approaches in this order, if there is one. */
static bool
lead_with_nearest(List **inequalities, WantedOrder wanted)
{
	if (!approaches(linitial(*inequalities), wanted))
		*inequalities =
			list_length(*inequalities) > 1
				? list_make2(lsecond(*inequalities), linitial(*inequalities))
				: *inequalities;
	return approaches(linitial(*inequalities), wanted);
}

static bool
collect_aggregates(Node *node, void *found)
{
	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_walker(node, collect_aggregates, found);
	*(List **) found = list_append_unique(*(List **) found, node);
	return false;
}

/* If a plan computes nothing but one min() or max() of a scan, that order. */
static WantedOrder
order_of_extreme(const List *aggregates, Plan *scan)
{
	const Aggref *aggref =
		list_length(aggregates) == 1 ? linitial(aggregates) : NULL;
	Node *argument;

	if (aggref == NULL || !aggregate_is_extreme(aggref) ||
		aggref->aggfilter != NULL)
		return (WantedOrder){0};
	argument = (Node *) linitial_node(TargetEntry, aggref->args)->expr;
	if (!IsA(argument, Var))
		return (WantedOrder){0};
	return (WantedOrder){list_nth_node(TargetEntry, scan->targetlist,
									   ((Var *) argument)->varattno - 1)
							 ->expr,
						 aggregate_sort_operator(aggref), aggref->inputcollid};
}

/* The Aggrefs of a node that makes one group, or else NIL. */
static List *
aggregates_of_all_rows(Plan *plan)
{
	List *found = NIL;

	if (!plan_has_one_row(plan))
		return NIL;
	if (plan_kind(plan) == NODE_AGGREGATE)
		return agg_desc_load((CustomScan *) plan)->aggregates;
	collect_aggregates((Node *) list_make2(plan->targetlist, plan->qual),
					   &found);
	return found;
}

static bool
is_exists(const PlanEdit *edit)
{
	ListCell *cell;

	foreach(cell, edit->references)
		if (lfirst_node(SubPlan, cell)->plan_id == edit->plan_id)
			return lfirst_node(SubPlan, cell)->subLinkType == EXISTS_SUBLINK;
	return false;
}

static bool
none_fails_midway(List *conditions)
{
	ListCell *cell;

	foreach(cell, conditions)
		if (condition_can_fail_midway(lfirst(cell)))
			return false;
	return true;
}

static bool
none_heeds_row_order(const List *aggregates)
{
	ListCell *cell;

	foreach(cell, aggregates)
		if (aggregate_traits(lfirst(cell)).merging != MERGING_EXACT ||
			expression_effects(lfirst(cell), NIL, NULL) == EFFECTS_VOLATILE)
			return false;
	return aggregates != NIL;
}

/*
 * How the rows of a scan can be searched by the inequalities among its
 * conditions, if at all.  "ancestors" are the nodes above it, nearest first.
 */
RangeDesc
describe_range(const PlanEdit *edit, Plan *scan, List *conditions,
			   const List *ancestors)
{
	RangeDesc range = {find_probed_inequalities(edit, conditions),
					   FOUND_AS_READ};
	const Plan *child = scan;
	Plan *parent;
	const Sort *sort;
	List *aggregates;
	WantedOrder wanted;

	if (range.inequalities == NIL)
		return range;
	if (ancestors != NIL && IsA(linitial(ancestors), Append))
	{
		child = linitial(ancestors);
		ancestors = list_copy_tail(ancestors, 1);
	}
	parent = ancestors != NIL ? linitial(ancestors) : NULL;
	sort = (const Sort *) parent;
	if (parent == NULL)
	{
		if (!is_exists(edit))
			return range;
		range.order = FOUND_ANY_ORDER;
		return none_fails_midway(conditions) ? range : (RangeDesc){0};
	}

	/* We put all rows in order first, which a reader of few would not repay. */
	if (plan_reading(parent, parent->righttree == child) != READS_FIRST)
		return (RangeDesc){0};
	aggregates = aggregates_of_all_rows(parent);
	wanted = order_of_extreme(aggregates, scan);
	if (IsA(parent, Sort) && list_length(ancestors) > 1 &&
		limit_count(lsecond(ancestors)) > 0)
		wanted = (WantedOrder){list_nth_node(TargetEntry, scan->targetlist,
											 sort->sortColIdx[0] - 1)
								   ->expr,
							   sort->sortOperators[0], sort->collations[0]};
	if (wanted.key != NULL && lead_with_nearest(&range.inequalities, wanted))
		range.nearest = IsA(parent, Sort) ? limit_count(lsecond(ancestors)) : 1;
	else if (none_heeds_row_order(aggregates))
		range.order = FOUND_ANY_ORDER;
	return range;
}

/*
 * The order of a btree scan's rows, by its first column that has no equality.
 */
static WantedOrder
order_of_index_scan(Plan *scan)
{
	const IndexScan *plain = (const IndexScan *) scan;
	const IndexOnlyScan *only = (const IndexOnlyScan *) scan;
	const bool is_plain = IsA(scan, IndexScan);
	List *conditions =
		(List *) refer_to_table((Node *) index_conditions(scan), scan);
	Relation index =
		index_open(is_plain ? plain->indexid : only->indexid, NoLock);
	WantedOrder order = {0};
	int column = 0;
	ListCell *cell;

	/* The conditions are in the order of the index's columns. */
	foreach(cell, is_plain ? plain->indexqual : only->indexqual)
	{
		const OpExpr *test = lfirst(cell);
		const Var *var = IsA(test, OpExpr)
							 ? (Var *) strip_relabel(linitial(test->args))
							 : NULL;

		if (index->rd_rel->relam != BTREE_AM_OID || var == NULL ||
			var->varattno != column + 1)
			continue;
		if (get_op_opfamily_strategy(test->opno, index->rd_opfamily[column]) ==
			BTEqualStrategyNumber)
			column++;
		else if (index->rd_index->indkey.values[column] > 0)
		{
			bool descends =
				ScanDirectionIsBackward(is_plain ? plain->indexorderdir
												 : only->indexorderdir) !=
				((index->rd_indoption[column] & INDOPTION_DESC) != 0);
			const List *operands =
				list_nth_node(OpExpr, conditions, foreach_current_index(cell))
					->args;

			order = (WantedOrder){
				list_nth(operands, !contain_var_clause(linitial(operands))),
				get_opfamily_member(
					index->rd_opfamily[column], index->rd_opcintype[column],
					index->rd_opcintype[column],
					descends ? BTGreaterStrategyNumber : BTLessStrategyNumber),
				index->rd_indcollation[column]};
			break;
		}
	}
	index_close(index, NoLock);
	return order;
}

/*
 * The index's equalities, as one alternative.  Core computes their probes for
 * each call.
 */
static List *
find_index_keys(const PlanEdit *edit, Plan *scan)
{
	List *keys = NIL;
	ListCell *cell;

	foreach(cell,
			(List *) refer_to_table((Node *) index_conditions(scan), scan))
		if (is_opclause(lfirst(cell)) &&
			!condition_can_fail_midway(lfirst(cell)) &&
			find_alternatives(&(KeyFinder){edit->varying, lfirst(cell)},
							  list_make1(lfirst(cell))) != NIL)
			keys = lappend(keys, lfirst(cell));
	return keys != NIL ? list_make1(keys) : NIL;
}

/*
 * Does our search use each of the index's conditions that varies?  Else it may
 * be far longer.
 */
static bool
uses_all_of_index(Plan *scan, const SearchedInput *search)
{
	List *used = search->alternatives != NIL
					 ? list_copy(linitial(search->alternatives))
					 : NIL;
	ListCell *cell;

	foreach(cell, search->range.inequalities)
		used = lappend(used, ((Inequality *) lfirst(cell))->condition);
	foreach(cell,
			(List *) refer_to_table((Node *) index_conditions(scan), scan))
		if (!expression_is_infallible(lfirst(cell)) &&
			!list_member(used, lfirst(cell)))
			return false;
	return true;
}

/*
 * Put a HashedRescan on top of a Limit, if that takes the nearest rows from an
 * index.
 */
void
search_nearest(PlanEdit *edit, Plan **place, const List *ancestors)
{
	Plan *limit = *place;
	Plan *scan = limit->lefttree;
	SearchedInput search = {
		.range = {.order = FOUND_NEAREST_FIRST, limit_count(limit)}};
	List *fixed = NIL;
	WantedOrder wanted;
	CustomScan *cover;
	RescanDesc desc;
	ListCell *cell;

	/* EXPLAIN's count of rows would tell of hidden ones. */
	if (search.range.nearest == 0 ||
		!(IsA(scan, IndexScan) || IsA(scan, IndexOnlyScan)) ||
		scan->parallel_aware ||
		!depends_on_outer_row(edit, index_conditions(scan)) ||
		edit->hiding != HIDES_NOTHING || !enable_seqscan ||
		limit->initPlan != NIL || scan->initPlan != NIL ||
		contain_subplans((Node *) plan_expressions(scan)) ||
		!edit_may_consider(edit) || must_repeat_plan(edit, scan))
		return;
	foreach(cell,
			(List *) refer_to_table(
				(Node *) list_concat_copy(index_conditions(scan), scan->qual),
				scan))
	{
		if (expression_is_infallible(lfirst(cell)))
			fixed = lappend(fixed, lfirst(cell));
		else
			search.conditions = lappend(search.conditions, lfirst(cell));
	}
	search.range.inequalities =
		find_probed_inequalities(edit, search.conditions);
	search.alternatives = find_index_keys(edit, scan);
	wanted = order_of_index_scan(scan);
	if (search.range.inequalities == NIL || wanted.key == NULL ||
		!lead_with_nearest(&search.range.inequalities, wanted) ||

		!uses_all_of_index(scan, &search))
		return;

	/* We test all the LIMIT's rows at once, and its reader may stop sooner. */
	if (search.range.nearest > 1 && !none_fails_midway(search.conditions))
		return;

	search.input = make_table_scan(edit, scan, fixed);
	search.outputs = (List *) refer_to_table((Node *) scan->targetlist, scan);
	desc = describe_search(edit, search);
	desc.work = estimate_table_work(edit, search.input, ORDER_WORK);
	describe_calls(&desc, edit, ancestors);
	cover = edit_cover(edit, place);
	cover->scan.plan.righttree = search.input;
	rescan_desc_store(&desc, cover);
}
