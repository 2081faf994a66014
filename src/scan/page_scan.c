/*
 * page_scan.c
 *	  Taking the tuples of a sequential scan a page at a time.
 *
 * The SeqScan stays in the plan and we drive its scan descriptor.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "storage/bufmgr.h"

#include "scan/lookahead.h"
#include "scan/page_scan.h"

static bool
next_page(PageScan *scan)
{
	ScanState *node = scan->node;

	/* A parallel scan has been given its descriptor by now. */
	if (node->ss_currentScanDesc == NULL)
		node->ss_currentScanDesc = table_beginscan(
			node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);

	/* The prefetches overlap with core's search for the buffer, also slow. */
	lookahead_burst();

	/* Another fetch after the end would start the scan over. */
	scan->started = true;
	scan->finished =
		!heap_scan_take_page(node->ss_currentScanDesc, &scan->page);
	if (scan->finished)
		return false;
	scan->next_tuple = 0;
	lookahead_aim(scan->page.buffer, scan->page.nfollowing);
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
		if (scan->next_tuple == scan->page.ntuples &&
			(max_pages-- == 0 || !next_page(scan)))
			break;
		scan->next_tuple +=
			heap_batch_add_page(batch, scan->page.buffer, scan->page.block,
								scan->page.tuples + scan->next_tuple,
								scan->page.ntuples - scan->next_tuple);
	}
}

/* Has a serial scan that is not finished got as far as this block? */
bool
page_scan_has_read(const PageScan *scan, BlockNumber block)
{
	Assert(!scan->finished);
	return scan->started &&
		   heap_scan_has_reached(scan->node->ss_currentScanDesc, block);
}
