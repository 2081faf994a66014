/*
 * guesses.c
 *	  Whether the size of an aggregation's input is only a guess.
 *
 * Where a parameter bounds a range of an index, the planner assumes a fixed
 * share of the table; where a function takes one, a fixed number of rows.
 * There may as well be a handful, and what we spend to be quick on many would
 * then be most of the statement's time.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "pg/planner_state.h"
#include "planner/agg/candidate.h"

typedef struct ParamSearch
{
	const PlannerInfo *root;
	Guess found;
} ParamSearch;

static bool
comes_from_outer_row(const PlannerInfo *root, const Param *param)
{
	ListCell *cell;

	while (param->paramkind == PARAM_EXEC && (root = root->parent_root) != NULL)
		foreach(cell, root->plan_params)
			if (lfirst_node(PlannerParamItem, cell)->paramId == param->paramid)
				return true;
	return false;
}

static bool
find_params(Node *node, void *context)
{
	ParamSearch *search = context;

	if (node == NULL)
		return false;
	if (!IsA(node, Param))
		return expression_tree_walker(node, find_params, search);
	search->found = comes_from_outer_row(search->root, (Param *) node)
						? GUESS_FOR_EACH_OUTER_ROW
						: GUESS_ONCE;
	return search->found == GUESS_FOR_EACH_OUTER_ROW;
}

/*
 * Does the path scan an index?  Of partitions, one that does is enough, since
 * empty ones are always scanned sequentially.
 */
static bool
reads_index(const Path *path)
{
	ListCell *cell;

	if (IsA(path, ProjectionPath))
		return reads_index(((const ProjectionPath *) path)->subpath);
	if (!IsA(path, AppendPath))
		return IsA(path, IndexPath) || IsA(path, BitmapHeapPath);
	foreach(cell, ((const AppendPath *) path)->subpaths)
		if (reads_index(lfirst(cell)))
			return true;
	return false;
}

/* The expressions in which a parameter would make a relation's size a guess. */
static List *
sizing_expressions(const PlannerInfo *root, const RelOptInfo *rel)
{
	List *expressions = NIL;
	ListCell *cell;

	if (rel->rtekind == RTE_FUNCTION)
		return root->simple_rte_array[rel->relid]->functions;
	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *restriction = lfirst(cell);

		/* The estimate for an equality is right on average. */
		if (restriction->mergeopfamilies == NIL)
			expressions = lappend(expressions, restriction->clause);
	}
	return expressions != NIL && reads_index(rel->cheapest_total_path)
			   ? expressions
			   : NIL;
}

/*
 * Does the estimated size of any relation in "input" rest on a parameter?  If
 * one such parameter comes from an outer row, that decides the result.
 */
Guess
agg_input_guess(const PlannerInfo *root, const RelOptInfo *input)
{
	ParamSearch search = {root, GUESS_NONE};
	const RelOptInfo *rel;

	for (int id = -1; (rel = next_base_rel(root, input->relids, &id)) != NULL;)
		if (rel->cheapest_total_path != NULL &&
			find_params((Node *) sizing_expressions(root, rel), &search))
			break;
	return search.found;
}
