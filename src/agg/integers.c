/*
 * integers.c
 *	  Accumulators for sums of narrow integers, and for the least or greatest
 *	  of whatever compares like an integer, booleans included.
 *
 * Both keep 64 bits, and a flag that says whether the group has had a value.
 */
#include "postgres.h"

#include "agg/accumulator.h"
#include "compat.h"

#define SIGN_BIT (UINT64CONST(1) << 63)

/* Run a loop that is specialized for the way in which values are stored. */
#define FOR_VECTOR_TYPE(function, vector, ...) \
	do \
	{ \
		if ((vector)->type == VECTOR_INT32) \
			function(VECTOR_INT32, vector, __VA_ARGS__); \
		else if ((vector)->type == VECTOR_INT64) \
			function(VECTOR_INT64, vector, __VA_ARGS__); \
		else \
			function((vector)->type, vector, __VA_ARGS__); \
	} while (0)

/* Element i, or zero if it is NULL. */
static pg_attribute_always_inline int64
integer_at(VectorType type, const Vector *vector, KeyForm form, int i)
{
	int64 mask = (int64) vector->isnull[i] - 1;

	if (type == VECTOR_INT16)
		return vector->int16s[i] & mask;
	if (type == VECTOR_INT32)
		return vector->int32s[i] & mask;
	if (type == VECTOR_INT64)
		return vector->int64s[i] & mask;
	if (vector->isnull[i])
		return 0;
	return form == FORM_CHAR	? DatumGetBool(vector->values[i])
		   : form == FORM_INT16 ? DatumGetInt16(vector->values[i])
		   : form == FORM_INT32 ? DatumGetInt32(vector->values[i])
								: DatumGetInt64(vector->values[i]);
}

static bool
has_value(const Vector *vector, int count)
{
	return !vector->has_nulls || memchr(vector->isnull, false, count) != NULL;
}

/* Like core, this does not check for an overflow, which takes 2^32 rows. */
static pg_attribute_always_inline void
sum_into_groups(VectorType type, const Vector *vector, Accumulator self,
				Targets targets)
{
	for (int i = 0; i < targets.count; i++)
	{
		char *group = targets.groups[i];
		int64 value = integer_at(type, vector, self.form, i);
		bool present = !vector->isnull[i];

		GROUP_FIELD(int64, group, self.state) += value;
		GROUP_FIELD(bool, group, self.flags) |= present;
	}
}

static void
add_to_sums(Accumulator *self, const Evaluator *evaluator,
			const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);
	const FewGroups *few = targets->few;
	int64 sums[MAX_FEW_GROUPS];

	if (few == NULL || vector->has_nulls || vector->type != VECTOR_INT32)
	{
		FOR_VECTOR_TYPE(sum_into_groups, vector, *self, *targets);
		return;
	}
	few_groups_sum(few, vector->int32s, VECTOR_INT32, sums);
	for (int g = 0; g < few->ngroups; g++)
	{
		GROUP_FIELD(int64, few->groups[g], self->state) += sums[g];
		GROUP_FIELD(bool, few->groups[g], self->flags) |= few->sizes[g] > 0;
	}
}

static pg_attribute_always_inline void
sum_values(VectorType type, const Vector *vector, KeyForm form, int count,
		   int64 *sum)
{
	int64 total = 0;

	for (int i = 0; i < count; i++)
		total += integer_at(type, vector, form, i);
	*sum += total;
}

VECTORIZED static void
sum_vector(const Vector *vector, KeyForm form, int count, int64 *sum)
{
	FOR_VECTOR_TYPE(sum_values, vector, form, count, sum);
}

static void
add_to_first_sum(Accumulator *self, const Evaluator *evaluator,
				 const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);
	char *group = targets->groups[0];

	sum_vector(vector, self->form, targets->count,
			   &GROUP_FIELD(int64, group, self->state));
	GROUP_FIELD(bool, group, self->flags) |= has_value(vector, targets->count);
}

static void
merge_sums(Accumulator *self, char *const *others, const Targets *targets)
{
	const int state = self->state;
	const int flags = self->flags;

	for (int i = 0; i < targets->count; i++)
	{
		char *group = targets->groups[i];

		GROUP_FIELD(int64, group, state) +=
			GROUP_FIELD(int64, others[i], state);
		GROUP_FIELD(bool, group, flags) |= GROUP_FIELD(bool, others[i], flags);
	}
}

static void
finish_sums(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		char *group = targets->groups[i];

		result->values[i] =
			Int64GetDatum(GROUP_FIELD(int64, group, self->state));
		result->isnull[i] = !GROUP_FIELD(bool, group, self->flags);
	}
}

const AccumulatorOps integer_sum_ops = {.state_bytes = sizeof(int64),
										.flag_bytes = sizeof(bool),
										.argument_form = RESULT_TYPED,
										.add = add_to_sums,
										.add_to_first = add_to_first_sum,
										.merge = merge_sums,
										.finish = finish_sums};

/*
 * An extreme is kept as a "rank": the value with these bits flipped.  The best
 * value has the greatest rank, and a new group's zero loses to every other.
 */
static inline uint64
rank_bits(const Accumulator *self)
{
	return self->wants_greatest ? SIGN_BIT : ~SIGN_BIT;
}

static pg_attribute_always_inline uint64
rank_at(VectorType type, const Vector *vector, const Accumulator *self, int i)
{
	return ((uint64) integer_at(type, vector, self->form, i) ^
			rank_bits(self)) &
		   ((uint64) vector->isnull[i] - 1);
}

static pg_attribute_always_inline void
offer_rank(const Accumulator *self, char *group, uint64 rank, bool present)
{
	uint64 *best = &GROUP_FIELD(uint64, group, self->state);

	*best = Max(*best, rank);
	GROUP_FIELD(bool, group, self->flags) |= present;
}

static pg_attribute_always_inline void
rank_into_groups(VectorType type, const Vector *vector, Accumulator self,
				 Targets targets)
{
	for (int i = 0; i < targets.count; i++)
		offer_rank(&self, targets.groups[i], rank_at(type, vector, &self, i),
				   !vector->isnull[i]);
}

static void
add_to_extremes(Accumulator *self, const Evaluator *evaluator,
				const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);

	FOR_VECTOR_TYPE(rank_into_groups, vector, *self, *targets);
}

static pg_attribute_always_inline void
rank_into_first(VectorType type, const Vector *vector, Accumulator self,
				Targets targets)
{
	uint64 best = 0;

	for (int i = 0; i < targets.count; i++)
	{
		uint64 rank = rank_at(type, vector, &self, i);

		best = Max(best, rank);
	}
	offer_rank(&self, targets.groups[0], best,
			   has_value(vector, targets.count));
}

static void
add_to_first_extreme(Accumulator *self, const Evaluator *evaluator,
					 const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);

	FOR_VECTOR_TYPE(rank_into_first, vector, *self, *targets);
}

static void
merge_extremes(Accumulator *self, char *const *others, const Targets *targets)
{
	for (int i = 0; i < targets->count; i++)
		offer_rank(self, targets->groups[i],
				   GROUP_FIELD(uint64, others[i], self->state),
				   GROUP_FIELD(bool, others[i], self->flags));
}

static void
finish_extremes(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		char *group = targets->groups[i];
		uint64 rank = GROUP_FIELD(uint64, group, self->state);

		result->values[i] =
			integer_to_datum(self->form, (int64) (rank ^ rank_bits(self)));
		result->isnull[i] = !GROUP_FIELD(bool, group, self->flags);
	}
}

const AccumulatorOps integer_extreme_ops = {.state_bytes = sizeof(uint64),
											.flag_bytes = sizeof(bool),
											.argument_form = RESULT_TYPED,
											.add = add_to_extremes,
											.add_to_first =
												add_to_first_extreme,
											.merge = merge_extremes,
											.finish = finish_extremes};
