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
	pg_atomic_uint32 next_stretch; /* of the keys, if they are looked up */
} AccessChoice;

typedef struct PageScan
{
	ScanState *node;
	AccessChoice *choice; /* if it is a parallel scan */
	ScanPage page;
	int next_tuple; /* of "page" */
	bool started;
	bool finished;
} PageScan;

extern void page_scan_fill(PageScan *scan, HeapBatch *batch, int max_pages);
extern bool page_scan_has_read(const PageScan *scan, BlockNumber block);

#endif
