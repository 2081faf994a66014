/*
 * decimal_sums.c
 *	  The accumulators that sum numerics and bigints.
 */
#include "postgres.h"

#include "agg/decimal_state.h"
#include "agg/long_sum.h"

static void
add_misfit(DecimalState *state, Datum numeric, ExprContext *memory)
{
	state->misfit =
		long_sum_add(state->misfit, numeric, memory->ecxt_per_tuple_memory);
}

static pg_noinline void
add_unlike(DecimalState *state, Scales *scales, WideInt value, Scales of_value,
		   ExprContext *memory)
{
	WideInt a = state->value;
	WideInt b = value;

	if (of_value.shown == 0)
		return;
	if (align_scales(&a, scales->scale, &b, of_value.scale) &&
		!wide_add_overflow(a, b, &a))
	{
		state->value = a;
		*scales = (Scales){Max(scales->scale, of_value.scale),
						   Max(scales->shown, of_value.shown)};
		return;
	}
	add_misfit(state, value_to_datum(state->value, *scales), memory);
	state->value = value;
	*scales = of_value;
}

static pg_attribute_always_inline void
add_to_sum(const Accumulator *self, char *group, WideInt value, Scales of_value,
		   ExprContext *memory)
{
	DecimalState *state = STATE_OF(self, group);
	Scales *scales = SCALES_OF(self, group);
	WideInt sum;

	if (likely(scales->scale == of_value.scale) &&
		likely(!wide_add_overflow(state->value, value, &sum)))
	{
		state->value = sum;
		if (unlikely(scales->shown < of_value.shown))
			scales->shown = of_value.shown;
	}
	else if (scales->shown == 0)
	{
		state->value = value;
		*scales = of_value;
	}
	else
		add_unlike(state, scales, value, of_value, memory);
}

static void
sum_into_few(const Accumulator *self, const int64 *values, Scales scales,
			 const Targets *targets)
{
	const FewGroups *few = targets->few;
	int64 sums[MAX_FEW_GROUPS];

	few_groups_sum(few, values, VECTOR_INT64, sums);
	for (int g = 0; g < few->ngroups; g++)
		if (few->sizes[g] > 0)
			add_to_sum(self, few->groups[g], sums[g], scales, targets->memory);
}

static void
sum_decimals(const Accumulator *self, const Decimals *decimals,
			 const Targets *targets)
{
	const Accumulator local = *self;
	const Decimals input = *decimals;
	char *const *groups = targets->groups;
	const int count = targets->count;

	if (input.narrow != NULL && input.display_scales == NULL &&
		input.isnull == NULL && input.is_misfit == NULL)
	{
		const Scales scales = {input.scale, input.scale + 1};

		if (targets->few != NULL && input.bits <= FEW_GROUPS_SUM_BITS)
			sum_into_few(self, input.narrow, scales, targets);
		else
			for (int i = 0; i < count; i++)
				add_to_sum(&local, groups[i], input.narrow[i], scales,
						   targets->memory);
		return;
	}
	for (int i = 0; i < count; i++)
		add_to_sum(&local, groups[i], decimals_value(&input, i),
				   scales_at(&input, i), targets->memory);
	for (int i = 0; input.is_misfit != NULL && i < count; i++)
		if (input.is_misfit[i])
			add_misfit(STATE_OF(self, groups[i]), input.misfits[i],
					   targets->memory);
}

/* Summing the halves apart needs no carries, so the loop can be vectorized. */
VECTORIZED static void
sum_halves(const int64 *values, int count, int64 *upper, int64 *lower)
{
	int64 upper_sum = 0;
	int64 lower_sum = 0;

	for (int i = 0; i < count; i++)
	{
		upper_sum += (int32) ((uint64) values[i] >> 32);
		lower_sum += (uint32) values[i];
	}
	*upper = upper_sum;
	*lower = lower_sum;
}

static void
sum_decimals_into_first(const Accumulator *self, const Decimals *decimals,
						const Targets *targets)
{
	char *group = targets->groups[0];
	const int count = targets->count;
	Scales scales = scales_at(decimals, 0);
	int64 upper;
	int64 lower;
	WideInt sum;

	if (decimals->narrow != NULL && decimals->is_misfit == NULL)
	{
		sum_halves(decimals->narrow, count, &upper, &lower);
		if (decimals->display_scales != NULL || scales.shown == 0)
			for (int i = 1; i < count && scales.shown <= scales.scale; i++)
				scales.shown = Max(scales.shown, scales_at(decimals, i).shown);
		if (!wide_mul_overflow((WideInt) upper, (WideInt) 1 << 32, &sum) &&
			!wide_add_overflow(sum, (WideInt) lower, &sum))
		{
			add_to_sum(self, group, sum, scales, targets->memory);
			return;
		}
	}
	for (int i = 0; i < count; i++)
	{
		if (decimals->is_misfit != NULL && decimals->is_misfit[i])
			add_misfit(STATE_OF(self, group), decimals->misfits[i],
					   targets->memory);
		else
			add_to_sum(self, group, decimals_value(decimals, i),
					   scales_at(decimals, i), targets->memory);
	}
}

static void
add_numerics(Accumulator *self, const Evaluator *evaluator,
			 const Targets *targets)
{
	sum_decimals(self, evaluator_decimals(evaluator, self->argument), targets);
}

static void
add_numerics_to_first(Accumulator *self, const Evaluator *evaluator,
					  const Targets *targets)
{
	sum_decimals_into_first(self, evaluator_decimals(evaluator, self->argument),
							targets);
}

/*
 * View bigints as decimals.  "copy" is used if they cannot serve as they are.
 */
static Decimals
bigints_as_decimals(const Vector *vector, int count, int64 *copy)
{
	Decimals decimals = {.bits = 64, .narrow = vector->int64s};

	if (vector->type == VECTOR_INT64 && !vector->has_nulls)
		return decimals;
	for (int i = 0; i < count; i++)
		copy[i] = vector->isnull[i] ? 0
				  : vector->type == VECTOR_INT64
					  ? vector->int64s[i]
					  : DatumGetInt64(vector->values[i]);
	decimals.narrow = copy;
	decimals.isnull = vector->has_nulls ? vector->isnull : NULL;
	return decimals;
}

/* Do all magnitudes have at most this many bits? */
VECTORIZED static bool
fit_in_bits(const int64 *values, int count, int bits)
{
	uint64 excess = 0;

	for (int i = 0; i < count; i++)
		excess |= ((uint64) values[i] + (UINT64CONST(1) << (bits - 1))) >> bits;
	return excess == 0;
}

static void
add_bigints(Accumulator *self, const Evaluator *evaluator,
			const Targets *targets)
{
	int64 copy[BATCH_ROWS];
	Decimals decimals = bigints_as_decimals(
		evaluator_vector(evaluator, self->argument), targets->count, copy);

	if (targets->few != NULL &&
		fit_in_bits(decimals.narrow, targets->count, FEW_GROUPS_SUM_BITS))
		decimals.bits = FEW_GROUPS_SUM_BITS;
	sum_decimals(self, &decimals, targets);
}

static void
add_bigints_to_first(Accumulator *self, const Evaluator *evaluator,
					 const Targets *targets)
{
	int64 copy[BATCH_ROWS];
	Decimals decimals = bigints_as_decimals(
		evaluator_vector(evaluator, self->argument), targets->count, copy);

	sum_decimals_into_first(self, &decimals, targets);
}

static void
merge_sums(Accumulator *self, char *const *others, const Targets *targets)
{
	const Accumulator local = *self;

	for (int i = 0; i < targets->count; i++)
	{
		const DecimalState *other = STATE_OF(&local, others[i]);
		DecimalState *state = STATE_OF(&local, targets->groups[i]);

		add_to_sum(&local, targets->groups[i], other->value,
				   *SCALES_OF(&local, others[i]), targets->memory);
		if (unlikely(other->misfit != (Datum) 0))
			state->misfit =
				long_sum_merge(state->misfit, other->misfit,
							   targets->memory->ecxt_per_tuple_memory);
	}
}

static void
finish_sums(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		const DecimalState *state = STATE_OF(self, targets->groups[i]);
		Scales scales = *SCALES_OF(self, targets->groups[i]);
		Datum numeric =
			scales.shown > 0 ? value_to_datum(state->value, scales) : (Datum) 0;

		if (state->misfit != (Datum) 0)
			numeric = long_sum_total(state->misfit, numeric);
		result->values[i] = numeric;
		result->isnull[i] = numeric == (Datum) 0;
	}
}

const AccumulatorOps bigint_sum_ops = {
	DECIMAL_STATE,		 .argument_form = RESULT_TYPED,
	.add = add_bigints,	 .add_to_first = add_bigints_to_first,
	.merge = merge_sums, .finish = finish_sums};

const AccumulatorOps decimal_sum_ops = {
	DECIMAL_STATE,		 .argument_form = RESULT_DECIMALS,
	.add = add_numerics, .add_to_first = add_numerics_to_first,
	.merge = merge_sums, .finish = finish_sums};
