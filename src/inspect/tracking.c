/*
 * tracking.c
 *	  Timing each statement, with hashrel or without, for a trial.
 *
 * A call's time is that of its planning, if it had any, and of all steps of its
 * execution.  It counts for the side on which its plan was made, also if
 * hashrel found nothing to do there.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "base/nesting.h"
#include "base/settings.h"
#include "inspect/tracked_statements.h"
#include "inspect/tracking.h"
#include "pg/node_traits.h"

/*
 * A plan has no field for extensions.  One that was made without hashrel
 * depends on a system cache of this number, which does not exist.
 */
#define WITHOUT_HASHREL (-0x4852)

/* A statement that is being executed.  It lives in the executor's memory. */
typedef struct Execution
{
	const EState *estate;
	TrackedCall call;
	dlist_node link;
	MemoryContextCallback freed;
} Execution;

static dlist_head executions = DLIST_STATIC_INIT(executions);

/* The latest planning, until its statement is started. */
static uint64 planned_id;
static double planning_ms;

static double
read_clock(void)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	return INSTR_TIME_GET_MILLISEC(now);
}

/*
 * Milliseconds since some moment, or zero if a statement here is not tracked.
 */
double
tracking_clock(void)
{
	const Nesting *nesting = &current_nesting;
	bool is_top_level = nesting->level == 0 ||
						(nesting->level == 1 && nesting->command_id != 0 &&
						 !nesting->query_has_run);

	return hashrel_track >= (is_top_level ? TRACK_TOP_LEVEL : TRACK_ALL)
			   ? read_clock()
			   : 0;
}

/* Call this while hashrel_enabled still says how the plan was made. */
void
tracking_note_plan(PlannedStmt *statement, double began)
{
	PlanInvalItem *mark;

	if (began == 0)
		return;

	/* The plan cache may make a generic plan, and then prefer a custom one. */
	planning_ms =
		((uint64) statement->queryId == planned_id ? planning_ms : 0) +
		read_clock() - began;
	planned_id = statement->queryId;
	if (hashrel_enabled)
		return;
	mark = makeNode(PlanInvalItem);
	mark->cacheId = WITHOUT_HASHREL;
	statement->invalItems = lcons(mark, statement->invalItems);
}

static bool
is_made_with_hashrel(const PlannedStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->invalItems)
		if (lfirst_node(PlanInvalItem, cell)->cacheId == WITHOUT_HASHREL)
			return false;
	return true;
}

static bool
collect_kinds(PlanState *node, void *kinds)
{
	if (IsA(node, CustomScanState) && plan_kind(node->plan) != NODE_NOT_OURS)
		*(uint32 *) kinds |= 1 << plan_kind(node->plan);
	return planstate_tree_walker(node, collect_kinds, kinds);
}

static void
forget_execution(void *execution)
{
	dlist_delete(&((Execution *) execution)->link);
}

static StatementKey
claim_key(const PlannedStmt *statement)
{
	Nesting *nesting = &current_nesting;

	if (nesting->command_id == 0 || nesting->query_has_run)
		return (StatementKey){MyDatabaseId, GetUserId(),
							  (int64) statement->queryId, nesting->level == 0};
	nesting->query_has_run = true;
	return (StatementKey){MyDatabaseId, nesting->command_role,
						  nesting->command_id, nesting->level == 1};
}

/* Call this when the executor has been started. */
void
tracking_note_start(const QueryDesc *query, int flags, double began)
{
	const PlannedStmt *statement = query->plannedstmt;
	TrackedCall call;
	Execution *execution;

	if (began == 0 || IsParallelWorker())
		return;
	call = (TrackedCall){claim_key(statement), is_made_with_hashrel(statement),
						 read_clock() - began};
	if ((uint64) statement->queryId == planned_id)
		call.milliseconds += planning_ms;
	planning_ms = 0;
	if (call.key.id == 0 || (flags & EXEC_FLAG_EXPLAIN_ONLY))
		return;
	collect_kinds(query->planstate, &call.node_kinds);

	execution =
		MemoryContextAlloc(query->estate->es_query_cxt, sizeof(Execution));
	*execution = (Execution){query->estate, call,
							 .freed = {forget_execution, execution}};
	dlist_push_head(&executions, &execution->link);
	MemoryContextRegisterResetCallback(query->estate->es_query_cxt,
									   &execution->freed);
}

static TrackedCall *
find_call(const QueryDesc *query)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &executions)
	{
		Execution *execution = dlist_container(Execution, link, iterator.cur);

		if (execution->estate == query->estate)
			return &execution->call;
	}
	return NULL;
}

/* Call these two around a later step of the executor. */
void
tracking_resume(const QueryDesc *query)
{
	TrackedCall *call = find_call(query);

	if (call != NULL)
		call->milliseconds -= read_clock();
}

void
tracking_pause(const QueryDesc *query)
{
	TrackedCall *call = find_call(query);

	if (call != NULL)
		call->milliseconds += read_clock();
}

/* Have "end" end the executor, and then count the call. */
void
tracking_end_executor(QueryDesc *query, void (*end)(QueryDesc *))
{
	const TrackedCall *found =
		hashrel_track != TRACK_NOTHING ? find_call(query) : NULL;
	TrackedCall call = found != NULL ? *found : (TrackedCall){0};
	double began = found != NULL ? read_clock() : 0;

	end(query);
	if (began == 0)
		return;
	call.milliseconds += read_clock() - began;
	tracked_statements_add(&call);
}
