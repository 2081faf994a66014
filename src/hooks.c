/*
 * hooks.c
 *	  All of core's hooks that hashrel uses, in the order of a statement's life.
 *
 * Core plans a statement once, as it was written.  While it makes paths we add
 * ours, and when it has finished we put further nodes on what runs many times.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "executor/executor.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "tcop/utility.h"

#include "base/activation.h"
#include "base/exclusion.h"
#include "base/nesting.h"
#include "base/settings.h"
#include "compat.h"
#include "hooks.h"
#include "inspect/tracking.h"
#include "planner/agg/offer.h"
#include "planner/common/portals.h"
#include "planner/common/query_level.h"
#include "planner/common/verdict.h"
#include "planner/finish/finish.h"
#include "planner/join/not_in.h"
#include "planner/join/offer.h"
#include "planner/sort/sort_path.h"
#include "planner/sublink/hashed_exists.h"
#include "planner/sublink/in_workers.h"
#include "rules/demand.h"
#include "rules/isolation.h"

void (*verdict_listener)(const Verdict *verdict);

static ProcessUtility_hook_type next_utility;
static planner_hook_type next_planner;
static set_rel_pathlist_hook_type next_rel_paths;
static set_join_pathlist_hook_type next_join_paths;
static create_upper_paths_hook_type next_upper_paths;
static ExecutorStart_hook_type next_start;
static ExecutorRun_hook_type next_run;
static ExecutorFinish_hook_type next_finish;
static ExecutorEnd_hook_type next_end;

static void
run_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
			ProcessUtilityContext context, ParamListInfo parameters,
			QueryEnvironment *environment, DestReceiver *receiver,
			QueryCompletion *completion)
{
	const Node *utility = statement->utilityStmt;
	const Nesting outer_nesting = current_nesting;
	bool is_load = IsA(utility, LoadStmt);
	bool ran_functions = current_call.runs_functions;

	activation_note_statement(NULL);
	current_call.runs_functions =
		IsA(utility, DoStmt) || IsA(utility, CallStmt);
	PG_TRY();
	{
		nesting_enter_command(statement, text);
		next_utility(statement, text, read_only_tree, context, parameters,
					 environment, receiver, completion);
	}
	PG_FINALLY();
	{
		current_call.runs_functions = ran_functions;
		current_nesting = outer_nesting;
	}
	PG_END_TRY();

	/* Only now do we know that the role was allowed to. */
	if (is_load)
		activation_note_statement(utility);
	isolation_check_plans();
}

/* In a trial, each planning draws its lot. */
static bool
is_held_back(void)
{
	return hashrel_trial_share < 1 &&
		   pg_prng_double(&pg_global_prng_state) >= hashrel_trial_share;
}

/* The planner may evaluate a function that plans a statement itself. */
static PlannedStmt *
plan_statement(Query *query, const char *text, int options,
			   ParamListInfo parameters)
{
	const Nesting outer_nesting = current_nesting;
	const PortalUse outer_use = portal_use;
	const StatementFacts outer_facts = statement_facts;
	const bool planned_cursor = current_call.plans_cursor;
	const double began = tracking_clock();
	bool was_suspended;
	PlannedStmt *statement;

	activation_note_statement(NULL);
	was_suspended =
		settings_suspend(statement_is_excluded(query) || is_held_back());
	PG_TRY();
	{
		nesting_enter();
		statement_facts = (StatementFacts){0};
		current_call.plans_cursor =
			(options & CURSOR_OPT_FAST_PLAN) != 0 && cursor_tuple_fraction < 1;
		portal_use_begin(query, options, parameters);
		statement = next_planner(query, text, options, parameters);
		if (hashrel_enabled)
			finish_plan(statement, query);
		portal_use_end(statement);
		tracking_note_plan(statement, began);
	}
	PG_FINALLY();
	{
		settings_suspend(was_suspended);
		current_nesting = outer_nesting;
		portal_use = outer_use;
		statement_facts = outer_facts;
		current_call.plans_cursor = planned_cursor;
	}
	PG_END_TRY();
	return statement;
}

static bool
has_subqueries_to_handle(const PlannerInfo *root)
{
	return root->glob->subplans != NIL && hashrel_enabled &&
		   hashrel_enable_subqueries;
}

static void
add_rel_paths(PlannerInfo *root, RelOptInfo *rel, Index relid,
			  RangeTblEntry *entry)
{
	if (next_rel_paths != NULL)
		next_rel_paths(root, rel, relid, entry);
	if (rel->reloptkind == RELOPT_BASEREL)
		hashed_exists_reprice(root);
	if (!has_subqueries_to_handle(root))
		return;
	in_workers_allow_scan(root, rel, entry);
	hashed_exists_add_paths(root, rel, entry);
	not_in_add_paths(root, rel);
	in_workers_allow_select_list(root, rel);
}

static void
add_join_paths(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outer,
			   RelOptInfo *inner, JoinType jointype, JoinPathExtraData *extra)
{
	if (has_subqueries_to_handle(root))
	{
		in_workers_allow_join(root, joinrel, outer, inner, extra->restrictlist);
		in_workers_allow_select_list(root, joinrel);
	}
	if (next_join_paths != NULL)
		next_join_paths(root, joinrel, outer, inner, jointype, extra);
	offer_join(root, joinrel, outer, inner, jointype, extra);
}

static void
add_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				RelOptInfo *output, void *extra)
{
	if (next_upper_paths != NULL)
		next_upper_paths(root, stage, input, output, extra);
	offer_aggregate(root, stage, input, output, extra);
	offer_sorts(root, stage, input, output);
	if (stage == UPPERREL_SETOP)
		offer_set_operation(root, output);
}

static void
start_executor(QueryDesc *query, int flags)
{
	const double began = tracking_clock();

	activation_note_statement(NULL);
	replan_for_named_portal(query);
	next_start(query, flags);
	tracking_note_start(query, flags, began);
}

static void
run_executor(EXECUTOR_RUN_PARAMETERS)
{
	const Nesting outer_nesting = current_nesting;
	const ExecutorCall outer = current_call;

	tracking_resume(query);
	demand_begin_call(query, direction, count);
	PG_TRY();
	{
		nesting_enter();
		next_run(EXECUTOR_RUN_ARGUMENTS);
	}
	PG_FINALLY();
	{
		current_call = outer;
		current_nesting = outer_nesting;
	}
	PG_END_TRY();
	isolation_check_plans();
	tracking_pause(query);
}

/* This runs the AFTER triggers. */
static void
finish_executor(QueryDesc *query)
{
	const Nesting outer_nesting = current_nesting;
	const bool ran_functions = current_call.runs_functions;

	tracking_resume(query);
	current_call.runs_functions = true;
	PG_TRY();
	{
		nesting_enter();
		next_finish(query);
	}
	PG_FINALLY();
	{
		current_call.runs_functions = ran_functions;
		current_nesting = outer_nesting;
	}
	PG_END_TRY();
	tracking_pause(query);
}

static void
end_executor(QueryDesc *query)
{
	tracking_end_executor(query, next_end);
}

#define INSTALL(hook, ours, next, standard) \
	((next) = (hook) != NULL ? (hook) : (standard), (hook) = (ours))

/* Call this once, when the library is loaded. */
void
hooks_install(void)
{
	INSTALL(ProcessUtility_hook, run_utility, next_utility,
			standard_ProcessUtility);
	INSTALL(planner_hook, plan_statement, next_planner, standard_planner);
	INSTALL(set_rel_pathlist_hook, add_rel_paths, next_rel_paths, NULL);
	INSTALL(set_join_pathlist_hook, add_join_paths, next_join_paths, NULL);
	INSTALL(create_upper_paths_hook, add_upper_paths, next_upper_paths, NULL);
	INSTALL(ExecutorStart_hook, start_executor, next_start,
			standard_ExecutorStart);
	INSTALL(ExecutorRun_hook, run_executor, next_run, standard_ExecutorRun);
	INSTALL(ExecutorFinish_hook, finish_executor, next_finish,
			standard_ExecutorFinish);
	INSTALL(ExecutorEnd_hook, end_executor, next_end, standard_ExecutorEnd);
}
