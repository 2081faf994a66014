/*
 * heap_batch.h
 *	  A batch of heap tuples, and keeping them alive.
 */
#ifndef HASHREL_HEAP_BATCH_H
#define HASHREL_HEAP_BATCH_H

#include "storage/buf.h"

#include "scan/deform.h"

#define MAX_BATCH_PINS 16

/* Which buffers a batch's pages are in. */
typedef enum PinPool
{
	PINS_SHARED,
	PINS_LOCAL,
	PINS_NONE /* it has only copies */
} PinPool;

/* Consecutive rows of the batch that lie in one pinned page. */
typedef struct PinnedPage
{
	Buffer buffer;
	BlockNumber block;
	int first_row;
} PinnedPage;

/* The rows that are copies come before those that lie in pages. */
typedef struct HeapBatch
{
	TupleBatch *tuples;

	int ncopies;
	HeapTuple *copies;
	Size copied_bytes;
	MemoryContext copy_memory;

	int npages;
	int max_pages;
	PinPool pool;
	MemoryContextCallback freed;
	PinnedPage pages[MAX_BATCH_PINS];
	OffsetNumber *items; /* by row */
} HeapBatch;

extern HeapBatch *heap_batch_create(TupleDesc descriptor,
									const Bitmapset *attributes, int max_rows,
									PinPool pool);
extern void heap_batch_clear(HeapBatch *batch);
extern bool heap_batch_has_room(const HeapBatch *batch);
extern int heap_batch_add_page(HeapBatch *batch, Buffer buffer,
							   BlockNumber block, const OffsetNumber *items,
							   int count);
extern void heap_batch_add_copy(HeapBatch *batch, HeapTuple tuple);
extern void heap_batch_keep(HeapBatch *batch, const RowIndex *rows, int count);
extern void heap_batch_get(const HeapBatch *batch, RowIndex row,
						   HeapTuple tuple);

#endif
