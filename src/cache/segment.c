/*
 * segment.c
 *	  Reading the rows of a segment.
 */
#include "postgres.h"

#include "base/bitset.h"
#include "cache/segment.h"
#include "compat.h"
#include "expr/decimal.h"

/* Remembering something for each code pays only if there are few. */
#define MAX_CODES 4096
#define MIN_ROWS_PER_CODE 4

static pg_attribute_always_inline uint64
distance_at(const void *distances, int width, Size row)
{
	return width == 1	? ((const uint8 *) distances)[row]
		   : width == 2 ? ((const uint16 *) distances)[row]
		   : width == 4 ? ((const uint32 *) distances)[row]
						: ((const uint64 *) distances)[row];
}

static pg_attribute_always_inline void
put_number(void *restrict out, int out_width, int i, uint64 number)
{
	if (out_width == sizeof(uint16))
		((uint16 *) out)[i] = (uint16) number;
	else if (out_width == sizeof(uint32))
		((uint32 *) out)[i] = (uint32) number;
	else
		((uint64 *) out)[i] = number;
}

static pg_attribute_always_inline void
widen(const Segment *segment, int width, SegmentRows rows, uint64 base,
	  void *restrict out, int out_width)
{
	const char *restrict distances =
		(const char *) segment + SEGMENT_HEADER_BYTES;

	if (rows.listed != NULL)
		for (int i = 0; i < rows.count; i++)
			put_number(out, out_width, i,
					   base + distance_at(distances, width, rows.listed[i]));
	else
		for (int i = 0; i < rows.count; i++)
			put_number(out, out_width, i,
					   base + distance_at(distances + (Size) rows.first * width,
										  width, i));
}

static pg_attribute_always_inline void
widen_any(const Segment *segment, SegmentRows rows, uint64 base,
		  void *restrict out, int out_width)
{
	if (segment->width == 1)
		widen(segment, 1, rows, base, out, out_width);
	else if (segment->width == 2)
		widen(segment, 2, rows, base, out, out_width);
	else if (segment->width == 4)
		widen(segment, 4, rows, base, out, out_width);
	else
		widen(segment, 8, rows, base, out, out_width);
}

/* Store "base" plus each row's distance, in integers of "out_width" bytes. */
static VECTORIZED void
read_numbers(const Segment *segment, SegmentRows rows, uint64 base,
			 void *restrict out, int out_width)
{
	if (out_width == sizeof(uint16))
		widen_any(segment, rows, base, out, sizeof(uint16));
	else if (out_width == sizeof(uint32))
		widen_any(segment, rows, base, out, sizeof(uint32));
	else
		widen_any(segment, rows, base, out, sizeof(uint64));
}

static inline bool
is_null(const Segment *segment, SegmentRows rows, int i)
{
	return bitset_test(
		(const uint64 *) ((const char *) segment + segment->nulls_at),
		rows.listed != NULL ? rows.listed[i] : rows.first + i);
}

/*
 * Put rows in "result", as the type that it wants if we can.  Decimals come
 * only as such.
 */
void
segment_read(const Segment *segment, SegmentRows rows, Vector *result)
{
	bool has_nulls = false;

	if (segment->form == SEGMENT_DICTIONARY)
	{
		const uint32 *entries =
			(const uint32 *) ((const char *) segment + segment->entries_at);
		uint32 codes[BATCH_ROWS];

		read_numbers(segment, rows, segment->least, codes, sizeof(uint32));
		for (int i = 0; i < rows.count; i++)
			result->values[i] =
				PointerGetDatum((const char *) segment + entries[codes[i]]);
	}
	else if (segment->form == SEGMENT_DECIMALS)
	{
		result->type = VECTOR_DECIMAL;
		result->scale = segment->scale;
		result->bits =
			pg_leftmost_one_pos64(
				Max(-segment->least, segment->least + (int64) segment->span) |
				1) +
			1;
		read_numbers(segment, rows, segment->least, result->int64s,
					 sizeof(int64));
	}
	else
	{
		result->type =
			result->wanted == VECTOR_INT16 || result->wanted == VECTOR_INT32
				? result->wanted
				: VECTOR_DATUM;
		read_numbers(segment, rows, segment->least, result->values,
					 result->type == VECTOR_INT16	? sizeof(int16)
					 : result->type == VECTOR_INT32 ? sizeof(int32)
													: sizeof(Datum));
	}

	vector_clear_nulls(result, rows.count);
	if (segment->nulls_at == 0)
		return;
	for (int i = 0; i < rows.count; i++)
		has_nulls |= result->isnull[i] = is_null(segment, rows, i);
	result->has_nulls = has_nulls;
}

/*
 * Turn a VECTOR_DECIMAL into the numerics that the table has.  Element i goes
 * to room[places[i]].
 */
void
segment_spell_decimals(const Segment *segment, Vector *decimals,
					   const RowIndex *places, int count, ShortNumeric *room)
{
	decimals->type = VECTOR_DATUM;
	for (int i = 0; i < count; i++)
		decimals->values[i] = decimal_to_short_datum(
			decimals->int64s[i], segment->scale, room[places[i]]);
}

/*
 * How many codes segment_read_codes() may give; zero if too many to be of use.
 */
uint32
segment_count_codes(const Segment *segment)
{
	return segment->span <
				   Min(MAX_CODES - 1, segment->nrows / MIN_ROWS_PER_CODE)
			   ? (uint32) segment->span + 1 + (segment->nulls_at != 0)
			   : 0;
}

/* Rows with the same code have the same value, to the byte. */
void
segment_read_codes(const Segment *segment, SegmentRows rows, uint32 *codes)
{
	read_numbers(segment, rows, 0, codes, sizeof(uint32));
	for (int i = 0; i < rows.count && segment->nulls_at != 0; i++)
		codes[i] =
			is_null(segment, rows, i) ? (uint32) segment->span + 1 : codes[i];
}
