/*
 * input_path.c
 *	  The path and the plan of a BatchInput.
 */
#include "postgres.h"

#include "nodes/extensible.h"
#include "optimizer/tlist.h"

#include "plan/registry.h"
#include "planner/common/input_cost.h"
#include "planner/common/input_path.h"
#include "planner/common/scan_tuple.h"

/* The child tests the relation's conditions, so "scan_clauses" are ignored. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
		  List *targetlist, List *scan_clauses, List *children)
{
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.plan.targetlist = targetlist;
	scan->flags = path->flags;
	scan->custom_plans = children;
	scan->custom_scan_tlist = make_scan_targetlist(
		get_tlist_exprs(((Plan *) linitial(children))->targetlist, true));
	plan_set_description(scan, NODE_INPUT, NULL, 0, NIL);
	return &scan->scan.plan;
}

static CustomPathMethods path_methods = {.PlanCustomPath = make_plan};

/* The result has the child's rows and columns, in no particular order. */
Path *
input_path_create(PlannerInfo *root, Path *child)
{
	CustomPath *path = makeNode(CustomPath);

	Assert(child->param_info == NULL && child->parallel_workers == 0);
	path->path = *child;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.pathkeys = NIL;
	path->path.total_cost = cost_of_input(root, child);
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_paths = list_make1(child);
	path_methods.CustomName = node_kind_name(NODE_INPUT);
	path->methods = &path_methods;
	return &path->path;
}
