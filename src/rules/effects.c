/*
 * effects.c
 *	  What evaluating an expression or running a plan may do besides returning
 *	  its result.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/plan_walk.h"
#include "rules/effects.h"
#include "rules/infallible.h"

typedef struct EffectsWalk
{
	PlanWalk walk;
	Bitmapset *known_params;
	Effects found;
} EffectsWalk;

/* An aggregate itself is always marked immutable, whatever it calls. */
static bool
check_aggregate_functions(Oid aggregate, check_function_callback check,
						  void *context)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	bool found = false;

	/* A window function that is no aggregate has no row. */
	if (HeapTupleIsValid(tuple))
	{
		Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);
		const Oid functions[] = {form->aggtransfn,	   form->aggfinalfn,
								 form->aggcombinefn,   form->aggserialfn,
								 form->aggdeserialfn,  form->aggmtransfn,
								 form->aggminvtransfn, form->aggmfinalfn};

		for (size_t f = 0; f < lengthof(functions) && !found; f++)
			found = OidIsValid(functions[f]) && check(functions[f], context);
		ReleaseSysCache(tuple);
	}
	return found;
}

/* As check_functions_in_node(), but with the functions behind an aggregate. */
bool
check_step_functions(Node *step, check_function_callback check, void *context)
{
	Oid aggregate = IsA(step, Aggref)		? ((Aggref *) step)->aggfnoid
					: IsA(step, WindowFunc) ? ((WindowFunc *) step)->winfnoid
											: InvalidOid;

	return check_functions_in_node(step, check, context) ||
		   (OidIsValid(aggregate) &&
			check_aggregate_functions(aggregate, check, context));
}

static bool
function_is_volatile(Oid function, void *context)
{
	return func_volatile(function) == PROVOLATILE_VOLATILE;
}

/*
 * Is this an initplan that cannot fail by returning a second row, as a scalar
 * subquery can?
 */
static bool
has_no_second_row(const SubPlan *subplan, List *subplans)
{
	const Plan *plan;
	const Const *count;

	if (subplan->setParam == NIL || subplans == NIL ||
		(plan = list_nth(subplans, subplan->plan_id - 1)) == NULL)
		return false;
	if (subplan->subLinkType == EXISTS_SUBLINK ||
		subplan->subLinkType == CTE_SUBLINK)
		return true;
	if (subplan->subLinkType != EXPR_SUBLINK)
		return false;

	if (!IsA(plan, Limit))
		return plan_has_one_row(plan);
	count = (const Const *) ((const Limit *) plan)->limitCount;
	return count != NULL && IsA(count, Const) && !count->constisnull &&
		   DatumGetInt64(count->constvalue) <= 1 &&
		   ((const Limit *) plan)->limitOption != LIMIT_OPTION_WITH_TIES;
}

static bool
note_step(Node *step, PlanWalk *walk)
{
	EffectsWalk *self = (EffectsWalk *) walk;

	if (IsA(step, Param) && ((Param *) step)->paramkind == PARAM_EXEC &&
		bms_is_member(((Param *) step)->paramid, self->known_params))
		return false;
	if (IsA(step, NextValueExpr) ||
		check_step_functions(step, function_is_volatile, NULL))
		self->found = EFFECTS_VOLATILE;
	else if (self->found == EFFECTS_NONE &&
			 !(IsA(step, SubPlan)
				   ? has_no_second_row((SubPlan *) step, walk->subplans)
				   : step_is_infallible(step)))
		self->found = EFFECTS_MAY_FAIL;
	return self->found == EFFECTS_VOLATILE;
}

static bool
note_plan(const Plan *plan, PlanWalk *walk)
{
	EffectsWalk *self = (EffectsWalk *) walk;
	ListCell *cell;

	if (plan_has_trait(plan, TRAIT_VOLATILE))
		self->found = EFFECTS_VOLATILE;
	else if (!plan_has_trait(plan, TRAIT_CANNOT_FAIL) &&
			 !limit_is_infallible(plan))
		self->found = EFFECTS_MAY_FAIL;
	/* What an initplan does is noted with its SubPlan, not with each use. */
	foreach(cell, plan->initPlan)
		if (lfirst_node(SubPlan, cell)->setParam != NIL)
			self->known_params = bms_add_member(
				self->known_params,
				linitial_int(lfirst_node(SubPlan, cell)->setParam));
	if (IsA(plan, NestLoop))
		foreach(cell, ((const NestLoop *) plan)->nestParams)
			self->known_params = bms_add_member(
				self->known_params, lfirst_node(NestLoopParam, cell)->paramno);
	return self->found == EFFECTS_VOLATILE;
}

/*
 * The effects of evaluating an expression, a RestrictInfo or a list.
 * "subplans" are those of the whole statement.  "known_params" are the
 * executor's parameters that hold a plain value; reading any other may run a
 * subquery.
 */
Effects
expression_effects(const void *expression, List *subplans,
				   const Bitmapset *known_params)
{
	EffectsWalk self = {{subplans, note_plan, note_step},
						bms_copy(known_params)};

	walk_expression(expression, &self.walk);
	return self.found;
}

/* As expression_effects(), for running a plan to its end. */
Effects
plan_effects(const Plan *plan, List *subplans, const Bitmapset *known_params)
{
	EffectsWalk self = {{subplans, note_plan, note_step},
						bms_copy(known_params)};

	walk_plan(plan, &self.walk);
	return self.found;
}

/*
 * Quicker than expression_effects(), and also takes a Query.  Unlike core's
 * contain_volatile_functions(), it sees into aggregates and planned subqueries.
 */
bool
expression_is_volatile(const void *expression, List *subplans)
{
	EffectsWalk self = {{subplans, note_plan, note_step},
						.found = EFFECTS_MAY_FAIL};

	return walk_expression(expression, &self.walk);
}

/* A path's aggregate is a plain column by the time it is a plan's. */
static bool
needs_whole_row(Node *node, void *context)
{
	if (node == NULL || IsA(node, Aggref))
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varattno < 1;
	return IsA(node, PlaceHolderVar) || IsA(node, SubPlan) ||
		   IsA(node, AlternativeSubPlan) ||
		   expression_tree_walker(node, needs_whole_row, context);
}

/* Can each output be read from user columns, or computed ahead from them? */
bool
outputs_suit_batches(List *outputs)
{
	ListCell *cell;

	foreach(cell, outputs)
	{
		Node *output = lfirst(cell);

		if (IsA(output, TargetEntry))
			output = (Node *) ((TargetEntry *) output)->expr;
		if (needs_whole_row(output, NULL) ||
			(!IsA(output, Var) && expression_is_volatile(output, NIL)))
			return false;
	}
	return true;
}
