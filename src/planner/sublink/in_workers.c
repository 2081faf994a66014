/*
 * in_workers.c
 *	  Letting parallel workers run correlated subqueries.
 *
 * Core keeps a correlated subquery in the leader, and with it the scan or join
 * that calls it, because its plan reads parameters that a worker might not
 * have.  But if the SubPlan sets them all itself, it does so in a worker too.
 * We mark such a subquery as parallel safe, and core then chooses by cost.
 *
 * We do so only for many calls of a subquery that is quick, or will be hashed.
 * Core overrates any other once it is cached, and would start workers that only
 * repeat each other's work.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "pg/planner_state.h"
#include "planner/common/portals.h"
#include "planner/common/query_level.h"
#include "planner/sublink/in_workers.h"
#include "rules/effects.h"

/*
 * Starting workers takes as long as some thousand calls.  Unless a table is
 * read in full, a wrong estimate could leave them nothing else to do.
 */
#define MIN_CALLS_IN_FULL_SCAN 10000
#define MIN_CALLS 100000

/* What a subquery and those within it need. */
typedef struct Needs
{
	PlanWalk walk;
	PlannerGlobal *glob;
	List *subplans; /* the SubPlan nodes */
	Bitmapset *params_set;
	Bitmapset *params_read;
} Needs;

static bool
reads_temporary_table(const PlannerInfo *root)
{
	check_stack_depth();
	for (int id = 1; root != NULL && id < root->simple_rel_array_size; id++)
	{
		const RelOptInfo *rel = root->simple_rel_array[id];

		if (rel == NULL)
			continue;
		if (rel->rtekind == RTE_RELATION
				? get_rel_persistence(planner_rt_fetch(id, root)->relid) ==
					  RELPERSISTENCE_TEMP
				: reads_temporary_table(rel->subroot))
			return true;
	}
	return false;
}

static void
note_set(Needs *needs, List *params)
{
	ListCell *cell;

	foreach(cell, params)
		needs->params_set = bms_add_member(needs->params_set, lfirst_int(cell));
}

static bool
function_needs_leader(Oid function, void *context)
{
	return func_parallel(function) != PROPARALLEL_SAFE;
}

/*
 * Must this step of an expression run in the leader?  The rules are those of
 * core's max_parallel_hazard(), except that parameters are only noted.
 */
static bool
step_needs_leader(Node *step, PlanWalk *walk)
{
	Needs *needs = (Needs *) walk;
	SubPlan *subplan = (SubPlan *) step;

	if (IsA(step, Param) && ((Param *) step)->paramkind != PARAM_EXTERN)
		needs->params_read =
			bms_add_member(needs->params_read, ((Param *) step)->paramid);
	if (!IsA(step, SubPlan))
		return IsA(step, CoerceToDomain) || IsA(step, NextValueExpr) ||
			   IsA(step, WindowFunc) ||
			   check_functions_in_node(step, function_needs_leader, NULL);
	needs->subplans = lappend(needs->subplans, subplan);
	note_set(needs, subplan->parParam);
	note_set(needs, subplan->paramIds);
	note_set(needs, subplan->setParam);
	return list_nth(walk->subplans, subplan->plan_id - 1) == NULL ||
		   reads_temporary_table(
			   list_nth(needs->glob->subroots, subplan->plan_id - 1));
}

static bool
plan_needs_leader(const Plan *plan, PlanWalk *walk)
{
	Needs *needs = (Needs *) walk;
	ListCell *cell;

	if (IsA(plan, NestLoop))
		foreach(cell, ((const NestLoop *) plan)->nestParams)
			needs->params_set = bms_add_member(
				needs->params_set, lfirst_node(NestLoopParam, cell)->paramno);
	return !plan_has_trait(plan, TRAIT_RUNS_IN_WORKER);
}

/*
 * Mark the subplan and those within it as parallel safe, if they are.  The
 * SubPlan's operands belong to the outer query, and core checks them there.
 */
static void
mark_if_safe(PlannerGlobal *glob, SubPlan *subplan)
{
	Needs needs = {{glob->subplans, plan_needs_leader, step_needs_leader},
				   glob};
	SubPlan bare = *subplan;
	ListCell *cell;

	bare.args = NIL;
	bare.testexpr = NULL;
	if (subplan->parallel_safe || walk_expression(&bare, &needs.walk) ||
		!bms_is_subset(needs.params_read, needs.params_set) ||
		expression_is_volatile(subplan, glob->subplans))
		return;
	linitial(needs.subplans) = subplan;
	foreach(cell, needs.subplans)
		mark_subplan_parallel_safe(glob->subplans, lfirst(cell));
}

static bool
mark_subplans(Node *node, void *glob)
{
	if (node == NULL)
		return false;
	if (IsA(node, RestrictInfo))
		return mark_subplans((Node *) ((RestrictInfo *) node)->clause, glob);
	if (IsA(node, AlternativeSubPlan))
		mark_if_safe(glob, linitial(((AlternativeSubPlan *) node)->subplans));
	else if (IsA(node, SubPlan) && ((SubPlan *) node)->parParam != NIL &&
			 (subplan_is_cheap((SubPlan *) node) || hashrel_force))
		mark_if_safe(glob, (SubPlan *) node);
	return expression_tree_walker(node, mark_subplans, glob);
}

static bool
copy_marks(Node *node, void *context)
{
	const PlannerGlobal *glob = context;
	const Plan *plan;

	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) &&
		(plan = list_nth(glob->subplans, ((SubPlan *) node)->plan_id - 1)))
		((SubPlan *) node)->parallel_safe |=
			plan->parallel_safe && ((SubPlan *) node)->parParam != NIL;
	return expression_tree_walker(node, copy_marks, context);
}

/* A walker.  Behind a CASE or an OR, a subquery may hardly ever be called. */
static bool
surely_calls_subplan(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, RestrictInfo))
		node = (Node *) ((RestrictInfo *) node)->clause;
	return IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) ||
		   walk_sure_operands(node, surely_calls_subplan, context);
}

/*
 * Mark the subplans in "expressions", and their copies elsewhere in the query.
 * Core matches sort and group keys to columns by equal(), which sees a mark.
 */
static void
mark_everywhere(PlannerInfo *root, List *expressions)
{
	ListCell *class;
	ListCell *member;

	if (!hashrel_force && !surely_calls_subplan((Node *) expressions, NULL))
		return;
	mark_subplans((Node *) expressions, root->glob);
	copy_marks((Node *) root->processed_tlist, root->glob);
	copy_marks(root->parse->havingQual, root->glob);
	foreach(class, root->eq_classes)
		foreach(member, lfirst_node(EquivalenceClass, class)->ec_members)
			copy_marks((Node *) lfirst_node(EquivalenceMember, member)->em_expr,
					   root->glob);
}

/* Might workers pay for calling a subquery for each of the relation's rows? */
static bool
has_many_rows(const PlannerInfo *root, const RelOptInfo *rel)
{
	bool is_full_scan =
		((Path *) linitial(rel->pathlist))->pathtype == T_SeqScan;

	if (!root->glob->parallelModeOK ||
		list_length(root->glob->subplans) > MAX_SUBQUERIES)
		return false;
	if (rel->rows < (is_full_scan ? MIN_CALLS_IN_FULL_SCAN : MIN_CALLS) &&
		!hashrel_force)
		return false;
	return !is_correlated(root) && !may_stop_early(root) &&
		   may_add_workers(root) && may_hide_scan(root);
}

/*
 * Mark the subqueries in a relation's conditions.  Returns true if the relation
 * was closed to workers and is now safe for them.
 */
static bool
becomes_safe(PlannerInfo *root, const RelOptInfo *rel, List *conditions)
{
	if (rel->consider_parallel || rel->pathlist == NIL ||
		!bms_is_empty(rel->lateral_relids) || !has_many_rows(root, rel))
		return false;
	mark_everywhere(root, conditions);
	return is_parallel_safe(root, (Node *) conditions) &&
		   is_parallel_safe(root, (Node *) rel->reltarget->exprs);
}

/* Add a plain table's paths again, as its costs and safety now stand. */
void
add_table_scans(PlannerInfo *root, RelOptInfo *rel)
{
	int workers = rel->consider_parallel
					  ? compute_parallel_worker(rel, rel->pages, -1,
												max_parallel_workers_per_gather)
					  : 0;

	add_path(rel, create_seqscan_path(root, rel, NULL, 0));
	if (workers > 0)
		add_partial_path(rel, create_seqscan_path(root, rel, NULL, workers));
	create_index_paths(root, rel);
}

/*
 * If only subqueries kept a plain table's scan from workers, and they can be
 * marked as safe, add the table's parallel paths.
 */
void
in_workers_allow_scan(PlannerInfo *root, RelOptInfo *rel,
					  const RangeTblEntry *entry)
{
	if (rel->reloptkind == RELOPT_BASEREL && is_plain_table(entry) &&
		!IS_DUMMY_REL(rel) &&
		get_rel_persistence(entry->relid) != RELPERSISTENCE_TEMP &&
		becomes_safe(root, rel, rel->baserestrictinfo))
	{
		rel->consider_parallel = true;
		add_table_scans(root, rel);
	}
}

/*
 * Open a join to workers if only subqueries in its conditions stood in the way.
 * This takes effect for the paths that are made from now on.
 */
void
in_workers_allow_join(PlannerInfo *root, RelOptInfo *joinrel,
					  const RelOptInfo *outer, const RelOptInfo *inner,
					  List *restrictions)
{
	if (joinrel->reloptkind == RELOPT_JOINREL && outer->consider_parallel &&
		inner->consider_parallel && becomes_safe(root, joinrel, restrictions))
		joinrel->consider_parallel = true;
}

/*
 * The parts of the select list that core computes for every row.  Under a
 * LIMIT the others wait until after the sort, and workers would run ahead into
 * errors that the leader never reaches.
 */
static List *
computed_for_all_rows(const PlannerInfo *root)
{
	List *parts = NIL;
	ListCell *cell;

	if (!may_be_read_in_part(root))
		return root->processed_tlist;
	foreach(cell, root->processed_tlist)
		if (lfirst_node(TargetEntry, cell)->ressortgroupref != 0)
			parts = lappend(parts, lfirst(cell));
	if (!makes_all_groups_first(root))
		return parts;
	return list_concat(parts, pull_var_clause((Node *) root->processed_tlist,
											  PVC_INCLUDE_AGGREGATES |
												  PVC_RECURSE_WINDOWFUNCS |
												  PVC_INCLUDE_PLACEHOLDERS));
}

/*
 * Mark the subqueries of the select list, if "rel" has all the tables of the
 * query level.  Core judges the list's safety once it has that relation's
 * paths.
 */
void
in_workers_allow_select_list(PlannerInfo *root, const RelOptInfo *rel)
{
	if (rel->consider_parallel && rel->pathlist != NIL &&
		bms_is_subset(root->all_baserels, rel->relids) &&
		has_many_rows(root, rel))
		mark_everywhere(root, computed_for_all_rows(root));
}
