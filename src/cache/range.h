/*
 * range.h
 *	  The pages of a table that are cached together, and their keys.
 */
#ifndef HASHREL_CACHE_RANGE_H
#define HASHREL_CACHE_RANGE_H

#include "access/xlogdefs.h"
#include "storage/block.h"
#include "storage/bufpage.h"
#include "utils/rel.h"

#include "base/bitset.h"

#define RANGE_PAGES 256

/*
 * The visibility map has two bits for each page.  No range lies in two of its
 * pages.
 */
#define MAP_BYTES (BLCKSZ - MAXALIGN(SizeOfPageHeaderData))
#define PAGES_PER_MAP_PAGE (MAP_BYTES * BITS_PER_BYTE / 2)
#define RANGES_PER_MAP_PAGE \
	((PAGES_PER_MAP_PAGE + RANGE_PAGES - 1) / RANGE_PAGES)

typedef struct TableKey
{
	Oid database;
	Oid table;
	Oid tablespace;
	Oid file;
} TableKey;

typedef struct ColumnKey
{
	int attribute; /* counting from zero */
	Oid type;
	uint64
		missing; /* a hash of what rows have that are older than the column */
} ColumnKey;

/* Some of a range's pages. */
typedef struct PageSet
{
	uint64 words[RANGE_PAGES / 64];
} PageSet;

/* What a range's segments were made from.  It never changes. */
typedef struct RangePages
{
	PageSet filled;
	XLogRecPtr lsns[RANGE_PAGES];
	uint32 first_rows[RANGE_PAGES + 1];
} RangePages;

/* What readers have since found out.  It is read and written as a whole. */
typedef struct RangeState
{
	PageSet stale; /* only grows */
	XLogRecPtr
		stamp; /* an LSN of the map at which all other pages were unchanged */
} RangeState;

static inline uint64
range_first_block(uint32 range)
{
	return (uint64) (range / RANGES_PER_MAP_PAGE) * PAGES_PER_MAP_PAGE +
		   range % RANGES_PER_MAP_PAGE * RANGE_PAGES;
}

/* How many pages a range has in a table of "nblocks". */
static inline int
range_length(uint32 range, BlockNumber nblocks)
{
	return (int) (Min(range_first_block(range + 1), nblocks) -
				  Min(range_first_block(range), nblocks));
}

static inline int
page_set_count(PageSet set)
{
	return (int) pg_popcount((const char *) set.words, sizeof(set.words));
}

static inline PageSet
page_set_minus(PageSet a, PageSet b)
{
	for (size_t w = 0; w < lengthof(a.words); w++)
		a.words[w] &= ~b.words[w];
	return a;
}

/* The place of a key in an array, or -1. */
static inline int
find_column_key(const ColumnKey *keys, int count, ColumnKey key)
{
	while (count-- > 0 && memcmp(&keys[count], &key, sizeof(ColumnKey)) != 0)
		;
	return count;
}

#endif
