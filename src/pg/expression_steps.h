/*
 * expression_steps.h
 *	  What we read or change of a compiled expression; see docs/porting.md.
 */
#ifndef HASHREL_EXPRESSION_STEPS_H
#define HASHREL_EXPRESSION_STEPS_H

#include "executor/execExpr.h"

/*
 * Let "replace" give each function call of the expression another FmgrInfo.
 * Calls whose use is tracked are left alone, and the JIT ignores the change.
 */
static inline void
replace_function_calls(ExprState *state, void (*replace)(FunctionCallInfo call))
{
	for (int s = 0; state != NULL && s < state->steps_len; s++)
	{
		ExprEvalStep *step = &state->steps[s];
		ExprEvalOp operation = ExecEvalStepOp(state, step);

		if (operation < EEOP_FUNCEXPR || operation >= EEOP_FUNCEXPR_FUSAGE)
			continue;
		replace(step->d.func.fcinfo_data);
		step->d.func.finfo = step->d.func.fcinfo_data->flinfo;
		step->d.func.fn_addr = step->d.func.finfo->fn_addr;
	}
}

#endif
