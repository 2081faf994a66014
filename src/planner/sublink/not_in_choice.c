/*
 * not_in_choice.c
 *	  Choosing between a statement and its rewritten NOT IN.
 *
 * Core could run the rewritten form only as a nested loop, far slower than the
 * original.  So we plan a rewritten copy, see which conditions our node took,
 * and try again without the others.  What is left must then be cheaper than
 * the plan of the statement as it was written.
 */
#include "postgres.h"

#include "commands/extension.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"

#include "base/settings.h"
#include "compat.h"
#include "plan/join_desc.h"
#include "plan/plan_walk.h"
#include "planner/sublink/not_in.h"

/* Below this many times cpu_operator_cost, planning again cannot pay. */
#define TRIVIAL_PLAN_OPS 20000

typedef struct Request
{
	const char *text;
	int options;
	ParamListInfo parameters;
} Request;

static planner_hook_type previous_hook;

static PlannedStmt *
plan_query(Query *query, Request request)
{
	planner_hook_type plan =
		previous_hook != NULL ? previous_hook : standard_planner;

	return plan(query, request.text, request.options, request.parameters);
}

/* Add the numbers of the conditions that are keys of our nodes. */
static Bitmapset *
find_taken(List *plans, Bitmapset *taken)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, plans)
	{
		Plan *plan = lfirst(cell);
		List *keys = plan_is_hashrel(plan)
						 ? join_desc_load((CustomScan *) plan)->keys
						 : NIL;

		for (int k = 0; k < list_length(keys); k++)
		{
			int number = not_in_number(((KeyDesc *) list_nth(keys, k))->clause);

			if (number >= 0)
				taken = bms_add_member(taken, number);
		}
		taken = find_taken(plan_children(plan), taken);
	}
	return taken;
}

/* Returns NULL if our node would take none of the conditions. */
static PlannedStmt *
plan_rewritten(Query *query, Bitmapset *wanted, Request request)
{
	while (!bms_is_empty(wanted))
	{
		Query *copy = copyObject(query);
		PlannedStmt *statement;
		Bitmapset *taken;

		not_in_rewrite(copy, wanted);
		statement = plan_query(copy, request);
		taken = find_taken(statement_plans(statement), NULL);
		if (bms_is_subset(wanted, taken))
			return statement;
		wanted = bms_int_members(wanted, taken);
	}
	return NULL;
}

static bool
is_cheaper(const Plan *a, const Plan *b, int options)
{
	double fraction =
		options & CURSOR_OPT_FAST_PLAN ? cursor_tuple_fraction : 1;

	if (plan_disabled_nodes(a) != plan_disabled_nodes(b))
		return plan_disabled_nodes(a) < plan_disabled_nodes(b);
	return a->startup_cost + fraction * (a->total_cost - a->startup_cost) <
		   b->startup_cost + fraction * (b->total_cost - b->startup_cost);
}

static Bitmapset *
all_conditions(NotInSurvey survey)
{
	return bms_add_range(NULL, 0, survey.count - 1);
}

/*
 * A subplan that core hashes is tested before other conditions, and its table
 * outlives any rescan.  A join promises neither.  Core lists the subplans that
 * it could not hash, which have no such merit, as ones that it will rewind.
 */
static Bitmapset *
choose_conditions(NotInSurvey survey, const PlannedStmt *original)
{
	Bitmapset *wanted = all_conditions(survey);

	if (!bms_is_empty(original->rewindPlanIDs))
		return wanted;
	wanted = bms_del_members(wanted, survey.guarding);
	return hashrel_force ? wanted : bms_del_members(wanted, survey.rescanned);
}

static PlannedStmt *
plan_statement(Query *query, const char *text, int options,
			   ParamListInfo parameters)
{
	Request request = {text, options, parameters};
	NotInSurvey survey = {0};
	PlannedStmt *original;
	PlannedStmt *rewritten;

	if (hashrel_enabled && enable_hashjoin)
		survey = not_in_survey(query);

	/* Citus refuses some correlated subqueries whose original it can plan. */
	if (survey.count == 0 || OidIsValid(get_extension_oid("citus", true)))
		return plan_query(query, request);

	if (hashrel_force && bms_is_empty(survey.guarding))
	{
		rewritten = plan_rewritten(query, all_conditions(survey), request);
		return rewritten != NULL ? rewritten : plan_query(query, request);
	}

	original = plan_query(copyObject(query), request);
	if (!hashrel_force &&
		original->planTree->total_cost < TRIVIAL_PLAN_OPS * cpu_operator_cost)
		return original;
	rewritten =
		plan_rewritten(query, choose_conditions(survey, original), request);
	if (rewritten != NULL &&
		(hashrel_force ||
		 is_cheaper(rewritten->planTree, original->planTree, options)))
		return rewritten;
	return original;
}

void
not_in_install_hook(void)
{
	previous_hook = planner_hook;
	planner_hook = plan_statement;
}
