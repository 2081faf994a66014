/*
 * statement.c
 *	  The hooks through which subqueries are handled.
 *
 * A NOT IN may become a join while paths are made (not_in.c).  What is still
 * run many times in the finished plan then gets a node on top of it
 * (repeats.c).  Either way core plans the statement once, as it was written.
 */
#include "postgres.h"

#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "base/settings.h"
#include "planner/sublink/hashed_exists.h"
#include "planner/sublink/in_workers.h"
#include "planner/sublink/not_in.h"
#include "planner/sublink/refusal.h"
#include "planner/sublink/repeats.h"
#include "planner/sublink/statement.h"

void (*refusal_listener)(MemoryContext planning, int plan_id, Refusal refusal);

static set_rel_pathlist_hook_type previous_pathlist_hook;
static set_join_pathlist_hook_type previous_join_hook;
static planner_hook_type previous_planner_hook;

/* Is the statement that is being planned a cursor's? */
static bool for_cursor;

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
	if (previous_pathlist_hook != NULL)
		previous_pathlist_hook(root, rel, relid, entry);
	if (!has_subqueries_to_handle(root))
		return;
	in_workers_allow_scan(root, rel, entry);
	hashed_exists_add_paths(root, rel, entry);
	not_in_add_paths(root, rel, for_cursor);
	in_workers_allow_select_list(root, rel);
}

/* The hook that offers our joins comes after this one. */
static void
prepare_join(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outer,
			 RelOptInfo *inner, JoinType jointype, JoinPathExtraData *extra)
{
	if (has_subqueries_to_handle(root))
	{
		in_workers_allow_join(root, joinrel, outer, inner, extra->restrictlist);
		in_workers_allow_select_list(root, joinrel);
	}
	if (previous_join_hook != NULL)
		previous_join_hook(root, joinrel, outer, inner, jointype, extra);
}

static PlannedStmt *
plan_statement(Query *query, const char *text, int options,
			   ParamListInfo parameters)
{
	planner_hook_type plan = previous_planner_hook != NULL
								 ? previous_planner_hook
								 : standard_planner;
	bool outer_for_cursor = for_cursor;
	PlannedStmt *statement;

	/* The planner may evaluate a function that plans a statement itself. */
	for_cursor = (options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)) != 0;
	PG_TRY();
	{
		statement = plan(query, text, options, parameters);
	}
	PG_FINALLY();
	{
		for_cursor = outer_for_cursor;
	}
	PG_END_TRY();

	if (hashrel_enabled && hashrel_enable_subqueries)
		speed_up_repeats(statement, query->hasRowSecurity);
	return statement;
}

void
sublink_install_hooks(void)
{
	previous_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_rel_paths;
	previous_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = prepare_join;
	previous_planner_hook = planner_hook;
	planner_hook = plan_statement;
}
