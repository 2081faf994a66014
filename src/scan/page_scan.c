/*
 * page_scan.c
 *	  Taking the tuples of a sequential scan a page at a time.
 *
 * The SeqScan stays in the plan and we drive its scan descriptor.  Fetching
 * the first tuple of a page makes core do all that matters for the page as a
 * whole: visibility, pruning, serialization checks, read-ahead, sharing the
 * blocks among workers.  We then take its list of visible tuples.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "storage/bufmgr.h"

#include "scan/lookahead.h"
#include "scan/page_scan.h"

/* How many of the blocks after the current one this process will read. */
static int
count_following_blocks(HeapScanDesc heap)
{
	BlockNumber count = heap->rs_nblocks - heap->rs_cblock - 1;

	if (heap->rs_base.rs_parallel != NULL)
		count =
			Min(count, heap->rs_parallelworkerdata->phsw_chunk_remaining + 1);
	return (int) Min(count, PG_INT32_MAX);
}

static bool
next_page(PageScan *scan)
{
	ScanState *node = scan->node;
	HeapScanDesc heap;

	/* A parallel scan has been given its descriptor by now. */
	if (node->ss_currentScanDesc == NULL)
		node->ss_currentScanDesc = table_beginscan(
			node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);
	heap = (HeapScanDesc) node->ss_currentScanDesc;

	/* These overlap with the search for the buffer, which is slow too. */
	lookahead_burst();

	/* Another fetch after the end would start the scan over. */
	scan->started = true;
	scan->finished = heap_getnext(&heap->rs_base, ForwardScanDirection) == NULL;
	if (scan->finished)
		return false;
	Assert(heap->rs_base.rs_flags & SO_ALLOW_PAGEMODE);
	Assert(heap->rs_cindex == 0);
	scan->next_tuple = 0;
	scan->ntuples = heap->rs_ntuples;

	/* The next fetch finds the page used up. */
	heap->rs_cindex = scan->ntuples - 1;
	count_heap_rows_read(node->ss_currentRelation, scan->ntuples - 1);
	lookahead_aim(heap->rs_cbuf, count_following_blocks(heap));
	return true;
}

/*
 * Add the rest of the current page to the batch, and then up to "max_pages"
 * more pages, as far as there is room.
 */
void
page_scan_fill(PageScan *scan, HeapBatch *batch, int max_pages)
{
	while (!scan->finished && heap_batch_has_room(batch))
	{
		HeapScanDesc heap;

		if (scan->next_tuple == scan->ntuples &&
			(max_pages-- == 0 || !next_page(scan)))
			break;
		heap = (HeapScanDesc) scan->node->ss_currentScanDesc;
		scan->next_tuple +=
			heap_batch_add_page(batch, heap->rs_cbuf, heap->rs_cblock,
								heap->rs_vistuples + scan->next_tuple,
								scan->ntuples - scan->next_tuple);
	}
}

/* Has a serial scan that is not finished got as far as this block? */
bool
page_scan_has_read(const PageScan *scan, BlockNumber block)
{
	HeapScanDesc heap = (HeapScanDesc) scan->node->ss_currentScanDesc;

	if (!scan->started)
		return false;
	Assert(!scan->finished && heap->rs_base.rs_parallel == NULL);

	/* A synchronized scan starts in the middle, and wraps around. */
	if (heap->rs_startblock <= heap->rs_cblock)
		return block >= heap->rs_startblock && block <= heap->rs_cblock;
	return block >= heap->rs_startblock || block <= heap->rs_cblock;
}
