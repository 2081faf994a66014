/*
 * decimal.h
 *	  Values of type numeric as scaled integers.
 *
 * A "decimal" is an integer that counts units of 10^-scale.  The decimals of a
 * batch share one scale, so that they can be added and compared as they are.
 * That scale is not visible in SQL.  The display scale is: 1.5 equals 1.50,
 * but prints differently.  It belongs to each value, and is never the larger
 * of the two.
 */
#ifndef HASHREL_DECIMAL_H
#define HASHREL_DECIMAL_H

#include "compat.h"

/* A WideInt has 128 bits if the compiler allows, and otherwise 64. */
#define WIDE_BITS ((int) sizeof(WideInt) * BITS_PER_BYTE)
#define MAX_DECIMAL_SCALE (WIDE_BITS == 128 ? 38 : 18)

/* One numeric for each row of a batch. */
typedef struct Decimals
{
	int scale; /* may differ from one batch to the next */
	int bits;  /* every magnitude is less than 2^bits */

	/* Exactly one of these is set.  NULLs and misfits are zero here. */
	const int64 *narrow;
	const WideInt *wide;

	const uint8 *display_scales; /* NULL if they all equal "scale" */
	const bool *isnull;			 /* NULL if no row is */

	/*
	 * A misfit is a value that is given as an ordinary Datum: NaN, an infinity
	 * or one with too many digits, but possibly any other.  It is not NULL.
	 */
	const bool *is_misfit; /* NULL if no row is */
	const Datum *misfits;
} Decimals;

extern WideInt power_of_ten(int exponent);
extern Datum decimal_to_datum(WideInt value, int scale, int display_scale);
extern Datum decimal_to_short_datum(int64 value, int scale, char *room);
extern bool decimal_from_datum(Datum numeric, WideInt *value, int *scale);

static inline WideInt
decimals_value(const Decimals *decimals, int i)
{
	return decimals->narrow != NULL ? decimals->narrow[i] : decimals->wide[i];
}

static inline int
decimals_display_scale(const Decimals *decimals, int i)
{
	return decimals->display_scales != NULL ? decimals->display_scales[i]
											: decimals->scale;
}

/* Multiply by 10^digits.  On overflow, returns true and spoils *value. */
static inline bool
decimal_shift_overflows(WideInt *value, int digits)
{
	return wide_mul_overflow(*value, power_of_ten(digits), value);
}

#endif
