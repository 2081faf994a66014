/*
 * plan_joins.c
 *	  Finding the joins of a finished plan.
 *
 * A join is identified by the scans beneath it, since a plan node does not say
 * which tables it joins.  We also list the subqueries that core runs as
 * subplans, because we might have run those as joins.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "inspect/plan_joins.h"
#include "pg/plan_walk.h"
#include "plan/agg_desc.h"
#include "plan/join_desc.h"
#include "plan/subquery_desc.h"

static bool
is_core_join(const Plan *plan)
{
	return IsA(plan, NestLoop) || IsA(plan, MergeJoin) || IsA(plan, HashJoin);
}

static Bitmapset *
without_outer_joins(const Bitmapset *relids, const PlannedStmt *statement)
{
	Bitmapset *scans = NULL;

	for (int index = -1; (index = bms_next_member(relids, index)) >= 0;)
		if (rt_fetch(index, statement->rtable)->rtekind != RTE_JOIN)
			scans = bms_add_member(scans, index);
	return scans;
}

/* The relations that a node reads by itself. */
static Bitmapset *
own_scans(const Plan *plan, const PlannedStmt *statement)
{
	switch (nodeTag(plan))
	{
		case T_BitmapHeapScan:
		case T_CteScan:
		case T_FunctionScan:
		case T_IndexOnlyScan:
		case T_IndexScan:
		case T_NamedTuplestoreScan:
		case T_SampleScan:
		case T_SeqScan:
		case T_TableFuncScan:
		case T_TidRangeScan:
		case T_TidScan:
		case T_ValuesScan:
		case T_WorkTableScan:
			return bms_make_singleton((int) ((const Scan *) plan)->scanrelid);
		case T_ForeignScan:
			return without_outer_joins(((const ForeignScan *) plan)->fs_relids,
									   statement);
		case T_CustomScan:
			if (plan_children(plan) != NIL)
				return NULL;
			return without_outer_joins(
				((const CustomScan *) plan)->custom_relids, statement);
		default:
			return NULL;
	}
}

/* The scans in and below a node, by range table index. */
Bitmapset *
scans_beneath(const Plan *plan, const PlannedStmt *statement)
{
	Bitmapset *scans = own_scans(plan, statement);
	List *children = scans == NULL ? plan_children(plan) : NIL;
	ListCell *cell;

	check_stack_depth();
	foreach(cell, children)
		scans = bms_join(scans, scans_beneath(lfirst(cell), statement));
	if (scans == NULL && IsA(plan, SubqueryScan))
		return bms_make_singleton((int) ((const Scan *) plan)->scanrelid);
	return scans;
}

/* Given the parent's position, that of its n'th child. */
static Position
position_of_child(const Plan *parent, int n, Position position)
{
	ListCell *cell;

	if (IsA(parent, Gather) || IsA(parent, GatherMerge))
		position.partial =
			!IsA(parent, Gather) || !((const Gather *) parent)->single_copy;
	else if (IsA(parent, Append) && parent->parallel_aware)
		position.partial = n >= ((const Append *) parent)->first_partial_plan;
	else if (plan_kind(parent) == NODE_JOIN && n == BUILD)
		position.partial =
			join_desc_load((const CustomScan *) parent)->partial_build;
	else if (is_core_join(parent) && n == 1)
		position.partial = parent->parallel_aware;

	if (IsA(parent, MergeJoin) || IsA(parent, MergeAppend))
		position.merged = true;
	else if (IsA(parent, Sort) || IsA(parent, Hash) ||
			 plan_kind(parent) == NODE_JOIN ||
			 (plan_kind(parent) != NODE_NOT_OURS &&
			  plan_reading(parent, n) == READS_FIRST))
		position.merged = false;

	if (IsA(parent, NestLoop) && n == 1)
	{
		position.loop_params = bms_copy(position.loop_params);
		foreach(cell, ((const NestLoop *) parent)->nestParams)
			position.loop_params =
				bms_add_member(position.loop_params,
							   lfirst_node(NestLoopParam, cell)->paramno);
	}
	return position;
}

/* The subplan of NOT (x = ANY (...)) or of x <> ALL (...), or NULL. */
static const SubPlan *
as_not_in(const Node *node)
{
	bool negated = is_notclause(node);
	const SubPlan *subplan =
		(const SubPlan *) (negated ? (Node *) get_notclausearg(node) : node);
	const Node *test;

	if (!IsA(subplan, SubPlan) ||
		subplan->subLinkType != (negated ? ANY_SUBLINK : ALL_SUBLINK))
		return NULL;
	test = subplan->testexpr;
	if (IsA(test, BoolExpr))
		test = linitial(((const BoolExpr *) test)->args);
	if (!is_opclause(test) || strcmp(get_opname(((const OpExpr *) test)->opno),
									 negated ? "=" : "<>") != 0)
		return NULL;
	return subplan;
}

/*
 * Is this the HashedRescan of a loop or a list?  That of a scan, or of all
 * groups, has a second child.
 */
static bool
hashes_own_rows(const Plan *plan)
{
	return plan_kind(plan) == NODE_RESCAN && innerPlan(plan) == NULL;
}

static bool
has_hashed_scan(const Plan *plan)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	foreach(cell, children)
		if (has_hashed_scan(lfirst(cell)))
			return true;
	return plan_kind(plan) == NODE_RESCAN && innerPlan(plan) != NULL;
}

static void
add_join(PlanJoins *found, PlanJoin join)
{
	PlanJoin *copy = palloc(sizeof(PlanJoin));

	*copy = join;
	copy->scans =
		bms_join(join.scans, scans_beneath(join.plan, found->statement));
	if (join.subplan == NULL && IsA(join.plan, NestLoop))
		copy->is_hashed = hashes_own_rows(innerPlan(join.plan));
	if (is_core_join(join.plan))
		copy->outer_scans =
			scans_beneath(outerPlan(join.plan), found->statement);
	found->joins = lappend(found->joins, copy);
}

/* A subplan is met once for each partition of the table that it tests. */
static bool
is_listed(const PlanJoins *found, const SubPlan *subplan)
{
	ListCell *cell;

	foreach(cell, found->joins)
	{
		const SubPlan *listed = ((PlanJoin *) lfirst(cell))->subplan;

		if (listed != NULL && listed->plan_id == subplan->plan_id)
			return true;
	}
	return false;
}

typedef struct SubplanSearch
{
	PlanJoins *found;
	const Plan *plan; /* whose expressions are being searched */
} SubplanSearch;

/* Initplans are left out, since they are not run for each row. */
static bool
add_subplans(Node *node, void *context)
{
	SubplanSearch *search = context;
	const PlannedStmt *statement = search->found->statement;
	const SubPlan *subplan;

	if (node == NULL)
		return false;
	subplan = IsA(node, SubPlan) ? (SubPlan *) node : as_not_in(node);
	if (subplan != NULL && subplan->setParam == NIL &&
		!is_listed(search->found, subplan))
	{
		const Plan *top = list_nth(statement->subplans, subplan->plan_id - 1);

		add_join(search->found,
				 (PlanJoin){.plan = search->plan,
							.scans = scans_beneath(top, statement),
							.subplan = subplan,
							.is_not_in = as_not_in(node) != NULL,
							.is_cached = plan_kind(top) == NODE_CACHE,
							.is_hashed =
								hashes_own_rows(top) || has_hashed_scan(top)});
	}
	return expression_tree_walker(node, add_subplans, search);
}

static void
visit(PlanJoins *found, const Plan *plan, Position position)
{
	Bitmapset *scans = own_scans(plan, found->statement);
	SubplanSearch search = {found, plan};

	/*
	 * A scan's children, such as a foreign join's recheck plan, are not shown.
	 */
	List *children = scans == NULL ? plan_children(plan) : NIL;

	check_stack_depth();
	if (is_core_join(plan) || plan_kind(plan) == NODE_JOIN ||
		(IsA(plan, ForeignScan) && bms_num_members(scans) > 1))
		add_join(found, (PlanJoin){plan, position});

	add_subplans((Node *) plan_expressions(plan), &search);

	for (int n = 0; n < list_length(children); n++)
		visit(found, list_nth(children, n),
			  position_of_child(plan, n, position));
}

/* The joins of the main plan and of all subplans. */
PlanJoins
find_joins(const PlannedStmt *statement)
{
	PlanJoins found = {statement};
	List *plans = statement_plans(statement);
	ListCell *cell;

	foreach(cell, plans)
	{
		visit(&found, lfirst(cell), (Position){0});
		found.scans =
			bms_join(found.scans, scans_beneath(lfirst(cell), statement));
	}
	return found;
}
