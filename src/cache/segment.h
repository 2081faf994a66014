/*
 * segment.h
 *	  One column of a range of pages, encoded.
 *
 * Each row has a number: its distance from the least, in as few bytes as will
 * do.  A segment never changes, and holds no address.
 */
#ifndef HASHREL_CACHE_SEGMENT_H
#define HASHREL_CACHE_SEGMENT_H

#include "catalog/pg_attribute.h"

#include "base/types.h"
#include "batch/vector.h"

/* What a row's number stands for. */
typedef enum SegmentForm
{
	SEGMENT_DATUMS,	   /* a value that is passed by value */
	SEGMENT_DECIMALS,  /* a numeric, in units of 10^-scale */
	SEGMENT_DICTIONARY /* the place of its bytes in a list */
} SegmentForm;

/*
 * The rows with the least and the greatest value, and one with a NULL if any
 * has.
 */
#define NUM_EXTREMES 3

typedef struct Segment
{
	uint32 size;
	uint32 nrows;
	SegmentForm form;
	int width; /* of a distance: 1, 2, 4 or 8 */
	int scale;
	int64 least;
	uint64 span; /* the greatest distance */

	bool has_extremes; /* the numbers are in the order of the values */
	uint32 extreme_rows[NUM_EXTREMES];

	/*
	 * Offsets from the segment's start.  The distances come right after this
	 * struct.
	 */
	uint32 nulls_at;   /* a bit for each row; zero if none is NULL */
	uint32 entries_at; /* the offset of each entry of a dictionary */
} Segment;

#define SEGMENT_HEADER_BYTES TYPEALIGN(sizeof(uint64), sizeof(Segment))

/* Some rows of a segment: those listed, or else consecutive ones. */
typedef struct SegmentRows
{
	const uint32 *listed;
	uint32 first;
	int count;
} SegmentRows;

/* Room for a numeric of a SEGMENT_DECIMALS. */
typedef char ShortNumeric[16];

/* segment.c */
extern void segment_read(const Segment *segment, SegmentRows rows,
						 Vector *result);
extern void segment_spell_decimals(const Segment *segment, Vector *decimals,
								   const RowIndex *places, int count,
								   ShortNumeric *room);
extern uint32 segment_count_codes(const Segment *segment);
extern void segment_read_codes(const Segment *segment, SegmentRows rows,
							   uint32 *codes);

/* encode.c */
typedef struct Encoder Encoder;

extern Encoder *encoder_create(Form_pg_attribute attribute);
extern void encoder_add(Encoder *self, const Vector *values, int count);
extern Segment *encoder_finish(Encoder *self);

#endif
