/*
 * plan_walk.c
 *	  Questions about a finished plan tree.
 */
#include "postgres.h"

#include "plan/plan_walk.h"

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
