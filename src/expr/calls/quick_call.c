/*
 * quick_call.c
 *	  Choosing the shortcut and the memo for a function call.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "expr/calls/quick_call.h"
#include "pg/expression_steps.h"

/*
 * Call this before the first use of "call", in the context that it lives in.
 * "args" are the expressions of its arguments.
 */
void
speed_up_call(FunctionCallInfo call, const List *args)
{
	const FmgrInfo *info = call->flinfo;
	PGFunction shortcut = find_jsonb_shortcut(info->fn_oid);
	Memo *memo = memo_create(info, args);
	QuickCall *quick;

	if (shortcut == NULL)
		shortcut = find_string_shortcut(info->fn_oid, call->fncollation, args);
	if (shortcut == NULL && memo == NULL)
		return;
	quick = palloc(sizeof(QuickCall));
	*quick = (QuickCall){*info, info->fn_addr, memo};
	quick->info.fn_addr = shortcut != NULL ? shortcut : call_through_memo;
	call->flinfo = &quick->info;
}

/* Casts by I/O and the like have steps of this kind too. */
static void
speed_up_step(FunctionCallInfo call)
{
	const Node *expr = call->flinfo->fn_expr;

	if (expr != NULL && IsA(expr, FuncExpr))
		speed_up_call(call, ((const FuncExpr *) expr)->args);
	else if (expr != NULL && IsA(expr, OpExpr))
		speed_up_call(call, ((const OpExpr *) expr)->args);
}

/* The same for all calls in an expression, which may be NULL. */
void
speed_up_calls(ExprState *state)
{
	replace_function_calls(state, speed_up_step);
}
