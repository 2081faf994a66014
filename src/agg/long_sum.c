/*
 * long_sum.c
 *	  A running total of numerics of any size.
 *
 * Digits are added in place, and carries put off until one could overflow.
 * Core fails only if the final total is too large for a numeric, so a running
 * total may be larger.  It is a flat varlena, which can be copied and spilled;
 * a zero Datum stands for no input.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "agg/long_sum.h"
#include "base/numeric_layout.h"
#include "compat.h"

/* Two sums with so many terms each can be merged without overflow. */
#define MAX_TERMS 100000

/* Room for carries, above the largest term. */
#define SPARE_DIGITS 4

typedef struct LongSum
{
	int32 vl_len_;
	int32 weight; /* of the first digit */
	int32 terms;  /* no digit's magnitude exceeds terms * DIGIT_BASE */
	uint16 display_scale;
	uint16 special; /* the header of a NaN or an infinity, or zero */
	int32 digits[FLEXIBLE_ARRAY_MEMBER]; /* of either sign */
} LongSum;

static inline int
count_digits(const LongSum *sum)
{
	return (int) ((VARSIZE(sum) - sizeof(LongSum)) / sizeof(int32));
}

/* Make room for digits of the weights "highest" down to "lowest". */
static LongSum *
widen(LongSum *old, int highest, int lowest, MemoryContext memory)
{
	LongSum *sum;
	Size size;

	if (old != NULL)
	{
		int last = old->weight - count_digits(old) + 1;

		if (likely(highest <= old->weight && lowest >= last))
			return old;
		highest = Max(highest, old->weight);
		lowest = Min(lowest, last);
	}
	size = sizeof(LongSum) + (highest - lowest + 1) * sizeof(int32);
	sum = MemoryContextAllocZero(memory, size);
	if (old != NULL)
	{
		*sum = *old;
		memcpy(sum->digits + (highest - old->weight), old->digits,
			   count_digits(old) * sizeof(int32));
		pfree(old);
	}
	SET_VARSIZE(sum, size);
	sum->weight = highest;
	return sum;
}

static void
carry(LongSum *sum)
{
	for (int d = count_digits(sum) - 1; d > 0; d--)
	{
		sum->digits[d - 1] += sum->digits[d] / DIGIT_BASE;
		sum->digits[d] %= DIGIT_BASE;
	}
	sum->terms = 1;
}

/* Take note of all but the digits of what was just added. */
static Datum
count_in(LongSum *sum, int terms, int display_scale, uint16 special)
{
	sum->display_scale = Max(sum->display_scale, display_scale);
	if (special != 0)
		sum->special = sum->special == 0 || sum->special == special
						   ? special
						   : SPECIAL_NAN;
	if ((sum->terms += terms) > MAX_TERMS)
		carry(sum);
	return PointerGetDatum(sum);
}

/* Returns the new sum, which lives in "memory".  The old one may be freed. */
Datum
long_sum_add(Datum sum, Datum numeric, MemoryContext memory)
{
	const struct varlena *packed = PG_DETOAST_DATUM_PACKED(numeric);
	const char *data = VARDATA_ANY(packed);
	const uint32 header = numeric_word(data, 0);
	const bool is_short = (header & HEADER_FORMAT) == FORMAT_SHORT;
	const int first = is_short ? 1 : 2;
	const int ndigits =
		(int) (VARSIZE_ANY_EXHDR(packed) / sizeof(uint16)) - first;
	LongSum *self = (LongSum *) DatumGetPointer(sum);
	int32 *digits;
	int weight;
	int sign;

	if ((header & HEADER_FORMAT) == FORMAT_SPECIAL)
		return count_in(widen(self, 0, 0, memory), 0, 0, header & SPECIAL_KIND);
	weight = is_short ? short_weight(header) : (int16) numeric_word(data, 1);
	sign = (header & (is_short ? SHORT_NEGATIVE : FORMAT_LONG_NEGATIVE)) != 0
			   ? -1
			   : 1;
	self = widen(self, weight + SPARE_DIGITS, weight - ndigits + 1, memory);
	digits = self->digits + (self->weight - weight);
	for (int d = 0; d < ndigits; d++)
		digits[d] += sign * (int32) numeric_word(data, first + d);
	return count_in(self, 1,
					is_short ? short_display_scale(header)
							 : (int) (header & LONG_DISPLAY_SCALE),
					0);
}

/* As long_sum_add(), for another sum that has had input. */
Datum
long_sum_merge(Datum sum, Datum other, MemoryContext memory)
{
	const LongSum *added = (const LongSum *) DatumGetPointer(other);
	const int ndigits = count_digits(added);
	LongSum *self = widen((LongSum *) DatumGetPointer(sum), added->weight,
						  added->weight - ndigits + 1, memory);
	int32 *digits = self->digits + (self->weight - added->weight);

	for (int d = 0; d < ndigits; d++)
		digits[d] += added->digits[d];
	return count_in(self, added->terms, added->display_scale, added->special);
}

/* Turn the digits into those of the sum's magnitude.  Is the sum negative? */
static bool
take_sign(LongSum *sum)
{
	int sign = 0;
	int borrow = 0;

	carry(sum);
	for (int d = 0; d < count_digits(sum) && sign == 0; d++)
		sign = (sum->digits[d] > 0) - (sum->digits[d] < 0);
	for (int d = count_digits(sum) - 1; d >= 0; d--)
	{
		int digit = sign * sum->digits[d] - borrow;

		borrow = digit < 0;
		sum->digits[d] = digit + borrow * DIGIT_BASE;
	}
	return sign < 0;
}

/*
 * A sum that has had input, plus "numeric" unless that is a zero Datum.  The
 * sum stays as it is.  Fails as core does if the total is too large.
 */
Datum
long_sum_total(Datum sum, Datum numeric)
{
	Datum copy = long_sum_merge((Datum) 0, sum, CurrentMemoryContext);
	LongSum *self = (LongSum *) DatumGetPointer(
		numeric != (Datum) 0 ? long_sum_add(copy, numeric, CurrentMemoryContext)
							 : copy);
	bool is_negative = take_sign(self);
	struct varlena *total = palloc(VARSIZE(self));
	uint16 *words = (uint16 *) VARDATA(total);
	int nwords = 1;
	int first = 0;

	words[0] = self->special;
	if (self->special == 0)
	{
		while (first < count_digits(self) && self->digits[first] == 0)
			first++;
		if (first < count_digits(self) && self->weight - first > PG_INT16_MAX)
			ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
							errmsg("value overflows numeric format")));
		words[0] =
			self->display_scale | (is_negative ? FORMAT_LONG_NEGATIVE : 0);
		words[nwords++] =
			first < count_digits(self) ? (uint16) (self->weight - first) : 0;
		while (first < count_digits(self))
			words[nwords++] = (uint16) self->digits[first++];
	}
	SET_VARSIZE(total, VARHDRSZ + nwords * sizeof(uint16));

	/* This strips trailing zeros, and chooses the format. */
	return DirectFunctionCall2(numeric_add, PointerGetDatum(total),
							   NumericGetDatum(int64_to_numeric(0)));
}
