/*
 * planner_state.c
 *	  What we read or change of the planner's own state.
 *
 * Core promises none of this, and it would still compile if its meaning
 * changed.  docs/porting.md names the core function and the test for each.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "utils/memutils.h"

#include "base/types.h"
#include "pg/plan_walk.h"
#include "pg/planner_state.h"

/*
 * Where in "parent" does the subquery stand that is now being planned?
 * subquery_planner() plans a level's CTEs first, then its sublinks, and only
 * then makes relations of its FROM.
 */
LevelPart
part_being_planned(const PlannerInfo *parent)
{
	if (list_length(parent->cte_plan_ids) < list_length(parent->parse->cteList))
		return PART_CTE;
	return parent->simple_rel_array == NULL ? PART_SUBLINK : PART_FROM;
}

/*
 * The member of "relids" after *id, which starts at -1, or NULL at the end.
 * Outer joins have numbers too, but no relation, and are passed over.
 */
RelOptInfo *
next_base_rel(const PlannerInfo *root, Relids relids, int *id)
{
	while ((*id = bms_next_member(relids, *id)) >= 0)
		if (root->simple_rel_array[*id] != NULL)
			return root->simple_rel_array[*id];
	return NULL;
}

/* The EquivalenceMembers of all classes in which a base relation has one. */
List *
equivalents_of(const PlannerInfo *root, const RelOptInfo *rel)
{
	List *members = NIL;

	for (int e = -1; (e = bms_next_member(rel->eclass_indexes, e)) >= 0;)
	{
		const EquivalenceClass *class = list_nth(root->eq_classes, e);

		members = list_concat(members, class->ec_members);
	}
	return members;
}

/*
 * Which relation of "parent" is the subquery of its FROM that is now being
 * planned, or has it as an arm?  Relations are given their sizes in the order
 * of their numbers, and a subquery is planned for that.
 */
const RelOptInfo *
subquery_being_planned(const PlannerInfo *parent)
{
	for (int id = 1; id < parent->simple_rel_array_size; id++)
	{
		RelOptInfo *rel = parent->simple_rel_array[id];

		if (rel != NULL && rel->reloptkind == RELOPT_BASEREL &&
			rel->rtekind == RTE_SUBQUERY && rel->rows == 0 &&
			!IS_DUMMY_REL(rel))
			return rel;
	}
	return NULL;
}

/* The plan that a scan of this CTE reads, or NULL if there is none yet. */
const Plan *
plan_of_cte(const PlannerInfo *root, const RangeTblEntry *entry)
{
	const PlannerInfo *owner = root;
	ListCell *cte;
	ListCell *id;

	for (Index up = 0; up < entry->ctelevelsup; up++)
		owner = owner->parent_root;
	forboth(cte, owner->parse->cteList, id, owner->cte_plan_ids)
		if (!entry->self_reference &&
			strcmp(lfirst_node(CommonTableExpr, cte)->ctename,
				   entry->ctename) == 0)
			return list_nth(root->glob->subplans, lfirst_int(id) - 1);
	return NULL;
}

typedef struct RankedCondition
{
	Node *condition;
	Index security_level;
	Cost cost;
	int position;
} RankedCondition;

static int
compare_ranks(const void *left, const void *right)
{
	const RankedCondition *a = left;
	const RankedCondition *b = right;

	if (a->security_level != b->security_level)
		return a->security_level < b->security_level ? -1 : 1;
	if (a->cost != b->cost)
		return a->cost < b->cost ? -1 : 1;
	return a->position - b->position;
}

/*
 * RestrictInfos or bare clauses, in the order of order_qual_clauses(): by
 * security level, which a cheap leakproof clause may ignore, and then by cost.
 */
List *
restrictions_in_order(PlannerInfo *root, List *conditions)
{
	int count = list_length(conditions);
	RankedCondition *ranked = palloc(count * sizeof(RankedCondition));
	List *ordered = NIL;

	for (int i = 0; i < count; i++)
	{
		Node *condition = list_nth(conditions, i);
		const RestrictInfo *info = (const RestrictInfo *) condition;
		QualCost cost;

		cost_qual_eval_node(&cost, condition, root);
		ranked[i] = (RankedCondition){condition, 0, cost.per_tuple, i};
		if (IsA(info, RestrictInfo) &&
			!(info->leakproof && cost.per_tuple < 10 * cpu_operator_cost))
			ranked[i].security_level = info->security_level;
	}
	qsort(ranked, count, sizeof(RankedCondition), compare_ranks);
	for (int i = 0; i < count; i++)
		ordered = lappend(ordered, ranked[i].condition);
	return ordered;
}

/* The bare clauses of RestrictInfos, ordered by restrictions_in_order(). */
List *
clauses_in_order(PlannerInfo *root, List *conditions)
{
	return extract_actual_clauses(restrictions_in_order(root, conditions),
								  false);
}

/*
 * A copy with these columns, and without paths or joins.  createplan.c takes a
 * scan's conditions and columns from its path's parent, so the PlannerInfo need
 * not know of the copy.
 */
RelOptInfo *
copy_rel(PlannerInfo *root, const RelOptInfo *rel, List *columns)
{
	RelOptInfo *copy = palloc(sizeof(RelOptInfo));

	*copy = *rel;
	copy->reltarget = create_empty_pathtarget();
	copy->reltarget->exprs = columns;
	set_pathtarget_cost_width(root, copy->reltarget);
	copy->pathlist = copy->partial_pathlist = copy->ppilist = NIL;
	copy->cheapest_parameterized_paths = NIL;
	copy->cheapest_startup_path = copy->cheapest_total_path = NULL;
	copy->cheapest_unique_path = NULL;
	copy->joininfo = NIL;
	copy->has_eclass_joins = false;
	return copy;
}

/*
 * If a partitioned table is the query's only relation, core discards its paths
 * in the end and appends the partitions' again.  Have it count as not
 * partitioned instead.  That also ends pruning during execution.
 */
void
keep_paths_of_partitioned_rel(RelOptInfo *rel)
{
	Assert(IS_PARTITIONED_REL(rel));
	rel->nparts = 0;
}

/*
 * Add a planned subquery to a level whose paths are being made, as if it stood
 * in FROM.  No join of core's will use the new relation.
 */
RelOptInfo *
add_subquery_to_level(PlannerInfo *root, PlannerInfo *subroot, Alias *names)
{
	RangeTblEntry *entry = makeNode(RangeTblEntry);
	int relid = list_length(root->parse->rtable) + 1;
	RelOptInfo *rel;

	Assert(relid == root->simple_rel_array_size);
	entry->rtekind = RTE_SUBQUERY;
	entry->subquery = subroot->parse;
	entry->eref = names;
	root->parse->rtable = lappend(root->parse->rtable, entry);
	expand_planner_arrays(root, 1);
	root->simple_rte_array[relid] = entry;
	rel = build_simple_rel(root, relid, NULL);
	rel->subroot = subroot;
	return rel;
}

/*
 * The subplan's query has become part of the main plan.  setrefs.c must not
 * visit it twice, so leave it an empty place, as core does for an alternative
 * that it drops.
 */
void
drop_subplan(PlannerGlobal *glob, int plan_id)
{
	PlannerInfo *empty = makeNode(PlannerInfo);

	empty->glob = glob;
	empty->parse = makeNode(Query);
	lfirst(list_nth_cell(glob->subplans, plan_id - 1)) = NULL;
	lfirst(list_nth_cell(glob->subroots, plan_id - 1)) = empty;
}

static bool
mark_plan(const Plan *plan, PlanWalk *walk)
{
	unconstify(Plan *, plan)->parallel_safe = true;
	return false;
}

/*
 * Overrule core, which keeps a correlated subquery from workers.  Every node is
 * marked, since setrefs.c may remove the top one.
 */
void
mark_subplan_parallel_safe(List *subplans, SubPlan *subplan)
{
	PlanWalk walk = {NIL, mark_plan};
	const Plan *plan = list_nth(subplans, subplan->plan_id - 1);

	subplan->parallel_safe = true;
	if (plan != NULL)
		walk_plan(plan, &walk);
}

static bool
is_row_identity(const Node *node)
{
	return IsA(node, Var) && ((const Var *) node)->varno == ROWID_VAR;
}

/* Does the relation have a ROWID_VAR among its columns? */
bool
returns_row_identity(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->reltarget->exprs)
		if (is_row_identity(lfirst(cell)))
			return true;
	return false;
}

/* Are the rows of all the target's leaves found by tableoid and ctid alone? */
static bool
identity_is_uniform(const PlannerInfo *root)
{
	ListCell *cell;

	foreach(cell, root->row_identity_vars)
	{
		const RowIdentityVarInfo *info = lfirst(cell);
		AttrNumber attribute = info->rowidvar->varattno;

		if ((attribute != SelfItemPointerAttributeNumber &&
			 attribute != TableOidAttributeNumber) ||
			!bms_equal(info->rowidrels, root->leaf_result_relids))
			return false;
	}
	return true;
}

/*
 * Make each ROWID_VAR in "columns" a system column of "target".  The columns
 * are expressions or TargetEntries.
 */
static void
name_in_list(PlannerInfo *root, RelOptInfo *target, List *columns)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		Node *column = lfirst(cell);
		Var *var = (Var *) (IsA(column, TargetEntry)
								? (Node *) ((TargetEntry *) column)->expr
								: column);
		const RowIdentityVarInfo *info;
		Relids *needed;

		if (!is_row_identity((Node *) var))
			continue;
		info = list_nth(root->row_identity_vars, var->varattno - 1);
		var->varno = (int) target->relid;
		var->varattno = info->rowidvar->varattno;

		/* Relation 0 stands for the final target list. */
		needed = &target->attr_needed[var->varattno - target->min_attr];
		*needed = bms_add_member(*needed, 0);
	}
}

/*
 * Where the target has partitions or children, core stands a ROWID_VAR in for
 * whatever identifies each one's rows.  It must be gone from a finished plan,
 * but core does not remove it from a CustomScan's scan tuple.  So make it the
 * target's own system column, as it is for a table that is only locked.
 * Does nothing unless that is possible for all of the target's leaves.
 */
void
name_row_identity(PlannerInfo *root)
{
	RelOptInfo *target = root->simple_rel_array[root->parse->resultRelation];
	MemoryContext caller;
	ListCell *cell;

	if (!identity_is_uniform(root))
		return;

	/* GEQO calls us in a context that does not last. */
	caller = MemoryContextSwitchTo(GetMemoryChunkContext(target));
	name_in_list(root, target, root->processed_tlist);
	for (int id = -1; (id = bms_next_member(root->all_result_relids, id)) >= 0;)
	{
		RelOptInfo *table = root->simple_rel_array[id];

		/*
		 * Of the target's descendants, only partitioned ones have a ROWID_VAR.
		 */
		if (table == NULL || !returns_row_identity(table))
			continue;
		name_in_list(root, table, table->reltarget->exprs);
		foreach(cell, root->join_rel_list)
		{
			RelOptInfo *join = lfirst(cell);

			if (bms_is_member(id, join->relids))
				name_in_list(root, table, join->reltarget->exprs);
		}
	}
	MemoryContextSwitchTo(caller);
}

static bool
has_run_condition(const Query *query)
{
	ListCell *cell;

	if (!query->hasWindowFuncs)
		return false;
#if PG_VERSION_NUM >= 170000
	foreach(cell, query->targetList)
	{
		const Expr *column =
			strip_relabel(lfirst_node(TargetEntry, cell)->expr);

		if (IsA(column, WindowFunc) &&
			((const WindowFunc *) column)->runCondition != NIL)
			return true;
	}
#else
	foreach(cell, query->windowClause)
		if (lfirst_node(WindowClause, cell)->runCondition != NIL)
			return true;
#endif
	return false;
}

/*
 * May a window's run condition end the level before its input has ended?  With
 * partitions it only skips to the next.  From 16 on, core drops keys that are
 * constant, but it does so early only for the first window.
 */
bool
run_condition_may_end_level(const PlannerInfo *root)
{
	const List *windows = root->parse->windowClause;

	return has_run_condition(root->parse) &&
		   (!root->ec_merging_done || list_length(windows) > 1 ||
			linitial_node(WindowClause, windows)->partitionClause == NIL);
}
