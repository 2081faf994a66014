/*
 * plan_walk.c
 *	  Questions about a finished plan tree.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "join_desc.h"
#include "plan_walk.h"

/* A node's inputs, outer first.  Subplans are not among them. */
List *
plan_children(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Append:
			return ((const Append *) plan)->appendplans;
		case T_MergeAppend:
			return ((const MergeAppend *) plan)->mergeplans;
		case T_CustomScan:
			return ((const CustomScan *) plan)->custom_plans;
		case T_SubqueryScan:
			return list_make1(((const SubqueryScan *) plan)->subplan);
		default:
			if (plan->righttree != NULL)
				return list_make2(plan->lefttree, plan->righttree);
			return plan->lefttree != NULL ? list_make1(plan->lefttree) : NIL;
	}
}

/* The main plan and all subplans. */
List *
statement_plans(const PlannedStmt *statement)
{
	List *plans = list_make1(statement->planTree);
	ListCell *cell;

	foreach(cell, statement->subplans)
		if (lfirst(cell) != NULL)
			plans = lappend(plans, lfirst(cell));
	return plans;
}

/* Does "parent", once it has begun on its n'th input, read all of it? */
static bool
drains_child(const Plan *parent, int n, bool parent_is_drained)
{
	switch (nodeTag(parent))
	{
		case T_Sort:
		case T_Hash:
		case T_ModifyTable:
			return true;
		case T_Agg:
			return parent_is_drained ||
				   ((const Agg *) parent)->aggstrategy == AGG_PLAIN ||
				   ((const Agg *) parent)->aggstrategy == AGG_HASHED;
		case T_Append:
		case T_Gather:
		case T_Group:
		case T_Material:
		case T_ProjectSet:
		case T_Result:
		case T_SubqueryScan:
		case T_Unique:
			return parent_is_drained;
		case T_HashJoin:
		case T_NestLoop:
			return parent_is_drained && n == 0;
		default:
			return plan_is_hashrel(parent) && (parent_is_drained || n == BUILD);
	}
}

static bool
find_drained(const Plan *plan, bool drained, const Plan *wanted)
{
	List *children;

	if (plan == wanted)
		return drained;
	check_stack_depth();
	children = plan_children(plan);
	for (int n = 0; n < list_length(children); n++)
		if (find_drained(list_nth(children, n), drains_child(plan, n, drained),
						 wanted))
			return true;
	return false;
}

/*
 * Is it certain that all rows of "plan" will be asked for?  Only then may it
 * evaluate expressions ahead of time: under a LIMIT or a cursor that would
 * raise errors about rows that the query never reaches.
 */
bool
plan_is_drained(const PlannedStmt *statement, const Plan *plan)
{
	List *plans = statement_plans(statement);
	ListCell *cell;

	foreach(cell, plans)
		if (find_drained(lfirst(cell), false, plan))
			return true;
	return false;
}
