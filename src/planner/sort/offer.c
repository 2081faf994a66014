/*
 * offer.c
 *	  Offering plans for windows and DISTINCT ON that only our sort makes cheap.
 *
 * Core often reads a whole table through an index to spare its own sort.  And
 * it never runs a window in workers.  We can, if all windows of the query level
 * partition by some common keys: each participant then gets whole partitions.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "compat.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "pg/planner_state.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/sort/sort_path.h"
#include "rules/demand.h"
#include "rules/early_joins.h"
#include "rules/effects.h"
#include "rules/isolation.h"
#include "window/spec.h"

/*
 * To displace a plan that has its order from an index, we must cost less than
 * this share.
 */
#define INDEX_MARGIN 0.6

/* Might core's plan for a step end before it has read all of its input? */
static bool
step_may_stop_early(const PlannerInfo *root, const RelOptInfo *output)
{
	bool keeps_order = root->sort_pathkeys == NIL;
	ListCell *cell;

	foreach(cell, output->pathlist)
	{
		const List *order = ((Path *) lfirst(cell))->pathkeys;

		keeps_order =
			keeps_order ||
			(order != NIL && linitial(order) == linitial(root->sort_pathkeys));
	}
	return run_condition_may_end_level(root) ||
		   (keeps_order && sorted_rows_may_be_read_in_part(root));
}

static Path *
whole_input(PlannerInfo *root, const RelOptInfo *input)
{
	return reads_take_predicate_locks() ? input->cheapest_total_path
										: cheapest_whole_input(root, input);
}

/* The input's path for workers, or NULL if they must not be added. */
static Path *
partial_input(PlannerInfo *root, const RelOptInfo *input)
{
	Path *part = input->partial_pathlist != NIL
					 ? linitial(input->partial_pathlist)
					 : NULL;

	if (part == NULL || !input->consider_parallel || gather_may_fail(root) ||
		(root->parse->sortClause == NIL &&
		 row_order_matters(root->parent_root)))
		return NULL;
	if (!hashrel_force && (is_correlated(root) || gives_up_index(part) ||
						   !reads_large_table(part)))
		return NULL;
	return part;
}

/* Is an index all that a path reads?  That is about as quick as our sort. */
static bool
reads_only_index(const Path *path)
{
	List *inputs;

	while (list_length(inputs = path_inputs(path)) == 1)
		path = linitial(inputs);
	return path->pathtype == T_IndexOnlyScan && path->parent->allvisfrac > 0.5;
}

/* With hashrel.force, the path wins whatever it costs. */
static void
offer(RelOptInfo *output, Path *path)
{
	const Path *rival = linitial(output->pathlist);

	if (hashrel_force)
		output->pathlist = NIL;
	else if (rival->startup_cost < rival->total_cost / 2 &&
			 (path->total_cost > rival->total_cost * INDEX_MARGIN ||
			  reads_only_index(rival)))
		return;
	add_path(output, path);
}

static List *
pathkeys_for(PlannerInfo *root, List *clauses)
{
	return make_pathkeys_for_sortclauses(root, clauses, root->processed_tlist);
}

static List *
window_pathkeys(PlannerInfo *root, const WindowAggPath *window)
{
	return pathkeys_for(root,
						list_concat_copy(window->winclause->partitionClause,
										 window->winclause->orderClause));
}

/*
 * Copies of a path's WindowAggPaths, which add_path() may free; lowest first.
 */
static List *
list_windows(Path *path, int count)
{
	List *windows = NIL;

	for (; list_length(windows) < count; path = linitial(path_inputs(path)))
		if (IsA(path, WindowAggPath))
			windows = lcons(memcpy(palloc(sizeof(WindowAggPath)), path,
								   sizeof(WindowAggPath)),
							windows);
	return windows;
}

/* How many of the first window's leading keys all windows partition by. */
static int
count_common_keys(PlannerInfo *root, const List *windows)
{
	List *keys = window_pathkeys(root, linitial(windows));
	int count = list_length(keys);
	ListCell *cell;

	foreach(cell, windows)
	{
		List *partition = pathkeys_for(
			root, lfirst_node(WindowAggPath, cell)->winclause->partitionClause);

		for (int k = 0; k < count; k++)
			if (!list_member_ptr(partition, list_nth(keys, k)))
				count = k;
	}
	return count;
}

/* A copy of core's window, over other rows. */
static Path *
window_over(const WindowAggPath *theirs, Path *input)
{
	WindowAggPath *window = makeNode(WindowAggPath);
	Path *path = &window->path;

	*window = *theirs;
	window->subpath = input;
	path->parallel_safe = input->parallel_workers > 0;
	path->parallel_workers = input->parallel_workers;
	path->pathkeys = input->pathkeys;
	path->rows = input->rows;
	path->startup_cost = input->startup_cost;
	path->total_cost = input->total_cost +
					   (theirs->path.total_cost - theirs->subpath->total_cost) *
						   input->rows / Max(theirs->path.rows, 1);
	path_inherit_disabled(path, input, &(Path){0}, false);
	return path;
}

/*
 * Stack the windows on the request's input, with our sorts.  May return NULL.
 */
static Path *
stack_windows(SortRequest request, const List *windows)
{
	List *order = NIL;
	ListCell *cell;

	foreach(cell, windows)
	{
		request.pathkeys = window_pathkeys(request.root, lfirst(cell));
		if (!pathkeys_contained_in(request.pathkeys, order))
		{
			if ((request.input = sort_path_create(request)) == NULL)
				return NULL;
			order = request.pathkeys;
			request.sharing = SHARE_NOTHING;
		}
		request.input = window_over(lfirst(cell), request.input);
	}
	return order != NIL ? request.input : NULL;
}

/* Would it show in an aggregate if a partition's rows came in another order? */
static bool
heeds_row_order(const WindowFuncLists *functions, const List *windows)
{
	ListCell *cell;

	foreach(cell, windows)
	{
		const WindowClause *clause =
			lfirst_node(WindowAggPath, cell)->winclause;

		if (clause->orderClause == NIL &&
			window_calls_heed_row_order(functions->windowFuncs[clause->winref]))
			return true;
	}
	return false;
}

static bool
collect_operand(Node *node, void *operands)
{
	*(List **) operands = lappend(*(List **) operands, node);
	return false;
}

/*
 * Core keeps every window function out of workers, since each of them might
 * number the same rows differently.  Ours get different rows, so a call is as
 * safe as that of a plain function.
 */
static Node *
as_plain_calls(Node *node, void *context)
{
	List *operands = NIL;

	if (node == NULL || !IsA(node, WindowFunc))
		return expression_tree_mutator(node, as_plain_calls, NULL);
	expression_tree_walker(node, collect_operand, &operands);
	return (Node *) makeFuncExpr(((WindowFunc *) node)->winfnoid,
								 exprType(node), operands, InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

/* Before 17, a Gather does not send the parameters of a run condition. */
static bool
windows_suit_workers(PlannerInfo *root, const WindowAggPath *top)
{
	return hashrel_enable_window && !root->parse->hasTargetSRFs &&
		   exec_params_in(root->parse->windowClause) == NULL &&
		   is_parallel_safe(
			   root,
			   as_plain_calls((Node *) list_make2(top->path.pathtarget->exprs,
												  root->parse->windowClause),
							  NULL));
}

static void
offer_windows(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	WindowFuncLists *functions = find_window_functions(
		(Node *) root->processed_tlist, list_length(root->parse->windowClause));
	SortRequest request = {root, output, whole_input(root, input)};
	int nwindows = 0;
	List *windows;
	Path *path;

	for (Index w = 0; w <= functions->maxWinRef; w++)
		nwindows += functions->windowFuncs[w] != NIL;
	windows = list_windows(linitial(output->pathlist), nwindows);
	if (heeds_row_order(functions, windows))
		return;
	if ((path = stack_windows(request, windows)) != NULL)
		offer(output, path);

	request.input = partial_input(root, input);
	request.sharing = SHARE_GROUPS;
	request.nshared_keys = count_common_keys(root, windows);
	if (request.input == NULL || request.nshared_keys == 0 ||
		!windows_suit_workers(root, llast(windows)))
		return;
	output->consider_parallel = true;
	if ((path = stack_windows(request, windows)) == NULL)
		return;

	add_partial_path(output, path);
	offer(output, &create_gather_path(root, output, path, path->pathtarget,
									  NULL, &input->cheapest_total_path->rows)
					   ->path);
}

static void
offer_distinct_on(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output)
{
	const int nkeys = list_length(root->distinct_pathkeys);
	double groups = ((Path *) linitial(output->pathlist))->rows;
	SortRequest request = {root, output, whole_input(root, input),
						   list_length(root->sort_pathkeys) > nkeys
							   ? root->sort_pathkeys
							   : root->distinct_pathkeys,
						   .kept = groups};
	Path *path;

	if (nkeys == 0 || (path = sort_path_create(request)) == NULL)
		return;
	offer(output,
		  &create_upper_unique_path(root, output, path, nkeys, groups)->path);

	request.input = partial_input(root, input);
	request.sharing = SHARE_RUNS;
	if (request.input == NULL || (path = sort_path_create(request)) == NULL)
		return;
	path = &create_gather_merge_path(root, output, path, path->pathtarget,
									 request.pathkeys, NULL, &groups)
				->path;
	offer(output,
		  &create_upper_unique_path(root, output, path, nkeys, groups)->path);
}

/* Add our paths, after core has added its own for this stage. */
void
offer_sorts(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
			RelOptInfo *output)
{
	if (!(stage == UPPERREL_WINDOW ||
		  (stage == UPPERREL_DISTINCT && root->parse->hasDistinctOn)) ||
		!hashrel_enabled || !hashrel_enable_sort)
		return;
	if (!hashrel_force &&
		(input_is_small(input->cheapest_total_path->rows,
						input->cheapest_total_path->total_cost) ||
		 step_streams_to_early_join(root, output)))
		return;

	/* We would meet errors in rows that core never reads. */
	if (step_may_stop_early(root, output) || cost_orders_conditions(root) ||
		expression_is_volatile(root->parse, root->glob->subplans))
		return;
	if (stage == UPPERREL_WINDOW)
		offer_windows(root, input, output);
	else
		offer_distinct_on(root, input, output);
}
