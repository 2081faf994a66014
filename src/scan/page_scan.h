/*
 * page_scan.h
 *	  Taking the tuples of a sequential scan a page at a time.
 */
#ifndef HASHREL_PAGE_SCAN_H
#define HASHREL_PAGE_SCAN_H

#include "nodes/execnodes.h"

#include "scan/heap_batch.h"

typedef struct PageScan
{
	ScanState *node;
	int next_tuple; /* among the visible ones of the current page */
	int ntuples;
	bool started;
	bool finished;
} PageScan;

extern void page_scan_fill(PageScan *scan, HeapBatch *batch, int max_pages);
extern bool page_scan_has_read(const PageScan *scan, BlockNumber block);

#endif
