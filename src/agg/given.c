/*
 * given.c
 *	  The accumulator for a result that has been computed elsewhere.
 *
 * A group is given it at most once.  One that never is has had no rows for that
 * aggregate, as under a FILTER.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "agg/given.h"

enum
{
	NOT_GIVEN,
	GIVEN_NULL,
	GIVEN_VALUE
};

typedef struct Given
{
	Accumulator base;
	ColumnType type;
	const Aggregate *original;
	const GroupLayout *original_layout;
} Given;

static void
give(const Given *self, char *group, NullableDatum result, ExprContext *memory)
{
	MemoryContext caller;

	group[self->base.flags] = result.isnull ? GIVEN_NULL : GIVEN_VALUE;
	if (result.isnull)
		return;
	caller = MemoryContextSwitchTo(memory->ecxt_per_tuple_memory);
	GROUP_FIELD(Datum, group, self->base.state) =
		datumCopy(result.value, self->type.by_value, self->type.length);
	MemoryContextSwitchTo(caller);
}

static NullableDatum
given_result(const Accumulator *self, const char *group)
{
	return (NullableDatum){GROUP_FIELD(const Datum, group, self->state),
						   group[self->flags] != GIVEN_VALUE};
}

static void
given_add(Accumulator *self, const Evaluator *evaluator, const Targets *targets)
{
	const Vector *vector = evaluator_vector(evaluator, self->argument);

	for (int i = 0; i < targets->count; i++)
		give((Given *) self, targets->groups[i],
			 (NullableDatum){vector->values[i], vector->isnull[i]},
			 targets->memory);
}

static void
given_merge(Accumulator *self, char *const *others, const Targets *targets)
{
	for (int i = 0; i < targets->count; i++)
		if (others[i][self->flags] != NOT_GIVEN)
			give((Given *) self, targets->groups[i],
				 given_result(self, others[i]), targets->memory);
}

static NullableDatum
result_without_rows(const Given *self, ExprContext *memory)
{
	char *state;
	Vector result;

	if (self->original == NULL)
		return (NullableDatum){.isnull = true};
	state = palloc0(self->original_layout->size);
	aggregate_finish(self->original, &(Targets){&state, 1, memory}, &result);
	return (NullableDatum){result.values[0], result.isnull[0]};
}

static void
given_finish(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		NullableDatum value =
			targets->groups[i][self->flags] == NOT_GIVEN
				? result_without_rows((Given *) self, targets->memory)
				: given_result(self, targets->groups[i]);

		result->values[i] = value.value;
		result->isnull[i] = value.isnull;
	}
}

static const AccumulatorOps given_ops = {.state_bytes = sizeof(Datum),
										 .flag_bytes = 1,
										 .add = given_add,
										 .merge = given_merge,
										 .finish = given_finish};

/*
 * The results are a column of the feed's source.  "original" computes that of a
 * group without rows; if it is NULL, so is that result.
 */
Aggregate
given_create(Feed *feed, GroupLayout *layout, Var *column,
			 const Aggregate *original, const GroupLayout *original_layout)
{
	Given *self = palloc(sizeof(Given));

	*self = (Given){{.ops = &given_ops,
					 .argument = evaluator_add(feed->evaluator, (Expr *) column,
											   RESULT_DATUMS, NO_GUARD)},
					column_type((Expr *) column),
					original,
					original_layout};
	feed_add_accumulator(feed, layout, &self->base);
	layout->has_sparse_states = true;
	if (!self->type.by_value)
	{
		layout_add_reference(layout, self->base.state, self->type.length);
		layout->has_unbounded_states = true;
	}
	return (Aggregate){&self->base};
}
