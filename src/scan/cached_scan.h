/*
 * cached_scan.h
 *	  A sequential scan that takes what it can from the column cache.
 */
#ifndef HASHREL_SCAN_CACHED_SCAN_H
#define HASHREL_SCAN_CACHED_SCAN_H

#include "batch/source.h"
#include "cache/directory.h"
#include "filter/sieve.h"
#include "scan/page_scan.h"

typedef struct CachedScan CachedScan;

extern double cached_scan_share(const ScanState *node,
								const Bitmapset *attributes);
extern CachedScan *cached_scan_begin(PageScan *pages,
									 const Bitmapset *attributes, Sieve *sieve,
									 PageCounts *counts);
extern bool cached_scan_has_ranges(const CachedScan *self);
extern int cached_scan_next(CachedScan *self, HeapBatch *batch, int max_pages,
							Demand demand);
extern bool cached_scan_has_batch(const CachedScan *self);
extern PageScan *cached_scan_heap(CachedScan *self);
extern bool cached_scan_is_between_pages(CachedScan *self);
extern void cached_scan_end(CachedScan *self, bool is_complete);

/* These are the SourceOps for a batch from the cache. */
extern void cached_scan_read(CachedScan *self, int attribute,
							 const RowIndex *rows, int count, Vector *result);
extern Origin cached_scan_trace(CachedScan *self, int attribute,
								const RowIndex *rows, int count,
								uint32 *numbers);
extern int cached_scan_top_up(CachedScan *self, const RowIndex *rows,
							  int count);
extern TupleTableSlot *cached_scan_row_slot(CachedScan *self, RowIndex row);

#endif
