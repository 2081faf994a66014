/*
 * numeric.c
 *	  Arithmetic on numerics as scaled integers.
 *
 * A sum has the larger display scale of its operands, and a product the sum of
 * theirs.  A quotient's depends on the values, so division is core's own.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "base/numeric_layout.h"
#include "expr/kernels/kernels.h"
#include "keys/key_form.h"

/*
 * Bring two arguments to one scale.  What overflows is unsettled in "result".
 */
static void
align_scales(Frame *frame, const Values *const *args, Values *a, Values *b,
			 Values *result)
{
	int scale = Max(args[0]->scale, args[1]->scale);

	*a = rescale_decimals(frame, args[0], scale);
	*b = rescale_decimals(frame, args[1], scale);
	result->unsettled = flags_or(frame, a->unsettled, b->unsettled);
}

static void
compare_decimals(Op *op, Frame *frame, const Values *const *args,
				 Values *result)
{
	Values a;
	Values b;

	align_scales(frame, args, &a, &b, result);
	if (a.lane == LANE_WIDE || b.lane == LANE_WIDE)
	{
		int64 *greater = frame_array(frame, int64);
		int64 *less = frame_array(frame, int64);

		widen_decimals(frame, &a);
		widen_decimals(frame, &b);
		for (int i = 0; i < frame->count; i++)
		{
			greater[i] = a.wides[i] > b.wides[i];
			less[i] = a.wides[i] < b.wides[i];
		}
		a.longs = greater;
		b.longs = less;
	}
	compare_longs(op->variant, a.longs, b.longs, frame->count, result->bools);
}

/* Compare two LANE_DECIMAL ops, whose scales may differ. */
Op *
op_compare_decimals(Program *program, StrategyNumber strategy, Op *a, Op *b)
{
	return program_add(program, &(Op){.kernel = compare_decimals,
									  .lane = LANE_BOOL,
									  ARGS(a, b),
									  .variant = strategy,
									  .is_strict = true,
									  .cost = 1});
}

static VECTORIZED void
compute_narrow(Arithmetic operation, const int64 *a, const int64 *b, int count,
			   int64 *restrict out)
{
	if (operation == ADD)
		for (int i = 0; i < count; i++)
			out[i] = a[i] + b[i];
	else if (operation == SUBTRACT)
		for (int i = 0; i < count; i++)
			out[i] = a[i] - b[i];
	else
		for (int i = 0; i < count; i++)
			out[i] = a[i] * b[i];
}

static void
compute_wide(Arithmetic operation, Frame *frame, Values *a, Values *b,
			 Values *result)
{
	bool *flags = frame_array(frame, bool);
	WideInt *out = frame_array(frame, WideInt);

	widen_decimals(frame, a);
	widen_decimals(frame, b);
	for (int i = 0; i < frame->count; i++)
	{
		if (operation == ADD)
			flags[i] = wide_add_overflow(a->wides[i], b->wides[i], &out[i]);
		else if (operation == SUBTRACT)
			flags[i] = wide_sub_overflow(a->wides[i], b->wides[i], &out[i]);
		else
			flags[i] = wide_mul_overflow(a->wides[i], b->wides[i], &out[i]);
		if (unlikely(flags[i]))
			out[i] = 0;
	}
	result->lane = LANE_WIDE;
	result->wides = out;
	narrow_decimals(frame, result);
	values_unsettle(frame, result, flags);
}

static const uint8 *
display_scales_of(Frame *frame, const Values *values)
{
	if (values->display_scales != NULL)
		return values->display_scales;
	return memset(frame_array(frame, uint8), values->scale, frame->count);
}

static VECTORIZED void
combine_display_scales(bool add, const uint8 *a, const uint8 *b, int count,
					   uint8 *restrict out)
{
	for (int i = 0; i < count; i++)
		out[i] = add ? a[i] + b[i] : Max(a[i], b[i]);
}

static void
compute_decimals(Op *op, Frame *frame, const Values *const *args,
				 Values *result)
{
	Values a = *args[0];
	Values b = *args[1];

	if (op->variant != MULTIPLY)
	{
		align_scales(frame, args, &a, &b, result);
		result->scale = a.scale;
		result->bits = Max(a.bits, b.bits) + 1;
	}
	else if (a.scale + b.scale <= MAX_DECIMAL_SCALE)
	{
		result->scale = a.scale + b.scale;
		result->bits = a.bits + b.bits;
	}
	else
	{
		values_unsettle_all(frame, result);
		return;
	}

	if (result->bits <= 63 && a.lane != LANE_WIDE && b.lane != LANE_WIDE)
		compute_narrow(op->variant, a.longs, b.longs, frame->count,
					   result->longs);
	else
		compute_wide(op->variant, frame, &a, &b, result);

	/* One operand that shows the whole scale is enough for a sum to do so. */
	if (op->variant == MULTIPLY
			? a.display_scales != NULL || b.display_scales != NULL
			: a.display_scales != NULL && b.display_scales != NULL)
	{
		uint8 *combined = frame_array(frame, uint8);

		combine_display_scales(
			op->variant == MULTIPLY, display_scales_of(frame, &a),
			display_scales_of(frame, &b), frame->count, combined);
		result->display_scales = combined;
	}
}

static Op *
op_decimals(Program *program, Arithmetic operation, Op *a, Op *b)
{
	return program_add(program, &(Op){.kernel = compute_decimals,
									  .lane = LANE_DECIMAL,
									  ARGS(a, b),
									  .variant = operation,
									  .is_strict = true,
									  .cost = 1});
}

static void
change_signs(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *in = args[0];

	if (in->lane == LANE_WIDE)
	{
		values_unsettle_all(frame, result);
		return;
	}
	for (int i = 0; i < frame->count; i++)
		result->longs[i] = op->variant == NEGATE || in->longs[i] < 0
							   ? -in->longs[i]
							   : in->longs[i];
	result->scale = in->scale;
	result->bits = in->bits;
	result->display_scales = in->display_scales;
}

/*
 * Division cannot fail on finite values in the short format, which bounds their
 * size, unless the divisor (the variant says which this is) has no digits.
 */
static void
screen_for_division(Op *op, Frame *frame, const Values *const *args,
					Values *result)
{
	const bool *absent = values_absent(frame, result);
	bool *flags = frame_array(frame, bool);

	result->datums = args[0]->datums;
	for (int i = 0; i < frame->count; i++)
	{
		const char *value = DatumGetPointer(result->datums[i]);

		flags[i] =
			!flagged(absent, i) &&
			(datum_is_toasted(result->datums[i]) ||
			 (numeric_word(VARDATA_ANY(value), 0) & HEADER_FORMAT) !=
				 FORMAT_SHORT ||
			 (op->variant && VARSIZE_ANY_EXHDR(value) == sizeof(uint16)));
	}
	values_unsettle(frame, result, flags);
}

static Op *
compile_division(const Call *call)
{
	Op *args[2];

	for (int n = 0; n < 2; n++)
		args[n] = program_add(call->program,
							  &(Op){.kernel = screen_for_division,
									.lane = LANE_DATUM,
									ARGS(call_arg(call, n, LANE_DATUM)),
									.variant = n,
									.is_strict = true,
									.cost = 40});
	return op_call(call, args);
}

/* Ops for +, -, *, /, % or abs() of numerics; else NULL. */
Op *
compile_numeric(const Call *call)
{
	Program *program = call->program;
	Oid function = call->function;

	switch (function)
	{
		case F_NUMERIC_ADD:
		case F_NUMERIC_SUB:
		case F_NUMERIC_MUL:
			return op_decimals(program,
							   function == F_NUMERIC_ADD   ? ADD
							   : function == F_NUMERIC_SUB ? SUBTRACT
														   : MULTIPLY,
							   call_arg(call, 0, LANE_DECIMAL),
							   call_arg(call, 1, LANE_DECIMAL));
		case F_NUMERIC_DIV:
		case F_NUMERIC_MOD:
			return compile_division(call);
		case F_NUMERIC_UMINUS:
		case F_ABS_NUMERIC:
			return program_add(
				program,
				&(Op){.kernel = change_signs,
					  .lane = LANE_DECIMAL,
					  ARGS(call_arg(call, 0, LANE_DECIMAL)),
					  .variant = function == F_ABS_NUMERIC ? ABSOLUTE : NEGATE,
					  .is_strict = true,
					  .cost = 1});
		default:
			return NULL;
	}
}
