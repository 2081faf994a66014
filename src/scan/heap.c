/*
 * heap.c
 *	  A sequential scan of a heap table, a page at a time.
 *
 * The SeqScan stays in the plan and we drive its scan descriptor.  Fetching
 * the first tuple of a page makes core do all that matters for the page as a
 * whole: visibility, pruning, serialization checks, read-ahead, sharing the
 * blocks among workers.  We then take its list of visible tuples as a batch.
 * The columns of this source are the table's attributes.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "optimizer/optimizer.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "scan/deform.h"
#include "scan/lookahead.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

typedef struct HeapSource
{
	Source source;
	SeqScanState *node;
	HeapScanDesc scan;
	HeapTupleData tuple; /* what the scan slot points to */
	TupleBatch *batch;

} HeapSource;

static int
heap_next(Source *source, Demand demand)
{
	HeapSource *heap = (HeapSource *) source;
	ScanState *node = &heap->node->ss;
	HeapTupleHeader *tuples = heap->batch->tuples;
	HeapScanDesc scan;
	Page page;
	int count;

	/* A parallel scan has been given its descriptor by now. */
	if (node->ss_currentScanDesc == NULL)
		node->ss_currentScanDesc = table_beginscan(
			node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);

	/* These overlap with the search for the buffer, which is slow too. */
	lookahead_burst(8);
	if (!table_scan_getnextslot(node->ss_currentScanDesc, ForwardScanDirection,
								node->ss_ScanTupleSlot))
		return 0;

	scan = heap->scan = (HeapScanDesc) node->ss_currentScanDesc;
	Assert(scan->rs_base.rs_flags & SO_ALLOW_PAGEMODE);
	Assert(scan->rs_cindex == 0);
	page = BufferGetPage(scan->rs_cbuf);
	count = scan->rs_ntuples;
	for (int i = 0; i < count; i++)
	{
		ItemId item = PageGetItemId(page, scan->rs_vistuples[i]);

		tuples[i] = (HeapTupleHeader) PageGetItem(page, item);
		prefetch((char *) tuples[i] + offsetof(HeapTupleHeaderData, t_hoff));
	}

	/* The next fetch finds the page used up. */
	scan->rs_cindex = count - 1;
	count_heap_rows_read(node->ss_currentRelation, count - 1);
	lookahead_aim(scan->rs_cbuf);
	tuple_batch_begin(heap->batch, count);
	return count;
}

static void
heap_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	tuple_batch_read(((HeapSource *) source)->batch, column, rows, count,
					 result);
}

static TupleTableSlot *
heap_row_slot(Source *source, RowIndex row)
{
	HeapSource *heap = (HeapSource *) source;
	HeapScanDesc scan = heap->scan;
	OffsetNumber offset = scan->rs_vistuples[row];
	ItemId item = PageGetItemId(BufferGetPage(scan->rs_cbuf), offset);

	heap->tuple.t_data = heap->batch->tuples[row];
	heap->tuple.t_len = ItemIdGetLength(item);
	ItemPointerSet(&heap->tuple.t_self, scan->rs_cblock, offset);
	return ExecStoreBufferHeapTuple(
		&heap->tuple, heap->node->ss.ss_ScanTupleSlot, scan->rs_cbuf);
}

static int
heap_distance(Source *source, int column)
{
	return tuple_batch_distance(((HeapSource *) source)->batch, column);
}

static const SourceOps heap_ops = {.next = heap_next,
								   .read = heap_read,
								   .row_slot = heap_row_slot,
								   .distance = heap_distance};

/* Only with an MVCC snapshot does core list a page's visible tuples. */
bool
heap_source_can_read(const ScanState *node)
{
	return node->ss_currentRelation->rd_tableam == GetHeapamTableAmRoutine() &&
		   IsMVCCSnapshot(node->ps.state->es_snapshot) &&
		   !contain_volatile_functions((Node *) node->ps.plan->qual);
}

Source *
heap_source_create(ScanState *node)
{
	HeapSource *heap = palloc0(sizeof(HeapSource));
	Plan *plan = node->ps.plan;

	heap->source.ops = &heap_ops;
	heap->node = (SeqScanState *) node;
	heap->tuple.t_tableOid = RelationGetRelid(node->ss_currentRelation);
	heap->batch =
		tuple_batch_create(RelationGetDescr(node->ss_currentRelation));
	return stand_in_bypass(
		stand_in_create(&node->ps, &heap->source, plan->qual, true),
		plan->targetlist);
}
