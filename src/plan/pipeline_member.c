/*
 * pipeline_member.c
 *	  Which children of our nodes pass their rows on in batches.
 *
 * The planner asks this about a path in order to price it, and the executor
 * about the plan that was made of it, so the two cannot disagree.
 */
#include "postgres.h"

#include "base/infallible.h"
#include "plan/pipeline_member.h"

/* Is each output a user column, or a constant such as a UNION ALL's tag? */
static bool
has_plain_outputs(List *outputs)
{
	ListCell *cell;

	foreach(cell, outputs)
	{
		Expr *output = lfirst(cell);

		if (IsA(output, TargetEntry))
			output = ((TargetEntry *) output)->expr;
		output = strip_relabel(output);
		if (IsA(output, Var) ? ((Var *) output)->varattno < 1
							 : !IsA(output, Const))
			return false;
	}
	return true;
}

/*
 * "plan_type" is a plan's tag or a path's pathtype, and "outputs" its target
 * list or its target's expressions.
 */
MemberKind
pipeline_member_kind(NodeTag plan_type, bool is_ours, List *outputs)
{
	if (plan_type == T_Append)
		return MEMBER_APPEND;
	if (!is_ours && plan_type != T_SeqScan)
		return MEMBER_NONE;
	if (!has_plain_outputs(outputs))
		return MEMBER_NONE;
	return is_ours ? MEMBER_OURS : MEMBER_HEAP_SCAN;
}
