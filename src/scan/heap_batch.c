/*
 * heap_batch.c
 *	  A batch of heap tuples, and keeping them alive.
 *
 * The tuples of a sequential scan are left in their pages, which stay pinned
 * while they are in the batch.  A tuple that would hold a pin nearly for
 * itself is copied instead: one found through an index, or one of the few that
 * have passed the scan's conditions.  So a batch can be filled from any number
 * of pages with a bounded number of pins.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "compat.h"
#include "scan/heap_batch.h"

/* A batch is full once its copies take this much. */
#define MAX_COPIED_BYTES (128 * 1024)

/* A backend's share of buffers must suffice for this many batches at once. */
#define BATCHES_PER_BACKEND 4

/*
 * The pins that this backend's batches may hold, beyond the one that core holds
 * for each scan anyway.  Open cursors keep theirs, and may be many.
 */
static int pins_granted[PINS_NONE + 1];

static void
return_pins(void *argument)
{
	const HeapBatch *batch = argument;

	pins_granted[batch->pool] -= batch->max_pages - 1;
	Assert(pins_granted[batch->pool] >= 0);
}

/*
 * Set how many pages the batch may pin.  It keeps that grant until the current
 * context is deleted, as it also is after an error.
 */
static void
grant_pins(HeapBatch *batch, PinPool pool)
{
	int share = pool == PINS_SHARED	 ? NBuffers / MaxBackends
				: pool == PINS_LOCAL ? num_temp_buffers / 16
									 : 0;
	int wanted = Min(share / BATCHES_PER_BACKEND, MAX_BATCH_PINS);

	batch->pool = pool;
	batch->max_pages = Max(Min(wanted, share - pins_granted[pool]), 1);
	pins_granted[pool] += batch->max_pages - 1;
	batch->freed = (MemoryContextCallback){return_pins, batch};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &batch->freed);
}

/* "attributes" may be read.  The batch lives in the current context. */
HeapBatch *
heap_batch_create(TupleDesc descriptor, const Bitmapset *attributes,
				  int max_rows, PinPool pool)
{
	HeapBatch *batch = palloc0(sizeof(HeapBatch));

	batch->tuples = tuple_batch_create(descriptor, attributes, max_rows);
	batch->copies = palloc(batch->tuples->capacity * sizeof(HeapTuple));
	batch->items = palloc(batch->tuples->capacity * sizeof(OffsetNumber));
	grant_pins(batch, pool);

	batch->copy_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel tuple copies", ALLOCSET_DEFAULT_SIZES);
	return batch;
}

static void
release_pages(HeapBatch *batch)
{
	while (batch->npages > 0)
		ReleaseBuffer(batch->pages[--batch->npages].buffer);
}

/* Drop all rows, and with them all pins. */
void
heap_batch_clear(HeapBatch *batch)
{
	release_pages(batch);
	tuple_batch_clear(batch->tuples);
	MemoryContextReset(batch->copy_memory);
	batch->ncopies = 0;
	batch->copied_bytes = 0;
}

/* Is the batch below all its limits: of rows, of pins and of copied bytes? */
bool
heap_batch_has_room(const HeapBatch *batch)
{
	return batch->tuples->count < batch->tuples->capacity &&
		   batch->npages < batch->max_pages &&
		   batch->copied_bytes < MAX_COPIED_BYTES;
}

/* Add tuples of a page that the caller has pinned.  Returns how many fitted. */
int
heap_batch_add_page(HeapBatch *batch, Buffer buffer, BlockNumber block,
					const OffsetNumber *items, int count)
{
	const int first = batch->tuples->count;
	HeapTupleHeader *tuples = batch->tuples->tuples + first;
	Page page = BufferGetPage(buffer);

	Assert(heap_batch_has_room(batch));
	count = Min(count, batch->tuples->capacity - first);
	IncrBufferRefCount(buffer);
	batch->pages[batch->npages++] = (PinnedPage){buffer, block, first};
	memcpy(batch->items + first, items, count * sizeof(OffsetNumber));
	for (int i = 0; i < count; i++)
	{
		tuples[i] =
			(HeapTupleHeader) PageGetItem(page, PageGetItemId(page, items[i]));
		prefetch((char *) tuples[i] + offsetof(HeapTupleHeaderData, t_hoff));
	}
	tuple_batch_extend(batch->tuples, count);
	return count;
}

static void
copy_to_row(HeapBatch *batch, HeapTuple tuple, int row)
{
	HeapTuple copy =
		MemoryContextAlloc(batch->copy_memory, HEAPTUPLESIZE + tuple->t_len);

	*copy = *tuple;
	copy->t_data =
		memcpy((char *) copy + HEAPTUPLESIZE, tuple->t_data, tuple->t_len);
	batch->copies[row] = copy;
	batch->copied_bytes += HEAPTUPLESIZE + tuple->t_len;
}

/* Add a copy of a tuple.  The batch must have room, and no pinned pages. */
void
heap_batch_add_copy(HeapBatch *batch, HeapTuple tuple)
{
	int row = batch->ncopies++;

	Assert(batch->npages == 0 && row == batch->tuples->count);
	copy_to_row(batch, tuple, row);
	batch->tuples->tuples[row] = batch->copies[row]->t_data;
	tuple_batch_extend(batch->tuples, 1);
}

/* Keep only the ascending "rows", which become the first, and drop all pins. */
void
heap_batch_keep(HeapBatch *batch, const RowIndex *rows, int count)
{
	TupleBatch *tuples = batch->tuples;

	for (int i = 0; i < count; i++)
	{
		HeapTupleData tuple;

		Assert(i == 0 || rows[i] > rows[i - 1]);
		if (rows[i] < batch->ncopies)
			batch->copies[i] = batch->copies[rows[i]];
		else
		{
			heap_batch_get(batch, rows[i], &tuple);
			copy_to_row(batch, &tuple, i);
		}
		tuples->tuples[i] = batch->copies[i]->t_data;
	}
	release_pages(batch);
	batch->ncopies = count;
	tuple_batch_clear(tuples);
	tuple_batch_extend(tuples, count);
}

/* Point "tuple" at a row.  Its t_tableOid is left to the caller. */
void
heap_batch_get(const HeapBatch *batch, RowIndex row, HeapTuple tuple)
{
	const PinnedPage *page = batch->pages;

	Assert(row < batch->tuples->count);
	if (row < batch->ncopies)
	{
		*tuple = *batch->copies[row];
		return;
	}
	for (int p = 1; p < batch->npages; p++)
		page += batch->pages[p].first_row <= row;
	tuple->t_data = batch->tuples->tuples[row];
	tuple->t_len = ItemIdGetLength(
		PageGetItemId(BufferGetPage(page->buffer), batch->items[row]));
	ItemPointerSet(&tuple->t_self, page->block, batch->items[row]);
}
