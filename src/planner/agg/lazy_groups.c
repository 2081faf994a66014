/*
 * lazy_groups.c
 *	  Groups that core would never have made.
 *
 * Core's sorted plans make one group at a time, so under a LIMIT they never
 * meet the errors of later groups.  Our node makes all groups first.  We can
 * put off the select list until the groups are sorted and read.  If anything
 * else that core puts off can fail, the aggregation stays core's.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"

#include "compat.h"
#include "pg/node_traits.h"
#include "planner/agg/candidate.h"
#include "planner/common/query_level.h"
#include "rules/infallible.h"

/* Our joins have changed core's costs, so its choice is known only roughly. */
#define CHOICE_MARGIN 1.05

/* What a path of core's leaves undone for the groups that are not read. */
typedef enum Laziness
{
	LAZY_NOTHING,
	LAZY_RESULTS,	/* final functions, HAVING and the select list */
	LAZY_ARGUMENTS, /* and the aggregation of their rows */
	LAZY_INPUT		/* and even finding those */
} Laziness;

/* A mixed strategy may hash all sets but the grand total. */
static bool
has_sorted_sets(const GroupingSetsPath *path)
{
	ListCell *cell;

	foreach(cell, path->rollups)
		if (!lfirst_node(RollupData, cell)->is_hashed &&
			lfirst_node(RollupData, cell)->groupClause != NIL)
			return true;
	return false;
}

/* "above" is the laziness of the steps between this path and the top. */
static Laziness
laziness_of(const Path *path, Laziness above)
{
	const AggPath *agg = (const AggPath *) path;

	check_stack_depth();
	if (IsA(path, SortPath) ||
		(IsA(path, AggPath) && agg->aggstrategy != AGG_SORTED) ||
		(IsA(path, GroupingSetsPath) &&
		 !has_sorted_sets((const GroupingSetsPath *) path)))
		return above;
	if (IsA(path, AggPath) && DO_AGGSPLIT_COMBINE(agg->aggsplit))
		above = LAZY_RESULTS;
	else if (IsA(path, AggPath) || IsA(path, GroupPath) ||
			 IsA(path, GroupingSetsPath) || IsA(path, UpperUniquePath))
		above = LAZY_ARGUMENTS;
	else if (!IsA(path, GatherMergePath) && !IsA(path, ProjectionPath))
		return LAZY_INPUT;
	return laziness_of(linitial(path_inputs(path)), above);
}

/* The order in which the query's next step wants the groups, or NIL. */
List *
order_of_next_step(const AggCandidate *candidate)
{
	const PlannerInfo *root = candidate->root;

	if (!candidate->is_distinct && root->window_pathkeys != NIL)
		return root->window_pathkeys;
	if (!candidate->is_distinct && root->distinct_pathkeys != NIL)
		return root->distinct_pathkeys;
	return root->sort_pathkeys;
}

/* As much of a rival's order as lets its first groups be used at once. */
static List *
useful_order(const AggCandidate *candidate, const Path *rival)
{
	List *wanted = order_of_next_step(candidate);
	int common;

	if (wanted == NIL)
		return sorted_reader_may_stop_early(candidate->root) ? rival->pathkeys
															 : NIL;
	pathkeys_count_contained_in(wanted, rival->pathkeys, &common);
	return list_truncate(list_copy(wanted), common);
}

/* What it costs to get the groups that are likely to be read. */
static Cost
cost_of_first_groups(const AggCandidate *candidate, Path *rival)
{
	PlannerInfo *root = candidate->root;
	List *wanted = order_of_next_step(candidate);
	double fraction = root->tuple_fraction;

	if (wanted != NIL && useful_order(candidate, rival) == NIL)
		return create_sort_path(root, rival->parent, rival, wanted,
								root->limit_tuples)
			->path.startup_cost;
	if (fraction >= 1)
		fraction = Min(fraction / rival->rows, 1);
	else if (fraction <= 0 && wanted != NIL)
		fraction = 1;
	return rival->startup_cost +
		   fraction * (rival->total_cost - rival->startup_cost);
}

/* The laziness of the laziest path that core might choose. */
static Laziness
likely_laziness(const AggCandidate *candidate)
{
	List *rivals = candidate->output->pathlist;
	Cost least = cost_of_first_groups(candidate, linitial(rivals));
	Laziness found = LAZY_NOTHING;
	ListCell *cell;

	foreach(cell, rivals)
		least = Min(least, cost_of_first_groups(candidate, lfirst(cell)));
	foreach(cell, rivals)
		if ((order_of_next_step(candidate) == NIL ||
			 useful_order(candidate, lfirst(cell)) != NIL) &&
			cost_of_first_groups(candidate, lfirst(cell)) <=
				least * CHOICE_MARGIN)
			found = Max(found, laziness_of(lfirst(cell), LAZY_NOTHING));
	return found;
}

/* Is it one of the values that our node has for each group anyway? */
static bool
is_group_column(const Node *node, const AggCandidate *candidate)
{
	return IsA(node, Var) || IsA(node, PlaceHolderVar) || IsA(node, Aggref) ||
		   IsA(node, GroupingFunc) ||
		   list_member(candidate->output_keys != NIL ? candidate->output_keys
													 : candidate->key_exprs,
					   node);
}

static bool
may_fail_for_group(Node *node, void *candidate)
{
	return node != NULL && !is_group_column(node, candidate) &&
		   (!step_is_infallible(node) ||
			expression_tree_walker(node, may_fail_for_group, candidate));
}

/* Might making all groups raise an error that core's plan stops short of? */
bool
would_fail_early(const AggCandidate *candidate)
{
	Laziness laziness;
	ListCell *cell;

	if (candidate->clauses == NIL ||
		(!may_be_read_in_part(candidate->root) &&
		 !sorted_reader_may_stop_early(candidate->root)))
		return false;
	laziness = likely_laziness(candidate);
	if (laziness == LAZY_NOTHING || laziness == LAZY_INPUT)
		return laziness == LAZY_INPUT;

	/* We take core's own final functions not to fail. */
	foreach(cell, candidate->desc.aggregates)
		if (laziness == LAZY_ARGUMENTS
				? !expression_is_infallible(lfirst(cell))
				: lfirst_node(Aggref, cell)->aggfnoid >= FirstGenbkiObjectId)
			return true;
	return may_fail_for_group((Node *) candidate->having,
							  unconstify(AggCandidate *, candidate));
}

typedef struct ColumnSearch
{
	const AggCandidate *candidate;
	PathTarget *found;
} ColumnSearch;

static bool
add_group_columns(Node *node, void *context)
{
	ColumnSearch *search = context;

	if (node == NULL || !is_group_column(node, search->candidate))
		return expression_tree_walker(node, add_group_columns, search);
	add_new_column_to_pathtarget(search->found, (Expr *) node);
	return false;
}

/*
 * If the select list must wait until a group is read, returns the columns that
 * our node should have instead, and sets *order to that in which core would
 * read the groups, or NIL.  Otherwise returns NULL.
 *
 * An ORDER BY is enough of a reason, since a driver may fetch only some rows.
 */
PathTarget *
target_before_select_list(const AggCandidate *candidate, List **order)
{
	const PathTarget *target = candidate->target;
	ColumnSearch search = {candidate};
	ListCell *cell;

	*order = NIL;
	if (candidate->is_distinct || candidate->clauses == NIL ||
		!may_fail_for_group((Node *) target->exprs,
							unconstify(AggCandidate *, candidate)))
		return NULL;
	foreach(cell, candidate->output->pathlist)
	{
		List *useful = useful_order(candidate, lfirst(cell));

		if (list_length(useful) > list_length(*order))
			*order = useful;
	}
	if (*order == NIL && (order_of_next_step(candidate) != NIL ||
						  !may_be_read_in_part(candidate->root)))
		return NULL;

	search.found = create_empty_pathtarget();
	for (int c = 0; c < list_length(target->exprs); c++)
		if (is_group_column(list_nth(target->exprs, c), candidate))
			add_column_to_pathtarget(search.found, list_nth(target->exprs, c),
									 get_pathtarget_sortgroupref(target, c));
	add_group_columns((Node *) target->exprs, &search);

	/*
	 * With grouping sets, the order may name keys as they were before grouping.
	 */
	for (int k = 0; k < list_length(*order); k++)
		if (find_computable_ec_member(
				candidate->root, list_nth_node(PathKey, *order, k)->pk_eclass,
				search.found->exprs, candidate->output->relids, false) == NULL)
			*order = list_copy_head(*order, k);
	return set_pathtarget_cost_width(candidate->root, search.found);
}
