/*
 * plan_walk.c
 *	  Questions about a finished plan tree.
 */
#include "postgres.h"

#include "base/plan_walk.h"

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
		case T_BitmapAnd:
			return ((const BitmapAnd *) plan)->bitmapplans;
		case T_BitmapOr:
			return ((const BitmapOr *) plan)->bitmapplans;
		case T_CustomScan:
			if (plan->lefttree == NULL)
				return ((const CustomScan *) plan)->custom_plans;
			break;
		case T_SubqueryScan:
			return list_make1(((const SubqueryScan *) plan)->subplan);
		default:
			break;
	}
	if (plan->righttree != NULL)
		return list_make2(plan->lefttree, plan->righttree);
	return plan->lefttree != NULL ? list_make1(plan->lefttree) : NIL;
}

/* The expressions that only some kinds of node have. */
static List *
special_expressions(const Plan *plan)
{
#define FIELD(type, name) (((const type *) plan)->name)
	switch (nodeTag(plan))
	{
		case T_BitmapHeapScan:
			return FIELD(BitmapHeapScan, bitmapqualorig);
		case T_BitmapIndexScan:
			return FIELD(BitmapIndexScan, indexqual);
		case T_CustomScan:
			return list_make2(FIELD(CustomScan, custom_exprs),
							  FIELD(CustomScan, custom_scan_tlist));
		case T_ForeignScan:
			return list_make3(FIELD(ForeignScan, fdw_exprs),
							  FIELD(ForeignScan, fdw_scan_tlist),
							  FIELD(ForeignScan, fdw_recheck_quals));
		case T_FunctionScan:
			return FIELD(FunctionScan, functions);
		case T_HashJoin:
			return list_make2(FIELD(HashJoin, hashclauses),
							  FIELD(Join, joinqual));
		case T_IndexOnlyScan:
			return list_make2(FIELD(IndexOnlyScan, indexqual),
							  FIELD(IndexOnlyScan, indexorderby));
		case T_IndexScan:
			return list_make2(FIELD(IndexScan, indexqualorig),
							  FIELD(IndexScan, indexorderbyorig));
		case T_Limit:
			return list_make2(FIELD(Limit, limitOffset),
							  FIELD(Limit, limitCount));
		case T_Memoize:
			return FIELD(Memoize, param_exprs);
		case T_MergeJoin:
			return list_make2(FIELD(MergeJoin, mergeclauses),
							  FIELD(Join, joinqual));
		case T_ModifyTable:
			return list_make5(FIELD(ModifyTable, withCheckOptionLists),
							  FIELD(ModifyTable, returningLists),
							  FIELD(ModifyTable, onConflictSet),
							  FIELD(ModifyTable, onConflictWhere),
							  FIELD(ModifyTable, mergeActionLists));
		case T_NestLoop:
			return FIELD(Join, joinqual);
		case T_Result:
			return list_make1(FIELD(Result, resconstantqual));
		case T_SampleScan:
			return list_make1(FIELD(SampleScan, tablesample));
		case T_TableFuncScan:
			return list_make1(FIELD(TableFuncScan, tablefunc));
		case T_TidRangeScan:
			return FIELD(TidRangeScan, tidrangequals);
		case T_TidScan:
			return FIELD(TidScan, tidquals);
		case T_ValuesScan:
			return FIELD(ValuesScan, values_lists);
		case T_WindowAgg:
			return list_make3(FIELD(WindowAgg, startOffset),
							  FIELD(WindowAgg, endOffset),
							  FIELD(WindowAgg, runConditionOrig));
		default:
			return NIL;
	}
#undef FIELD
}

/* A node's expressions and initplans, as nested lists for a tree walker. */
List *
plan_expressions(const Plan *plan)
{
	return list_make4(plan->qual, special_expressions(plan), plan->targetlist,
					  plan->initPlan);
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
