/*
 * demand.c
 *	  Whether all of a node's rows will be asked for.
 *
 * Only then may it evaluate expressions ahead of time: under a LIMIT or a
 * cursor that would raise errors about rows that the query never reaches.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"

#include "pg/plan_walk.h"
#include "rules/demand.h"
#include "rules/effects.h"

/* Each takes a walk over the statement. */
#define MAX_CTES_FOLLOWED 8

ExecutorCall current_call;

/*
 * Set current_call for a call of ExecutorRun() with these arguments.  The
 * caller must restore it when ExecutorRun() has returned.
 */
void
demand_begin_call(const QueryDesc *query, ScanDirection direction, uint64 count)
{
	static uint64 ncalls;

	/* A worker is not told when its leader has had enough. */
	bool whole =
		count == 0 && ScanDirectionIsForward(direction) && !IsParallelWorker();

	current_call = (ExecutorCall){++ncalls, whole ? query->estate : NULL, true};
}

/*
 * Set *path to the nodes from the one with this id up to "plan", and return
 * whether it is there.
 */
static bool
find_path(const Plan *plan, int plan_node_id, List **path)
{
	List *children = plan_children(plan);
	bool found = plan->plan_node_id == plan_node_id;

	check_stack_depth();
	for (int n = 0; n < list_length(children) && !found; n++)
		found = find_path(list_nth(children, n), plan_node_id, path);
	if (found)
		*path = lappend(*path, unconstify(Plan *, plan));
	return found;
}

/* A node and its ancestors, up to the top of the main plan or of a subplan. */
static List *
ancestry(const PlannedStmt *statement, int plan_node_id)
{
	List *plans = statement_plans(statement);
	List *path = NIL;

	for (int n = 0; n < list_length(plans) && path == NIL; n++)
		find_path(list_nth(plans, n), plan_node_id, &path);
	return path;
}

static Reading
reading_of(const Plan *parent, const Plan *child)
{
	return plan_reading(
		parent, *(Plan **) linitial(plan_child_places(parent)) != child);
}

typedef struct CteReaders
{
	PlanWalk walk;
	const Plan *cte;
	List *subplans;
	List *found;
} CteReaders;

static bool
note_reader(const Plan *plan, PlanWalk *walk)
{
	CteReaders *readers = (CteReaders *) walk;

	if (IsA(plan, CteScan) &&
		list_nth(readers->subplans, ((const CteScan *) plan)->ctePlanId - 1) ==
			readers->cte)
		readers->found = lappend_int(readers->found, plan->plan_node_id);
	return false;
}

/* The ids of the scans that read a subplan.  Only a CTE has any. */
static List *
find_readers(const PlannedStmt *statement, const Plan *subplan)
{
	CteReaders readers = {
		{.visit_plan = note_reader}, subplan, statement->subplans};
	List *plans = statement_plans(statement);
	ListCell *cell;

	foreach(cell, plans)
		walk_plan(lfirst(cell), &readers.walk);
	return readers.found;
}

/* Each CTE that is followed to its readers takes one from *ctes_left. */
static bool
is_wholly_wanted(const EState *estate, int plan_node_id, int *ctes_left)
{
	const PlannedStmt *statement = estate->es_plannedstmt;
	List *path = ancestry(statement, plan_node_id);
	List *readers;
	ListCell *cell;

	for (int n = 1; n < list_length(path); n++)
	{
		const Plan *child = list_nth(path, n - 1);
		Reading reading = reading_of(list_nth(path, n), child);

		if (reading == READS_FIRST)
			return true;

		/* If nothing can fail, a batch too many does no harm. */
		if (reading == READS_SOME ||
			(reading == READS_ALONG_UNLESS_EMPTY &&
			 plan_effects(child, statement->subplans, NULL) != EFFECTS_NONE))
			return false;
	}
	if (path == NIL || llast(path) == statement->planTree)
		return path != NIL && estate == current_call.wholly_wanted;

	/* A worker has only a part of the plan, and perhaps not all readers. */
	if (IsParallelWorker() || --*ctes_left < 0)
		return false;
	readers = find_readers(statement, llast(path));
	foreach(cell, readers)
		if (!is_wholly_wanted(estate, lfirst_int(cell), ctes_left))
			return false;
	return readers != NIL;
}

/* May be called only while the executor is running the node's query. */
Demand
demand_on_node(const EState *estate, int plan_node_id)
{
	int ctes_left = MAX_CTES_FOLLOWED;

	return is_wholly_wanted(estate, plan_node_id, &ctes_left) ? DEMAND_ALL_ROWS
															  : DEMAND_NEXT_ROW;
}

/*
 * Is the node's parent sure to fetch all its rows in one go, without emitting
 * a row or waiting for another participant meanwhile?  A Hash or a join is not:
 * in a parallel build it waits for the others whenever its table grows.
 */
bool
parent_holds_all_rows(const PlanState *node)
{
	List *path =
		ancestry(node->state->es_plannedstmt, node->plan->plan_node_id);
	const Plan *parent = list_length(path) > 1 ? lsecond(path) : NULL;

	return parent != NULL &&
		   (IsA(parent, Sort) || IsA(parent, Agg) ||
			plan_kind(parent) == NODE_AGGREGATE ||
			plan_kind(parent) == NODE_SORT ||
			plan_kind(parent) == NODE_SET_OPERATION) &&
		   plan_reading(parent, 0) == READS_FIRST;
}
