/*
 * decimal_extremes.c
 *	  The accumulator of min() and max() of numerics.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "agg/decimal_state.h"

/* Of equal values, core keeps the later, which may be shown differently. */
static inline bool
displaces(const Accumulator *self, int comparison_with_best)
{
	return self->wants_greatest ? comparison_with_best >= 0
								: comparison_with_best <= 0;
}

/* Replace the misfit by a copy of "numeric", or by none if that is zero. */
static void
set_misfit(DecimalState *state, Datum numeric, ExprContext *memory)
{
	MemoryContext caller = MemoryContextSwitchTo(memory->ecxt_per_tuple_memory);

	if (state->misfit != (Datum) 0)
		pfree(DatumGetPointer(state->misfit));
	state->misfit = numeric == (Datum) 0
						? (Datum) 0
						: PointerGetDatum(PG_DETOAST_DATUM_COPY(numeric));
	MemoryContextSwitchTo(caller);
}

static pg_noinline void
offer_unlike(const Accumulator *self, char *group, DecimalState offer,
			 Scales of_offer, ExprContext *memory)
{
	DecimalState *best = STATE_OF(self, group);
	Scales *of_best = SCALES_OF(self, group);
	WideInt a = offer.value;
	WideInt b = best->value;
	bool wins;

	if (of_best->shown == 0 && best->misfit == (Datum) 0)
		wins = true;
	else if (of_offer.shown > 0 && of_best->shown > 0 &&
			 align_scales(&a, of_offer.scale, &b, of_best->scale))
		wins = displaces(self, (a > b) - (a < b));
	else
		wins = displaces(
			self, DatumGetInt32(DirectFunctionCall2(
					  numeric_cmp,
					  of_offer.shown > 0 ? value_to_datum(offer.value, of_offer)
										 : offer.misfit,
					  of_best->shown > 0 ? value_to_datum(best->value, *of_best)
										 : best->misfit)));
	if (!wins)
		return;
	best->value = offer.value;
	*of_best = of_offer;
	if (best->misfit != (Datum) 0 || offer.misfit != (Datum) 0)
		set_misfit(best, offer.misfit, memory);
}

static pg_attribute_always_inline void
offer_extreme(const Accumulator *self, char *group, DecimalState offer,
			  Scales of_offer, ExprContext *memory)
{
	DecimalState *best = STATE_OF(self, group);
	Scales *of_best = SCALES_OF(self, group);

	if (likely(of_offer.shown > 0 && of_best->shown > 0 &&
			   of_offer.scale == of_best->scale))
	{
		if (self->wants_greatest ? offer.value >= best->value
								 : offer.value <= best->value)
		{
			best->value = offer.value;
			*of_best = of_offer;
		}
	}
	else if (of_offer.shown > 0 || offer.misfit != (Datum) 0)
		offer_unlike(self, group, offer, of_offer, memory);
}

static void
add_to_extremes(Accumulator *self, const Evaluator *evaluator,
				const Targets *targets)
{
	const Decimals input = *evaluator_decimals(evaluator, self->argument);
	const Accumulator local = *self;

	for (int i = 0; i < targets->count; i++)
	{
		DecimalState offer = {decimals_value(&input, i)};

		if (input.is_misfit != NULL && input.is_misfit[i])
			offer.misfit = input.misfits[i];
		offer_extreme(&local, targets->groups[i], offer, scales_at(&input, i),
					  targets->memory);
	}
}

static void
merge_extremes(Accumulator *self, char *const *others, const Targets *targets)
{
	for (int i = 0; i < targets->count; i++)
		offer_extreme(self, targets->groups[i], *STATE_OF(self, others[i]),
					  *SCALES_OF(self, others[i]), targets->memory);
}

static void
finish_extremes(Accumulator *self, const Targets *targets, Vector *result)
{
	for (int i = 0; i < targets->count; i++)
	{
		const DecimalState *state = STATE_OF(self, targets->groups[i]);
		Scales scales = *SCALES_OF(self, targets->groups[i]);

		result->values[i] = scales.shown > 0
								? value_to_datum(state->value, scales)
								: state->misfit;
		result->isnull[i] = result->values[i] == (Datum) 0;
	}
}

const AccumulatorOps decimal_extreme_ops = {
	DECIMAL_STATE, .argument_form = RESULT_DECIMALS, .add = add_to_extremes,
	.merge = merge_extremes, .finish = finish_extremes};
