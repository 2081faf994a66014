/*
 * guesses.c
 *	  Whether the size of an aggregation's input is only a guess.
 *
 * Where a parameter bounds a range of an index, the planner assumes a fixed
 * share of the table.  The range may as well hold a handful of rows, and what
 * we spend to be quick on many would then be most of the statement's time.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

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

/* A partitioned table is judged by its last partition. */
static bool
reads_index(const Path *path)
{
	if (IsA(path, ProjectionPath))
		return reads_index(((const ProjectionPath *) path)->subpath);
	if (IsA(path, AppendPath) && ((const AppendPath *) path)->subpaths != NIL)
		return reads_index(llast(((const AppendPath *) path)->subpaths));
	return IsA(path, IndexPath) || IsA(path, BitmapHeapPath);
}

Guess
agg_input_guess(const PlannerInfo *root, const RelOptInfo *input)
{
	ParamSearch search = {root, GUESS_NONE};

	for (int id = -1; (id = bms_next_member(input->relids, id)) >= 0;)
	{
		const RelOptInfo *table = root->simple_rel_array[id];
		ListCell *cell;

		if (table == NULL || table->cheapest_total_path == NULL ||
			!reads_index(table->cheapest_total_path))
			continue;
		foreach(cell, table->baserestrictinfo)
		{
			RestrictInfo *restriction = lfirst(cell);

			/* The estimate for an equality is right on average. */
			if (restriction->mergeopfamilies == NIL &&
				find_params((Node *) restriction->clause, &search))
				return search.found;
		}
	}
	return search.found;
}
