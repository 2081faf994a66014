/*
 * page_scan.h
 *	  Taking the tuples of a sequential scan a page at a time.
 */
#ifndef HASHREL_PAGE_SCAN_H
#define HASHREL_PAGE_SCAN_H

#include "nodes/execnodes.h"

#include "pg/heap_state.h"
#include "scan/heap_batch.h"

/* What the participants of a parallel scan agree on; see access_choice.c. */
typedef struct AccessChoice
{
	pg_atomic_uint32 way;
	pg_atomic_uint32 reading; /* how a scan gets its pages; see cached_scan.c */
	pg_atomic_uint32 next_stretch; /* of the keys, or else the next range */

} AccessChoice;

typedef struct PageScan
{
	ScanState *node;
	AccessChoice *choice; /* if it is a parallel scan */
	TableScanDesc
		stretches; /* if set, it is read in place of the node's descriptor */
	BlockNumber
		read_elsewhere; /* the blocks before this have been dealt with */
	ScanPage page;
	int next_tuple; /* of "page" */
	bool started;
	bool finished;
} PageScan;

extern void page_scan_fill(PageScan *scan, HeapBatch *batch, int max_pages);
extern bool page_scan_has_read(const PageScan *scan, BlockNumber block);
extern bool page_scan_is_parallel(const PageScan *scan);
extern BlockNumber page_scan_count_blocks(const PageScan *scan);
extern PageScan page_scan_for_stretches(const PageScan *whole);
extern void page_scan_aim(PageScan *scan, BlockNumber first, BlockNumber count);
extern void page_scan_end_stretches(PageScan *scan);

#endif
