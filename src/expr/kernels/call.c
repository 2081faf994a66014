/*
 * call.c
 *	  Calling a built-in function that has no kernel, for each row.
 *
 * That is allowed only if the call cannot fail, either for any arguments or for
 * those that the ops below have let through.  The results of a whole batch are
 * held at once, so rows with a large argument are left unsettled.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "expr/calls/quick_call.h"
#include "expr/kernels/kernels.h"
#include "keys/key_form.h"
#include "rules/infallible.h"

#define MAX_ARGUMENT_BYTES 2048
#define MAX_REPLACED_BYTES (4 << 20)
#define PREFETCH_ROWS 8

/* Rough nanoseconds a row. */
#define COST_OF_CALL 30

/*
 * A reusable call of "function", in the current context.  The caller fills in
 * the arguments, and answers for the right to execute it.
 */
FunctionCallInfo
prepare_call(Oid function, int nargs, Oid collation, Expr *expr)
{
	FmgrInfo *info = palloc(sizeof(FmgrInfo));
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(nargs));

	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) expr, info);
	InitFunctionCallInfoData(*call, info, nargs, collation, NULL, NULL);
	return call;
}

/* The op's variant has a bit for each argument that is a varlena. */
static void
call_for_each_row(Op *op, Frame *frame, const Values *const *args,
				  Values *result)
{
	FunctionCallInfo call = op->state;
	const bool *absent = values_absent(frame, result);
	bool *isnull = frame_flags(frame, false);
	bool *too_large = frame_flags(frame, false);
	Size replaced_bytes = 0;
	MemoryContext caller =
		MemoryContextSwitchTo(program_batch_memory(frame->program));

	for (int i = 0; i < frame->count; i++)
	{
		/* The values of a join's build side lie anywhere in memory. */
		if ((op->variant & 1) && !op->args[0]->is_uniform &&
			i + PREFETCH_ROWS < frame->count)
		{
			prefetch(DatumGetPointer(args[0]->datums[i + PREFETCH_ROWS]));
			prefetch(DatumGetPointer(args[0]->datums[i + PREFETCH_ROWS] + 64));
		}
		result->datums[i] = (Datum) 0;
		if (flagged(absent, i))
			continue;
		for (int n = 0; n < op->nargs; n++)
		{
			Datum value = args[n]->datums[op->args[n]->is_uniform ? 0 : i];

			call->args[n].value = value;
			if (op->variant & (1 << n))
				too_large[i] |=
					datum_is_toasted(value) ||
					VARSIZE_ANY(DatumGetPointer(value)) > MAX_ARGUMENT_BYTES;
		}
		if (unlikely(too_large[i] |= replaced_bytes > MAX_REPLACED_BYTES))
			continue;
		call->isnull = false;
		result->datums[i] = FunctionCallInvoke(call);
		isnull[i] = call->isnull;

		/*
		 * This result can be as long as the product of the arguments' lengths.
		 */
		if (op->low == F_REPLACE)
			replaced_bytes += VARSIZE_ANY(DatumGetPointer(result->datums[i]));
	}
	MemoryContextSwitchTo(caller);
	values_unsettle(frame, result, too_large);
	result->isnull =
		flags_or(frame, result->isnull, flags_if_any(isnull, frame->count));
}

/*
 * An op that calls a strict function for each row.  The caller vouches that the
 * call succeeds with the Datums of "args".
 */
Op *
op_call(const Call *call, Op **args)
{
	Op op = {.kernel = call_for_each_row,
			 .lane = LANE_DATUM,
			 .nargs = list_length(call->args),
			 .args = args,
			 .low = call->function,
			 .high = call->collation,
			 .is_strict = true,
			 .takes_singles = true,
			 .is_lazy = true,
			 .cost = COST_OF_CALL};
	FunctionCallInfo prepared =
		prepare_call(call->function, op.nargs, call->collation, call->expr);

	if (!prepared->flinfo->fn_strict || prepared->flinfo->fn_retset)
		return NULL;
	speed_up_call(prepared, call->args);
	op.state = prepared;
	for (int n = 0; n < op.nargs; n++)
		if (get_typlen(exprType(list_nth(call->args, n))) == -1)
			op.variant |= 1 << n;
	return program_add(call->program, &op);
}

/* An op that calls a built-in function, if that cannot fail; else NULL. */
Op *
compile_direct_call(const Call *call)
{
	Op *args[MAX_STRICT_ARGS];

	/* These functions fail only on values far larger than op_call() passes. */
	bool is_safe = call->function == F_TEXTCAT ||
				   (call->function == F_REPLACE &&
					collation_compares_bytes(call->collation)) ||
				   call->function == F_JSONB_CONTAINS ||
				   call->function == F_JSONB_EXTRACT_PATH_TEXT ||
				   call->function == F_JSONB_EXTRACT_PATH;

	if (call->function >= FirstGenbkiObjectId ||
		!(is_safe ||
		  call_is_infallible(call->function, call->collation, call->args)))
		return NULL;
	for (int n = 0; n < list_length(call->args); n++)
		args[n] = call_arg(call, n, LANE_DATUM);
	return op_call(call, args);
}
