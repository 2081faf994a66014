/*
 * gathers.c
 *	  Mending what core gets wrong in the parallel plans that we lead it to.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/plan_walk.h"
#include "planner/sublink/repeats.h"
#include "rules/effects.h"

static bool
is_ours(const Plan *plan, PlanWalk *walk)
{
	return plan_kind(plan) != NODE_NOT_OURS;
}

static bool
is_correlated_subplan(Node *step, PlanWalk *walk)
{
	return IsA(step, SubPlan) && ((SubPlan *) step)->parParam != NIL;
}

/* Keep a LIMIT's bound from any Gather that has our work under it. */
static void
stop_bound(Repeats *repeats, Plan **place)
{
	Plan *plan = *place;
	PlanWalk walk = {NIL, is_ours, is_correlated_subplan};
	List *places = plan_child_places(plan);
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, Gather) || IsA(plan, GatherMerge))
	{
		if (walk_plan(plan, &walk))
			repeats_insert(repeats, &makeNode(Material)->plan, place);
	}
	else if (plan_has_trait(plan, TRAIT_PASSES_BOUND))
		foreach(cell, places)
			stop_bound(repeats, lfirst(cell));
}

/*
 * Workers are given a LIMIT's bound only for a Gather's first run, and keep it:
 * ExecParallelReinitialize() does not renew tuples_needed.  If the LIMIT grows
 * between runs, rows are lost.
 */
static void
stop_varying_bounds(Repeats *repeats, Plan *plan)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, Limit))
	{
		List *counts = list_make2(((Limit *) plan)->limitCount,
								  ((Limit *) plan)->limitOffset);

		if ((exec_params_in(counts) != NULL &&
			 plan != repeats->statement->planTree) ||
			expression_is_volatile(counts, repeats->statement->subplans))
			stop_bound(repeats, &plan->lefttree);
	}
	foreach(cell, children)
		stop_varying_bounds(repeats, lfirst(cell));
}

static bool
restore_mark(Node *step, PlanWalk *walk)
{
	Plan *plan = IsA(step, SubPlan) && ((SubPlan *) step)->parallel_safe
					 ? list_nth(walk->subplans, ((SubPlan *) step)->plan_id - 1)
					 : NULL;

	if (plan != NULL)
		plan->parallel_safe = true;
	return false;
}

void
mend_gathers(Repeats *repeats)
{
	List *plans = statement_plans(repeats->statement);
	PlanWalk marks = {repeats->statement->subplans, NULL, restore_mark};
	ListCell *cell;

	foreach(cell, plans)
		stop_varying_bounds(repeats, lfirst(cell));

	/*
	 * On 15, setrefs.c takes back the mark of in_workers.c when it moves
	 * initplans down from a node that it removes.
	 */
	if (marks.subplans != NIL)
		walk_plan(repeats->statement->planTree, &marks);
}
