/*
 * level_demand.c
 *	  Whether all rows of the query level that is being planned will be fetched.
 *
 * demand.c answers the same for a finished plan, and knows the caller too.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"

#include "pg/planner_state.h"
#include "rules/demand.h"
#include "rules/early_joins.h"

/*
 * Could the rows come out in the wanted order without being sorted after the
 * joins?  "at_once" does not count a table that workers would sort before them.
 */
static bool
order_is_available(const PlannerInfo *root, bool at_once)
{
	for (int id = 1; id < root->simple_rel_array_size; id++)
	{
		const RelOptInfo *rel = root->simple_rel_array[id];
		ListCell *cell;

		if (rel == NULL || rel->reloptkind != RELOPT_BASEREL)
			continue;
		foreach(cell, rel->pathlist)
		{
			const Path *path = lfirst(cell);

			if (path->pathkeys != NIL &&
				linitial(path->pathkeys) == linitial(root->query_pathkeys) &&
				!(at_once && IsA(path, GatherMergePath)))
				return true;
		}
	}
	return false;
}

/* Does this level hand on its rows as they come?  It may not be planned yet. */
bool
passes_rows_on(const Query *query)
{
	const SetOperationStmt *arms =
		(const SetOperationStmt *) query->setOperations;
	ListCell *cell;

	foreach(cell, query->windowClause)
		if (lfirst_node(WindowClause, cell)->partitionClause != NIL ||
			lfirst_node(WindowClause, cell)->orderClause != NIL)
			return false;
	return query->sortClause == NIL && query->groupClause == NIL &&
		   query->distinctClause == NIL && !query->hasAggs &&
		   (arms == NULL || (arms->op == SETOP_UNION && arms->all));
}

/* Is some CTE read under a LIMIT, EXISTS or IN, here or in a subquery? */
static bool
limits_a_cte(Node *node, void *under_limit)
{
	bool limited = true;

	if (node == NULL)
		return false;
	if (IsA(node, RangeTblEntry))
		return ((RangeTblEntry *) node)->rtekind == RTE_CTE &&
			   *(bool *) under_limit;
	if (IsA(node, SubLink) &&
		(((SubLink *) node)->subLinkType == EXISTS_SUBLINK ||
		 ((SubLink *) node)->subLinkType == ANY_SUBLINK ||
		 ((SubLink *) node)->subLinkType == ALL_SUBLINK))
		under_limit = &limited;
	if (!IsA(node, Query))
		return expression_tree_walker(node, limits_a_cte, under_limit);

	/* A condition on a row number may become a window's run condition. */
	limited = passes_rows_on((Query *) node) &&
			  (*(bool *) under_limit || ((Query *) node)->limitCount != NULL ||
			   ((Query *) node)->hasWindowFuncs);
	return query_tree_walker((Query *) node, limits_a_cte, &limited,
							 QTW_EXAMINE_RTES_BEFORE);
}

/*
 * Is this the statement's top level, and may its caller stop early?  An SQL
 * function and SELECT INTO take one row, and do not tell the planner.
 */
static bool
caller_may_stop_early(const PlannerInfo *root)
{
	return root->parent_root == NULL &&
		   root->parse->commandType == CMD_SELECT &&
		   (current_call.runs_functions || current_call.plans_cursor);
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
		LevelPart part = part_being_planned(reader);
		bool under_limit = false;

		if (part == PART_CTE &&
			limits_a_cte((Node *) reader->parse, &under_limit))
			return true;
		if (part != PART_SUBLINK && run_condition_may_end_level(reader))
			return true;
		if (part == PART_SUBLINK || !passes_rows_on(reader->parse))
			return false;
		if (reader->parse->limitCount != NULL || reader->tuple_fraction > 0 ||
			caller_may_stop_early(reader))
			return true;
	}
	return false;
}

/* Might some of this query level's rows never be asked for? */
bool
may_be_read_in_part(const PlannerInfo *root)
{
	return root->tuple_fraction > 0 || caller_may_stop_early(root) ||
		   run_condition_may_end_level(root) || reader_may_stop_early(root);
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

/* May a table's rows come in this column's order, or be merged by it? */
static bool
column_may_order_joins(const PlannerInfo *root, const Var *column)
{
	const RelOptInfo *table = root->simple_rel_array[column->varno];
	ListCell *cell;

	if (table == NULL || root->simple_rte_array[column->varno]->inh ||
		root->sort_pathkeys == NIL)
		return true;
	foreach(cell, table->indexlist)
		for (int c = 0; c < lfirst_node(IndexOptInfo, cell)->nkeycolumns; c++)
			if (lfirst_node(IndexOptInfo, cell)->indexkeys[c] ==
				column->varattno)
				return true;
	return list_length(linitial_node(PathKey, root->sort_pathkeys)
						   ->pk_eclass->ec_members) > 1;
}

/* Must this level have all rows of its subqueries before it can sort them? */
static bool
sorts_all_rows_first(const PlannerInfo *root)
{
	const Query *query = root->parse;
	const Var *key = (const Var *) get_sortgroupclause_expr(
		linitial(query->sortClause), query->targetList);
	const RangeTblEntry *entry;

	if (!IsA(key, Var))
		return true;
	if (key->varlevelsup > 0)
		return false;
	entry = rt_fetch(key->varno, query->rtable);
	if (entry->rtekind == RTE_RELATION)
		return part_being_planned(root) == PART_FROM &&
			   !column_may_order_joins(root, key);
	return entry->subquery != NULL && key->varattno > 0 &&
		   key->varattno <= list_length(entry->subquery->targetList) &&
		   contain_aggs_of_level(
			   list_nth(entry->subquery->targetList, key->varattno - 1), 0);
}

/* "is_sorted" says whether this level's rows are known to have an order. */
static bool
sorted_reader_may_stop(const PlannerInfo *root, bool is_sorted)
{
	while (root->parse->limitCount == NULL && root->tuple_fraction <= 0)
	{
		const PlannerInfo *reader = root->parent_root;
		bool under_limit = false;

		if (reader == NULL)
			return is_sorted && caller_may_stop_early(root);
		if (part_being_planned(reader) == PART_SUBLINK)
			return false;

		/* A window's run condition stops its input, and an EXISTS a CTE. */
		if (run_condition_may_end_level(root) ||
			(part_being_planned(reader) == PART_CTE && is_sorted &&
			 (reader->parse->hasSubLinks ||
			  limits_a_cte((Node *) reader->parse, &under_limit))))
			return true;
		root = reader;
		if (root->parse->sortClause != NIL
				? sorts_all_rows_first(root)
				: root->parse->hasAggs && root->parse->groupClause == NIL)
			return false;
		is_sorted |= !passes_rows_on(root->parse);
	}
	return is_sorted;
}

/*
 * Might this level's groups be wanted in some order, and only the first of them
 * be read?  In doubt, the answer is yes.
 */
bool
sorted_reader_may_stop_early(const PlannerInfo *root)
{
	return sorted_reader_may_stop(root, root->parse->sortClause != NIL);
}

/*
 * Might some of the rows that this level's windows or DISTINCT ON return, in
 * their order, never be asked for?
 */
bool
sorted_rows_may_be_read_in_part(const PlannerInfo *root)
{
	return may_be_read_in_part(root) || sorted_reader_may_stop(root, true);
}

/*
 * Does this level itself sort or group its joined rows?  The order that a set
 * operation would like does not count: that is made above the level's LIMIT.
 */
bool
level_needs_order(const PlannerInfo *root)
{
	return root->group_pathkeys != NIL || root->window_pathkeys != NIL ||
		   root->distinct_pathkeys != NIL || root->sort_pathkeys != NIL;
}

/* Might this query level end long before its joins have? */
bool
may_stop_early(const PlannerInfo *root)
{
	if (makes_all_groups_first(root))
		return false;
	if (may_be_read_in_part(root))
		return !level_needs_order(root) || order_is_available(root, false);
	if (root->query_pathkeys != NIL && sorted_reader_may_stop_early(root))
		return order_is_available(root, false);
	return join_above_may_end_early(root) &&
		   (!level_needs_order(root) || order_is_available(root, true));
}

/*
 * Must all of this join's rows be sorted before the level returns any?  Not if
 * they are in order already, or if a relation outside the join could give the
 * order: a loop over that one would read them only as far as it needs.
 */
bool
is_sorted_later(const PlannerInfo *root, const Path *join)
{
	ListCell *cell;

	if (!level_needs_order(root) || join->pathkeys != NIL)
		return false;
	foreach(cell, root->query_pathkeys)
		if (!bms_is_subset(lfirst_node(PathKey, cell)->pk_eclass->ec_relids,
						   join->parent->relids))
			return false;
	return true;
}
