/*
 * decimal.c
 *	  Converting one numeric to a scaled integer, and back.
 */
#include "postgres.h"

#include "base/numeric_layout.h"
#include "expr/decimal.h"
#include "keys/key_form.h"

/* Enough for any WideInt, with a partly used digit at each end. */
#define MAX_DIGITS 12

#define MAX_INT64_EXPONENT 18

/* 10^exponent, for an exponent from 0 to MAX_DECIMAL_SCALE. */
WideInt
power_of_ten(int exponent)
{
	static const int64 powers[MAX_INT64_EXPONENT + 1] = {
		INT64CONST(1),
		INT64CONST(10),
		INT64CONST(100),
		INT64CONST(1000),
		INT64CONST(10000),
		INT64CONST(100000),
		INT64CONST(1000000),
		INT64CONST(10000000),
		INT64CONST(100000000),
		INT64CONST(1000000000),
		INT64CONST(10000000000),
		INT64CONST(100000000000),
		INT64CONST(1000000000000),
		INT64CONST(10000000000000),
		INT64CONST(100000000000000),
		INT64CONST(1000000000000000),
		INT64CONST(10000000000000000),
		INT64CONST(100000000000000000),
		INT64CONST(1000000000000000000)};
	WideInt power = 1;

	Assert(exponent >= 0 && exponent <= MAX_DECIMAL_SCALE);
	for (; exponent > MAX_INT64_EXPONENT; exponent -= MAX_INT64_EXPONENT)
		power *= powers[MAX_INT64_EXPONENT];
	return power * powers[exponent];
}

/* Divide by "base" and return the remainder's magnitude. */
static pg_attribute_always_inline int
take_digit(WideInt *value, int base)
{
	int remainder;

	/* A division of 128 bits is a slow library call. */
	if (*value == (int64) *value)
	{
		remainder = (int) ((int64) *value % base);
		*value = (int64) *value / base;
	}
	else
	{
		remainder = (int) (*value % base);
		*value /= base;
	}
	return abs(remainder);
}

/* Write a numeric's header and digits to "data", and return their bytes. */
static pg_attribute_always_inline Size
write_numeric(WideInt value, int scale, int display_scale, char *data)
{
	const int odd_decimals = scale % DECIMALS_PER_DIGIT;
	uint16 words[MAX_DIGITS + 1];
	uint16 *end = words + lengthof(words);
	uint16 *first = end;
	uint16 header = FORMAT_SHORT | (value < 0 ? SHORT_NEGATIVE : 0);
	int weight = -(scale / DECIMALS_PER_DIGIT) - 1;
	Size bytes;

	Assert(display_scale >= 0 && display_scale <= scale);
	Assert(scale <= MAX_DECIMAL_SCALE);
	if (odd_decimals > 0)
		*--first = take_digit(&value, (int) power_of_ten(odd_decimals)) *
				   (int) power_of_ten(DECIMALS_PER_DIGIT - odd_decimals);
	for (; value != 0; weight++)
		*--first = take_digit(&value, DIGIT_BASE);
	while (end > first && end[-1] == 0)
		end--;
	if (end == first)
		weight = 0;
	*--first = header | display_scale << SHORT_DISPLAY_SCALE_SHIFT |
			   (weight & SHORT_WEIGHT);

	bytes = (end - first) * sizeof(uint16);
	memcpy(data, first, bytes);
	return bytes;
}

/*
 * A palloc'd numeric for "value" units of 10^-scale.  The digits between
 * "display_scale" and "scale" must be zeros.
 */
Datum
decimal_to_datum(WideInt value, int scale, int display_scale)
{
	char data[(MAX_DIGITS + 1) * sizeof(uint16)];
	Size bytes = write_numeric(value, scale, display_scale, data);
	char *result = palloc(VARHDRSZ + bytes);

	SET_VARSIZE(result, VARHDRSZ + bytes);
	memcpy(VARDATA(result), data, bytes);
	return PointerGetDatum(result);
}

/*
 * The same in "room" of 16 bytes, with the short header that it has in a table.
 */
Datum
decimal_to_short_datum(int64 value, int scale, char *room)
{
	SET_VARSIZE_SHORT(room,
					  VARHDRSZ_SHORT + write_numeric(value, scale, scale,
													 room + VARHDRSZ_SHORT));
	return PointerGetDatum(room);
}

/*
 * Decode a numeric, at its own display scale.  Returns false for a misfit, and
 * for a toasted value.
 */
bool
decimal_from_datum(Datum numeric, WideInt *value, int *scale)
{
	const char *data = VARDATA_ANY(DatumGetPointer(numeric));
	WideInt sum = 0;
	uint32 header;
	bool is_short;
	int nwords;
	int exponent; /* of the next digit's unit, in the result */

	if (datum_is_toasted(numeric))
		return false;
	header = numeric_word(data, 0);
	is_short = (header & HEADER_FORMAT) == FORMAT_SHORT;
	nwords =
		(int) (VARSIZE_ANY_EXHDR(DatumGetPointer(numeric)) / sizeof(uint16));
	*scale = is_short ? short_display_scale(header)
					  : (int) (header & LONG_DISPLAY_SCALE);
	if ((header & HEADER_FORMAT) == FORMAT_SPECIAL ||
		*scale > MAX_DECIMAL_SCALE)
		return false;
	exponent = *scale +
			   DECIMALS_PER_DIGIT * (is_short ? short_weight(header)
											  : (int16) numeric_word(data, 1));

	if (exponent > MAX_DECIMAL_SCALE)
		return false;

	for (int n = is_short ? 1 : 2; n < nwords; n++)
	{
		uint32 digit = numeric_word(data, n);
		int decimals = DECIMALS_PER_DIGIT + Min(exponent, 0);

		/* The last digit may reach past the scale, with zeros. */
		if (decimals <= 0)
			return false;
		if (exponent < 0)
			digit /= (uint32) power_of_ten(-exponent);
		if (likely(sum < PG_INT64_MAX / DIGIT_BASE))
			sum = (int64) sum * (int64) power_of_ten(decimals) + digit;
		else if (decimal_shift_overflows(&sum, decimals) ||
				 wide_add_overflow(sum, digit, &sum))
			return false;
		exponent -= DECIMALS_PER_DIGIT;
	}

	/* Zero digits at the end are not stored. */
	exponent += DECIMALS_PER_DIGIT;
	if (exponent > 0 && sum != 0 && decimal_shift_overflows(&sum, exponent))
		return false;
	if (is_short ? (header & SHORT_NEGATIVE) != 0
				 : (header & HEADER_FORMAT) == FORMAT_LONG_NEGATIVE)
		sum = -sum;
	*value = sum;
	return true;
}
