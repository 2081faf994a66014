/*
 * repeats.c
 *	  Putting our nodes on the parts of a finished plan that run many times.
 *
 * Other optimizers turn a correlated subquery into a join, and must then take
 * care over empty groups, second rows, and errors in rows that nobody asked
 * for. We leave core's SubPlan to deal with all that, and remove the repeated
 * work beneath it with two nodes:
 *
 *	SubqueryCache	runs the subquery once for each value of its parameters.
 *	HashedRescan	lets each of those runs read only its own rows.
 *
 * Together they take the linear time of a join.  Both decide while the query
 * runs whether to do anything, so they need no costs, and can be added when
 * planning is over.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "plan/agg_desc.h"
#include "plan/join_desc.h"
#include "plan/subquery_desc.h"
#include "planner/common/query_level.h"
#include "planner/finish/repeats.h"
#include "planner/finish/searched_input.h"
#include "rules/effects.h"
#include "rules/state.h"

/* In multiples of cpu_operator_cost: as quick as looking its result up. */
#define TRIVIAL_SUBQUERY_OPS 40

static bool
looks_up_keys(const Plan *plan)
{
	return plan_kind(plan) == NODE_JOIN &&
		   join_desc_load((const CustomScan *) plan)->lookup_indexes != NIL;
}

/*
 * "ancestors" are the nodes above, nearest first.  "gets_keys" says that a join
 * among them may turn the scans here into lookups.
 */
static void
hash_rescans(PlanEdit *edit, Plan **place, List *ancestors, bool gets_keys)
{
	Plan *plan = *place;
	List *places =
		plan_has_trait(plan, TRAIT_ANY_CHILD) ? plan_child_places(plan) : NIL;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	for (int n = 0; n < list_length(places); n++)
		hash_rescans(edit, list_nth(places, n),
					 lcons(plan, list_copy_head(ancestors, MAX_ANCESTORS - 1)),
					 gets_keys || (n == STREAM && looks_up_keys(plan)));
	if (IsA(plan, NestLoop))
		hash_inner_side(edit, (NestLoop *) plan);
	else if (IsA(plan, Limit))
		search_nearest(edit, place, ancestors);
	else if (places == NIL && !gets_keys &&
			 bms_overlap(plan->allParam, edit->varying))
		hash_scan(edit, place, ancestors);
}

static Outcome
cache_results(PlanEdit *edit, const SubPlan *subplan)
{
	Plan **place = edit_subplan_place(edit, subplan->plan_id);
	CacheDesc desc = {.is_exists = subplan->subLinkType == EXISTS_SUBLINK,
					  .is_cheap = subplan_is_cheap(subplan)};
	ListCell *id;
	ListCell *value;

	if (!desc.is_exists && subplan->subLinkType != EXPR_SUBLINK &&
		subplan->subLinkType != ROWCOMPARE_SUBLINK)
		return OUTCOME_MANY_ROWS;
	if (!enable_memoize)
		return OUTCOME_MEMOIZE_DISABLED;

	/* EXPLAIN's counts would tell whether hidden rows have equal values. */
	if (edit->hiding != HIDES_NOTHING)
		return OUTCOME_HIDDEN_ROWS;
	if ((*place)->total_cost < TRIVIAL_SUBQUERY_OPS * cpu_operator_cost &&
		!hashrel_force)
		return OUTCOME_TRIVIAL;
	if (!edit_may_consider(edit))
		return OUTCOME_TOO_MANY;
	if (must_repeat_plan(edit, *place))
		return OUTCOME_MUST_REPEAT;
	desc.reads_state = plan_state_use(*place, edit->statement).reads != 0;

	forboth(id, subplan->parParam, value, subplan->args)
		desc.params = lappend(desc.params,
							  make_exec_param(lfirst_int(id), lfirst(value)));
	cache_desc_store(&desc, edit_cover(edit, place));
	return OUTCOME_NONE;
}

static void
report(int plan_id, Outcome outcome)
{
	report_verdict((Verdict){outcome, STEP_SUBQUERY, .plan_id = plan_id});
}

static void
cover_subplans(PlanEdit *edit)
{
	Bitmapset *done = NULL;
	ListCell *cell;

	foreach(cell, edit->references)
	{
		const SubPlan *subplan = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (bms_is_member(subplan->plan_id, done))
			continue;
		done = bms_add_member(done, subplan->plan_id);
		if (subplan->useHashTable)
			report(subplan->plan_id, OUTCOME_HASHED);
		else if (subplan->parParam != NIL)
			report(subplan->plan_id, cache_results(edit, subplan));
		else
			report(subplan->plan_id, hash_list(edit, subplan));
	}
}

/* Add the subquery nodes to the statement. */
void
speed_up_repeats(PlanEdit *edit)
{
	PlannedStmt *statement = edit->statement;
	ListCell *cell;

	if (enable_hashjoin)
	{
		/* A second reference finds our node on top, and leaves it alone. */
		foreach(cell, edit->references)
			if (lfirst_node(SubPlan, cell)->parParam != NIL)
				hash_all_keys(edit, lfirst(cell));
		hash_rescans(edit, &statement->planTree, NIL, false);
		while (++edit->plan_id <= list_length(statement->subplans))
		{
			Plan **place = edit_subplan_place(edit, edit->plan_id);

			if (*place != NULL)
				hash_rescans(edit, place, NIL, false);
		}
	}
	cover_subplans(edit);
}
