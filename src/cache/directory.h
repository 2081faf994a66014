/*
 * directory.h
 *	  Which tables have been read, and which of their ranges are cached.
 */
#ifndef HASHREL_CACHE_DIRECTORY_H
#define HASHREL_CACHE_DIRECTORY_H

#include "lib/ilist.h"
#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"

#include "cache/area.h"
#include "cache/range.h"
#include "cache/segment.h"

#define MAX_CACHED_COLUMNS 200

typedef struct CachedRange CachedRange;

/*
 * One scan's use of the cache.  It ends at the latest with the memory that it
 * is in.
 */
typedef struct CacheUser
{
	CacheArea *area; /* NULL once it has ended */
	TableKey table;
	uint64 began;		 /* by the cache's clock */
	uint64 spares_since; /* what has been used since is not evicted for us */

	/* The range that we have pinned, and its state and columns at that time. */
	CachedRange *range;
	const RangePages *pages;
	RangeState state;
	int ncolumns;
	ColumnKey keys[MAX_CACHED_COLUMNS];
	const Segment *segments[MAX_CACHED_COLUMNS];

	dlist_node link;
	MemoryContextCallback freed;
} CacheUser;

/* Segments that have been made in a backend's memory. */
typedef struct FilledRange
{
	RangePages pages;
	XLogRecPtr stamp;
	int ncolumns;
	ColumnKey keys[MAX_CACHED_COLUMNS];
	Segment *segments[MAX_CACHED_COLUMNS];
} FilledRange;

/* How a scan has come by its pages. */
typedef struct PageCounts
{
	int64 cached;
	int64 skipped;
	int64 from_heap;
} PageCounts;

/* For the view. */
typedef struct RangeSummary
{
	TableKey table;
	int filled_pages;
	int stale_pages; /* among those */
	int64 bytes;
	Bitmapset *attributes;
	PageCounts reads; /* of the whole table */
} RangeSummary;

extern CacheUser *cache_enter(Relation table);
extern void cache_leave(CacheUser *user);
extern bool cache_admits(CacheUser *user, const Bitmapset *attributes);
extern void cache_note_full_scan(CacheUser *user, const Bitmapset *attributes);
extern void cache_count_pages(CacheUser *user, PageCounts counts);
extern void cache_deposit(CacheUser *user, double time);
extern bool cache_withdraw(CacheUser *user, double time);
extern bool cache_make_room(CacheUser *user, Size bytes);
extern bool cache_pin(CacheUser *user, uint32 number);
extern void cache_note_state(CacheUser *user);
extern bool cache_publish(CacheUser *user, uint32 number,
						  const FilledRange *filled);
extern void cache_clear(CacheArea *area);
extern List *cache_list_ranges(CacheArea *area);

static inline void
page_counts_add(PageCounts *total, PageCounts part)
{
	total->cached += part.cached;
	total->skipped += part.skipped;
	total->from_heap += part.from_heap;
}

#endif
