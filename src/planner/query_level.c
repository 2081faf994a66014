/*
 * query_level.c
 *	  How often, how far and in what setting the query level that is being
 *	  planned will run.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"

#include "agg/accumulator.h"
#include "base/settings.h"
#include "planner/query_level.h"
#include "rules/effects.h"
#include "rules/isolation.h"

/* In multiples of cpu_operator_cost.  No plan with a node of ours costs less.
 */
#define COSTLY_CONDITION_OPS 400

/* Could the rows come out in the wanted order without being sorted first? */
static bool
order_is_available(const PlannerInfo *root)
{
	for (int id = 1; id < root->simple_rel_array_size; id++)
	{
		const RelOptInfo *rel = root->simple_rel_array[id];
		ListCell *cell;

		if (rel == NULL || rel->reloptkind != RELOPT_BASEREL)
			continue;
		foreach(cell, rel->pathlist)
		{
			List *order = ((Path *) lfirst(cell))->pathkeys;

			if (order != NIL &&
				linitial(order) == linitial(root->query_pathkeys))
				return true;
		}
	}
	return false;
}

/* Does this level hand on its rows as they come?  It may not be planned yet. */
static bool
passes_rows_on(const Query *query)
{
	return query->sortClause == NIL && query->groupClause == NIL &&
		   query->distinctClause == NIL && query->setOperations == NULL &&
		   !query->hasAggs && !query->hasWindowFuncs;
}

/* Is some CTE read under a LIMIT, here or in a subquery? */
static bool
limits_a_cte(Node *node, void *under_limit)
{
	bool limited;

	if (node == NULL)
		return false;
	if (IsA(node, RangeTblEntry))
		return ((RangeTblEntry *) node)->rtekind == RTE_CTE &&
			   *(bool *) under_limit;
	if (!IsA(node, Query))
		return expression_tree_walker(node, limits_a_cte, under_limit);
	limited = passes_rows_on((Query *) node) &&
			  (*(bool *) under_limit || ((Query *) node)->limitCount != NULL);
	return query_tree_walker((Query *) node, limits_a_cte, &limited,
							 QTW_EXAMINE_RTES_BEFORE);
}

/*
 * Core plans a CTE, and a subquery that is joined, as if all their rows were
 * wanted.  But they too are run only as far as the level above reads them.
 */
static bool
reader_may_stop_early(const PlannerInfo *root)
{
	const PlannerInfo *reader;

	for (; (reader = root->parent_root) != NULL; root = reader)
	{
		/* A level's CTEs are planned first, then sublinks, then its FROM. */
		bool is_cte = list_length(reader->cte_plan_ids) <
					  list_length(reader->parse->cteList);
		bool is_sublink = reader->simple_rel_array == NULL && !is_cte;
		bool under_limit = false;

		if (is_cte && limits_a_cte((Node *) reader->parse, &under_limit))
			return true;
		if (is_sublink || !passes_rows_on(reader->parse))
			return false;
		if (reader->parse->limitCount != NULL || reader->tuple_fraction > 0)
			return true;
	}
	return false;
}

/* Is this query level run again for each row of an outer one? */
bool
is_correlated(const PlannerInfo *root)
{
	for (; root->parent_root != NULL; root = root->parent_root)
		if (root->parent_root->plan_params != NIL ||
			root->parent_root->hasRecursion)
			return true;
	return false;
}

/* Might some of this query level's rows never be asked for? */
bool
may_be_read_in_part(const PlannerInfo *root)
{
	return root->tuple_fraction > 0 || reader_may_stop_early(root);
}

/* Is there only one group, or are the groups sorted by something else? */
bool
makes_all_groups_first(const PlannerInfo *root)
{
	if (root->parse->groupClause == NIL)
		return root->parse->hasAggs;
	return root->sort_pathkeys != NIL &&
		   !list_member_ptr(root->group_pathkeys,
							linitial(root->sort_pathkeys));
}

/* Might this query level end long before its joins have? */
bool
may_stop_early(const PlannerInfo *root)
{
	return may_be_read_in_part(root) && !makes_all_groups_first(root) &&
		   (root->query_pathkeys == NIL || order_is_available(root));
}

/* Is the level's first sort key plainly one that no subquery returns in order?
 */
static bool
sorts_by_computed_value(const Query *query)
{
	const Var *key = (const Var *) get_sortgroupclause_expr(
		linitial(query->sortClause), query->targetList);
	const RangeTblEntry *entry;

	if (!IsA(key, Var))
		return true;
	entry = rt_fetch(key->varno, query->rtable);
	return entry->subquery != NULL && key->varattno > 0 &&
		   contain_aggs_of_level(
			   list_nth(entry->subquery->targetList, key->varattno - 1), 0);
}

/*
 * Might an outer level find this one's groups already in the order that it
 * wants, and then read only the first of them?
 */
bool
sorted_reader_may_stop_early(const PlannerInfo *root)
{
	const PlannerInfo *reader = root->parent_root;

	while (reader != NULL && passes_rows_on(reader->parse))
		reader = reader->parent_root;
	return reader != NULL && reader->parse->sortClause != NIL &&
		   (reader->parse->limitCount != NULL || may_be_read_in_part(reader)) &&
		   !sorts_by_computed_value(reader->parse);
}

/*
 * A Gather runs the uncorrelated subqueries of its workers before it starts
 * them, whether or not a row will reach one.  Could that raise an error?
 */
bool
initplans_may_fail(const PlannerInfo *root)
{
	ListCell *cell;

	for (; root != NULL; root = root->parent_root)
		foreach(cell, root->init_plans)
			if (lfirst_node(SubPlan, cell)->subLinkType != CTE_SUBLINK &&
				expression_effects(lfirst(cell), root->glob->subplans, NULL) !=
					EFFECTS_NONE)
				return true;
	return false;
}

static bool
has_aggregate_in_row_order(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
		return aggregate_traits((Aggref *) node).heeds_row_order;
	return expression_tree_walker(node, has_aggregate_in_row_order, context);
}

/* Do this level's rows go, unsorted, to an aggregate such as a sum of floats?
 */
bool
row_order_matters(const PlannerInfo *root)
{
	for (; root != NULL; root = root->parent_root)
	{
		const Query *query = root->parse;

		if (query->hasAggs)
			return has_aggregate_in_row_order(
				(Node *) list_make2(query->targetList, query->havingQual),
				NULL);
		if (query->sortClause != NIL)
			break;
	}
	return false;
}

/*
 * May we bring workers to a scan or a join for which core has none?  They read
 * ahead, and return their rows in any order.
 */
bool
may_add_workers(const PlannerInfo *root)
{
	return (hashrel_force || !may_stop_early(root)) &&
		   !row_order_matters(root) && !initplans_may_fail(root);
}

static bool
add_procost(Oid function, void *cost)
{
	add_function_cost(NULL, function, NULL, cost);
	return ((QualCost *) cost)->per_tuple >=
		   COSTLY_CONDITION_OPS * cpu_operator_cost;
}

static bool
is_costly(Node *node, void *cost)
{
	if (node == NULL)
		return false;
	if (IsA(node, SubPlan))
		return !((SubPlan *) node)->useHashTable;
	if (IsA(node, SubLink) &&
		(((SubLink *) node)->testexpr != NULL ||
		 contain_vars_of_level(((SubLink *) node)->subselect, 1)))
		return true;
	return check_functions_in_node(node, add_procost, cost) ||
		   expression_tree_walker(node, is_costly, cost);
}

/* A walker that stops at the second costly condition. */
static bool
count_costly_conditions(Node *node, void *count)
{
	QualCost cost = {0};

	if (node == NULL)
		return false;
	if (IsA(node, List) || IsA(node, FromExpr) || IsA(node, JoinExpr) ||
		is_andclause(node))
		return expression_tree_walker(node, count_costly_conditions, count);
	*(int *) count += is_costly(node, &cost);
	return *(int *) count > 1;
}

/*
 * Core tests conditions in the order of their costs.  Is this level part of a
 * correlated subquery that, made cheaper, might overtake a condition that
 * guards it?  Then it must keep the cost that core gives it.
 */
bool
cost_orders_conditions(const PlannerInfo *root)
{
	while ((root = root->parent_root) != NULL)
	{
		int count = 0;

		if (root->plan_params != NIL && root->simple_rel_array == NULL &&
			count_costly_conditions(
				(Node *) list_make2(root->parse->jointree,
									root->parse->havingQual),
				&count))
			return true;
	}
	return false;
}

/*
 * Could core look up rows at this level, in a transaction in which a scan in
 * their place would conflict with every write to the table?
 */
bool
scans_add_conflicts(const PlannerInfo *root)
{
	for (int id = 1;
		 reads_take_predicate_locks() && id < root->simple_rel_array_size; id++)
	{
		const RelOptInfo *rel = root->simple_rel_array[id];

		if (rel != NULL && rel->indexlist != NIL && rel->ppilist != NIL)
			return true;
	}
	return false;
}
