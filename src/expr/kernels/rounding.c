/*
 * rounding.c
 *	  Rounding numerics, and casting them to and from other numbers.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "expr/kernels/kernels.h"

/* A float8 holds the integers up to 2^53, and the powers of ten up to 10^22. */
#define EXACT_FLOAT_BITS 53
#define EXACT_FLOAT_SCALE 22

typedef enum Rounding
{
	ROUND_HALF_AWAY,
	ROUND_TOWARD_ZERO
} Rounding;

static void
integers_to_decimals(Op *op, Frame *frame, const Values *const *args,
					 Values *result)
{
	result->longs = args[0]->longs;
	result->scale = op->variant;
	result->bits = count_magnitude_bits(result->longs, frame->count);
	if (result->bits > 63)
		widen_decimals(frame, result);
}

/* Takes integers as counts of 10^-scale. */
Op *
op_integer_to_decimal(Program *program, Op *arg, int scale)
{
	return program_add(program, &(Op){.kernel = integers_to_decimals,
									  .lane = LANE_DECIMAL,
									  ARGS(arg),
									  .variant = scale,
									  .is_strict = true,
									  .cost = 0.3});
}

/* Round to op->low decimals, which becomes every row's display scale. */
static void
round_decimals(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	Values in = *args[0];
	WideInt unit;

	if (in.scale <= op->low)
	{
		*result = rescale_decimals(frame, &in, (int) op->low);
		result->display_scales = NULL;
		return;
	}

	unit = power_of_ten(in.scale - (int) op->low);
	widen_decimals(frame, &in);
	result->lane = LANE_WIDE;
	result->wides = frame_array(frame, WideInt);
	result->scale = (int) op->low;
	for (int i = 0; i < frame->count; i++)
	{
		WideInt value = in.wides[i];
		WideInt units = in.bits <= 63 && unit <= PG_INT64_MAX
							? (int64) value / (int64) unit
							: value / unit;
		WideInt left = value - units * unit;

		if (op->variant == ROUND_HALF_AWAY)
			units += (left >= unit / 2) - (left <= -unit / 2);
		result->wides[i] = units;
	}
	narrow_decimals(frame, result);
}

static Op *
op_round(const Call *call, Rounding rounding, int scale)
{
	if (scale < 0 || scale > MAX_DECIMAL_SCALE)
		return NULL;
	return program_add(call->program,
					   &(Op){.kernel = round_decimals,
							 .lane = LANE_DECIMAL,
							 ARGS(call_arg(call, 0, LANE_DECIMAL)),
							 .variant = rounding,
							 .low = scale,
							 .is_strict = true,
							 .cost = 8});
}

/*
 * Leave the rows unsettled whose scaled integer has a magnitude above op->high.
 * The others come out in op->lane, which for LANE_INT64 drops the scale.
 */
static void
limit_decimals(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *in = args[0];
	bool *flags = frame_array(frame, bool);

	for (int i = 0; i < frame->count; i++)
	{
		WideInt value = in->lane == LANE_WIDE ? in->wides[i] : in->longs[i];

		flags[i] = value > op->high || value < -op->high;
		result->longs[i] = flags[i] ? 0 : (int64) value;
	}
	result->scale = in->scale;
	result->display_scales = in->display_scales;
	result->bits = count_magnitude_bits(result->longs, frame->count);
	values_unsettle(frame, result, flags);
}

static Op *
op_limit(Program *program, Op *arg, Lane lane, int64 limit)
{
	return program_add(program, &(Op){.kernel = limit_decimals,
									  .lane = lane,
									  ARGS(arg),
									  .high = limit,
									  .is_strict = true,
									  .cost = 1});
}

/* The typmod holds the precision above the scale, which has 11 signed bits. */
static Op *
compile_typmod_cast(const Call *call)
{
	const Const *typmod = call_constant(call, 1);
	int packed =
		typmod != NULL ? DatumGetInt32(typmod->constvalue) - VARHDRSZ : -1;
	int precision = packed >> 16;

	if (packed < 0)
		return NULL;
	return op_limit(call->program,
					op_round(call, ROUND_HALF_AWAY, packed & 0x7ff),
					LANE_DECIMAL, (int64) power_of_ten(Min(precision, 18)) - 1);
}

/* Dividing two exact floats rounds correctly, as core's strtod() does. */
static void
decimals_to_floats(Op *op, Frame *frame, const Values *const *args,
				   Values *result)
{
	const Values *in = args[0];
	const float8 unit = (float8) power_of_ten(in->scale);

	if (in->scale > EXACT_FLOAT_SCALE)
		values_unsettle_all(frame, result);
	else
		for (int i = 0; i < frame->count; i++)
			result->floats[i] = (float8) in->longs[i] / unit;
}

static Op *
round_to_constant(const Call *call, Rounding rounding)
{
	const Const *scale = call_constant(call, 1);

	return scale != NULL
			   ? op_round(call, rounding, DatumGetInt32(scale->constvalue))
			   : NULL;
}

/* Ops for round(), trunc(), or a cast to or from numeric; else NULL. */
Op *
compile_rounding(const Call *call)
{
	Program *program = call->program;

	switch (call->function)
	{
		case F_ROUND_NUMERIC_INT4:
			return round_to_constant(call, ROUND_HALF_AWAY);
		case F_TRUNC_NUMERIC_INT4:
			return round_to_constant(call, ROUND_TOWARD_ZERO);
		case F_NUMERIC_NUMERIC_INT4:
			return compile_typmod_cast(call);
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
			return op_integer_to_decimal(program, call_arg(call, 0, LANE_INT64),
										 0);
		case F_INT2_NUMERIC:
		case F_INT4_NUMERIC:
		case F_INT8_NUMERIC:
			return op_fit_form(program,
							   op_limit(program,
										op_round(call, ROUND_HALF_AWAY, 0),
										LANE_INT64, PG_INT64_MAX),
							   type_info(exprType((Node *) call->expr))->form);
		case F_FLOAT8_NUMERIC:
			return program_add(
				program,
				&(Op){.kernel = decimals_to_floats,
					  .lane = LANE_FLOAT8,
					  ARGS(op_limit(program, call_arg(call, 0, LANE_DECIMAL),
									LANE_DECIMAL,
									INT64CONST(1) << EXACT_FLOAT_BITS)),
					  .is_strict = true,
					  .cost = 2});
		default:
			return NULL;
	}
}
