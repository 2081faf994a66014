/*
 * convert.c
 *	  Moving a value from one kind of lane to another.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "base/types.h"
#include "expr/kernels/kernels.h"

/* Rough nanoseconds a row. */
#define COST_TO_DECODE 4
#define COST_TO_ENCODE 25

static VECTORIZED void
to_longs(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values in = *args[0];
	const int count = frame->count;
	int64 *restrict out = result->longs;

	if (in.lane == LANE_INT32)
		for (int i = 0; i < count; i++)
			out[i] = in.int32s[i];
	else if (in.lane == LANE_INT16)
		for (int i = 0; i < count; i++)
			out[i] = in.int16s[i];
	else if (in.lane == LANE_BOOL)
		for (int i = 0; i < count; i++)
			out[i] = in.bools[i];
	else if (op->form == FORM_CHAR)
		for (int i = 0; i < count; i++)
			out[i] = (uint8) in.datums[i];
	else if (op->form == FORM_INT16)
		for (int i = 0; i < count; i++)
			out[i] = (int16) in.datums[i];
	else if (op->form == FORM_INT32)
		for (int i = 0; i < count; i++)
			out[i] = (int32) in.datums[i];
	else if (FLOAT8PASSBYVAL)
		result->longs = in.longs;
	else
		for (int i = 0; i < count; i++)
			out[i] = flagged(in.isnull, i) || flagged(in.unsettled, i)
						 ? 0
						 : DatumGetInt64(in.datums[i]);
}

static VECTORIZED void
to_bools(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Datum *in = args[0]->datums;
	const int count = frame->count;
	bool *restrict out = result->bools;

	for (int i = 0; i < count; i++)
		out[i] = in[i] != 0;
}

static void
to_floats(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Datum *in = args[0]->datums;
	const bool *absent;

	if (op->form == FORM_FLOAT4)
		for (int i = 0; i < frame->count; i++)
			result->floats[i] = DatumGetFloat4(in[i]);
	else if (FLOAT8PASSBYVAL)
		result->floats = args[0]->floats;
	else
	{
		absent = values_absent(frame, result);
		for (int i = 0; i < frame->count; i++)
			result->floats[i] = flagged(absent, i) ? 0 : DatumGetFloat8(in[i]);
	}
}

static void
to_decimals(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	decode_numerics(frame, args[0], result);
}

static Datum
lane_to_datum(const Values *values, KeyForm form, int i)
{
	int display_scale;

	switch (values->lane)
	{
		case LANE_BOOL:
			return BoolGetDatum(values->bools[i]);
		case LANE_INT64:
			return form == FORM_INT64 ? Int64GetDatum(values->longs[i])
									  : (Datum) values->longs[i];
		case LANE_FLOAT8:
			return form == FORM_FLOAT4
					   ? Float4GetDatum((float4) values->floats[i])
					   : Float8GetDatum(values->floats[i]);
		default:
			display_scale = values->display_scales != NULL
								? values->display_scales[i]
								: values->scale;
			return decimal_to_datum(
				values->lane == LANE_WIDE ? values->wides[i] : values->longs[i],
				values->scale, display_scale);
	}
}

static void
to_datums(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *in = args[0];
	bool allocates = !FLOAT8PASSBYVAL || op->args[0]->lane == LANE_DECIMAL;
	const bool *absent = values_absent(frame, in);
	MemoryContext caller = CurrentMemoryContext;

	if (FLOAT8PASSBYVAL && (in->lane == LANE_INT64 || op->form == FORM_FLOAT8))
	{
		result->data = in->data;
		return;
	}
	if (allocates)
		MemoryContextSwitchTo(program_batch_memory(frame->program));
	for (int i = 0; i < frame->count; i++)
		result->datums[i] =
			flagged(absent, i) ? (Datum) 0 : lane_to_datum(in, op->form, i);
	MemoryContextSwitchTo(caller);
}

/* The values of "op", whose SQL type has "form", in the given lane. */
Op *
op_convert(Program *program, Op *op, KeyForm form, Lane lane)
{
	Op conversion = {.lane = lane, ARGS(op), .is_strict = true, .cost = 0.3};
	Op *column;

	if (op == NULL || lane == LANE_ANY || lane == op->lane)
		return op;

	/* Do not go there and back. */
	if (lane == LANE_DATUM && op->kernel == to_decimals)
		return op->args[0];

	/* A source may have numerics as decimals already. */
	column = lane == LANE_DATUM ? op_column_as_datums(program, op)
			 : lane == LANE_DECIMAL
				 ? op_column_as_decimals(program, op, COST_TO_DECODE)
				 : NULL;
	if (column != NULL)
		return column;

	if (op->lane == LANE_DATUM || lane == LANE_DATUM)
		conversion.form = form;
	switch (lane)
	{
		case LANE_DATUM:
			if (op->lane == LANE_INT16 || op->lane == LANE_INT32)
				conversion.args[0] = op_convert(program, op, form, LANE_INT64);
			else if (op->lane == LANE_DECIMAL)
			{
				conversion.cost = COST_TO_ENCODE;
				conversion.is_lazy = true;
			}
			conversion.kernel = to_datums;
			break;
		case LANE_INT64:
			Assert(op->lane != LANE_DATUM || form_is_integer(form));
			conversion.kernel = to_longs;
			break;
		case LANE_BOOL:
			conversion.kernel = to_bools;
			break;
		case LANE_FLOAT8:
			conversion.kernel = to_floats;
			break;
		default:
			Assert(lane == LANE_DECIMAL);
			conversion.kernel = to_decimals;
			conversion.cost = COST_TO_DECODE;
			break;
	}
	Assert(op->lane == LANE_DATUM || lane == LANE_DATUM || lane == LANE_INT64);
	return program_add(program, &conversion);
}

/* The n'th argument of a call, in the given lane. */
Op *
call_arg(const Call *call, int n, Lane lane)
{
	const TypeInfo *type = type_info(exprType(list_nth(call->args, n)));

	return op_convert(call->program, call->ops[n], type->form, lane);
}

/* The n'th argument of a call, if it is a constant other than NULL. */
const Const *
call_constant(const Call *call, int n)
{
	const Const *constant =
		(const Const *) strip_relabel(list_nth(call->args, n));

	return IsA(constant, Const) && !constant->constisnull ? constant : NULL;
}
