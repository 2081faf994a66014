/*
 * effects.c
 *	  What evaluating an expression or running a plan may do besides returning
 *	  its result.
 *
 * Unlike core's contain_volatile_functions(), this looks into the subqueries
 * that have already been planned.  It works before and after setrefs.c.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "utils/lsyscache.h"

#include "base/effects.h"
#include "base/infallible.h"
#include "base/join_kind.h"
#include "base/plan_walk.h"

typedef struct Survey
{
	List *subplans;
	Bitmapset *known_params;
	Bitmapset *visited; /* subplans, which may be referred to many times */
	Effects found;
} Survey;

static bool survey_plan(const Plan *plan, Survey *survey);

/* Like the functions below, returns true once nothing worse can be found. */
static bool
note(Survey *survey, Effects effects)
{
	survey->found = Max(survey->found, effects);
	return survey->found == EFFECTS_VOLATILE;
}

static bool
survey_subplan(int plan_id, Survey *survey)
{
	const Plan *plan = list_nth(survey->subplans, plan_id - 1);

	if (plan == NULL || bms_is_member(plan_id, survey->visited))
		return false;
	survey->visited = bms_add_member(survey->visited, plan_id);
	return survey_plan(plan, survey);
}

static bool
function_is_volatile(Oid function, void *context)
{
	return func_volatile(function) == PROVOLATILE_VOLATILE;
}

static Effects
step_effects(Node *node, const Survey *survey)
{
	if (IsA(node, TargetEntry) || IsA(node, RestrictInfo))
		return EFFECTS_NONE;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC &&
		bms_is_member(((Param *) node)->paramid, survey->known_params))
		return EFFECTS_NONE;
	if (IsA(node, NextValueExpr) ||
		check_functions_in_node(node, function_is_volatile, NULL))
		return EFFECTS_VOLATILE;
	return survey->found == EFFECTS_NONE && step_is_infallible(node)
			   ? EFFECTS_NONE
			   : EFFECTS_MAY_FAIL;
}

static bool
survey_expression(Node *node, void *context)
{
	Survey *survey = context;

	if (node == NULL)
		return false;
	if (note(survey, step_effects(node, survey)))
		return true;
	if (IsA(node, RestrictInfo))
		return survey_expression((Node *) ((RestrictInfo *) node)->clause,
								 survey);
	if (IsA(node, SubPlan) &&
		survey_subplan(((SubPlan *) node)->plan_id, survey))
		return true;
	return expression_tree_walker(node, survey_expression, survey);
}

/* The effects of a node apart from its expressions and its inputs. */
static Effects
node_effects(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Agg:
		case T_Append:
		case T_BitmapAnd:
		case T_BitmapHeapScan:
		case T_BitmapIndexScan:
		case T_BitmapOr:
		case T_CteScan:
		case T_Gather:
		case T_GatherMerge:
		case T_Group:
		case T_Hash:
		case T_HashJoin:
		case T_IndexOnlyScan:
		case T_IndexScan:
		case T_Material:
		case T_Memoize:
		case T_MergeAppend:
		case T_MergeJoin:
		case T_NestLoop:
		case T_Result:
		case T_SeqScan:
		case T_SetOp:
		case T_Sort:
		case T_SubqueryScan:
		case T_Unique:
		case T_ValuesScan:
			return EFFECTS_NONE;
		case T_LockRows:
		case T_ModifyTable:
			return EFFECTS_VOLATILE;
		case T_CustomScan:
			return strcmp(((const CustomScan *) plan)->methods->CustomName,
						  NODE_NAME) == 0
					   ? EFFECTS_NONE
					   : EFFECTS_MAY_FAIL;
		default:
			return EFFECTS_MAY_FAIL;
	}
}

static bool
survey_plan(const Plan *plan, Survey *survey)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (note(survey, node_effects(plan)) ||
		survey_expression((Node *) plan_expressions(plan), survey))
		return true;
	if (IsA(plan, CteScan))
		return survey_subplan(((const CteScan *) plan)->ctePlanId, survey);
	if (IsA(plan, NestLoop))
		foreach(cell, ((const NestLoop *) plan)->nestParams)
			survey->known_params =
				bms_add_member(survey->known_params,
							   lfirst_node(NestLoopParam, cell)->paramno);
	foreach(cell, children)
		if (survey_plan(lfirst(cell), survey))
			return true;
	return false;
}

/*
 * "expression" may also be a RestrictInfo, or a list.  "subplans" are those of
 * the whole statement.  "known_params" are the executor's parameters that hold
 * a plain value; reading any other may run a subquery.
 */
Effects
expression_effects(const void *expression, List *subplans,
				   const Bitmapset *known_params)
{
	Survey survey = {subplans, bms_copy(known_params)};

	survey_expression(unconstify(void *, expression), &survey);
	return survey.found;
}

/* The same for running a plan to its end. */
Effects
plan_effects(const Plan *plan, List *subplans, const Bitmapset *known_params)
{
	Survey survey = {subplans, bms_copy(known_params)};

	survey_plan(plan, &survey);
	return survey.found;
}

bool
expression_is_volatile(const void *expression, List *subplans)
{
	Survey survey = {.subplans = subplans, .found = EFFECTS_MAY_FAIL};

	return survey_expression(unconstify(void *, expression), &survey);
}
