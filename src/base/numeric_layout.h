/*
 * numeric_layout.h
 *	  How PostgreSQL stores a numeric.
 *
 * Core keeps these definitions to itself, but pg_upgrade depends on them, so
 * they do not change.  The varlena begins with a 16-bit header.  The long
 * format has a 16-bit weight after that.  Then come the digits, in base 10000,
 * of which the first counts units of 10000^weight.  There are no zero digits at
 * either end, so zero has no digits.  None of this need be aligned.
 */
#ifndef HASHREL_NUMERIC_LAYOUT_H
#define HASHREL_NUMERIC_LAYOUT_H

#define DIGIT_BASE 10000
#define DECIMALS_PER_DIGIT 4

#define HEADER_FORMAT 0xC000
#define FORMAT_LONG_NEGATIVE 0x4000
#define FORMAT_SHORT 0x8000
#define FORMAT_SPECIAL 0xC000 /* NaN or an infinity */
#define SPECIAL_KIND 0xF000	  /* tells NaN and the infinities apart */
#define SPECIAL_NAN 0xC000
#define SPECIAL_MINUS_INFINITY 0xF000

#define LONG_DISPLAY_SCALE 0x3FFF
#define SHORT_NEGATIVE 0x2000
#define SHORT_DISPLAY_SCALE 0x1F80
#define SHORT_DISPLAY_SCALE_SHIFT 7
#define SHORT_WEIGHT 0x007F /* signed */

/* The n'th 16-bit word of a numeric's data. */
static inline uint32
numeric_word(const char *data, Size n)
{
	uint16 word;

	memcpy(&word, data + n * sizeof(word), sizeof(word));
	return word;
}

static inline int
short_display_scale(uint32 header)
{
	return (int) (header & SHORT_DISPLAY_SCALE) >> SHORT_DISPLAY_SCALE_SHIFT;
}

static inline int
short_weight(uint32 header)
{
	return (int) ((header & SHORT_WEIGHT) ^ 0x40) - 0x40;
}

#endif
