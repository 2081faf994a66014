/*
 * counts.c
 *	  The accumulators of count(), which also serve as the divisor of avg().
 */
#include "postgres.h"

#include "agg/accumulator.h"
#include "compat.h"

/* Count the rows whose flag differs from "skip", or without flags, all rows. */
static void
count_rows(const Accumulator *self, const bool *flags, bool skip,
		   const Targets *targets)
{
	char *const *groups = targets->groups;
	const int count = targets->count;
	const int state = self->state;

	if (flags == NULL)
		for (int i = 0; i < count; i++)
			GROUP_FIELD(int64, groups[i], state)++;
	else
		for (int i = 0; i < count; i++)
			GROUP_FIELD(int64, groups[i], state) += flags[i] != skip;
}

VECTORIZED static int
count_true(const bool *flags, int count)
{
	uint16 total = 0;

	for (int i = 0; i < count; i++)
		total += flags[i];
	return total;
}

static void
count_rows_in_first(const Accumulator *self, const bool *flags, bool skip,
					const Targets *targets)
{
	int count = targets->count;

	if (flags != NULL)
		count =
			skip ? count - count_true(flags, count) : count_true(flags, count);
	GROUP_FIELD(int64, targets->groups[0], self->state) += count;
}

/* The argument of count(*) is its FILTER. */
static const bool *
filter_flags(const Accumulator *self, const Evaluator *evaluator)
{
	return self->argument == NO_GUARD
			   ? NULL
			   : evaluator_truth(evaluator, self->argument);
}

static const bool *
null_flags(const Accumulator *self, const Evaluator *evaluator)
{
	const Vector *vector;

	if (self->ops == &count_decimals_ops)
		return evaluator_decimals(evaluator, self->argument)->isnull;
	vector = evaluator_vector(evaluator, self->argument);
	return vector->has_nulls ? vector->isnull : NULL;
}

static void
add_rows(Accumulator *self, const Evaluator *evaluator, const Targets *targets)
{
	count_rows(self, filter_flags(self, evaluator), false, targets);
}

static void
add_rows_to_first(Accumulator *self, const Evaluator *evaluator,
				  const Targets *targets)
{
	count_rows_in_first(self, filter_flags(self, evaluator), false, targets);
}

static void
add_values(Accumulator *self, const Evaluator *evaluator,
		   const Targets *targets)
{
	count_rows(self, null_flags(self, evaluator), true, targets);
}

static void
add_values_to_first(Accumulator *self, const Evaluator *evaluator,
					const Targets *targets)
{
	count_rows_in_first(self, null_flags(self, evaluator), true, targets);
}

static void
merge_counts(Accumulator *self, char *const *others, const Targets *targets)
{
	const int state = self->state;

	for (int i = 0; i < targets->count; i++)
		GROUP_FIELD(int64, targets->groups[i], state) +=
			GROUP_FIELD(int64, others[i], state);
}

static void
finish_counts(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
		result->values[i] =
			Int64GetDatum(GROUP_FIELD(int64, targets->groups[i], self->state));
	vector_clear_nulls(result, targets->count);
}

const AccumulatorOps count_rows_ops = {.state_bytes = sizeof(int64),
									   .add = add_rows,
									   .add_to_first = add_rows_to_first,
									   .merge = merge_counts,
									   .finish = finish_counts};

const AccumulatorOps count_values_ops = {.state_bytes = sizeof(int64),
										 .argument_form = RESULT_TYPED,
										 .add = add_values,
										 .add_to_first = add_values_to_first,
										 .merge = merge_counts,
										 .finish = finish_counts};

const AccumulatorOps count_decimals_ops = {.state_bytes = sizeof(int64),
										   .argument_form = RESULT_DECIMALS,
										   .add = add_values,
										   .add_to_first = add_values_to_first,
										   .merge = merge_counts,
										   .finish = finish_counts};
