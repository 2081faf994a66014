/*
 * calls.c
 *	  How often a subquery is sure to be called.
 *
 * An estimate of rows is seldom far too high if it rests on one table's
 * statistics.  One that is too low does no harm here.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"

#include "base/infallible.h"
#include "planner/sublink/repeats.h"

static bool
lacks_statistics(Node *node, void *context)
{
	if (node == NULL || IsA(node, Var) || IsA(node, Const))
		return false;
	if (IsA(node, OpExpr) || IsA(node, ScalarArrayOpExpr)
			? !step_is_infallible(node) || exprType(node) != BOOLOID
			: !IsA(node, NullTest) && !IsA(node, RelabelType) &&
				  !IsA(node, List))
		return true;
	return expression_tree_walker(node, lacks_statistics, context);
}

/* Do the node's rows come from one scan, by conditions on plain columns? */
static bool
rows_are_known(const Plan *plan, const Plan *caller)
{
	ListCell *cell;

	while (plan->lefttree != NULL && plan->qual == NIL &&
		   (IsA(plan, Sort) || IsA(plan, Result) || IsA(plan, Gather) ||
			IsA(plan, GatherMerge)))
		plan = plan->lefttree;

	/* The caller's own subqueries can only make the estimate lower. */
	foreach(cell, plan->qual)
		if (!(plan == caller && cell == list_last_cell(plan->qual) &&
			  contain_subplans(lfirst(cell))) &&
			lacks_statistics(lfirst(cell), NULL))
			return false;
	switch (nodeTag(plan))
	{
		case T_SeqScan:
			return true;
		case T_IndexScan:
			return !lacks_statistics(
				(Node *) ((const IndexScan *) plan)->indexqual, NULL);
		case T_IndexOnlyScan:
			return !lacks_statistics(
				(Node *) ((const IndexOnlyScan *) plan)->indexqual, NULL);
		case T_BitmapHeapScan:
			return !lacks_statistics(
				(Node *) ((const BitmapHeapScan *) plan)->bitmapqualorig, NULL);
		default:
			return false;
	}
}

typedef struct CallSearch
{
	const SubPlan *subplan;
	bool in_aggregate;
} CallSearch;

/*
 * Looks only where a subquery is called whenever the expression is evaluated.
 */
static bool
find_call(Node *node, void *context)
{
	CallSearch *search = context;

	if (node == NULL || node == (const Node *) search->subplan)
		return node != NULL;
	if (IsA(node, BoolExpr))
		return find_call(linitial(((BoolExpr *) node)->args), search);
	if (IsA(node, CoalesceExpr))
		return find_call(linitial(((CoalesceExpr *) node)->args), search);
	if (IsA(node, CaseExpr))
		return find_call(
			(Node *) linitial_node(CaseWhen, ((CaseExpr *) node)->args)->expr,
			search);
	if (!IsA(node, Aggref))
		return expression_tree_walker(node, find_call, search);
	search->in_aggregate = find_call(((Aggref *) node)->aggfilter != NULL
										 ? (Node *) ((Aggref *) node)->aggfilter
										 : (Node *) ((Aggref *) node)->args,
									 search);
	return search->in_aggregate;
}

/*
 * The calls that "caller", which has the subplan among its expressions, will
 * make if all its rows are fetched.  Zero if that is a guess.
 */
double
count_sure_calls(const SubPlan *subplan, const Plan *caller)
{
	CallSearch search = {subplan};
	const Plan *rows = caller;

	if (!find_call((Node *) list_make2(caller->qual, caller->targetlist),
				   &search))
		return 0;
	if (search.in_aggregate && caller->lefttree != NULL)
		rows = caller->lefttree;
	return rows_are_known(rows, caller) ? rows->plan_rows : 0;
}
