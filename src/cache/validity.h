/*
 * validity.h
 *	  Proving that a cached page still has the rows that a snapshot sees.
 */
#ifndef HASHREL_CACHE_VALIDITY_H
#define HASHREL_CACHE_VALIDITY_H

#include "storage/bufmgr.h"
#include "utils/snapshot.h"

#include "cache/range.h"

/*
 * One page of the visibility map, as it was at some moment while the snapshot
 * was held.
 */
typedef struct MapCopy
{
	bool is_made;
	BlockNumber number;
	XLogRecPtr lsn;
	uint8 bits[MAP_BYTES];
} MapCopy;

extern bool table_is_cacheable(Relation table, Snapshot snapshot);
extern PageSet find_visible_pages(MapCopy *map, Relation table, uint32 range,
								  int npages);
extern Buffer lock_if_all_visible(Relation table, BlockNumber block,
								  BufferAccessStrategy strategy,
								  XLogRecPtr *lsn);
extern bool passes_map_test(const RangeState *state, const MapCopy *map);
extern void run_page_test(RangeState *state, const RangePages *pages,
						  const MapCopy *map, Relation table, uint32 range,
						  BufferAccessStrategy strategy);

#endif
