/*
 * postponed.c
 *	  Keeping a postponed select list out of the workers that finish groups.
 *
 * Core computes costly and volatile parts of a select list after the sort, so
 * that they see only the rows that a LIMIT reads, and in order.  It pushes them
 * below a Gather Merge if there is one, but its own groups are always finished
 * above that.  Ours are not, and workers would run ahead into errors that stock
 * never reaches.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/pathnode.h"

#include "planner/agg/candidate.h"

/* The inputs of the paths that can stand between a Gather and our aggregate. */
static List *
path_inputs(const Path *path)
{
	switch (nodeTag(path))
	{
		case T_AppendPath:
			return ((const AppendPath *) path)->subpaths;
		case T_CustomPath:
			return ((const CustomPath *) path)->custom_paths;
		case T_HashPath:
		case T_MergePath:
		case T_NestPath:
			return list_make2(((const JoinPath *) path)->outerjoinpath,
							  ((const JoinPath *) path)->innerjoinpath);
		case T_IncrementalSortPath:
		case T_SortPath:
			return list_make1(((const SortPath *) path)->subpath);
		case T_ProjectionPath:
			return list_make1(((const ProjectionPath *) path)->subpath);
		case T_SubqueryScanPath:
			return list_make1(((const SubqueryScanPath *) path)->subpath);
		default:
			return NIL;
	}
}

static bool
finishes_groups_in_workers(const Path *path)
{
	List *inputs = path_inputs(path);
	ListCell *cell;

	check_stack_depth();
	if (path_is_aggregate(path))
		return path->parallel_aware;
	foreach(cell, inputs)
		if (finishes_groups_in_workers(lfirst(cell)))
			return true;
	return false;
}

/* Undoes what apply_projection_to_path() did.  The costs stay as they are. */
static Path *
project_in_leader(PlannerInfo *root, RelOptInfo *ordered,
				  const GatherMergePath *pushed)
{
	GatherMergePath *gather = makeNode(GatherMergePath);
	Path *projection;

	*gather = *pushed;
	gather->subpath = castNode(ProjectionPath, pushed->subpath)->subpath;
	gather->path.pathtarget = gather->subpath->pathtarget;
	projection = &create_projection_path(root, ordered, &gather->path,
										 pushed->path.pathtarget)
					  ->path;
	projection->startup_cost = pushed->path.startup_cost;
	projection->total_cost = pushed->path.total_cost;
	return projection;
}

void
keep_postponed_in_leader(PlannerInfo *root, RelOptInfo *ordered)
{
	ListCell *cell;

	/* Unless something is postponed, the sort's input is the final target. */
	if (root->upper_targets[UPPERREL_WINDOW] ==
		root->upper_targets[UPPERREL_ORDERED])
		return;
	foreach(cell, ordered->pathlist)
	{
		GatherMergePath *gather = lfirst(cell);

		if (IsA(gather, GatherMergePath) &&
			IsA(gather->subpath, ProjectionPath) &&
			finishes_groups_in_workers(gather->subpath))
			lfirst(cell) = project_in_leader(root, ordered, gather);
	}
}
