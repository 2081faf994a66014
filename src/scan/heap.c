/*
 * heap.c
 *	  A SeqScan of a heap table as a source.
 *
 * The columns of this source are the table's attributes.  Its rows come from
 * page_scan.c, unless the keys of a join above make index lookups cheaper
 * (access_choice.c); then they come from lookups.c.  With a column cache,
 * cached_scan.c stands between.
 *
 * Nothing large is allocated before the first batch or kept after the last,
 * since an Append may have thousands of these and reads one at a time.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/sysattr.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/bufmgr.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "rules/effects.h"
#include "scan/cached_scan.h"
#include "scan/lookups.h"
#include "scan/row_identity.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

#define SMALL_BATCH_ROWS 128

typedef struct HeapSource
{
	Source source;
	ScanState *node;
	PageScan pages;
	const SharedScan *shared;
	List *offers;		/* of LookupOffer */
	Lookups *lookups;	/* if they have taken over */
	CachedScan *cached; /* if the column cache has a part in this run */
	Sieve *sieve;		/* NULL if the cache lacks a column that we need */
	PageCounts *page_counts;
	double cached_share; /* of the pages; negative until it is needed */
	int nbatches;		 /* in this run, up to MAX_BATCH_PINS */

	MemoryContext memory; /* NULL unless there is a batch */
	HeapBatch *batch;
	HeapTupleData tuple; /* what the scan slot points to */
} HeapSource;

/* The attributes that the node uses, numbered as by pull_varattnos(). */
static Bitmapset *
used_attributes(const ScanState *node)
{
	const Scan *plan = (const Scan *) node->ps.plan;
	Bitmapset *used = NULL;

	pull_varattnos((Node *) plan->plan.targetlist, plan->scanrelid, &used);
	pull_varattnos((Node *) plan->plan.qual, plan->scanrelid, &used);
	return used;
}

/*
 * The user attributes that the node uses, as our columns: counting from zero.
 */
static Bitmapset *
used_columns(const ScanState *node)
{
	Bitmapset *attributes = used_attributes(node);
	Bitmapset *columns = NULL;

	for (int m = -FirstLowInvalidHeapAttributeNumber;
		 (m = bms_next_member(attributes, m)) >= 0;)
		columns =
			bms_add_member(columns, m + FirstLowInvalidHeapAttributeNumber - 1);
	return columns;
}

/* A small batch is cheaper to set up, which counts where a query is short. */
static HeapBatch *
create_batch(HeapSource *heap)
{
	Relation table = heap->node->ss_currentRelation;
	bool has_few_rows = heap->lookups != NULL ||
						(table->rd_rel->reltuples >= 0 &&
						 table->rd_rel->reltuples < SMALL_BATCH_ROWS &&
						 heap->node->ps.plan->plan_rows < SMALL_BATCH_ROWS);

	return heap_batch_create(RelationGetDescr(table), used_columns(heap->node),
							 has_few_rows ? SMALL_BATCH_ROWS : BATCH_ROWS,
							 RelationUsesLocalBuffers(table) ? PINS_LOCAL
															 : PINS_SHARED);
}

static inline bool
goes_by_ranges(const HeapSource *heap)
{
	return heap->cached != NULL && heap->lookups == NULL &&
		   cached_scan_has_ranges(heap->cached);
}

static inline bool
has_cached_batch(const HeapSource *heap)
{
	return goes_by_ranges(heap) && cached_scan_has_batch(heap->cached);
}

static void
free_batch(HeapSource *heap)
{
	if (heap->memory == NULL)
		return;
	ExecClearTuple(heap->node->ss_ScanTupleSlot);
	if (heap->batch != NULL)
		heap_batch_clear(heap->batch);
	if (heap->cached != NULL)
		cached_scan_end(heap->cached,
						heap->pages.finished && heap->lookups == NULL);
	if (heap->lookups != NULL)
		lookups_end(heap->lookups);
	heap->cached = NULL;
	heap->lookups = NULL;
	MemoryContextDelete(heap->memory);
	heap->memory = NULL;
	heap->batch = NULL;
}

/*
 * A join that looks at its stream before it builds has its keys only after our
 * first batch, so we ask before each.
 */
static void
consider_lookups(HeapSource *heap)
{
	LookupOffer *chosen;
	IndexWalk *walk;

	if (heap->offers == NIL || heap->lookups != NULL || heap->pages.finished ||
		heap->pages.next_tuple < heap->pages.page.ntuples ||
		(goes_by_ranges(heap) && !cached_scan_is_between_pages(heap->cached)))
		return;
	if (heap->cached_share < 0)
		heap->cached_share =
			heap->sieve != NULL
				? cached_scan_share(heap->node, used_columns(heap->node))
				: 0;
	walk =
		choose_access(&heap->pages, heap->cached_share, heap->offers, &chosen);
	if (walk != NULL)
		heap->lookups = lookups_begin(&heap->pages, chosen, walk);
}

static int
heap_next(Source *source, Demand demand)
{
	HeapSource *heap = (HeapSource *) source;
	MemoryContext caller;
	int size;
	int count;

	if (heap->memory == NULL)
		heap->memory =
			AllocSetContextCreate(GetMemoryChunkContext(heap),
								  "hashrel heap scan", ALLOCSET_DEFAULT_SIZES);

	/* Under a LIMIT, start small, so as to read little that is not needed. */
	heap->nbatches = Min(heap->nbatches + 1, MAX_BATCH_PINS);
	size = demand == DEMAND_ALL_ROWS ? MAX_BATCH_PINS : heap->nbatches;

	caller = MemoryContextSwitchTo(heap->memory);
	heap->pages.choice = heap->shared != NULL ? heap->shared->choice : NULL;
	consider_lookups(heap);
	if (heap->batch == NULL)
	{
		if (heap->sieve != NULL && heap->lookups == NULL &&
			!heap->pages.finished)
			heap->cached =
				cached_scan_begin(&heap->pages, used_columns(heap->node),
								  heap->sieve, heap->page_counts);
		heap->batch = create_batch(heap);
	}
	heap_batch_clear(heap->batch);
	if (heap->lookups != NULL)
		lookups_fill(heap->lookups, heap->batch, 1 << size);
	count = goes_by_ranges(heap)
				? cached_scan_next(heap->cached, heap->batch, size, demand)
				: 0;
	MemoryContextSwitchTo(caller);
	if (heap->lookups == NULL && !goes_by_ranges(heap))
		page_scan_fill(&heap->pages, heap->batch, size);

	if ((count = Max(count, heap->batch->tuples->count)) > 0)
		return count;
	heap->pages.finished = true;
	free_batch(heap);
	return 0;
}

/* Lookups are not topped up: a row costs far more than its share of a batch. */
static int
heap_top_up(Source *source, const RowIndex *rows, int count)
{
	HeapSource *heap = (HeapSource *) source;

	if (has_cached_batch(heap))
		return cached_scan_top_up(heap->cached, rows, count);
	heap_batch_keep(heap->batch, rows, count);
	if (heap->lookups == NULL)
		page_scan_fill(goes_by_ranges(heap) ? cached_scan_heap(heap->cached)
											: &heap->pages,
					   heap->batch, MAX_BATCH_PINS);
	return heap->batch->tuples->count;
}

static void
heap_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	HeapSource *heap = (HeapSource *) source;

	if (has_cached_batch(heap))
		cached_scan_read(heap->cached, column, rows, count, result);
	else
		tuple_batch_read(heap->batch->tuples, column, rows, count, result);
}

static Origin
heap_trace(Source *source, int column, const RowIndex *rows, int count,
		   uint32 *numbers)
{
	HeapSource *heap = (HeapSource *) source;

	return has_cached_batch(heap)
			   ? cached_scan_trace(heap->cached, column, rows, count, numbers)
			   : (Origin){0};
}

static void
heap_reset(Source *source)
{
	HeapSource *heap = (HeapSource *) source;
	ListCell *cell;

	free_batch(heap);
	heap->pages = (PageScan){heap->node};
	heap->nbatches = 0;
	foreach(cell, heap->offers)
		((LookupOffer *) lfirst(cell))->weighed = false;
}

static bool
index_is_on_columns(const LookupIndex *index, const int *columns)
{
	for (int c = 0; c < list_length(index->keys); c++)
		if (columns[list_nth_int(index->keys, c)] !=
			list_nth_int(index->attributes, c) - 1)
			return false;
	return true;
}

static bool
index_has_all_columns(const LookupIndex *index, const ScanState *node)
{
	Bitmapset *missing = used_attributes(node);
	ListCell *cell;

	foreach(cell, index->returnable)
		missing = bms_del_member(
			missing, lfirst_int(cell) - FirstLowInvalidHeapAttributeNumber);
	return bms_is_empty(missing);
}

/* The stand-in above applies the filter.  We want it only for lookups. */
static bool
heap_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				 int ncolumns)
{
	HeapSource *heap = (HeapSource *) source;
	ListCell *cell;

	foreach(cell, filter->indexes)
	{
		const LookupIndex *index = lfirst(cell);
		LookupOffer *offer;

		if (index->table != RelationGetRelid(heap->node->ss_currentRelation) ||
			!index_is_on_columns(index, columns))
			continue;
		offer = palloc(sizeof(LookupOffer));
		*offer = (LookupOffer){filter, index,
							   index_has_all_columns(index, heap->node)};
		heap->offers = lappend(heap->offers, offer);
		filter->reaches_an_index = true;
		return true;
	}
	return false;
}

static TupleTableSlot *
heap_row_slot(Source *source, RowIndex row)
{
	HeapSource *heap = (HeapSource *) source;

	if (has_cached_batch(heap))
		return cached_scan_row_slot(heap->cached, row);
	heap_batch_get(heap->batch, row, &heap->tuple);
	heap->tuple.t_tableOid = RelationGetRelid(heap->node->ss_currentRelation);
	return slot_borrow_tuple(heap->node->ss_ScanTupleSlot, &heap->tuple);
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
								   .push_filter = heap_push_filter,
								   .top_up = heap_top_up,
								   .row_slot = heap_row_slot,
								   .trace = heap_trace,
								   .distance = heap_distance};

/*
 * Can heap_source_create() take this SeqScan?  It needs a heap table, no
 * volatile condition, and an MVCC snapshot, without which core does not list a
 * page's visible tuples.
 */
bool
heap_source_can_read(const ScanState *node)
{
	return node->ss_currentRelation->rd_tableam == GetHeapamTableAmRoutine() &&
		   IsMVCCSnapshot(node->ps.state->es_snapshot) &&
		   !expression_is_volatile((Node *) node->ps.plan->qual,
								   node->ps.state->es_plannedstmt->subplans);
}

/*
 * The SeqScan's rows, after its conditions and with its target list.  "shared"
 * is for a parallel scan, and else NULL.
 */
Source *
heap_source_create(ScanState *node, const SharedScan *shared,
				   PageCounts *page_counts)
{
	HeapSource *heap = palloc0(sizeof(HeapSource));
	Plan *plan = node->ps.plan;
	List *targetlist = plan->targetlist;
	Source *rows;

	heap->source.ops = &heap_ops;
	heap->node = node;
	heap->shared = shared;
	heap_reset(&heap->source);
	rows = row_identity_source_create(node, &heap->source, &targetlist);
	rows = stand_in_create(&node->ps, rows, plan->qual, true);
	heap->page_counts = page_counts;
	heap->cached_share = -1;
	if (bms_num_members(used_attributes(node)) ==
		bms_num_members(used_columns(node)))
		heap->sieve = stand_in_sieve(rows);
	return stand_in_bypass(rows, targetlist);
}
