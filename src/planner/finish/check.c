/*
 * check.c
 *	  Verifying a plan that we have edited, in builds with assertions.
 */
#include "postgres.h"

#include "planner/finish/edit.h"

#ifdef USE_ASSERT_CHECKING

#include "pg/plan_walk.h"

typedef struct Check
{
	PlanWalk walk;
	const PlanEdit *edit;
	Bitmapset *node_ids;
	Bitmapset *set_here; /* parameters, by the current node's own subplans */
	Bitmapset
		*of_rows; /* SET (a, b) = (SELECT ...), which core lists nowhere */
} Check;

static int
count_columns(const Plan *plan, int varno)
{
	const Plan *input = varno == OUTER_VAR ? plan->lefttree : plan->righttree;

	if (varno == INDEX_VAR)
		return list_length(((const CustomScan *) plan)->custom_scan_tlist);
	return input != NULL ? list_length(input->targetlist) : 0;
}

static bool
note_set_params(Node *step, PlanWalk *walk)
{
	Check *check = (Check *) walk;
	ListCell *cell;

	if (IsA(step, SubPlan))
	{
		List *ids = list_concat_copy(((SubPlan *) step)->paramIds,
									 ((SubPlan *) step)->setParam);

		foreach(cell, ids)
			check->set_here = bms_add_member(check->set_here, lfirst_int(cell));
	}
	return false;
}

static bool
note_row_params(Node *step, PlanWalk *walk)
{
	Check *check = (Check *) walk;
	ListCell *cell;

	if (IsA(step, SubPlan) &&
		((SubPlan *) step)->subLinkType == MULTIEXPR_SUBLINK)
		foreach(cell, ((SubPlan *) step)->setParam)
			check->of_rows = bms_add_member(check->of_rows, lfirst_int(cell));
	return false;
}

/*
 * A node that is not told of a change in a parameter keeps stale rows.  The
 * subquery nodes evaluate their keys anew for each call, and need not be told.
 */
static bool
check_step(Node *step, PlanWalk *walk)
{
	const Check *check = (const Check *) walk;
	const Var *var = (const Var *) step;
	const Param *param = (const Param *) step;

	if (IsA(step, Var))
		Assert(IS_SPECIAL_VARNO(var->varno) && var->varattno > 0 &&
			   var->varattno <= count_columns(walk->plan, var->varno));
	else if (IsA(step, Param) && param->paramkind == PARAM_EXEC)
	{
		Assert(param->paramid <
			   list_length(check->edit->statement->paramExecTypes));
		Assert(plan_kind(walk->plan) == NODE_CACHE ||
			   plan_kind(walk->plan) == NODE_RESCAN ||
			   param->paramid >= check->edit->first_added_param ||
			   bms_is_member(param->paramid, walk->plan->allParam) ||
			   bms_is_member(param->paramid, check->set_here));
	}
	return false;
}

/*
 * The parameters that a node takes from above.  When core removes a
 * SubqueryScan, the child gets its initplans but keeps its own extParam.
 */
static Bitmapset *
params_from_above(const Plan *plan)
{
	Check own = {0};
	ListCell *cell;

	foreach(cell, plan->initPlan)
		note_set_params(lfirst(cell), &own.walk);
	return bms_difference(plan->extParam, own.set_here);
}

static bool
check_node(const Plan *plan, PlanWalk *walk)
{
	Check *check = (Check *) walk;
	Check steps = {{.visit_step = note_set_params, .plan = plan},
				   check->edit,
				   .set_here = bms_copy(check->of_rows)};
	List *children = plan_children(plan);
	List *evaluated;
	ListCell *cell;

	Assert(!bms_is_member(plan->plan_node_id, check->node_ids));
	check->node_ids = bms_add_member(check->node_ids, plan->plan_node_id);
	if (plan_kind(plan) == NODE_NOT_OURS)
		return false;

	foreach(cell, children)
		Assert(bms_is_subset(params_from_above(lfirst(cell)), plan->allParam));
	evaluated = list_make3(plan->targetlist, plan->qual,
						   ((const CustomScan *) plan)->custom_exprs);
	walk_expression(evaluated, &steps.walk);
	steps.walk.visit_step = check_step;
	walk_expression(evaluated, &steps.walk);
	return false;
}

/*
 * Assert that node ids are unique, that each of our nodes lists all the
 * parameters that it depends on, and that its Vars are in range.
 */
void
check_edited_plan(const PlanEdit *edit)
{
	Check check = {{.visit_step = note_row_params}, edit};
	List *plans = statement_plans(edit->statement);
	ListCell *cell;

	foreach(cell, plans)
		walk_plan(lfirst(cell), &check.walk);
	check.walk = (PlanWalk){.visit_plan = check_node};
	foreach(cell, plans)
		walk_plan(lfirst(cell), &check.walk);
}

#endif
