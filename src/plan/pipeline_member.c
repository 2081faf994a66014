/*
 * pipeline_member.c
 *	  Which children of our nodes pass their rows on in batches.
 *
 * The planner asks this about a path in order to price it, and the executor
 * about the plan that was made of it, so the two cannot disagree.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "base/types.h"
#include "pg/node_traits.h"
#include "plan/pipeline_member.h"
#include "rules/effects.h"

/*
 * Is each output a constant or a column?  Where nothing is computed,
 * scan/row_identity.c can also supply ctid, tableoid and the whole row.
 */
static bool
outputs_are_columns(List *outputs)
{
	ListCell *cell;

	foreach(cell, outputs)
	{
		Expr *output = lfirst(cell);
		const Var *var;

		if (IsA(output, TargetEntry))
			output = ((TargetEntry *) output)->expr;
		if (IsA(output, Var) && ((const Var *) output)->varattno > 0)
			continue;
		var = (const Var *) strip_relabel(output);
		if (IsA(var, Const))
			continue;
		if (!IsA(var, Var) ||
			(var->varattno == InvalidAttrNumber && var->vartype == RECORDOID) ||
			(var->varattno < 0 &&
			 var->varattno != SelfItemPointerAttributeNumber &&
			 var->varattno != TableOidAttributeNumber))
			return false;
	}
	return true;
}

/*
 * How would this child take part in a pipeline?  "plan_type" is a plan's tag or
 * a path's pathtype, and "outputs" its target list or its target's expressions.
 */
MemberKind
pipeline_member_kind(NodeTag plan_type, bool is_ours, List *outputs)
{
	if (plan_type == T_Append)
		return MEMBER_APPEND;
	if (!is_ours && plan_type != T_SeqScan)
		return MEMBER_NONE;
	if (!outputs_are_columns(outputs) && !outputs_suit_batches(outputs))
		return MEMBER_NONE;
	return is_ours ? MEMBER_OURS : MEMBER_HEAP_SCAN;
}

/*
 * If a node only tests and projects the rows of a member of a pipeline, and so
 * can be one itself, return that input.  Otherwise return NULL.
 */
const Plan *
projected_input(const Plan *plan)
{
	const Plan *input = NULL;

	if (IsA(plan, SubqueryScan))
		input = ((const SubqueryScan *) plan)->subplan;
	else if (IsA(plan, Result) &&
			 ((const Result *) plan)->resconstantqual == NULL &&
			 plan->qual == NIL)
		input = plan->lefttree;
	if (input == NULL || !outputs_suit_batches(plan->targetlist) ||
		!outputs_suit_batches(plan->qual))
		return NULL;

	/* Conditions must have been compiled for a virtual row. */
	if (plan_kind(input) < NUM_BATCH_KINDS && plan_kind(input) != NODE_INPUT)
		return input;
	return plan->qual == NIL && (IsA(input, Append) || IsA(input, SeqScan) ||
								 plan_kind(input) == NODE_INPUT)
			   ? input
			   : NULL;
}
