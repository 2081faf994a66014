/*
 * compare.c
 *	  The comparisons of base/types.c.
 *
 * Whatever is ordered is compared as integers.  Strings are in text.c.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "expr/kernels/kernels.h"

/* result[i] is a[i] compared with b[i], by a btree or NOT_EQUAL_STRATEGY. */
VECTORIZED void
compare_longs(StrategyNumber strategy, const int64 *a, const int64 *b,
			  int count, bool *result)
{
	uint8 *restrict out = (uint8 *) result;
	const uint8 negated = strategy == NOT_EQUAL_STRATEGY ||
						  strategy == BTLessEqualStrategyNumber ||
						  strategy == BTGreaterEqualStrategyNumber;

	if (strategy == BTEqualStrategyNumber || strategy == NOT_EQUAL_STRATEGY)
		for (int i = 0; i < count; i++)
			out[i] = (a[i] == b[i]) ^ negated;
	else if (strategy == BTLessStrategyNumber ||
			 strategy == BTGreaterEqualStrategyNumber)
		for (int i = 0; i < count; i++)
			out[i] = (a[i] < b[i]) ^ negated;
	else
		for (int i = 0; i < count; i++)
			out[i] = (a[i] > b[i]) ^ negated;
}

static void
compare_columns(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	compare_longs(op->variant, args[0]->longs, args[1]->longs, frame->count,
				  result->bools);
}

/* A comparison with one value is "within [low, high]", or its negation. */
static VECTORIZED void
compare_with_single(Op *op, Frame *frame, const Values *const *args,
					Values *result)
{
	const StrategyNumber strategy = op->variant;
	const Values in = *args[0];
	const int count = frame->count;
	const int64 max =
		PG_INT64_MAX >> (64 - lane_width(in.lane) * BITS_PER_BYTE);
	const uint8 negated = strategy == BTLessStrategyNumber ||
						  strategy == BTGreaterStrategyNumber ||
						  strategy == NOT_EQUAL_STRATEGY;
	int64 low = Max(args[1]->longs[0], -max - 1);
	int64 high = Min(args[1]->longs[0], max);
	uint8 *restrict out = (uint8 *) result->bools;
	uint64 width;

	if (strategy == BTLessEqualStrategyNumber ||
		strategy == BTGreaterStrategyNumber)
		low = -max - 1;
	else if (strategy == BTGreaterEqualStrategyNumber ||
			 strategy == BTLessStrategyNumber)
		high = max;
	width = (uint64) high - (uint64) low;

	if (low > high)
		memset(out, negated, count);
	else if (in.lane == LANE_INT16)
		for (int i = 0; i < count; i++)
			out[i] =
				((uint16) (in.int16s[i] - (uint16) low) <= (uint16) width) ^
				negated;
	else if (in.lane == LANE_INT32)
		for (int i = 0; i < count; i++)
			out[i] = (in.int32s[i] - (uint32) low <= (uint32) width) ^ negated;
	else
		for (int i = 0; i < count; i++)
			out[i] = (in.longs[i] - (uint64) low <= width) ^ negated;
}

/* In SQL there is one zero, and one NaN, which is the greatest value. */
static VECTORIZED void
order_floats(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const int64 *in = args[0]->longs;
	const int64 infinity = INT64CONST(0x7ff0000000000000);
	const int count = frame->count;
	int64 *restrict out = result->longs;

	for (int i = 0; i < count; i++)
	{
		int64 magnitude = in[i] & PG_INT64_MAX;
		int64 value = in[i] < 0 ? -magnitude : magnitude;

		out[i] = magnitude > infinity ? PG_INT64_MAX : value;
	}
}

/* Integers in the same order as the values of one side of a comparison. */
static Op *
ordered_arg(const Call *call, int n, const TypeInfo *type, Oid other_type)
{
	Program *program = call->program;
	Op *op = call->ops[n];

	if (type->class == CLASS_FLOAT)
		return program_add(program, &(Op){.kernel = order_floats,
										  .lane = LANE_INT64,
										  ARGS(call_arg(call, n, LANE_FLOAT8)),
										  .is_strict = true,
										  .cost = 0.5});
	if (type->oid == DATEOID && other_type == TIMESTAMPOID)
		return op_date_to_timestamp(program, call_arg(call, n, LANE_INT64));
	if (type->oid == DATEOID && other_type == TIMESTAMPTZOID)
		return op_date_to_timestamptz(program, call_arg(call, n, LANE_INT64));
	if (type->oid == TIMESTAMPOID && other_type == TIMESTAMPTZOID)
		return NULL;
	if (op->lane == LANE_INT16 || op->lane == LANE_INT32)
		return op;
	return op_convert(program, op, type->form, LANE_INT64);
}

static Op *
op_compare_integers(Program *program, StrategyNumber strategy, Op *a, Op *b)
{
	bool has_single;

	if (a == NULL || b == NULL)
		return NULL;
	if (a->is_uniform && !b->is_uniform)
		return op_compare_integers(program,
								   strategy == NOT_EQUAL_STRATEGY
									   ? strategy
									   : BTMaxStrategyNumber + 1 - strategy,
								   b, a);
	has_single = b->is_uniform;
	if (!has_single)
		a = op_convert(program, a, FORM_INT64, LANE_INT64);
	return program_add(
		program,
		&(Op){.kernel = has_single ? compare_with_single : compare_columns,
			  .lane = LANE_BOOL,
			  ARGS(a, op_convert(program, b, FORM_INT64, LANE_INT64)),
			  .variant = strategy,
			  .is_strict = true,
			  .takes_singles = true,
			  .cost = 0.5});
}

/* Ops for a comparison that comparison_info() knows; else NULL. */
Op *
compile_comparison(const Call *call)
{
	Program *program = call->program;
	Comparison comparison = comparison_info(call->function, call->collation);
	const TypeInfo *left = comparison.left;
	const TypeInfo *right = comparison.right;
	Op *equal;

	if (comparison.strategy == InvalidStrategy)
		return NULL;
	if (left->class == CLASS_NUMERIC)
		return op_compare_decimals(program, comparison.strategy,
								   call_arg(call, 0, LANE_DECIMAL),
								   call_arg(call, 1, LANE_DECIMAL));
	if (form_is_long(left->form))
		return op_compare_integers(program, comparison.strategy,
								   ordered_arg(call, 0, left, right->oid),
								   ordered_arg(call, 1, right, left->oid));

	equal = op_bytes_equal(program, comparison, call->ops[0], call->ops[1]);
	return comparison.strategy == BTEqualStrategyNumber
			   ? equal
			   : op_not(program, equal);
}

static void
test_distinct(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *equal = op_evaluate(op->args[0], frame);
	const bool *a_isnull = op_evaluate(op->args[1], frame)->isnull;
	const bool *b_isnull = op_evaluate(op->args[2], frame)->isnull;

	result->bools = frame_array(frame, bool);
	result->unsettled = equal->unsettled;
	for (int i = 0; i < frame->count; i++)
		result->bools[i] = flagged(equal->isnull, i)
							   ? flagged(a_isnull, i) != flagged(b_isnull, i)
							   : !equal->bools[i];
}

/* IS DISTINCT FROM.  "equal" must be NULL exactly where "a" or "b" is. */
Op *
op_distinct(Program *program, Op *equal, Op *a, Op *b)
{
	return program_add(program, &(Op){.kernel = test_distinct,
									  .lane = LANE_BOOL,
									  ARGS(equal, a, b),
									  .cost = 1});
}
