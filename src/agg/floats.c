/*
 * floats.c
 *	  The accumulators of sum() and avg() of floats.
 *
 * Every addition rounds, so a group's rows are added one by one, in their
 * order and in the precision that core would use.
 */
#include "postgres.h"

#include <math.h>

#include "utils/float.h"

#include "agg/accumulator.h"

static inline float8
float_at(const Accumulator *self, const Vector *vector, int i)
{
	return self->form == FORM_FLOAT4 ? DatumGetFloat4(vector->values[i])
									 : DatumGetFloat8(vector->values[i]);
}

/* The first value is not added to zero, which would lose its sign. */
static inline void
add_to_sum(const Accumulator *self, char *group, float8 value)
{
	float8 *sum = &GROUP_FIELD(float8, group, self->state);
	bool *has_value = &GROUP_FIELD(bool, group, self->flags);

	if (!*has_value)
		*sum = value;
	else if (self->form == FORM_FLOAT4)
		*sum = float4_pl((float4) *sum, (float4) value);
	else
		*sum = float8_pl(*sum, value);
	*has_value = true;
}

static void
add_to_sums(Accumulator *self, const Evaluator *evaluator,
			const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);
	const Accumulator local = *self;

	for (int i = 0; i < targets->count; i++)
		if (!vector->isnull[i])
			add_to_sum(&local, targets->groups[i], float_at(&local, vector, i));
}

static void
merge_sums(Accumulator *self, char *const *others, const Targets *targets)
{
	for (int i = 0; i < targets->count; i++)
		if (GROUP_FIELD(bool, others[i], self->flags))
			add_to_sum(self, targets->groups[i],
					   GROUP_FIELD(float8, others[i], self->state));
}

static void
finish_sums(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		float8 sum = GROUP_FIELD(float8, targets->groups[i], self->state);

		result->values[i] = self->form == FORM_FLOAT4
								? Float4GetDatum((float4) sum)
								: Float8GetDatum(sum);
		result->isnull[i] = !GROUP_FIELD(bool, targets->groups[i], self->flags);
	}
}

const AccumulatorOps float_sum_ops = {.state_bytes = sizeof(float8),
									  .flag_bytes = sizeof(bool),
									  .argument_form = RESULT_DATUMS,
									  .add = add_to_sums,
									  .merge = merge_sums,
									  .finish = finish_sums};

/*
 * An average has no use for the sum of squared deviations.  But core keeps it,
 * and fails when it overflows, so we must do the same.
 */
typedef struct Average
{
	float8 count;
	float8 sum;
	float8 squares;
} Average;

static inline void
add_to_average(Average *average, float8 value)
{
	const Average before = *average;
	float8 deviation;

	average->count++;
	average->sum += value;
	if (before.count == 0)
	{
		if (!isfinite(value))
			average->squares = get_float8_nan();
		return;
	}
	deviation = value * average->count - average->sum;
	average->squares += deviation * deviation / (average->count * before.count);
	if (likely(!isinf(average->sum) && !isinf(average->squares)))
		return;
	if (!isinf(before.sum) && !isinf(value))
		float_overflow_error();
	average->squares = get_float8_nan();
}

static void
add_to_averages(Accumulator *self, const Evaluator *evaluator,
				const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);
	const Accumulator local = *self;

	for (int i = 0; i < targets->count; i++)
		if (!vector->isnull[i])
			add_to_average(
				&GROUP_FIELD(Average, targets->groups[i], local.state),
				float_at(&local, vector, i));
}

static Average
merged_average(Average a, Average b)
{
	Average both = {a.count + b.count};
	float8 gap;

	if (a.count == 0 || b.count == 0)
		return a.count == 0 ? b : a;
	both.sum = float8_pl(a.sum, b.sum);
	gap = a.sum / a.count - b.sum / b.count;
	both.squares =
		a.squares + b.squares + a.count * b.count * gap * gap / both.count;
	if (isinf(both.squares) && !isinf(a.squares) && !isinf(b.squares))
		float_overflow_error();
	return both;
}

static void
merge_averages(Accumulator *self, char *const *others, const Targets *targets)
{
	for (int i = 0; i < targets->count; i++)
	{
		Average *average =
			&GROUP_FIELD(Average, targets->groups[i], self->state);

		*average = merged_average(*average,
								  GROUP_FIELD(Average, others[i], self->state));
	}
}

static void
finish_averages(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		Average average = GROUP_FIELD(Average, targets->groups[i], self->state);

		result->isnull[i] = average.count == 0;
		result->values[i] =
			Float8GetDatum(result->isnull[i] ? 0 : average.sum / average.count);
	}
}

const AccumulatorOps float_average_ops = {.state_bytes = sizeof(Average),
										  .argument_form = RESULT_DATUMS,
										  .add = add_to_averages,
										  .merge = merge_averages,
										  .finish = finish_averages};
