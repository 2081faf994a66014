/*
 * range_reader.h
 *	  Finding, proving and filling the cached columns of each range.
 */
#ifndef HASHREL_SCAN_RANGE_READER_H
#define HASHREL_SCAN_RANGE_READER_H

#include "cache/directory.h"
#include "cache/validity.h"
#include "scan/fill_budget.h"

/* Fewer cached pages in a row would only make the batches short. */
#define MIN_CACHED_STRETCH 8

/* What may be done for the sake of a range. */
typedef enum RangeEffort
{
	EFFORT_NONE, /* no page of the table is read */
	EFFORT_TEST,
	EFFORT_FILL
} RangeEffort;

typedef struct RangeReader
{
	Relation table;
	BlockNumber nblocks;
	CacheUser *user;
	const Bitmapset *attributes; /* counting from zero */
	ColumnKey *keys;			 /* by attribute */
	BufferAccessStrategy strategy;
	FillBudget budget; /* the owner sets it, if it has ranges filled */
	MapCopy map;

	/* The current range. */
	PageSet usable;
	bool is_new;			  /* it has just been filled */
	const Segment **segments; /* by attribute; set if any page is usable */
} RangeReader;

extern RangeReader *range_reader_create(Relation table, BlockNumber nblocks,
										CacheUser *user,
										const Bitmapset *attributes);
extern void range_reader_open(RangeReader *reader, uint32 range,
							  RangeEffort effort);
extern double range_reader_sample(RangeReader *reader);

#endif
