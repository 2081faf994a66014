/*
 * heap.c
 *	  A SeqScan of a heap table as a source.
 *
 * The columns of this source are the table's attributes.  Its rows come from
 * page_scan.c.
 *
 * Nothing large is allocated before the first batch or kept after the last,
 * since an Append may have thousands of these and reads one at a time.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/bufmgr.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/infallible.h"
#include "scan/page_scan.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

/* All backends must be able to pin a batch for this many scans at once. */
#define SCANS_PER_BACKEND 4

typedef struct HeapSource
{
	Source source;
	ScanState *node;
	PageScan pages;
	int batch_pages; /* grows while the consumer keeps asking */

	MemoryContext memory; /* NULL unless there is a batch */
	HeapBatch *batch;
	HeapTupleData tuple; /* what the scan slot points to */
} HeapSource;

/* The attributes that the node uses, counting from zero. */
static Bitmapset *
used_attributes(const ScanState *node)
{
	const Scan *plan = (const Scan *) node->ps.plan;
	Bitmapset *offset = NULL;
	Bitmapset *used = NULL;

	pull_varattnos((Node *) plan->plan.targetlist, plan->scanrelid, &offset);
	pull_varattnos((Node *) plan->plan.qual, plan->scanrelid, &offset);
	for (int m = -FirstLowInvalidHeapAttributeNumber;
		 (m = bms_next_member(offset, m)) >= 0;)
		used = bms_add_member(used, m + FirstLowInvalidHeapAttributeNumber - 1);
	return used;
}

static int
allowed_pins(Relation table)
{
	int share = RelationUsesLocalBuffers(table) ? num_temp_buffers / 8
												: NBuffers / MaxBackends;

	return Max(Min(share / SCANS_PER_BACKEND, MAX_BATCH_PINS), 1);
}

static void
allocate_batch(HeapSource *heap)
{
	Relation table = heap->node->ss_currentRelation;
	MemoryContext caller;

	heap->memory =
		AllocSetContextCreate(GetMemoryChunkContext(heap), "hashrel heap scan",
							  ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(heap->memory);
	heap->batch =
		heap_batch_create(RelationGetDescr(table), used_attributes(heap->node),
						  allowed_pins(table));
	MemoryContextSwitchTo(caller);
}

static void
free_batch(HeapSource *heap)
{
	if (heap->memory == NULL)
		return;
	ExecClearTuple(heap->node->ss_ScanTupleSlot);
	heap_batch_clear(heap->batch);
	MemoryContextDelete(heap->memory);
	heap->memory = NULL;
}

static int
heap_next(Source *source, Demand demand)
{
	HeapSource *heap = (HeapSource *) source;

	if (heap->memory == NULL)
		allocate_batch(heap);
	heap_batch_clear(heap->batch);

	/* Under a LIMIT, read few pages that turn out not to be needed. */
	heap->batch_pages = demand == DEMAND_ALL_ROWS
							? MAX_BATCH_PINS
							: Min(heap->batch_pages + 1, MAX_BATCH_PINS);
	page_scan_fill(&heap->pages, heap->batch, heap->batch_pages);
	if (heap->batch->tuples->count > 0)
		return heap->batch->tuples->count;
	free_batch(heap);
	return 0;
}

static int
heap_top_up(Source *source, const RowIndex *rows, int count)
{
	HeapSource *heap = (HeapSource *) source;

	heap_batch_keep(heap->batch, rows, count);
	page_scan_fill(&heap->pages, heap->batch, MAX_BATCH_PINS);
	return heap->batch->tuples->count;
}

static void
heap_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	tuple_batch_read(((HeapSource *) source)->batch->tuples, column, rows,
					 count, result);
}

static void
heap_reset(Source *source)
{
	HeapSource *heap = (HeapSource *) source;

	free_batch(heap);
	heap->pages = (PageScan){heap->node};
	heap->batch_pages = 0;
}

/*
 * The node's expressions were compiled for its own slot.  Core stores a tuple
 * there only with a buffer to pin, or by copying it, and we need neither.
 */
static TupleTableSlot *
heap_row_slot(Source *source, RowIndex row)
{
	HeapSource *heap = (HeapSource *) source;
	TupleTableSlot *slot = ExecClearTuple(heap->node->ss_ScanTupleSlot);

	Assert(TTS_IS_BUFFERTUPLE(slot));
	heap_batch_get(heap->batch, row, &heap->tuple);
	heap->tuple.t_tableOid = RelationGetRelid(heap->node->ss_currentRelation);
	((BufferHeapTupleTableSlot *) slot)->base.tuple = &heap->tuple;
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_tid = heap->tuple.t_self;
	slot->tts_tableOid = heap->tuple.t_tableOid;
	return slot;
}

static int
heap_distance(Source *source, int column)
{
	return attribute_distance(
		RelationGetDescr(((HeapSource *) source)->node->ss_currentRelation),
		column);
}

static const SourceOps heap_ops = {.next = heap_next,
								   .read = heap_read,
								   .reset = heap_reset,
								   .top_up = heap_top_up,
								   .row_slot = heap_row_slot,
								   .distance = heap_distance};

/* Only with an MVCC snapshot does core list a page's visible tuples. */
bool
heap_source_can_read(const ScanState *node)
{
	return node->ss_currentRelation->rd_tableam == GetHeapamTableAmRoutine() &&
		   IsMVCCSnapshot(node->ps.state->es_snapshot) &&
		   !expression_is_volatile((Node *) node->ps.plan->qual,
								   node->ps.state->es_plannedstmt->subplans);
}

Source *
heap_source_create(ScanState *node)
{
	HeapSource *heap = palloc0(sizeof(HeapSource));
	Plan *plan = node->ps.plan;

	heap->source.ops = &heap_ops;
	heap->node = node;
	heap_reset(&heap->source);
	return stand_in_bypass(
		stand_in_create(&node->ps, &heap->source, plan->qual, true),
		plan->targetlist);
}
