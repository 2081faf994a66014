/*
 * partway.c
 *	  A relation's rows partway through its conditions.
 *
 * Every path of a base relation tests all of the relation's conditions.  To put
 * a node of ours between two of them, we need paths that test only the earlier
 * ones.  So we copy the RelOptInfo, give the copy those conditions, and have
 * core make paths for it.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/inherit.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "pg/planner_state.h"
#include "planner/common/query_level.h"
#include "planner/join/partway.h"
#include "rules/infallible.h"

static void add_paths(PlannerInfo *root, RelOptInfo *copy,
					  const RelOptInfo *rel);

/* The AppendRelInfos of the members that core has not proved empty. */
static List *
live_members(PlannerInfo *root, const RelOptInfo *rel)
{
	List *members = NIL;
	ListCell *cell;

	foreach(cell, root->append_rel_list)
	{
		AppendRelInfo *member = lfirst(cell);

		if (member->parent_relid == rel->relid &&
			!IS_DUMMY_REL(root->simple_rel_array[member->child_relid]))
			members = lappend(members, member);
	}
	return members;
}

/*
 * Is the relation a table, or a set of tables?  The members of a UNION ALL may
 * compute their columns, which a partway scan would do too early if that could
 * fail.
 */
bool
rel_is_made_of_tables(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	List *members;
	ListCell *cell;

	if (!entry->inh)
		return is_plain_table(entry);
	check_stack_depth();
	members = live_members(root, rel);
	foreach(cell, members)
	{
		AppendRelInfo *member = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (!expression_is_infallible((Node *) member->translated_vars) ||
			!rel_is_made_of_tables(root,
								   root->simple_rel_array[member->child_relid]))
			return false;
	}
	return true;
}

static void
add_table_paths(PlannerInfo *root, RelOptInfo *copy, const RelOptInfo *rel)
{
	Oid table = planner_rt_fetch(rel->relid, root)->relid;
	int workers = compute_parallel_worker(copy, copy->pages, -1,
										  max_parallel_workers_per_gather);
	ListCell *cell;

	/* The conditions that the copy lacks may be all that forbade workers. */
	copy->consider_parallel =
		root->glob->parallelModeOK &&
		get_rel_persistence(table) != RELPERSISTENCE_TEMP &&
		is_parallel_safe(root, (Node *) copy->baserestrictinfo) &&
		is_parallel_safe(root, (Node *) copy->reltarget->exprs);

	copy->indexlist = NIL;
	foreach(cell, rel->indexlist)
	{
		IndexOptInfo *index = palloc(sizeof(IndexOptInfo));

		*index = *lfirst_node(IndexOptInfo, cell);
		index->rel = copy;
		index->predOK = false;
		copy->indexlist = lappend(copy->indexlist, index);
	}
	check_index_predicates(root, copy);
	set_baserel_size_estimates(root, copy);

	add_path(copy, create_seqscan_path(root, copy, NULL, 0));
	if (copy->consider_parallel && workers > 0)
		add_partial_path(copy, create_seqscan_path(root, copy, NULL, workers));
	create_index_paths(root, copy);
	create_tidscan_paths(root, copy);
}

static void
add_append_paths(PlannerInfo *root, RelOptInfo *copy, const RelOptInfo *rel)
{
	List *members = live_members(root, rel);
	List *children = NIL;
	ListCell *cell;

	copy->rows = 0;
	copy->consider_parallel =
		root->glob->parallelModeOK &&
		is_parallel_safe(root, (Node *) copy->reltarget->exprs);
	foreach(cell, members)
	{
		AppendRelInfo *member = lfirst(cell);
		RelOptInfo *original = root->simple_rel_array[member->child_relid];
		RelOptInfo *child =
			copy_rel(root, original,
					 (List *) adjust_appendrel_attrs(
						 root, (Node *) copy->reltarget->exprs, 1, &member));

		/* This also adds the member's own row-level policies. */
		if (!apply_child_basequals(root, copy, child,
								   planner_rt_fetch(child->relid, root),
								   member))
			continue;
		add_paths(root, child, original);
		set_cheapest(child);
		copy->rows += child->rows;
		copy->consider_parallel &= child->consider_parallel;
		children = lappend(children, child);
	}
	add_paths_to_append_rel(root, copy, children);
}

/*
 * Copy a scan of a subquery, CTE, function or VALUES.  It tests its conditions
 * on every row, so we take off the cost of those that "copy" lacks.
 */
static Path *
copy_full_scan(const Path *path, RelOptInfo *copy, const RelOptInfo *rel)
{
	bool of_subquery = IsA(path, SubqueryScanPath);
	Size size = of_subquery ? sizeof(SubqueryScanPath) : sizeof(Path);
	Path *scan = memcpy(palloc(size), path, size);
	double rows_read = of_subquery
						   ? ((const SubqueryScanPath *) path)->subpath->rows
						   : rel->tuples;
	Cost startup =
		rel->baserestrictcost.startup - copy->baserestrictcost.startup;
	Cost per_row =
		rel->baserestrictcost.per_tuple - copy->baserestrictcost.per_tuple;

	scan->parent = copy;
	scan->pathtarget = copy->reltarget;
	scan->rows = clamp_row_est(path->rows * copy->rows / rel->rows);
	scan->startup_cost = Max(scan->startup_cost - startup, 0);
	scan->total_cost = Max(scan->total_cost - startup - per_row * rows_read,
						   scan->startup_cost);
	return scan;
}

static bool
is_full_scan(const Path *path)
{
	return path->param_info == NULL &&
		   (IsA(path, SubqueryScanPath) || path->pathtype == T_CteScan ||
			path->pathtype == T_FunctionScan || path->pathtype == T_ValuesScan);
}

static void
add_full_scan_paths(PlannerInfo *root, RelOptInfo *copy, const RelOptInfo *rel)
{
	ListCell *cell;

	set_baserel_size_estimates(root, copy);
	foreach(cell, rel->pathlist)
		if (is_full_scan(lfirst(cell)))
			add_path(copy, copy_full_scan(lfirst(cell), copy, rel));
	foreach(cell, rel->partial_pathlist)
		if (is_full_scan(lfirst(cell)))
			add_partial_path(copy, copy_full_scan(lfirst(cell), copy, rel));
}

static void
add_paths(PlannerInfo *root, RelOptInfo *copy, const RelOptInfo *rel)
{
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (planner_rt_fetch(rel->relid, root)->inh)
		add_append_paths(root, copy, rel);
	else
		add_table_paths(root, copy, rel);
}

/*
 * Returns a stand-in for the base relation "rel" that tests only the given
 * RestrictInfos, and has the columns that "expressions" need.  The caller may
 * add further paths, and must call set_cheapest().  Returns NULL if the
 * relation is of a kind that we cannot scan in this way.
 */
RelOptInfo *
partway_rel(PlannerInfo *root, const RelOptInfo *rel, List *restrictions,
			List *expressions)
{
	List *columns = list_concat_unique(
		NIL, pull_var_clause((Node *) expressions, PVC_RECURSE_PLACEHOLDERS));
	RelOptInfo *copy = copy_rel(root, rel, columns);

	Assert(rel->reloptkind == RELOPT_BASEREL);
	Assert(bms_is_empty(rel->lateral_relids));
	copy->baserestrictinfo = restrictions;
	if (rel_is_made_of_tables(root, rel))
		add_paths(root, copy, rel);
	else
		add_full_scan_paths(root, copy, rel);
	return copy->pathlist != NIL ? copy : NULL;
}
