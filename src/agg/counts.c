/*
 * counts.c
 *	  The accumulators of count(), which also serve as the divisor of avg().
 *
 * To count an argument's values, we count its NULLs and take those from the
 * count of all rows.  Most batches have none, and then there is nothing to do.
 */
#include "postgres.h"

#include "agg/accumulator.h"
#include "compat.h"

VECTORIZED static int
count_true(const bool *flags, int count)
{
	uint16 total = 0;

	for (int i = 0; i < count; i++)
		total += ((const uint8 *) flags)[i];
	return total;
}

/*
 * The rows to count, or NULL for none.  Here count(*)'s argument is a FILTER.
 */
static const bool *
flags_to_count(const Accumulator *self, const Evaluator *evaluator)
{
	const Vector *vector;

	if (self->ops == &count_rows_ops)
		return evaluator_truth(evaluator, self->argument);
	if (self->ops == &count_decimals_ops)
		return evaluator_decimals(evaluator, self->argument)->isnull;
	vector = evaluator_vector(evaluator, self->argument);
	return vector->has_nulls ? vector->isnull : NULL;
}

static void
add_to_counts(Accumulator *self, const Evaluator *evaluator,
			  const Targets *targets)
{
	const FewGroups *few = targets->few;
	char *const *groups = targets->groups;
	const int count = targets->count;
	const int state = self->state;

	if (self->argument != NO_GUARD)
	{
		const bool *flags = flags_to_count(self, evaluator);

		for (int i = 0; flags != NULL && i < count; i++)
			GROUP_FIELD(int64, groups[i], state) += flags[i];
	}
	else if (few != NULL)
		for (int g = 0; g < few->ngroups; g++)
			GROUP_FIELD(int64, few->groups[g], state) += few->sizes[g];
	else
		for (int i = 0; i < count; i++)
			GROUP_FIELD(int64, groups[i], state)++;
}

static void
add_to_first_count(Accumulator *self, const Evaluator *evaluator,
				   const Targets *targets)
{
	int count = targets->count;

	if (self->argument != NO_GUARD)
	{
		const bool *flags = flags_to_count(self, evaluator);

		count = flags != NULL ? count_true(flags, count) : 0;
	}
	GROUP_FIELD(int64, targets->groups[0], self->state) += count;
}

static void
merge_counts(Accumulator *self, char *const *others, const Targets *targets)
{
	const int state = self->state;

	for (int i = 0; i < targets->count; i++)
		GROUP_FIELD(int64, targets->groups[i], state) +=
			GROUP_FIELD(int64, others[i], state);
}

int64
count_in_group(const Accumulator *self, const char *group)
{
	int64 count = GROUP_FIELD(const int64, group, self->state);

	if (self->rows == NULL)
		return count;
	return GROUP_FIELD(const int64, group, self->rows->state) - count;
}

static void
finish_counts(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
		result->values[i] =
			Int64GetDatum(count_in_group(self, targets->groups[i]));
	vector_clear_nulls(result, targets->count);
}

#define COUNT_OPS \
	.state_bytes = sizeof(int64), .add = add_to_counts, \
	.add_to_first = add_to_first_count, .merge = merge_counts, \
	.finish = finish_counts

const AccumulatorOps count_rows_ops = {COUNT_OPS};
const AccumulatorOps count_values_ops = {COUNT_OPS,
										 .argument_form = RESULT_TYPED};
const AccumulatorOps count_decimals_ops = {COUNT_OPS,
										   .argument_form = RESULT_DECIMALS};
