/*
 * floats.c
 *	  The accumulators of sums, averages and statistics of floats.
 *
 * Every addition rounds, so a group's rows are added one by one, in their
 * order and in the precision that core would use.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/float.h"

#include "agg/accumulator.h"
#include "expr/kernels/kernels.h"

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
 * The state of core's float8_accum().  An average has no use for the sum of
 * squared deviations, but core fails when that overflows, so we must too.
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

/* Core's own final function takes the state as an array. */
static void
finish_by_core(Accumulator *self, const Targets *targets, Vector *result)
{
	const int count = self->ops->state_bytes / (int) sizeof(float8);
	FunctionCallInfo call =
		prepare_call(self->final_function, 1, InvalidOid, NULL);
	Datum *zeros = palloc(count * sizeof(Datum));
	ArrayType *state;

	for (int n = 0; n < count; n++)
		zeros[n] = Float8GetDatum(0);
	state = construct_array(zeros, count, FLOAT8OID, sizeof(float8),
							FLOAT8PASSBYVAL, TYPALIGN_DOUBLE);
	call->args[0].value = PointerGetDatum(state);
	for (int i = 0; i < targets->count; i++)
	{
		memcpy(ARR_DATA_PTR(state), targets->groups[i] + self->state,
			   self->ops->state_bytes);
		call->isnull = false;
		result->values[i] = FunctionCallInvoke(call);
		result->isnull[i] = call->isnull;
	}
}

const AccumulatorOps float_spread_ops = {.state_bytes = sizeof(Average),
										 .argument_form = RESULT_DATUMS,
										 .add = add_to_averages,
										 .merge = merge_averages,
										 .finish = finish_by_core};

/* The state of core's float8_regr_accum(), whose first argument is "y". */
typedef struct Regression
{
	Average x;
	float8 y_sum;
	float8 y_squares;
	float8 products; /* of the deviations */
} Regression;

static inline void
add_to_regression(Regression *state, float8 y, float8 x)
{
	const Regression before = *state;
	const float8 count = ++state->x.count;
	const float8 x_deviation = x * count - (state->x.sum += x);
	const float8 y_deviation = y * count - (state->y_sum += y);
	const bool x_was_finite = !isinf(before.x.sum) && !isinf(x);
	const bool y_was_finite = !isinf(before.y_sum) && !isinf(y);
	float8 weight;

	if (before.x.count == 0)
	{
		if (!isfinite(x))
			state->x.squares = state->products = get_float8_nan();
		if (!isfinite(y))
			state->y_squares = state->products = get_float8_nan();
		return;
	}
	weight = 1.0 / (count * before.x.count);
	state->x.squares += x_deviation * x_deviation * weight;
	state->y_squares += y_deviation * y_deviation * weight;
	state->products += x_deviation * y_deviation * weight;
	if (((isinf(state->x.sum) || isinf(state->x.squares)) && x_was_finite) ||
		((isinf(state->y_sum) || isinf(state->y_squares)) && y_was_finite) ||
		(isinf(state->products) && x_was_finite && y_was_finite))
		float_overflow_error();
	if (unlikely(isinf(state->x.squares)))
		state->x.squares = get_float8_nan();
	if (unlikely(isinf(state->y_squares)))
		state->y_squares = get_float8_nan();
	if (unlikely(isinf(state->products)))
		state->products = get_float8_nan();
}

static void
add_to_regressions(Accumulator *self, const Evaluator *evaluator,
				   const Targets *targets)
{
	const Vector *y = evaluator_vector(evaluator, self->argument);
	const Vector *x = evaluator_vector(evaluator, self->second_argument);

	for (int i = 0; i < targets->count; i++)
		if (!y->isnull[i] && !x->isnull[i])
			add_to_regression(
				&GROUP_FIELD(Regression, targets->groups[i], self->state),
				DatumGetFloat8(y->values[i]), DatumGetFloat8(x->values[i]));
}

static Regression
merged_regression(Regression a, Regression b)
{
	const Average a_y = {a.x.count, a.y_sum, a.y_squares};
	const Average b_y = {b.x.count, b.y_sum, b.y_squares};
	const Average y = merged_average(a_y, b_y);
	Regression both = {merged_average(a.x, b.x), y.sum, y.squares};

	if (a.x.count == 0 || b.x.count == 0)
		return a.x.count == 0 ? b : a;
	both.products =
		a.products + b.products +
		a.x.count * b.x.count * (a.x.sum / a.x.count - b.x.sum / b.x.count) *
			(a.y_sum / a.x.count - b.y_sum / b.x.count) / both.x.count;
	if (isinf(both.products) && !isinf(a.products) && !isinf(b.products))
		float_overflow_error();
	return both;
}

static void
merge_regressions(Accumulator *self, char *const *others,
				  const Targets *targets)
{
	for (int i = 0; i < targets->count; i++)
	{
		Regression *state =
			&GROUP_FIELD(Regression, targets->groups[i], self->state);

		*state = merged_regression(
			*state, GROUP_FIELD(Regression, others[i], self->state));
	}
}

const AccumulatorOps regression_ops = {.state_bytes = sizeof(Regression),
									   .argument_form = RESULT_DATUMS,
									   .add = add_to_regressions,
									   .merge = merge_regressions,
									   .finish = finish_by_core};
