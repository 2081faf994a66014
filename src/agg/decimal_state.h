/*
 * decimal_state.h
 *	  An accumulator's state that is a scaled integer.
 *
 * Each group has its own scale and display scale, since what is shown depends
 * only on that group's values.  Whatever does not fit is kept beside the
 * integer, so no input is an error.
 */
#ifndef HASHREL_DECIMAL_STATE_H
#define HASHREL_DECIMAL_STATE_H

#include "agg/accumulator.h"

/*
 * A sum is "value" plus "misfit", which is a LongSum.  An extreme is "misfit",
 * a numeric, if there is one.
 */
typedef struct DecimalState
{
	WideInt value;
	Datum misfit;
} DecimalState;

typedef struct Scales
{
	uint8 scale; /* of "value" */
	uint8
		shown; /* its display scale plus one; zero while it has had no input */
} Scales;

#define STATE_OF(self, group) (&GROUP_FIELD(DecimalState, group, (self)->state))
#define SCALES_OF(self, group) (&GROUP_FIELD(Scales, group, (self)->flags))

static inline Datum
value_to_datum(WideInt value, Scales scales)
{
	Assert(scales.shown > 0);
	return decimal_to_datum(value, scales.scale, scales.shown - 1);
}

/* Bring two decimals to the larger of their scales.  False means overflow. */
static inline bool
align_scales(WideInt *a, int a_scale, WideInt *b, int b_scale)
{
	return a_scale < b_scale ? !decimal_shift_overflows(a, b_scale - a_scale)
							 : !decimal_shift_overflows(b, a_scale - b_scale);
}

/* NULLs and misfits count as zeros that are not shown. */
static inline Scales
scales_at(const Decimals *decimals, int i)
{
	bool absent = (decimals->isnull != NULL && decimals->isnull[i]) ||
				  (decimals->is_misfit != NULL && decimals->is_misfit[i]);

	return (Scales){decimals->scale,
					(decimals_display_scale(decimals, i) + 1) * !absent};
}

/* What the AccumulatorOps with such a state have in common. */
#define DECIMAL_STATE \
	.state_bytes = sizeof(DecimalState), .flag_bytes = sizeof(Scales), \
	.reference_offset = offsetof(DecimalState, misfit)

#endif
