/*
 * heap_state.h
 *	  What we read or change of a heap scan's and the buffers' own state.
 */
#ifndef HASHREL_HEAP_STATE_H
#define HASHREL_HEAP_STATE_H

#include "access/heapam.h"
#include "storage/buf_internals.h"

#define MAX_BUFFER_SEARCHES 8

/* A page that a scan has pinned, and the tuples on it that the scan can see. */
typedef struct ScanPage
{
	Buffer buffer;
	BlockNumber block;
	int ntuples;
	const OffsetNumber *tuples;
	int nfollowing; /* the blocks after it that this process will read */
} ScanPage;

extern bool heap_scan_take_page(TableScanDesc scan, ScanPage *page);
extern bool heap_scan_has_reached(TableScanDesc scan, BlockNumber block);
extern TupleTableSlot *slot_borrow_tuple(TupleTableSlot *slot, HeapTuple tuple);
extern BufferTag buffer_tag(Buffer buffer);
extern void find_cached_buffers(BufferTag first, int count, int *found);

#endif
