/*
 * scaled.c
 *	  Arrays of scaled integers: changing their scale and width.
 *
 * Each array carries a bound on its magnitudes, as a number of bits.  Kernels
 * can tell from the bounds alone that no row overflows, and then run a plain
 * loop over 64-bit lanes.  Otherwise they use wide lanes and check each row.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "expr/kernels/kernels.h"

/* The fewest bits that hold every magnitude: a value for Values.bits. */
VECTORIZED int
count_magnitude_bits(const int64 *longs, int count)
{
	uint64 magnitudes = 0;

	for (int i = 0; i < count; i++)
		magnitudes |= longs[i] < 0 ? -(uint64) longs[i] : (uint64) longs[i];
	return magnitudes == 0 ? 0 : pg_leftmost_one_pos64(magnitudes) + 1;
}

/* Change to wide lanes, which are a copy unless they were wide already. */
void
widen_decimals(Frame *frame, Values *values)
{
	WideInt *wides;

	if (values->lane == LANE_WIDE)
		return;
	wides = frame_array(frame, WideInt);
	for (int i = 0; i < frame->count; i++)
		wides[i] = values->longs[i];
	values->lane = LANE_WIDE;
	values->wides = wides;
}

/* Measure wide lanes, and change to 64-bit ones if all the values fit. */
void
narrow_decimals(Frame *frame, Values *values)
{
	const WideInt *wides = values->wides;
	WideInt magnitudes = 0;

	Assert(values->lane == LANE_WIDE);

	/* Unlike negation, the complement cannot overflow.  It is one short. */
	for (int i = 0; i < frame->count; i++)
		magnitudes |= wides[i] < 0 ? ~wides[i] : wides[i];
	for (values->bits = 1; magnitudes != 0; magnitudes >>= 1)
		values->bits++;
	if (values->bits > 63)
		return;

	values->lane = LANE_DECIMAL;
	values->longs = frame_array(frame, int64);
	for (int i = 0; i < frame->count; i++)
		values->longs[i] = (int64) wides[i];
}

static VECTORIZED void
multiply_all(const int64 *in, int64 factor, int count, int64 *restrict out)
{
	for (int i = 0; i < count; i++)
		out[i] = in[i] * factor;
}

/* The same values at a scale that is no smaller.  Some may become unsettled. */
Values
rescale_decimals(Frame *frame, const Values *values, int scale)
{
	const int digits = scale - values->scale;
	Values result = *values;
	WideInt factor;
	WideInt *wides;
	bool *flags;

	Assert(digits >= 0 && scale <= MAX_DECIMAL_SCALE);
	if (digits == 0)
		return result;
	factor = power_of_ten(digits);
	result.scale = scale;
	if (values->display_scales == NULL)
		result.display_scales =
			memset(frame_array(frame, uint8), values->scale, frame->count);

	/* Three decimal digits take just under ten bits. */
	result.bits += (digits * 10 + 2) / 3;
	if (result.bits <= 63 && values->lane == LANE_DECIMAL)
	{
		result.longs = frame_array(frame, int64);
		multiply_all(values->longs, (int64) factor, frame->count, result.longs);
		return result;
	}

	widen_decimals(frame, &result);
	wides = frame_array(frame, WideInt);
	flags = frame_array(frame, bool);
	for (int i = 0; i < frame->count; i++)
		if ((flags[i] = wide_mul_overflow(result.wides[i], factor, &wides[i])))
			wides[i] = 0;
	result.wides = wides;
	narrow_decimals(frame, &result);
	values_unsettle(frame, &result, flags);
	return result;
}
