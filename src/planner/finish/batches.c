/*
 * batches.c
 *	  Putting our nodes in place of a finished plan's scans, sorts and windows.
 *
 * Each does what core's node would have done, at the same time and for the same
 * rows.  So the plan keeps its shape, and no estimate can make it much worse.
 * What matters is how a node is used, which we work out from the top down.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"

#include "agg/accumulator.h"
#include "base/settings.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "plan/pipeline_member.h"
#include "plan/registry.h"
#include "planner/common/portals.h"
#include "planner/finish/batches.h"
#include "rules/demand.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "window/spec.h"

static bool
is_order_dependent(Node *node, void *context)
{
	if (node == NULL || !IsA(node, Aggref))
		return expression_tree_walker(node, is_order_dependent, NULL);
	/* DISTINCT keeps the first of 1.0 and 1.00. */
	if (((Aggref *) node)->aggdistinct != NIL &&
		((Aggref *) node)->aggfnoid != F_COUNT_ANY &&
		!equal_values_are_identical(
			(Node *) linitial_node(TargetEntry, ((Aggref *) node)->args)->expr))
		return true;
	return aggregate_traits((Aggref *) node).heeds_row_order;
}

/* Would it show in the node's results if equal rows came in another order? */
static bool
shows_ties(const Plan *plan, Use use)
{
	if (IsA(plan, Agg))
		return ((const Agg *) plan)->aggstrategy != AGG_PLAIN &&
			   is_order_dependent(
				   (Node *) list_make2(plan->targetlist, plan->qual), NULL);
	if (IsA(plan, WindowAgg) && ((const WindowAgg *) plan)->ordNumCols == 0 &&
		window_calls_heed_row_order(window_functions((const WindowAgg *) plan)))
		return true;
	return use.ties_show &&
		   (IsA(plan, WindowAgg) || plan_has_trait(plan, TRAIT_PASSES_BOUND));
}

/*
 * Is it one of our subquery nodes, which begins by passing on its first child's
 * rows?
 */
static bool
runs_cores_plan(const Plan *plan)
{
	return plan_kind(plan) == NODE_CACHE ||
		   (plan_kind(plan) == NODE_RESCAN && plan->righttree != NULL);
}

static Use
use_of_child(const Plan *plan, int n, Use use)
{
	const Reading reading = plan_reading(plan, n);
	const bool is_see_through = plan_has_trait(plan, TRAIT_SEE_THROUGH);
	Use below = {plan, bound_of_child(plan, use.bound)};

	if (runs_cores_plan(plan))
		return (Use){plan, .is_repeated = true,
					 .may_stop_early = use.may_stop_early,
					 .ties_show = use.ties_show};

	below.is_on_top = use.is_on_top && is_see_through;
	below.needs_marks =
		IsA(plan, MergeJoin)
			? n == 1 && !((const MergeJoin *) plan)->skip_mark_restore
			: use.needs_marks && (is_see_through || IsA(plan, MergeAppend));
	below.is_repeated =
		use.is_repeated ||
		(n == 1 && (IsA(plan, NestLoop) || IsA(plan, RecursiveUnion)));
	if (IsA(plan, Material) && bms_is_empty(plan->extParam))
		below.is_repeated = false;
	below.may_stop_early =
		reading == READS_SOME || (reading != READS_FIRST && use.may_stop_early);
	below.is_in_pipeline =
		plan_kind(plan) < NUM_BATCH_KINDS ||
		(use.is_in_pipeline &&
		 (IsA(plan, Append) || projected_input(plan) != NULL));
	below.feeds_window =
		IsA(plan, WindowAgg) || (IsA(plan, GatherMerge) && use.feeds_window);
	below.groups = IsA(plan, Unique) ? plan->plan_rows : use.groups;
	below.ties_show = shows_ties(plan, use);
	below.skipped_rows_show =
		IsA(plan, WindowAgg) && ((const WindowAgg *) plan)->topWindow
			? window_outputs_have_effects((const WindowAgg *) plan)
			: use.skipped_rows_show;
	return below;
}

/*
 * An arm of a UNION ALL spells its whole row as a ROW(), which we would have to
 * copy once more than core.
 */
static bool
returns_whole_row(const Plan *scan)
{
	ListCell *cell;

	foreach(cell, scan->targetlist)
		if (IsA(lfirst_node(TargetEntry, cell)->expr, RowExpr))
			return true;
	return false;
}

/* Without conditions, core hands on a page's rows as quickly as we could. */
static Outcome
cover_scan(PlanEdit *edit, Plan **place, Use use)
{
	const Plan *scan = *place;
	CustomScan *input;

	if (use.is_in_pipeline)
		return pipeline_member_kind(T_SeqScan, false, scan->targetlist) !=
					   MEMBER_NONE
				   ? OUTCOME_IN_PIPELINE
				   : OUTCOME_SYSTEM_COLUMNS;
	if (!hashrel_enable_scan)
		return OUTCOME_SCAN_DISABLED;
	if (scan->qual == NIL)
		return OUTCOME_NO_CONDITION;
	if (!hashrel_force &&
		scan->total_cost < TRIVIAL_STATEMENT_OPS * cpu_operator_cost)
		return OUTCOME_SMALL_INPUT;
	if (!hashrel_force && use.may_stop_early &&
		(use.is_repeated || current_call.runs_functions))
		return OUTCOME_STOPS_EARLY;
	if (use.is_on_top && portal_use.for_cursor)
		return OUTCOME_CURSOR;
	if (!outputs_suit_batches(scan->targetlist) ||
		!outputs_suit_batches(scan->qual) ||
		(!hashrel_force && returns_whole_row(scan)))
		return OUTCOME_SYSTEM_COLUMNS;
	if (must_repeat_expression(edit, list_make2(scan->qual, scan->targetlist)))
		return OUTCOME_MUST_REPEAT;

	input = edit_cover(edit, place);
	input->scan.plan.parallel_aware = scan->parallel_aware;
	plan_set_description(input, NODE_INPUT, NULL, 0, NIL);
	return OUTCOME_TAKEN;
}

static void
report(const Plan *plan, Outcome outcome)
{
	report_verdict(
		(Verdict){outcome, STEP_PLAN_NODE, .plan_id = plan->plan_node_id});
}

static void
visit(PlanEdit *edit, Plan **place, Use use)
{
	Plan *plan = *place;
	List *places;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (IsA(plan, Sort) || plan_kind(plan) == NODE_SORT)
	{
		report(plan, replace_sort(edit, place, use));
		plan = *place;
	}
	places = plan_has_trait(plan, TRAIT_ANY_CHILD) ? plan_child_places(plan)
			 : runs_cores_plan(plan)			   ? list_make1(&plan->lefttree)
												   : NIL;
	for (int n = 0; n < list_length(places); n++)
		visit(edit, list_nth(places, n), use_of_child(plan, n, use));
	if (IsA(plan, SeqScan))
		report(plan, cover_scan(edit, place, use));
	else if (IsA(plan, WindowAgg))
		report(plan, cover_window(edit, place, use));
}

/* Call this after all other edits, which look for core's nodes. */
void
put_in_batches(PlanEdit *edit)
{
	PlannedStmt *statement = edit->statement;
	Bitmapset *called_by_row = NULL;
	Bitmapset *hashed = NULL;
	ListCell *cell;

	foreach(cell, edit->references)
		if (lfirst_node(SubPlan, cell)->useHashTable)
			hashed =
				bms_add_member(hashed, lfirst_node(SubPlan, cell)->plan_id);
		else
			called_by_row = bms_add_member(called_by_row,
										   lfirst_node(SubPlan, cell)->plan_id);
	visit(edit, &statement->planTree,
		  (Use){.is_on_top = true,
				.may_stop_early = current_call.runs_functions});
	for (int id = 1; id <= list_length(statement->subplans); id++)
	{
		Plan **place = edit_subplan_place(edit, id);

		if (*place != NULL)
			visit(edit, place,
				  (Use){.is_repeated =
							bms_is_member(id, called_by_row) ||
							bms_overlap((*place)->extParam, edit->varying),
						.may_stop_early = !bms_is_member(id, hashed)});
	}
}
