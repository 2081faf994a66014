/*
 * range_reader.h
 *	  Finding, proving and filling the cached columns of each range.
 */
#ifndef HASHREL_SCAN_RANGE_READER_H
#define HASHREL_SCAN_RANGE_READER_H

#include "cache/directory.h"
#include "cache/validity.h"

/* Fewer cached pages in a row would only make the batches short. */
#define MIN_CACHED_STRETCH 8

typedef struct RangeReader
{
	Relation table;
	BlockNumber nblocks;
	CacheUser *user;
	const Bitmapset *attributes; /* counting from zero */
	ColumnKey *keys;			 /* by attribute */
	BufferAccessStrategy strategy;
	double credit; /* how many ranges may yet be filled */
	MapCopy map;

	/* The current range. */
	PageSet usable;
	const Segment **segments; /* by attribute; set if any page is usable */
} RangeReader;

extern RangeReader *range_reader_create(Relation table, BlockNumber nblocks,
										CacheUser *user,
										const Bitmapset *attributes);
extern void range_reader_open(RangeReader *reader, uint32 range, bool may_fill);
extern double range_reader_sample(RangeReader *reader);

#endif
