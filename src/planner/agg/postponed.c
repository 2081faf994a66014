/*
 * postponed.c
 *	  Keeping a postponed select list out of the workers that run our nodes.
 *
 * Core computes costly and volatile parts of a select list after the sort, so
 * that they see only the rows that a LIMIT reads, and in order.  It pushes them
 * below a Gather Merge if there is one.  But we finish groups in workers, which
 * core never does, and join in workers where core might not.  They would run
 * ahead into errors that stock never reaches.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"

#include "pg/node_traits.h"
#include "planner/agg/candidate.h"
#include "planner/common/query_level.h"

/* Is it our join, or perhaps in a worker only thanks to in_workers.c? */
static bool
brings_workers(const Path *path)
{
	List *conditions = path->parent->baserestrictinfo;

	if (IsA(path, HashPath) || IsA(path, MergePath) || IsA(path, NestPath))
		conditions = ((const JoinPath *) path)->joinrestrictinfo;
	return path_kind(path) == NODE_JOIN ||
		   contain_subplans(
			   (Node *) list_make2(extract_actual_clauses(conditions, false),
								   path->pathtarget->exprs));
}

/* A join or a subquery counts only if a LIMIT could spare some rows. */
static bool
has_our_work(const Path *path, bool is_read_in_part)
{
	List *inputs = path_inputs(path);
	ListCell *cell;

	check_stack_depth();
	if ((path_kind(path) != NODE_NOT_OURS && path_kind(path) != NODE_JOIN &&
		 path->parallel_aware) ||
		(is_read_in_part && brings_workers(path)))
		return true;
	foreach(cell, inputs)
		if (has_our_work(lfirst(cell), is_read_in_part))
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

/* Mend the paths of "ordered", once core has made them all. */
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
			has_our_work(gather->subpath, may_be_read_in_part(root)))
			lfirst(cell) = project_in_leader(root, ordered, gather);
	}
}
