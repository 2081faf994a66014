/*
 * decode.c
 *	  Turning a batch of numerics into scaled integers.
 *
 * Most amounts are "common": they have the short format, at most three digits
 * in base 10000, at most four decimals, and are less than 10^12.  Such a value
 * fits in a word as it is.  One loop fetches the words, and a second decodes
 * them with vector instructions.  The number of digits and the weight are hard
 * to predict, so no branch depends on them.  Other values go one by one.
 */
#include "postgres.h"

#include "base/numeric_layout.h"
#include "expr/kernels/kernels.h"

#define MAX_COMMON_SCALE DECIMALS_PER_DIGIT

static inline uint32
two_words(const char *data)
{
	return numeric_word(data, 0) | numeric_word(data, 1) << 16;
}

/*
 * A numeric's header in the low 16 bits and then its digits, or zero if it has
 * more than three.
 */
static pg_attribute_always_inline uint64
fetch_word(const char *varlena)
{
	static const char zeros[3 * sizeof(uint16)] = {0};
	const char *data = varlena + VARHDRSZ_SHORT;
	Size digit_bytes = VARSIZE_1B(varlena) - VARHDRSZ_SHORT - sizeof(uint16);
	uintptr_t has_digits;
	const char *from;

	if (unlikely(!VARATT_IS_1B(varlena)))
	{
		if (!VARATT_IS_4B_U(varlena))
			return 0;
		data = varlena + VARHDRSZ;
		digit_bytes = VARSIZE_4B(varlena) - VARHDRSZ - sizeof(uint16);
	}
	if (unlikely(digit_bytes > 3 * sizeof(uint16))) /* or a toast pointer */
		return 0;

	/* Two loads that may overlap cover any length, and never pass the end. */
	has_digits = -(uintptr_t) (digit_bytes > 0);
	from = (const char *) (((uintptr_t) data & has_digits) |
						   ((uintptr_t) (zeros + 2) & ~has_digits));
	return numeric_word(data, 0) | two_words(from) |
		   (uint64) two_words(from + digit_bytes - 2)
			   << ((digit_bytes - 2) * BITS_PER_BYTE & 63);
}

static VECTORIZED void
fetch_words(const Datum *in, const bool *absent, int count, int scale,
			uint64 *words)
{
	const uint64 zero = FORMAT_SHORT | scale << SHORT_DISPLAY_SCALE_SHIFT;

	if (absent == NULL)
		for (int i = 0; i < count; i++)
			words[i] = fetch_word(DatumGetPointer(in[i]));
	else
		for (int i = 0; i < count; i++)
			words[i] = absent[i] ? zero : fetch_word(DatumGetPointer(in[i]));
}

/* Turn words into values.  Those that are not common are flagged, and zero. */
static VECTORIZED void
decode_words(const uint64 *words, int count, int scale, int64 *restrict out,
			 uint8 *restrict display_scales, uint8 *restrict uncommon)
{
	const uint32 unit = (uint32) power_of_ten(scale);

	/* "reciprocal" and a shift divide a digit by 10^(4 - scale), if exact. */
	const uint32 reciprocal = (unit << 16) / DIGIT_BASE + (scale < 4);

	for (int i = 0; i < count; i++)
	{
		const uint32 low = (uint32) words[i];
		const uint32 high = (uint32) (words[i] >> 32);
		const uint32 first = low >> 16;
		const uint32 second = high & 0xFFFF;
		const uint32 third = high >> 16;
		const int32 weight = short_weight(low);
		const int32 display_scale = short_display_scale(low);
		const uint32 common =
			-(uint32) (((low & HEADER_FORMAT) == FORMAT_SHORT) &
					   (display_scale <= scale) & (weight <= 2));
		const uint32 at_2 = -(uint32) (weight == 2) & common;
		const uint32 at_1 = -(uint32) (weight == 1) & common;
		const uint32 at_0 = -(uint32) (weight == 0) & common;
		const uint32 below = -(uint32) (weight == -1) & common;
		const int32 sign = -(int32) ((low & SHORT_NEGATIVE) != 0);

		/* The digits before the units, the units, and the decimals. */
		int32 above =
			(int32) (((first * DIGIT_BASE + second) & at_2) | (first & at_1));
		uint32 units = (third & at_2) | (second & at_1) | (first & at_0);
		uint32 decimals = (third & at_1) | (second & at_0) | (first & below);
		int32 rest = (int32) (units * unit + (decimals * reciprocal >> 16));

		out[i] = (int64) ((above ^ sign) - sign) * (int32) (unit * DIGIT_BASE) +
				 ((rest ^ sign) - sign);
		display_scales[i] = (display_scale & common) | (scale & ~common);
		uncommon[i] = ~common & 1;
	}
}

/*
 * Decode the common values.  Returns flags for the other rows, whose lanes are
 * zero, or NULL if there are none.
 */
static const bool *
decode_common(Frame *frame, const Values *datums, uint8 *display_scales,
			  Values *result)
{
	const bool *absent = values_absent(frame, datums);
	const int count = frame->count;
	uint64 *words;
	bool *uncommon;

	if (result->scale > MAX_COMMON_SCALE)
	{
		memset(result->longs, 0, count * sizeof(int64));
		memset(display_scales, result->scale, count);
		return flags_and_not(frame, frame_flags(frame, true), absent);
	}
	words = frame_array(frame, uint64);
	uncommon = frame_array(frame, bool);
	fetch_words(datums->datums, absent, count, result->scale, words);
	decode_words(words, count, result->scale, result->longs, display_scales,
				 (uint8 *) uncommon);
	return flags_if_any(uncommon, count);
}

/*
 * Decode the flagged rows.  If one needs a larger scale than the result's, that
 * is returned, and the result is not changed.
 */
static int
decode_uncommon(Frame *frame, const Datum *in, const bool *flags,
				uint8 *display_scales, Values *result)
{
	RowIndex *rows = frame_array(frame, RowIndex);
	int count = flags_select(flags, frame->count, rows);
	WideInt *decoded = frame_array(frame, WideInt);
	bool *misfits = frame_flags(frame, false);
	int largest = result->scale;

	for (int n = 0; n < count; n++)
	{
		int scale;

		misfits[rows[n]] =
			!decimal_from_datum(in[rows[n]], &decoded[n], &scale);
		if (!misfits[rows[n]])
		{
			display_scales[rows[n]] = scale;
			largest = Max(largest, scale);
		}
	}
	if (largest > result->scale)
		return largest;

	for (int n = 0; n < count; n++)
	{
		int i = rows[n];

		if (!misfits[i] && display_scales[i] < largest)
			misfits[i] = decimal_shift_overflows(&decoded[n],
												 largest - display_scales[i]);
		if (misfits[i])
			continue;
		if (decoded[n] > PG_INT64_MAX || decoded[n] < -PG_INT64_MAX)
			widen_decimals(frame, result);
		if (result->lane == LANE_WIDE)
			result->wides[i] = decoded[n];
		else
			result->longs[i] = (int64) decoded[n];
	}
	values_unsettle(frame, result, misfits);
	return largest;
}

static int
first_scale(const Values *datums, int count)
{
	WideInt value;
	int scale;

	for (int i = 0; i < count; i++)
		if (!flagged(datums->isnull, i) && !flagged(datums->unsettled, i))
			return decimal_from_datum(datums->datums[i], &value, &scale) ? scale
																		 : 0;
	return 0;
}

/*
 * Fill in "result", which is as a strict kernel gets it.  Its scale is the
 * largest display scale.  Misfits are left unsettled.
 */
void
decode_numerics(Frame *frame, const Values *datums, Values *result)
{
	uint8 *display_scales = frame_array(frame, uint8);
	int scale = first_scale(datums, frame->count);

	/*
	 * The first row's scale is usually every row's.  If not, this runs twice.
	 */
	do
	{
		const bool *uncommon;

		result->scale = scale;
		uncommon = decode_common(frame, datums, display_scales, result);
		if (uncommon != NULL)
			scale = decode_uncommon(frame, datums->datums, uncommon,
									display_scales, result);
	} while (scale > result->scale);

	if (result->lane == LANE_WIDE)
		narrow_decimals(frame, result);
	else
		result->bits = count_magnitude_bits(result->longs, frame->count);
	if (display_scales[0] != scale ||
		memcmp(display_scales, display_scales + 1, frame->count - 1) != 0)
		result->display_scales = display_scales;
}
