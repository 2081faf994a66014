/*
 * census.c
 *	  Checking a table's statistics against a sample of its pages.
 *
 * After a large DELETE the planner still counts on the old number of rows.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "executor/executor.h"
#include "storage/bufmgr.h"

#include "rules/isolation.h"
#include "scan/census.h"

#define SAMPLE_PAGES 8

static int
count_visible_rows(Relation table, Snapshot snapshot, BlockNumber block,
				   TupleTableSlot *slot)
{
	ItemPointerData first;
	ItemPointerData last;
	TableScanDesc scan;
	int count = 0;

	ItemPointerSet(&first, block, FirstOffsetNumber);
	ItemPointerSet(&last, block, MaxOffsetNumber);
	scan = table_beginscan_tidrange(table, snapshot, &first, &last);
	while (table_scan_getnextslot_tidrange(scan, ForwardScanDirection, slot))
		count++;
	table_endscan(scan);
	return count;
}

static double
sample_share(Relation table, Snapshot snapshot)
{
	uint64 npages = RelationGetNumberOfBlocks(table);
	int nsampled = (int) Min(npages, SAMPLE_PAGES);
	TupleTableSlot *slot;
	double rows = 0;

	if (nsampled == 0 || table->rd_rel->reltuples <= 0 ||
		table->rd_tableam->scan_set_tidrange == NULL ||
		reads_take_predicate_locks())
		return 0;
	slot = table_slot_create(table, NULL);
	for (int n = 0; n < nsampled; n++)
		rows += count_visible_rows(
			table, snapshot,
			(BlockNumber) (npages * (2 * n + 1) / 2 / nsampled), slot);
	ExecDropSingleTupleTableSlot(slot);
	return Min(rows / nsampled * table->rd_rel->relpages /
				   table->rd_rel->reltuples,
			   1);
}

/*
 * About what share of the rows that the planner expected in the statement's
 * table "relid" is there: at most one, and zero if we cannot tell.
 */
double
share_of_rows_left(EState *estate, Index relid)
{
	Relation table =
		table_open(exec_rt_fetch(relid, estate)->relid, AccessShareLock);
	double share = sample_share(table, estate->es_snapshot);

	table_close(table, NoLock);
	return share;
}
