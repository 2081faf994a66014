/*
 * arithmetic.c
 *	  Arithmetic on integers, dates and floats, and the casts among them.
 *
 * Integers are computed in 64 bits, and the result is then tested against the
 * range of its type.  A float4 is computed as a float8 and rounded, which for
 * these operations gives the very same result.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "datatype/timestamp.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "expr/kernels/kernels.h"

#define FIRST_DATE (DATETIME_MIN_JULIAN - POSTGRES_EPOCH_JDATE)
#define LAST_DATE (DATE_END_JULIAN - POSTGRES_EPOCH_JDATE - 1)

/* The lanes of "flags" are set where the result is wrong. */
static VECTORIZED bool
add_longs(const uint64 *a, const uint64 *b, bool subtract, int count,
		  uint64 *restrict out, uint8 *restrict flags)
{
	uint8 any = 0;

	if (subtract)
		for (int i = 0; i < count; i++)
		{
			out[i] = a[i] - b[i];
			any |= flags[i] = ((a[i] ^ b[i]) & (a[i] ^ out[i])) >> 63;
		}
	else
		for (int i = 0; i < count; i++)
		{
			out[i] = a[i] + b[i];
			any |= flags[i] = ((a[i] ^ out[i]) & (b[i] ^ out[i])) >> 63;
		}
	return any;
}

static bool
multiply_longs(const int64 *a, const int64 *b, int count, int64 *out,
			   bool *flags)
{
	bool any = false;

	for (int i = 0; i < count; i++)
		any |= flags[i] = pg_mul_s64_overflow(a[i], b[i], &out[i]);
	return any;
}

/* The processor traps on x / 0 and on INT64_MIN / -1, so flag those rows. */
static bool
divide_longs(const int64 *a, const int64 *b, bool modulo, int count, int64 *out,
			 bool *flags)
{
	bool any = false;

	for (int i = 0; i < count; i++)
	{
		any |= flags[i] = b[i] == 0 || (b[i] == -1 && a[i] == PG_INT64_MIN);
		if (unlikely(flags[i]))
			out[i] = 0;
		else if (((uint64) (a[i] | b[i]) >> 32) == 0) /* often much faster */
			out[i] = modulo ? (uint32) a[i] % (uint32) b[i]
							: (uint32) a[i] / (uint32) b[i];
		else
			out[i] = modulo ? a[i] % b[i] : a[i] / b[i];
	}
	return any;
}

static void
compute_integers(Op *op, Frame *frame, const Values *const *args,
				 Values *result)
{
	const int64 *a = args[0]->longs;
	const int64 *b = args[op->nargs - 1]->longs;
	bool *flags = frame_array(frame, bool);
	bool any = false;

	if (op->variant == ADD || op->variant == SUBTRACT)
		any = add_longs((const uint64 *) a, (const uint64 *) b,
						op->variant == SUBTRACT, frame->count,
						(uint64 *) result->longs, (uint8 *) flags);
	else if (op->variant == MULTIPLY)
		any = multiply_longs(a, b, frame->count, result->longs, flags);
	else if (op->variant == DIVIDE || op->variant == MODULO)
		any = divide_longs(a, b, op->variant == MODULO, frame->count,
						   result->longs, flags);
	else
		for (int i = 0; i < frame->count; i++)
		{
			any |= flags[i] = a[i] == PG_INT64_MIN;
			result->longs[i] = op->variant == NEGATE || a[i] < 0
								   ? (int64) - (uint64) a[i]
								   : a[i];
		}
	if (any)
		values_unsettle(frame, result, flags);
}

/* 64-bit arithmetic.  NEGATE and ABSOLUTE ignore "b". */
Op *
op_integers(Program *program, Arithmetic operation, Op *a, Op *b)
{
	Op op = {.kernel = compute_integers,
			 .lane = LANE_INT64,
			 ARGS(a, b),
			 .variant = operation,
			 .is_strict = true,
			 .cost = operation == DIVIDE || operation == MODULO ? 4 : 1};

	if (operation == NEGATE || operation == ABSOLUTE)
		op.nargs = 1;
	return program_add(program, &op);
}

static VECTORIZED void
test_within(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const int64 *in = args[0]->longs;
	const int64 low = op->low;
	const int64 high = op->high;
	const int count = frame->count;
	int64 outside = 0;
	bool *flags;

	result->longs = args[0]->longs;
	for (int i = 0; i < count; i++)
		outside |= -(int64) ((in[i] < low) | (in[i] > high));
	if (outside == 0)
		return;

	flags = frame_array(frame, bool);
	result->longs = frame_array(frame, int64);
	for (int i = 0; i < count; i++)
	{
		flags[i] = in[i] < low || in[i] > high;
		result->longs[i] = flags[i] ? low : in[i];
	}
	values_unsettle(frame, result, flags);
}

/*
 * Leaves the rows outside [low, high] unsettled.  Every lane of the result is
 * within that range, even the arbitrary ones.
 */
Op *
op_within(Program *program, Op *arg, int64 low, int64 high)
{
	return program_add(program, &(Op){.kernel = test_within,
									  .lane = LANE_INT64,
									  ARGS(arg),
									  .low = low,
									  .high = high,
									  .is_strict = true,
									  .cost = 0.3});
}

/* Leaves the rows unsettled that overflow an integer type of this form. */
Op *
op_fit_form(Program *program, Op *arg, KeyForm form)
{
	if (form == FORM_INT16)
		return op_within(program, arg, PG_INT16_MIN, PG_INT16_MAX);
	if (form == FORM_INT32)
		return op_within(program, arg, PG_INT32_MIN, PG_INT32_MAX);
	return arg;
}

/* Core has rules for infinities, NaNs and underflow; leave all those to it. */
static pg_attribute_always_inline bool
compute_each_float(Arithmetic operation, bool is_float4, const float8 *a,
				   const float8 *b, int count, float8 *restrict out,
				   uint8 *restrict flags)
{
	uint8 any = 0;

	for (int i = 0; i < count; i++)
	{
		float8 value = operation == ADD		   ? a[i] + b[i]
					   : operation == SUBTRACT ? a[i] - b[i]
					   : operation == MULTIPLY ? a[i] * b[i]
					   : operation == DIVIDE   ? a[i] / b[i]
					   : operation == NEGATE   ? -a[i]
					   : operation == ABSOLUTE ? fabs(a[i])
											   : a[i];
		bool can_underflow =
			operation == MULTIPLY || operation == DIVIDE || operation == CAST;

		if (is_float4)
			value = (float4) value;
		out[i] = value;
		any |= flags[i] =
			(!(fabs(value) <= DBL_MAX)) |
			(can_underflow & (value == 0) & (a[i] != 0) & (b[i] != 0));
	}
	return any;
}

static VECTORIZED void
compute_floats(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const float8 *a = args[0]->floats;
	const float8 *b = args[op->nargs - 1]->floats;
	const int count = frame->count;
	float8 *out = result->floats;
	uint8 *flags = frame_array(frame, uint8);
	bool any;

	if (op->form == FORM_FLOAT4 || op->variant > DIVIDE)
		any = compute_each_float(op->variant, op->form == FORM_FLOAT4, a, b,
								 count, out, flags);
	else if (op->variant == ADD)
		any = compute_each_float(ADD, false, a, b, count, out, flags);
	else if (op->variant == SUBTRACT)
		any = compute_each_float(SUBTRACT, false, a, b, count, out, flags);
	else if (op->variant == MULTIPLY)
		any = compute_each_float(MULTIPLY, false, a, b, count, out, flags);
	else
		any = compute_each_float(DIVIDE, false, a, b, count, out, flags);
	if (any)
		values_unsettle(frame, result, (bool *) flags);
}

static void
integers_to_floats(Op *op, Frame *frame, const Values *const *args,
				   Values *result)
{
	const int64 *in = args[0]->longs;

	for (int i = 0; i < frame->count; i++)
		result->floats[i] =
			op->form == FORM_FLOAT4 ? (float8) (float4) in[i] : (float8) in[i];
}

/*
 * Cast 64-bit integers to a float type, rounding to float4 if "form" says so.
 */
Op *
op_integer_to_float(Program *program, Op *arg, KeyForm form)
{
	return program_add(program, &(Op){.kernel = integers_to_floats,
									  .lane = LANE_FLOAT8,
									  ARGS(arg),
									  .form = form,
									  .is_strict = true,
									  .cost = 1});
}

static void
floats_to_integers(Op *op, Frame *frame, const Values *const *args,
				   Values *result)
{
	bool *flags = frame_array(frame, bool);

	for (int i = 0; i < frame->count; i++)
	{
		float8 value = rint(args[0]->floats[i]);

		flags[i] = isnan(value) || !FLOAT8_FITS_IN_INT64(value);
		result->longs[i] = flags[i] ? 0 : (int64) value;
	}
	values_unsettle(frame, result, flags);
}

/* The functions of one operator, for every pair of types. */
/* clang-format off */
#define ALL_WIDTHS(name) \
	F_INT2##name: case F_INT24##name: case F_INT28##name: \
	case F_INT42##name: case F_INT4##name: case F_INT48##name: \
	case F_INT82##name: case F_INT84##name: case F_INT8##name: \
	case F_FLOAT4##name: case F_FLOAT48##name: \
	case F_FLOAT84##name: case F_FLOAT8##name

/* Returns an Arithmetic, or -1. */
static int
operation_of(Oid function)
{
	switch (function)
	{
		case ALL_WIDTHS(PL):
			return ADD;
		case ALL_WIDTHS(MI):
			return SUBTRACT;
		case ALL_WIDTHS(MUL):
			return MULTIPLY;
		case ALL_WIDTHS(DIV):
			return DIVIDE;
		case F_INT2MOD: case F_INT4MOD: case F_INT8MOD:
		case F_MOD_INT2_INT2: case F_MOD_INT4_INT4: case F_MOD_INT8_INT8:
			return MODULO;
		case F_INT2UM: case F_INT4UM: case F_INT8UM:
		case F_FLOAT4UM: case F_FLOAT8UM:
			return NEGATE;
		case F_ABS_INT2: case F_ABS_INT4: case F_ABS_INT8:
		case F_ABS_FLOAT4: case F_ABS_FLOAT8:
			return ABSOLUTE;
		case F_INT2_INT4: case F_INT2_INT8: case F_INT2_FLOAT4: case F_INT2_FLOAT8:
		case F_INT4_INT2: case F_INT4_INT8: case F_INT4_FLOAT4: case F_INT4_FLOAT8:
		case F_INT8_INT2: case F_INT8_INT4: case F_INT8_FLOAT4: case F_INT8_FLOAT8:
		case F_FLOAT4_INT2: case F_FLOAT4_INT4: case F_FLOAT4_INT8:
		case F_FLOAT8_INT2: case F_FLOAT8_INT4: case F_FLOAT8_INT8:
		case F_FLOAT4_FLOAT8: case F_FLOAT8_FLOAT4: case F_INT4_BOOL:
			return CAST;
		default:
			return -1;
	}
}
/* clang-format on */

static Op *
date_arg(const Call *call, int n)
{
	return op_within(call->program, call_arg(call, n, LANE_INT64), FIRST_DATE,
					 LAST_DATE);
}

/* The infinite dates are left to core. */
static Op *
compile_date_arithmetic(const Call *call)
{
	Program *program = call->program;

	if (call->function == F_DATE_MI)
		return op_integers(program, SUBTRACT, date_arg(call, 0),
						   date_arg(call, 1));
	if (call->function != F_DATE_PLI && call->function != F_DATE_MII)
		return NULL;
	return op_within(
		program,
		op_integers(program, call->function == F_DATE_PLI ? ADD : SUBTRACT,
					date_arg(call, 0), call_arg(call, 1, LANE_INT64)),
		FIRST_DATE, LAST_DATE);
}

/* Ops for arithmetic or a cast on integers, floats or dates; else NULL. */
Op *
compile_arithmetic(const Call *call)
{
	Program *program = call->program;
	int operation = operation_of(call->function);
	const TypeInfo *to;
	bool from_float;
	Lane lane;
	Op op;

	if (operation < 0)
		return compile_date_arithmetic(call);
	to = type_info(exprType((Node *) call->expr));
	from_float =
		type_info(exprType(linitial(call->args)))->class == CLASS_FLOAT;
	lane = from_float ? LANE_FLOAT8 : LANE_INT64;
	op = (Op){ARGS(call_arg(call, 0, lane),
				   call_arg(call, list_length(call->args) - 1, lane)),
			  .is_strict = true, .cost = 1};
	op.nargs = list_length(call->args);

	if (to->class == CLASS_FLOAT && !from_float)
		return op_integer_to_float(program, op.args[0], to->form);
	if (to->class == CLASS_FLOAT)
	{
		op.kernel = compute_floats;
		op.lane = LANE_FLOAT8;
		op.variant = operation;
		op.form = to->form;
		return program_add(program, &op);
	}
	if (from_float)
	{
		op.kernel = floats_to_integers;
		op.lane = LANE_INT64;
		return op_fit_form(program, program_add(program, &op), to->form);
	}
	if (operation == CAST)
		return op_fit_form(program, op.args[0], to->form);
	return op_fit_form(program,
					   op_integers(program, operation, op.args[0], op.args[1]),
					   to->form);
}
