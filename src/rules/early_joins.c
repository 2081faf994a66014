/*
 * early_joins.c
 *	  Joins that may read only the first rows of an input.
 *
 * A semi or anti loop searches its inner side up to a match, and a merge join
 * ends with the shorter of its inputs.  Core mostly prices both as if they read
 * all.  So a plan of ours that must read all looks cheaper than core's, which
 * streams, and may be a hundred times slower.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "parser/parsetree.h"

#include "base/types.h"
#include "compat.h"
#include "pg/planner_state.h"
#include "rules/demand.h"
#include "rules/early_joins.h"
#include "rules/effects.h"
#include "rules/infallible.h"

/* Reading this share of a subquery takes core as long as we take for all. */
#define EARLY_END_SHARE 0.3

/* To spare a sort, core may take a path of this many times the least cost. */
#define SPARED_SORT_FACTOR 2

/* The expressions of other relations that are equal to one of "rel". */
static List *
partner_keys(const PlannerInfo *root, const RelOptInfo *rel)
{
	List *equivalents = equivalents_of(root, rel);
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, equivalents)
	{
		const EquivalenceMember *member = lfirst(cell);

		if (!member->em_is_child &&
			!bms_overlap(member->em_relids, rel->relids))
			keys = lappend(keys, member->em_expr);
	}
	foreach(cell, rel->joininfo)
	{
		const RestrictInfo *condition = lfirst(cell);
		bool rel_is_left = bms_overlap(condition->left_relids, rel->relids);

		if (condition->can_join && condition->mergeopfamilies != NIL)
			keys = lappend(keys, rel_is_left ? get_rightop(condition->clause)
											 : get_leftop(condition->clause));
	}
	return keys;
}

/* The innermost semi or anti join with "rel" on its inner side, or NULL. */
static const SpecialJoinInfo *
search_of(const PlannerInfo *root, const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, root->join_info_list)
	{
		const SpecialJoinInfo *join = lfirst(cell);

		if ((join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI) &&
			bms_is_subset(rel->relids, join->syn_righthand))
			return join;
	}
	return NULL;
}

/* Is the relation on the inner side of a semi or anti join of a few rows? */
bool
is_searched_for_few_rows(const PlannerInfo *root, const RelOptInfo *rel)
{
	const SpecialJoinInfo *join = search_of(root, rel);
	const RelOptInfo *outer;

	if (join == NULL)
		return false;

	/* While a subquery is planned, later relations have no estimate yet. */
	for (int id = -1;
		 (outer = next_base_rel(root, join->min_lefthand, &id)) != NULL;)
		if (outer->rows == 0 || outer->rows > FEW_OUTER_ROWS)
			return false;
	return true;
}

/* Is it on the inner side of a semi or anti join, here or within a subquery? */
bool
is_searched_at_any_level(const PlannerInfo *root, const RelOptInfo *rel)
{
	while (rel != NULL && search_of(root, rel) == NULL)
	{
		root = root->parent_root;
		rel = root != NULL && part_being_planned(root) == PART_FROM
				  ? subquery_being_planned(root)
				  : NULL;
	}
	return rel != NULL;
}

/*
 * Might the condition select few of the table's rows?  Core has yet to size the
 * table, and may never estimate the condition.  So we must neither run anything
 * that can fail, nor leave our estimate in the RestrictInfo.
 */
static bool
may_select_few(const PlannerInfo *root, const RelOptInfo *table,
			   Node *condition)
{
	return table->tuples <= 0 || !expression_is_infallible(condition) ||
		   clause_selectivity(unconstify(PlannerInfo *, root), condition, 0,
							  JOIN_INNER, NULL) < EARLY_END_SHARE;
}

/* Might the key's values be only the lowest few of its column's? */
static bool
key_is_bounded(const PlannerInfo *root, const Expr *key)
{
	const Var *column = (const Var *) strip_relabel(key);
	const RangeTblEntry *entry;
	const RelOptInfo *table;
	ListCell *cell;

	if (!IsA(column, Var))
		return false;
	entry = planner_rt_fetch(column->varno, root);
	if (entry->subquery != NULL && entry->subquery->limitCount != NULL)
		return true;
	table = root->simple_rel_array[column->varno];
	foreach(cell, table->baserestrictinfo)
	{
		Node *condition = (Node *) lfirst_node(RestrictInfo, cell)->clause;
		Bitmapset *columns = NULL;

		pull_varattnos(condition, column->varno, &columns);
		if (bms_is_member(column->varattno - FirstLowInvalidHeapAttributeNumber,
						  columns) &&
			may_select_few(root, table, condition))
			return true;
	}
	return false;
}

/* "may_merge" says whether a merge join is to be reckoned with. */
static bool
subquery_may_be_cut_short(const PlannerInfo *root, const RelOptInfo *subquery,
						  bool may_merge)
{
	List *keys = partner_keys(root, subquery);
	ListCell *cell;

	/* Without a key, core loops for any number of rows. */
	if (keys == NIL)
		return search_of(root, subquery) != NULL;

	/* A LATERAL subquery is looped over, and if unique, up to its one match. */
	if (!bms_is_empty(subquery->lateral_relids) &&
		query_supports_distinctness(
			planner_rt_fetch(subquery->relid, root)->subquery))
		return true;
	if (may_merge)
		foreach(cell, keys)
			if (key_is_bounded(root, lfirst(cell)))
				return true;
	return is_searched_for_few_rows(root, subquery);
}

/*
 * Is this level a CTE whose rows, if they are in order, a merge join might read
 * only in part?  Only one path of a CTE is kept, so that join cannot choose.
 */
bool
cte_may_be_merged(const PlannerInfo *root)
{
	const PlannerInfo *reader = root->parent_root;

	if (reader == NULL || part_being_planned(reader) != PART_CTE)
		return false;
	return (list_length(reader->parse->rtable) > 1 ||
			reader->parse->hasSubLinks) &&
		   CTE_SCAN_KEEPS_ORDER;
}

/* Where one table is grouped, our join above can hand its keys to the scan. */
static bool
takes_keys(const PlannerInfo *level, const RelOptInfo *subquery)
{
	return level->parse->groupClause != NIL &&
		   level->parse->sortClause == NIL &&
		   bms_membership(level->all_baserels) == BMS_SINGLETON &&
		   outputs_suit_batches(subquery->reltarget->exprs);
}

/* Might the reader's own groups or sort take their order from the subquery? */
static bool
takes_order(const PlannerInfo *reader, const RelOptInfo *subquery)
{
	const PathKey *first;

	if (reader->query_pathkeys == NIL || makes_all_groups_first(reader))
		return false;
	first = linitial(reader->query_pathkeys);
	return bms_overlap(first->pk_eclass->ec_relids, subquery->relids);
}

/* May a join of an outer level read only the first of this level's rows? */
bool
join_above_may_end_early(const PlannerInfo *root)
{
	const bool is_sorted = level_needs_order(root);

	for (const PlannerInfo *level = root; level->parent_root != NULL;
		 level = level->parent_root)
	{
		const PlannerInfo *reader = level->parent_root;
		LevelPart part = part_being_planned(reader);
		const RelOptInfo *subquery =
			part == PART_FROM ? subquery_being_planned(reader) : NULL;

		if (is_sorted && cte_may_be_merged(level))
			return true;
		if (subquery != NULL &&
			subquery_may_be_cut_short(reader, subquery,
									  is_sorted && !takes_keys(root, subquery)))
			return true;
		if (part == PART_SUBLINK)
			break;
		if (!passes_rows_on(reader->parse))
			return is_sorted && subquery != NULL &&
				   takes_order(reader, subquery) &&
				   join_above_may_end_early(reader);
	}
	return false;
}

/* Would a join that ends early save most of this path's cost? */
bool
path_streams(const Path *path)
{
	return path->startup_cost < path->total_cost * EARLY_END_SHARE;
}

/* Has core a path for the grouping or window that such a join may cut short? */
bool
step_streams_to_early_join(const PlannerInfo *root, const RelOptInfo *step)
{
	const Cost cheapest = ((const Path *) linitial(step->pathlist))->total_cost;
	ListCell *cell;

	foreach(cell, step->pathlist)
	{
		const Path *path = lfirst(cell);

		if (path->startup_cost < cheapest * EARLY_END_SHARE &&
			path->total_cost < cheapest * SPARED_SORT_FACTOR)
			return join_above_may_end_early(root);
	}
	return false;
}
