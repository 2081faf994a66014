/*
 * gathers.c
 *	  Mending what core gets wrong in the parallel plans that we lead it to.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/plan_walk.h"
#include "pg/planner_state.h"
#include "planner/finish/repeats.h"
#include "rules/effects.h"

typedef struct InnerWalk
{
	PlanWalk walk;
	PlanEdit *edit;
} InnerWalk;

static bool
is_correlated_subplan(Node *step, PlanWalk *walk)
{
	return IsA(step, SubPlan) && ((SubPlan *) step)->parParam != NIL;
}

/* Keep a LIMIT's bound from any Gather that has our work under it. */
static void
stop_bound(PlanEdit *edit, Plan **place)
{
	Plan *plan = *place;
	PlanWalk walk = {NIL, find_our_node, is_correlated_subplan};
	List *places = plan_child_places(plan);
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, Gather) || IsA(plan, GatherMerge))
	{
		if (walk_plan(plan, &walk))
			edit_insert(edit, &makeNode(Material)->plan, place);
	}
	else if (plan_has_trait(plan, TRAIT_PASSES_BOUND))
		foreach(cell, places)
			stop_bound(edit, lfirst(cell));
}

/*
 * Workers are given a LIMIT's bound only for a Gather's first run, and keep it:
 * ExecParallelReinitialize() does not renew tuples_needed.  If the LIMIT grows
 * between runs, rows are lost.
 */
static void
stop_varying_bounds(PlanEdit *edit, Plan *plan)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, Limit))
	{
		List *counts = list_make2(((Limit *) plan)->limitCount,
								  ((Limit *) plan)->limitOffset);

		if ((exec_params_in(counts) != NULL &&
			 plan != edit->statement->planTree) ||
			expression_is_volatile(counts, edit->statement->subplans))
			stop_bound(edit, &plan->lefttree);
	}
	foreach(cell, children)
		stop_varying_bounds(edit, lfirst(cell));
}

static bool
is_shared_sort(const Plan *plan, PlanWalk *walk)
{
	return plan->parallel_aware && (plan_kind(plan) == NODE_SORT ||
									plan_kind(plan) == NODE_SET_OPERATION);
}

/*
 * Core's own node would keep its rows for the next turn of a nested loop.  Ours
 * is under a Gather, which starts all over.
 */
static bool
keep_inner_rows(const Plan *plan, PlanWalk *walk)
{
	Plan **inner = &unconstify(Plan *, plan)->righttree;

	if (IsA(plan, NestLoop) && ((const NestLoop *) plan)->nestParams == NIL &&
		!IsA(*inner, Material) &&
		walk_plan(*inner, &(PlanWalk){.visit_plan = is_shared_sort}) &&
		!must_repeat_plan(((InnerWalk *) walk)->edit, *inner))
		edit_insert(((InnerWalk *) walk)->edit, &makeNode(Material)->plan,
					inner);
	return false;
}

static bool
restore_mark(Node *step, PlanWalk *walk)
{
	if (IsA(step, SubPlan) && ((SubPlan *) step)->parallel_safe)
		mark_subplan_parallel_safe(walk->subplans, (SubPlan *) step);
	return false;
}

/*
 * Keep a LIMIT that varies between runs from bounding our workers, and a loop
 * from starting them anew.  Restore the parallel-safe marks of subplans.  Call
 * this for a parallel statement.
 */
void
mend_gathers(PlanEdit *edit)
{
	List *plans = statement_plans(edit->statement);
	PlanWalk marks = {edit->statement->subplans, NULL, restore_mark};
	ListCell *cell;

	foreach(cell, plans)
	{
		stop_varying_bounds(edit, lfirst(cell));
		walk_plan(lfirst(cell),
				  &(InnerWalk){{.visit_plan = keep_inner_rows}, edit}.walk);
	}

	/*
	 * On 15, setrefs.c takes back the mark of in_workers.c when it moves
	 * initplans down from a node that it removes.
	 */
	if (marks.subplans != NIL)
		walk_plan(edit->statement->planTree, &marks);
}
