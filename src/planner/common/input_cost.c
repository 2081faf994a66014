/*
 * input_cost.c
 *	  What a child of our node costs, in the planner's units.
 *
 * A child that becomes part of our pipeline costs less than core reckons.
 * The figures are rough, and no document records measurements for them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "pg/node_traits.h"
#include "plan/pipeline_member.h"
#include "planner/common/input_cost.h"
#include "rules/effects.h"

/* Copying a row of any other child, in multiples of cpu_operator_cost. */
#define COPIED_INPUT_OPS 0.1

/* The share of a scan's CPU cost that is saved by reading it in batches. */
#define SCAN_TUPLE_SAVING 0.7
#define SCAN_QUAL_SAVING 0.5

/* The share that is saved of an expression's first few operators. */
#define EXPRESSION_SAVING 0.6
#define SIMPLE_EXPRESSION_OPS 20

/* A whole index is read a row at a time, which takes longer than it costs. */
#define INDEX_ONLY_MARGIN 1.5

/* On a disk, a scan of more than this times the index's pages is slower. */
#define MAX_PAGE_RATIO 2

/* add_path() takes costs that are this close to be the same. */
#define COST_FUZZ 1.01

/* An Append is judged by this many of its children. */
#define APPEND_SAMPLE 8

static Cost pipeline_saving(const PlannerInfo *root, const Path *path);

/* As core's get_parallel_divisor(), which is static. */
double
parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers +
		   (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

static bool
is_slow_function(Oid function, void *context)
{
	return !get_func_leakproof(function);
}

static bool
has_long_operand(Node *node, void *context)
{
	if (IsA(node, List))
		return expression_tree_walker(node, has_long_operand, context);
	return exprType(node) != NUMERICOID && get_typlen(exprType(node)) == -1;
}

/*
 * A walker for work that takes many times what core charges for it, and about
 * as long in a batch: all but comparisons on strings and their kin, and the
 * division of numerics.
 */
bool
has_slow_work(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, RestrictInfo))
		return has_slow_work((Node *) ((RestrictInfo *) node)->clause, context);
	if (IsA(node, CoerceViaIO) ||
		(IsA(node, OpExpr) &&
		 get_opcode(((OpExpr *) node)->opno) == F_NUMERIC_DIV))
		return true;
	if ((IsA(node, OpExpr) || IsA(node, FuncExpr) ||
		 IsA(node, ScalarArrayOpExpr)) &&
		(IsA(node, FuncExpr) ||
		 check_functions_in_node(node, is_slow_function, NULL)) &&
		expression_tree_walker(node, has_long_operand, NULL))
		return true;
	return expression_tree_walker(node, has_slow_work, context);
}

static Cost
scan_saving(const PlannerInfo *root, const Path *path)
{
	const RelOptInfo *rel = path->parent;
	double divisor = parallel_divisor(path->parallel_workers);
	Cost simple_quals =
		Min(rel->baserestrictcost.per_tuple,
			list_length(rel->baserestrictinfo) * cpu_operator_cost);

	/* Workers gain more here than core thinks, and we must not outbid them. */
	if (path->parallel_workers == 0 && rel->partial_pathlist != NIL &&
		has_slow_work((Node *) rel->baserestrictinfo, NULL))
		return 0;
	return rel->tuples / divisor *
		   (cpu_tuple_cost * SCAN_TUPLE_SAVING +
			simple_quals * SCAN_QUAL_SAVING);
}

static Cost
append_saving(const PlannerInfo *root, const AppendPath *append)
{
	int nchildren = list_length(append->subpaths);
	Cost overhead =
		append->path.rows * cpu_tuple_cost / 2; /* as cost_append() */
	Cost total = 0;
	Cost saving = 0;

	for (int c = 0; c < nchildren; c += nchildren / APPEND_SAMPLE + 1)
	{
		const Path *child = list_nth(append->subpaths, c);

		total += child->total_cost;
		saving += pipeline_saving(root, child);
	}
	if (saving <= 0)
		return 0;
	return overhead + (append->path.total_cost - overhead) * saving / total;
}

/* What expressions cost us for a row.  Expensive functions have no kernels. */
Cost
cost_in_batches(Cost per_row)
{
	return per_row - EXPRESSION_SAVING * Min(per_row, SIMPLE_EXPRESSION_OPS *
														  cpu_operator_cost);
}

static Cost
projection_saving(const PlannerInfo *root, const ProjectionPath *projection)
{
	const PathTarget *target = projection->path.pathtarget;
	Cost below = pipeline_saving(root, projection->subpath);

	if (below <= 0 || !outputs_suit_batches(target->exprs))
		return 0;
	return below +
		   projection->path.rows * (target->cost.per_tuple -
									cost_in_batches(target->cost.per_tuple) +
									(projection->dummypp ? 0 : cpu_tuple_cost));
}

static Cost
pipeline_saving(const PlannerInfo *root, const Path *path)
{
	if (IsA(path, ProjectionPath))
		return projection_saving(root, (const ProjectionPath *) path);
	if (IsA(path, SubqueryScanPath) &&
		outputs_suit_batches(path->pathtarget->exprs))
		return pipeline_saving(root,
							   ((const SubqueryScanPath *) path)->subpath);
	if (path_kind(path) != NODE_NOT_OURS)
		return path->rows * EMIT_OPS * cpu_operator_cost;
	switch (
		pipeline_member_kind(path->pathtype, false, path->pathtarget->exprs))
	{
		case MEMBER_APPEND:
			return append_saving(root, (const AppendPath *) path);
		case MEMBER_HEAP_SCAN:
			return scan_saving(root, path);
		case MEMBER_OURS:
		case MEMBER_NONE:
			break;
	}
	return 0;
}

/* The total cost of reading a child. */
Cost
cost_of_input(const PlannerInfo *root, const Path *path)
{
	Cost saving = pipeline_saving(root, path);

	if (saving <= 0)
		return path->total_cost +
			   path->rows * COPIED_INPUT_OPS * cpu_operator_cost;
	return Max(path->total_cost - saving, path->startup_cost);
}

/*
 * Returns "path", or a sequential scan in its place if "path" reads a whole
 * index.  Core has discarded the scan where it thought the index faster, but a
 * scan in batches is often faster still.
 */
Path *
cheapest_input(PlannerInfo *root, Path *path)
{
	const Path *index =
		IsA(path, ProjectionPath) ? ((ProjectionPath *) path)->subpath : path;
	const RelOptInfo *table = index->parent;
	Path *scan;

	if (index->pathtype != T_IndexOnlyScan || path->param_info != NULL ||
		!enable_seqscan || ((const IndexPath *) index)->indexclauses != NIL ||
		table->pages >
			MAX_PAGE_RATIO * (((const IndexPath *) index)->indexinfo->pages +
							  table->pages * (1 - table->allvisfrac)))
		return path;
	scan =
		create_seqscan_path(root, path->parent, NULL, path->parallel_workers);

	return cost_of_input(root, scan) <
				   INDEX_ONLY_MARGIN * cost_of_input(root, path)
			   ? scan
			   : path;
}

/*
 * Is it plain, without working out more, that setting up a node would not pay?
 */
bool
input_is_small(double rows, Cost cost)
{
	return rows < 500 && cost < 20000 * cpu_operator_cost;
}

static bool
searches_index(const Path *path)
{
	List *inputs = path_inputs(path);
	ListCell *cell;

	foreach(cell, inputs)
		if (IS_SIMPLE_REL(((Path *) lfirst(cell))->parent) &&
			searches_index(lfirst(cell)))
			return true;
	return IsA(path, BitmapHeapPath) ||
		   (IsA(path, IndexPath) &&
			((const IndexPath *) path)->indexclauses != NIL);
}

/*
 * Does a path scan a table in which core would search an index?  The rows may
 * be far fewer than the statistics say, and only the index gains by that.
 */
bool
gives_up_index(const Path *path)
{
	const Path *theirs = path->parent->cheapest_total_path;

	return IS_SIMPLE_REL(path->parent) && searches_index(theirs) &&
		   !searches_index(path) &&
		   path->total_cost +
				   (path->parallel_workers > 0 ? parallel_setup_cost : 0) >
			   theirs->total_cost;
}

/* Is a path sure to take long enough that starting workers does little harm? */
bool
reads_large_table(const Path *path)
{
	List *inputs = path_inputs(path);
	ListCell *cell;

	check_stack_depth();
	foreach(cell, inputs)
		if (reads_large_table(lfirst(cell)))
			return true;
	return inputs == NIL && path->param_info == NULL && !searches_index(path) &&
		   path->parent->pages >= min_parallel_table_scan_size;
}

/* The path by which all rows of a relation are cheapest to read. */
Path *
cheapest_whole_input(PlannerInfo *root, const RelOptInfo *rel)
{
	Path *best = cheapest_input(root, rel->cheapest_total_path);
	Cost best_cost = cost_of_input(root, best);
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		Path *path = lfirst(cell);
		Cost cost;

		if (path == rel->cheapest_total_path || path->param_info != NULL ||
			path_disabled_nodes(path) > path_disabled_nodes(best) ||
			gives_up_index(path))
			continue;
		cost = cost_of_input(root, path);
		if (cost < best_cost)
		{
			best = path;
			best_cost = cost;
		}
	}
	return best;
}

/*
 * Remove the paths of "rel" that cost as much as ours or slightly more, but for
 * those that "kept" names.  Above a costly input all paths cost about the same,
 * and add_path() would prefer one that happens to be sorted or to start early.
 * Call this only if an early start is of no use.
 */
void
remove_ties(RelOptInfo *rel, const Path *ours, KeptTies kept)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		const Path *rival = lfirst(cell);
		bool starts_early =
			rival->startup_cost * COST_FUZZ < ours->startup_cost;

		if (rival->pathkeys != NIL &&
			(kept == KEEP_SORTED ||
			 (kept == KEEP_SORTED_AND_EARLY && starts_early)))
			continue;
		if (rival->total_cost >= ours->total_cost &&
			rival->total_cost <= ours->total_cost * COST_FUZZ &&
			rival->param_info == NULL &&
			rival->parallel_safe <= ours->parallel_safe &&
			path_disabled_nodes(rival) >= path_disabled_nodes(ours))
			rel->pathlist = foreach_delete_current(rel->pathlist, cell);
	}
}
