/*
 * page_scan.c
 *	  Taking the tuples of a sequential scan a page at a time.
 *
 * The SeqScan stays in the plan and we drive its scan descriptor.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "storage/bufmgr.h"

#include "compat.h"
#include "scan/lookahead.h"
#include "scan/page_scan.h"

static bool
next_page(PageScan *scan)
{
	ScanState *node = scan->node;

	/* A parallel scan has been given its descriptor by now. */
	if (scan->stretches == NULL && node->ss_currentScanDesc == NULL)
		node->ss_currentScanDesc = table_beginscan(
			node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);

	/* The prefetches overlap with core's search for the buffer, also slow. */
	lookahead_burst();

	/* Another fetch after the end would start the scan over. */
	scan->started = true;
	scan->finished = !heap_scan_take_page(
		scan->stretches != NULL ? scan->stretches : node->ss_currentScanDesc,
		&scan->page);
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
	return block < scan->read_elsewhere ||
		   (scan->started &&
			heap_scan_has_reached(scan->node->ss_currentScanDesc, block));
}

/* Do other processes read a share of the table? */
bool
page_scan_is_parallel(const PageScan *scan)
{
	const TableScanDescData *descriptor = scan->node->ss_currentScanDesc;

	return descriptor != NULL && descriptor->rs_parallel != NULL;
}

/* The size of the table, on which all participants agree. */
BlockNumber
page_scan_count_blocks(const PageScan *scan)
{
	if (page_scan_is_parallel(scan))
		return ((ParallelBlockTableScanDesc)
					scan->node->ss_currentScanDesc->rs_parallel)
			->phs_nblocks;
	return RelationGetNumberOfBlocks(scan->node->ss_currentRelation);
}

/*
 * A scan of the same table that reads only where it is aimed.  It counts in
 * place of "whole".
 */
PageScan
page_scan_for_stretches(const PageScan *whole)
{
	ScanState *node = whole->node;
	PageScan scan = {node, .finished = true};

	scan.stretches = table_beginscan_strat(node->ss_currentRelation,
										   node->ps.state->es_snapshot, 0, NULL,
										   true, false);
	if (node->ss_currentScanDesc != NULL)
		uncount_heap_scan(node->ss_currentRelation);
	return scan;
}

/* Make such a scan read "count" blocks from "first" on. */
void
page_scan_aim(PageScan *scan, BlockNumber first, BlockNumber count)
{
	table_rescan(scan->stretches, NULL);
	uncount_heap_scan(scan->node->ss_currentRelation);
	heap_setscanlimits(scan->stretches, first, count);
	scan->finished = false;
	scan->next_tuple = scan->page.ntuples = 0;
}

void
page_scan_end_stretches(PageScan *scan)
{
	table_endscan(scan->stretches);
}
