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

#include "base/plan_walk.h"
#include "compat.h"
#include "executor/demand.h"
#include "executor/node.h"
#include "plan/agg_desc.h"

static ExecutorRun_hook_type previous_hook;

/*
 * The running query, if its caller wants every row.  An error may leave this
 * dangling, but it is only compared, and each run sets it before any node asks.
 */
static const EState *wholly_wanted;

static void
run_executor(EXECUTOR_RUN_PARAMETERS)
{
	const EState *outer = wholly_wanted;

	/* A worker is not told when its leader has had enough. */
	bool whole =
		count == 0 && ScanDirectionIsForward(direction) && !IsParallelWorker();

	wholly_wanted = whole ? query->estate : NULL;
	if (previous_hook != NULL)
		previous_hook(EXECUTOR_RUN_ARGUMENTS);
	else
		standard_ExecutorRun(EXECUTOR_RUN_ARGUMENTS);
	wholly_wanted = outer;
}

void
demand_install_hook(void)
{
	previous_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_executor;
}

/* Does "parent", once it has begun on its n'th input, read all of it? */
static bool
reads_whole_child(const Plan *parent, int n, bool parent_read_whole)
{
	const NodeType *type = plan_node_type(parent);

	switch (nodeTag(parent))
	{
		case T_Sort:
		case T_Hash:
		case T_ModifyTable:
			return true;
		case T_Agg:
			return parent_read_whole ||
				   ((const Agg *) parent)->aggstrategy == AGG_PLAIN ||
				   ((const Agg *) parent)->aggstrategy == AGG_HASHED;
		case T_Append:
		case T_Gather:
		case T_Group:
		case T_LockRows:
		case T_Material:
		case T_ProjectSet:
		case T_Result:
		case T_SubqueryScan:
		case T_Unique:
			return parent_read_whole;
		case T_HashJoin:
		case T_NestLoop:
			return parent_read_whole && n == 0;
		default:
			return type != NULL &&
				   (parent_read_whole ||
					type->reads_child_first((const CustomScan *) parent, n));
	}
}

static bool
is_read_whole(const Plan *plan, bool whole, int wanted)
{
	List *children;

	if (plan->plan_node_id == wanted)
		return whole;
	check_stack_depth();
	children = plan_children(plan);
	for (int n = 0; n < list_length(children); n++)
		if (is_read_whole(list_nth(children, n),
						  reads_whole_child(plan, n, whole), wanted))
			return true;
	return false;
}

/* May be called only while the executor is running the node's query. */
Demand
demand_on_node(const EState *estate, int plan_node_id)
{
	const PlannedStmt *statement = estate->es_plannedstmt;
	List *plans = statement_plans(statement);
	ListCell *cell;

	foreach(cell, plans)
	{
		const Plan *top = lfirst(cell);

		if (is_read_whole(top,
						  top == statement->planTree && estate == wholly_wanted,
						  plan_node_id))
			return DEMAND_ALL_ROWS;
	}
	return DEMAND_NEXT_ROW;
}

static const Plan *
find_parent(const Plan *plan, const Plan *wanted)
{
	List *children = plan_children(plan);
	const Plan *parent = list_member_ptr(children, wanted) ? plan : NULL;

	check_stack_depth();
	for (int n = 0; n < list_length(children) && parent == NULL; n++)
		parent = find_parent(list_nth(children, n), wanted);
	return parent;
}

/*
 * Is the node's parent sure to fetch all its rows in one go, without emitting
 * a row or waiting for another participant meanwhile?  A Hash is not: under a
 * Parallel Hash Join it waits for the others whenever its table grows.
 */
bool
parent_holds_all_rows(const PlanState *node)
{
	const Plan *parent =
		find_parent(node->state->es_plannedstmt->planTree, node->plan);

	return parent != NULL &&
		   (IsA(parent, Sort) || IsA(parent, Agg) ||
			plan_is_aggregate(parent)) &&
		   reads_whole_child(parent, 0, false);
}
