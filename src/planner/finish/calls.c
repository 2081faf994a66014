/*
 * calls.c
 *	  How often a subquery is sure to be called.
 *
 * An estimate of rows is seldom far too high if it rests on one table's
 * statistics.  One that is too low does no harm here.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/syscache.h"

#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "planner/common/statistics.h"
#include "planner/finish/repeats.h"

typedef struct CallSearch
{
	const SubPlan *subplan;
	bool in_aggregate;
} CallSearch;

/* Looks only where every evaluation of the expression makes the call. */
static bool
find_call(Node *node, void *context)
{
	CallSearch *search = context;

	if (node == NULL || node == (const Node *) search->subplan)
		return node != NULL;
	if (!IsA(node, Aggref))
		return walk_sure_operands(node, find_call, search);
	search->in_aggregate = walk_sure_operands(node, find_call, search);
	return search->in_aggregate;
}

/* ANALYZE covers all columns, so the first can speak for them. */
static bool
is_analyzed(const PlanEdit *edit, const Scan *scan)
{
	Oid table = rt_fetch(scan->scanrelid, edit->statement->rtable)->relid;

	return SearchSysCacheExists3(STATRELATTINH, ObjectIdGetDatum(table),
								 Int16GetDatum(1), BoolGetDatum(false));
}

/* The one table whose plain columns select the node's rows, or else zero. */
static Index
find_counted_table(const PlanEdit *edit, const Plan *plan,
				   const SubPlan *subplan)
{
	CallSearch search = {subplan};
	List *conditions;

	while (plan->lefttree != NULL && plan->qual == NIL &&
		   (IsA(plan, Sort) || IsA(plan, Result) || IsA(plan, Gather) ||
			IsA(plan, GatherMerge)))
		plan = plan->lefttree;

	/* The condition that makes the call only lowers the estimate. */
	conditions = list_copy(plan->qual);
	if (conditions != NIL && find_call(llast(conditions), &search))
		conditions = list_delete_last(conditions);

	if (IsA(plan, IndexScan))
		conditions =
			list_concat(conditions, ((const IndexScan *) plan)->indexqual);
	else if (IsA(plan, IndexOnlyScan))
		conditions =
			list_concat(conditions, ((const IndexOnlyScan *) plan)->indexqual);
	else if (IsA(plan, BitmapHeapScan))
		conditions = list_concat(
			conditions, ((const BitmapHeapScan *) plan)->bitmapqualorig);
	else if (!IsA(plan, SeqScan))
		return 0;
	return !selectivity_is_guessed(conditions) &&
				   is_analyzed(edit, (const Scan *) plan)
			   ? ((const Scan *) plan)->scanrelid
			   : 0;
}

/* Sets nothing if the number of calls is a guess. */
static void
count_calls(RescanDesc *desc, const PlanEdit *edit, const SubPlan *subplan,
			const Plan *caller)
{
	CallSearch search = {subplan};
	const Plan *rows = caller;

	if (!find_call((Node *) list_make2(caller->qual, caller->targetlist),
				   &search))
		return;
	if (search.in_aggregate && caller->lefttree != NULL)
		rows = caller->lefttree;
	desc->caller_id = caller->plan_node_id;
	desc->counted_table = find_counted_table(edit, rows, subplan);
	if (desc->counted_table != 0)
		desc->sure_calls = (int) Min(rows->plan_rows, PG_INT32_MAX);
}

/* Core answers a min() or max() from an index by an initplan of the subplan. */
static bool
runs_plan(const PlanEdit *edit, const SubPlan *subplan, int plan_id)
{
	const Plan *top = *edit_subplan_place(edit, subplan->plan_id);

	return subplan->plan_id == plan_id ||
		   (IsA(top, Result) && top->lefttree == NULL &&
			list_length(top->initPlan) == 1 &&
			linitial_node(SubPlan, top->initPlan)->plan_id == plan_id);
}

/*
 * Set sure_calls and caller_id in the description of a node that is run once in
 * each call of the subplan "plan_id".
 */
void
describe_subplan_calls(RescanDesc *desc, const PlanEdit *edit, int plan_id)
{
	ListCell *subplan;
	ListCell *caller;

	forboth(subplan, edit->references, caller, edit->callers)
	{
		if (!runs_plan(edit, lfirst(subplan), plan_id))
			continue;
		count_calls(desc, edit, lfirst(subplan), lfirst(caller));
		return;
	}
}

/*
 * The same for a node below these, nearest first, if it is run once in each
 * call or turn of a loop.
 */
void
describe_calls(RescanDesc *desc, const PlanEdit *edit, const List *ancestors)
{
	ListCell *cell;

	foreach(cell, ancestors)
	{
		const Plan *plan = lfirst(cell);

		if (IsA(plan, NestLoop) &&
			((const NestLoop *) plan)->nestParams != NIL &&
			(desc->counted_table =
				 find_counted_table(edit, plan->lefttree, NULL)) != 0)
		{
			desc->caller_id = plan->plan_node_id;
			desc->sure_calls =
				(int) Min(plan->lefttree->plan_rows, PG_INT32_MAX);
		}
		if (list_length(plan_children(plan)) != 1 || IsA(plan, Memoize))
			return;
	}
	if (edit->plan_id > 0 && list_length(ancestors) < MAX_ANCESTORS)
		describe_subplan_calls(desc, edit, edit->plan_id);
}
