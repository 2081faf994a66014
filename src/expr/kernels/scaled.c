/*
 * scaled.c
 *	  Arrays of scaled integers: decoding them, and changing scale and width.
 *
 * Each array carries a bound on its magnitudes, as a number of bits.  Kernels
 * can tell from the bounds alone that no row overflows, and then run a plain
 * loop over 64-bit lanes.  Otherwise they use wide lanes and check each row.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "expr/kernels/kernels.h"
#include "expr/numeric_layout.h"

/* The range of exponents for which decode_short() can scale three digits. */
#define MIN_EXPONENT (-12)
#define MAX_EXPONENT 6

/*
 * A multiple of 10^n can be divided by it without a division: shift out the
 * factors of two, and multiply by the inverse of 5^n modulo 2^64.
 */
#define INVERSE_OF_5 UINT64CONST(0xCCCCCCCCCCCCCCCD)
#define INVERSE_OF_625 \
	(INVERSE_OF_5 * INVERSE_OF_5 * INVERSE_OF_5 * INVERSE_OF_5)
#define FOUR_INVERSES(base) \
	(base) * INVERSE_OF_625, (base) *INVERSE_OF_625 * 5, \
		(base) *INVERSE_OF_625 * 25, (base) *INVERSE_OF_625 * 125

static const uint64 multipliers[MAX_EXPONENT - MIN_EXPONENT + 1] = {
	FOUR_INVERSES(INVERSE_OF_625 * INVERSE_OF_625),
	FOUR_INVERSES(INVERSE_OF_625),
	FOUR_INVERSES(1),
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000};

static int
bits_of(uint64 magnitudes)
{
	return magnitudes == 0 ? 0 : pg_leftmost_one_pos64(magnitudes) + 1;
}

VECTORIZED int
count_magnitude_bits(const int64 *longs, int count)
{
	uint64 magnitudes = 0;

	for (int i = 0; i < count; i++)
		magnitudes |= longs[i] < 0 ? -(uint64) longs[i] : (uint64) longs[i];
	return bits_of(magnitudes);
}

/*
 * Decode a numeric in the short format that has at most three digits, as most
 * amounts do.  Their number is hard to predict, so no branch depends on it.
 */
static pg_attribute_always_inline bool
decode_short(const char *varlena, int scale, int64 *value, uint8 *display_scale)
{
	const char *data;
	Size ndigits;
	uint32 header;
	uint32 index;
	uint64 digits;

	if (likely(VARATT_IS_1B(varlena)))
	{
		data = varlena + VARHDRSZ_SHORT;
		ndigits = VARSIZE_1B(varlena) / 2 - 1; /* huge for a toast pointer */
	}
	else if (VARATT_IS_4B_U(varlena))
	{
		data = varlena + VARHDRSZ;
		ndigits = (VARSIZE_4B(varlena) - VARHDRSZ) / 2 - 1;
	}
	else
		return false;
	if (unlikely(ndigits > 3))
		return false;

	header = numeric_word(data, 0);
	index =
		(short_weight(header) - 2) * DECIMALS_PER_DIGIT + scale - MIN_EXPONENT;
	if (unlikely((header & HEADER_FORMAT) != FORMAT_SHORT ||
				 short_display_scale(header) > scale ||
				 index >= lengthof(multipliers)))
		return false;

	/* In place of a missing digit, read one that is there and discard it. */
	digits = numeric_word(data, ndigits >= 1) & -(uint32) (ndigits >= 1);
	digits = digits * DIGIT_BASE +
			 (numeric_word(data, ndigits & 2) & -(uint32) (ndigits >= 2));
	digits = digits * DIGIT_BASE +
			 (numeric_word(data, ndigits) & -(uint32) (ndigits == 3));
	digits =
		(digits >> Max(-MIN_EXPONENT - (int) index, 0)) * multipliers[index];
	*value = header & SHORT_NEGATIVE ? -(int64) digits : (int64) digits;
	*display_scale = short_display_scale(header);
	return true;
}

/* Returns the number of rows that it could not decode, and lists them. */
static pg_attribute_always_inline int
decode_all_short(const Datum *in, const bool *absent, int count, int scale,
				 int64 *out, uint8 *display_scales, RowIndex *others)
{
	int nothers = 0;

	for (int i = 0; i < count; i++)
	{
		if (!flagged(absent, i))
		{
			if (likely(decode_short(DatumGetPointer(in[i]), scale, &out[i],
									&display_scales[i])))
				continue;
			others[nothers++] = i;
		}
		out[i] = 0;
		display_scales[i] = scale;
	}
	return nothers;
}

static VECTORIZED int
decode_common(const Datum *in, const bool *absent, int count, int scale,
			  int64 *out, uint8 *display_scales, RowIndex *others)
{
	if (absent == NULL)
		return decode_all_short(in, NULL, count, scale, out, display_scales,
								others);
	return decode_all_short(in, absent, count, scale, out, display_scales,
							others);
}

/*
 * Decode the listed rows one by one.  If one needs a larger scale, that is
 * returned, and nothing else is done.
 */
static int
decode_others(Frame *frame, const Datum *in, const RowIndex *others,
			  int nothers, uint8 *display_scales, Values *result)
{
	WideInt *decoded = frame_array(frame, WideInt);
	bool *misfits = frame_flags(frame, false);
	int largest = result->scale;

	for (int n = 0; n < nothers; n++)
	{
		int scale;

		misfits[others[n]] =
			!decimal_from_datum(in[others[n]], &decoded[n], &scale);
		if (!misfits[others[n]])
		{
			display_scales[others[n]] = scale;
			largest = Max(largest, scale);
		}
	}
	if (largest > result->scale)
		return largest;

	widen_decimals(frame, result);
	for (int n = 0; n < nothers; n++)
	{
		int i = others[n];

		misfits[i] =
			misfits[i] ||
			decimal_shift_overflows(&decoded[n], largest - display_scales[i]);
		if (!misfits[i])
			result->wides[i] = decoded[n];
	}
	narrow_decimals(frame, result);
	values_unsettle(frame, result, misfits);
	return largest;
}

static int
first_scale(const Datum *in, const bool *absent, int count)
{
	WideInt value;
	int scale;

	for (int i = 0; i < count; i++)
		if (!flagged(absent, i))
			return decimal_from_datum(in[i], &value, &scale) ? scale : 0;
	return 0;
}

/*
 * Fill in "result", which is as a strict kernel gets it.  Its scale is the
 * largest display scale.  Misfits are left unsettled.
 */
void
decode_numerics(Frame *frame, const Values *datums, Values *result)
{
	const Datum *in = datums->datums;
	const bool *absent = values_absent(frame, datums);
	const int count = frame->count;
	uint8 *display_scales = frame_array(frame, uint8);
	RowIndex *others = frame_array(frame, RowIndex);
	int scale = first_scale(in, absent, count);

	do
	{
		int nothers = decode_common(in, absent, count, scale, result->longs,
									display_scales, others);

		result->scale = scale;
		if (nothers == 0)
			result->bits = count_magnitude_bits(result->longs, count);
		else
			scale = decode_others(frame, in, others, nothers, display_scales,
								  result);
	} while (scale > result->scale);

	if (display_scales[0] != scale ||
		memcmp(display_scales, display_scales + 1, count - 1) != 0)
		result->display_scales = display_scales;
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
