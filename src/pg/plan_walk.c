/*
 * plan_walk.c
 *	  Visiting all that a plan or an expression may run.
 *
 * Unlike core's walkers, these look into the subqueries that have already been
 * planned, each of them once, and into the checks of domains.  They work before
 * and after setrefs.c.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "utils/typcache.h"

#include "pg/plan_walk.h"

static bool
walk_subplan(int plan_id, PlanWalk *walk)
{
	const Plan *plan = list_nth(walk->subplans, plan_id - 1);
	const Plan *caller = walk->plan;
	bool ended;

	if (plan == NULL || bms_is_member(plan_id, walk->visited))
		return false;
	walk->visited = bms_add_member(walk->visited, plan_id);
	ended = walk_plan(plan, walk);
	walk->plan = caller;
	return ended;
}

static List *
domain_checks(Oid domain)
{
	DomainConstraintRef *constraints = palloc(sizeof(DomainConstraintRef));
	List *checks = NIL;
	ListCell *cell;

	InitDomainConstraintRef(domain, constraints, CurrentMemoryContext, false);
	foreach(cell, constraints->constraints)
		checks = lappend(checks,
						 lfirst_node(DomainConstraintState, cell)->check_expr);
	return checks;
}

static bool
walk_steps(Node *node, void *context)
{
	PlanWalk *walk = context;

	if (node == NULL)
		return false;
	if (IsA(node, RestrictInfo))
		return walk_steps((Node *) ((RestrictInfo *) node)->clause, walk);
	if (!IsA(node, List) && !IsA(node, TargetEntry) &&
		walk->visit_step(node, walk))
		return true;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, walk_steps, walk, 0);
	if (IsA(node, CoerceToDomain) &&
		walk_steps((Node *) domain_checks(exprType(node)), walk))
		return true;
	if (IsA(node, SubPlan) && walk->subplans != NIL &&
		walk_subplan(((SubPlan *) node)->plan_id, walk))
		return true;
	return expression_tree_walker(node, walk_steps, walk);
}

/*
 * "expression" may also be a RestrictInfo, a Query or a list.  Returns whether
 * a visitor ended the walk.
 */
bool
walk_expression(const void *expression, PlanWalk *walk)
{
	return walk->visit_step != NULL &&
		   walk_steps(unconstify(void *, expression), walk);
}

/*
 * As walk_expression(), for a plan and all below it.  Without visit_step(), the
 * only subplans that are looked into are CTEs.
 */
bool
walk_plan(const Plan *plan, PlanWalk *walk)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	walk->plan = plan;
	if ((walk->visit_plan != NULL && walk->visit_plan(plan, walk)) ||
		(walk->visit_step != NULL &&
		 walk_steps((Node *) plan_expressions(plan), walk)))
		return true;
	if (IsA(plan, CteScan) && walk->subplans != NIL)
		return walk_subplan(((const CteScan *) plan)->ctePlanId, walk);
	foreach(cell, children)
		if (walk_plan(lfirst(cell), walk))
			return true;
	return false;
}

/* The main plan and all subplans. */
List *
statement_plans(const PlannedStmt *statement)
{
	List *plans = list_make1(statement->planTree);
	ListCell *cell;

	foreach(cell, statement->subplans)
		if (lfirst(cell) != NULL)
			plans = lappend(plans, lfirst(cell));
	return plans;
}

static bool
collect_exec_params(Node *node, void *found)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		*(Bitmapset **) found =
			bms_add_member(*(Bitmapset **) found, ((Param *) node)->paramid);
	return expression_tree_walker(node, collect_exec_params, found);
}

/*
 * The ids of an expression's PARAM_EXEC parameters.  Unlike pull_paramids(),
 * this does not mistake $1 for the executor's first.
 */
Bitmapset *
exec_params_in(const void *expression)
{
	Bitmapset *found = NULL;

	collect_exec_params(unconstify(void *, expression), &found);
	return found;
}

/*
 * As expression_tree_walker(), but only into the operands that are evaluated
 * whenever "node" is.
 */
bool
walk_sure_operands(Node *node, bool (*walker)(Node *, void *), void *context)
{
	if (IsA(node, BoolExpr))
		return walker(linitial(((BoolExpr *) node)->args), context);
	if (IsA(node, CoalesceExpr))
		return walker(linitial(((CoalesceExpr *) node)->args), context);
	if (IsA(node, CaseExpr))
		return walker(
			(Node *) linitial_node(CaseWhen, ((CaseExpr *) node)->args)->expr,
			context);
	if (IsA(node, Aggref) && ((Aggref *) node)->aggfilter != NULL)
		return walker((Node *) ((Aggref *) node)->aggfilter, context);
	return expression_tree_walker(node, walker, context);
}

/* A visit_plan that ends the walk at any of our nodes. */
bool
find_our_node(const Plan *plan, PlanWalk *walk)
{
	return plan_kind(plan) != NODE_NOT_OURS;
}
