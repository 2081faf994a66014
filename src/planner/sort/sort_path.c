/*
 * sort_path.c
 *	  The path and the plan of a BatchSort.
 *
 * Most sorts are put in the place of core's when the plan is finished; see
 * finish/sorts.c, which also gives these their limits.  A path is needed only
 * where our sort leads to another plan.
 *
 * The path's child is core's SortPath.  Core makes a Sort of it, which knows
 * the keys' columns, and we take that node's place.
 */
#include "postgres.h"

#include "nodes/extensible.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "compat.h"
#include "pg/node_traits.h"
#include "plan/sort_desc.h"
#include "planner/common/input_cost.h"
#include "planner/common/scan_tuple.h"
#include "planner/common/sort_cost.h"
#include "planner/sort/sort_path.h"
#include "rules/effects.h"
#include "rules/hidden_rows.h"
#include "rules/isolation.h"

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
		  List *targetlist, List *scan_clauses, List *children)
{
	Sort *sort = linitial_node(Sort, children);
	SortDesc desc = sort_desc_like(sort);
	CustomScan *scan = make_cover_plan(targetlist, sort->plan.lefttree, NULL);

	/* The Sort may have added columns for its keys. */
	scan->custom_scan_tlist = copyObject(sort->plan.targetlist);
	desc.sharing = linitial_int(path->custom_private);
	desc.nshared_keys = lsecond_int(path->custom_private);
	desc.refuses_filters = level_hides_rows(root);
	sort_desc_store(&desc, scan);
	isolation_note_plan(root->glob);
	return &scan->scan.plan;
}

static CustomPathMethods path_methods = {.PlanCustomPath = make_plan};

/*
 * Returns NULL if the rows must be left to core.  They must have no parameters.
 */
Path *
sort_path_create(SortRequest request)
{
	const Path *input = request.input;
	const PathTarget *target = input->pathtarget;
	Cost input_cost = cost_of_input(request.root, input);
	Path *theirs;
	CustomPath *ours;
	Path *path;

	Assert(input->param_info == NULL);

	/* Core could not tell two equal volatile calls apart in our output. */
	if (sort_obstacle((SortInput){
			input->rows, target->width, list_length(target->exprs),
			input_cost < input->total_cost,
			.stores_little = request.kept <= input->rows * SMALL_SHARE_KEPT}) !=
			OUTCOME_NONE ||
		expression_is_volatile(target->exprs, request.root->glob->subplans))
		return NULL;
	theirs = &create_sort_path(request.root, request.rel, request.input,
							   request.pathkeys, -1)
				  ->path;

	ours = makeNode(CustomPath);
	path = &ours->path;
	*path = *theirs;
	path->type = T_CustomPath;
	path->pathtype = T_CustomScan;
	path->parallel_aware = request.sharing != SHARE_NOTHING;
	if (request.sharing == SHARE_GROUPS)
		path->pathkeys = NIL;
	if (request.kept > 0)
		path->rows = Min(clamp_row_est(request.kept), input->rows);
	path->startup_cost = input_cost + cost_of_sorting(theirs, path->rows);
	path->total_cost =
		path->startup_cost + path->rows * EMIT_OPS * cpu_operator_cost;
	path_inherit_disabled(path, input, &(Path){0}, !enable_sort);
	ours->custom_paths = list_make1(theirs);
	ours->custom_private =
		list_make2_int(request.sharing, request.nshared_keys);
	path_methods.CustomName = node_kind_name(NODE_SORT);
	ours->methods = &path_methods;
	return path;
}
