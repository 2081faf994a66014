/*
 * cached_scan.c
 *	  A sequential scan that takes what it can from the column cache.
 *
 * The first scan of some columns is core's own, and only leaves a note.  Later
 * ones go through the table a range at a time.  Each "stretch" of a range's
 * pages comes from its segments if they are proved good, and otherwise from the
 * heap.  So rows come in the table's order, and a batch is of one kind or the
 * other.
 */
#include "postgres.h"

#include "executor/tuptable.h"
#include "miscadmin.h"

#include "base/settings.h"
#include "compat.h"
#include "rules/hidden_rows.h"
#include "scan/cache_check.h"
#include "scan/cached_scan.h"
#include "scan/range_reader.h"

/* A smaller table is read in less time than it takes to ask. */
#define MIN_CACHED_PAGES 64

/*
 * Participants would share so few ranges unevenly, so those are cut in parts.
 */
#define FEW_RANGES 16
#define PARTS_PER_RANGE 8

/* Sets our origins apart from those of joins. */
#define SEGMENT_ORIGIN (UINT64CONST(1) << 63)

/* The values of AccessChoice.reading. */
enum
{
	READING_UNDECIDED,
	READING_PAGES,
	READING_RANGES
};

struct CachedScan
{
	PageScan *pages; /* the node's own */
	const Bitmapset *attributes;
	CacheUser *user; /* NULL if only other participants have the cache */
	PageCounts *total;
	PageCounts counts;

	/* The rest is set if we go by ranges. */
	RangeReader *reader;
	Sieve *sieve; /* NULL if ranges must not be skipped */
	PageScan heap;
	int parts_per_range; /* that participants claim one at a time */
	uint32 nclaimed;	 /* by this one */
	uint32 range;
	uint64 origin;
	int page; /* the first of our part that is in no stretch yet */
	int end_page;
	bool shows_extremes;

	/* What is left of a cached stretch. */
	uint32 next_row;
	uint32 end_row;
	int batch_page; /* a page that begins at or before next_row */

	/*
	 * A batch from the cache has the rows that were kept, and then consecutive
	 * ones.
	 */
	bool has_batch;
	int nkept;
	uint32 offset; /* of those others in the segment */
	uint32 kept[BATCH_ROWS];
	ShortNumeric **numerics; /* by attribute, and row of the batch */
};

static bool
agree_on_ranges(AccessChoice *choice, bool wanted)
{
	uint32 agreed = READING_UNDECIDED;

	if (choice == NULL ||
		pg_atomic_compare_exchange_u32(&choice->reading, &agreed,
									   wanted ? READING_RANGES : READING_PAGES))
		return wanted;
	return agreed == READING_RANGES;
}

static bool
may_use_cache(const ScanState *node, const Bitmapset *attributes)
{
	Relation table = node->ss_currentRelation;

	return hashrel_enable_cache &&
		   (hashrel_force || table->rd_rel->relpages >= MIN_CACHED_PAGES) &&
		   cache_area_problem() == NULL &&
		   bms_num_members(attributes) <= MAX_CACHED_COLUMNS &&
		   table_is_cacheable(table, node->ps.state->es_snapshot);
}

/* About what share of a scan's pages would come from the cache. */
double
cached_scan_share(const ScanState *node, const Bitmapset *attributes)
{
	Relation table = node->ss_currentRelation;
	CacheUser *user =
		may_use_cache(node, attributes) ? cache_enter(table) : NULL;
	double share;

	if (user == NULL)
		return 0;
	share = range_reader_sample(range_reader_create(
		table, RelationGetNumberOfBlocks(table), user, attributes));
	cache_leave(user);
	return share;
}

/*
 * Call this before a scan's first page, in a context that lasts until its end.
 * Returns NULL if the cache has no part in it.  "sieve" has the scan's
 * conditions.
 */
CachedScan *
cached_scan_begin(PageScan *pages, const Bitmapset *attributes, Sieve *sieve,
				  PageCounts *counts)
{
	ScanState *node = pages->node;
	Relation table = node->ss_currentRelation;
	CacheUser *user =
		(pages->choice != NULL || !page_scan_is_parallel(pages)) &&
				may_use_cache(node, attributes)
			? cache_enter(table)
			: NULL;
	bool goes_by_ranges = agree_on_ranges(
		pages->choice, user != NULL && cache_admits(user, attributes));
	CachedScan *self;

	if (user == NULL && !goes_by_ranges)
		return NULL;
	self = palloc0(sizeof(CachedScan));
	*self = (CachedScan){pages, attributes, user, counts};
	if (!goes_by_ranges)
		return self;

	/* This takes the predicate lock that core's scan would. */
	self->heap = page_scan_for_stretches(pages);
	self->reader = range_reader_create(table, page_scan_count_blocks(pages),
									   user, attributes);
	self->sieve = statement_may_hide_rows(node->ps.state->es_plannedstmt, table)
					  ? NULL
					  : sieve;
	self->numerics =
		palloc0(RelationGetNumberOfAttributes(table) * sizeof(ShortNumeric *));
	self->reader->budget =
		fill_budget_for_scan(node, attributes, pages->choice != NULL);
	self->parts_per_range =
		pages->choice != NULL &&
				self->reader->nblocks < FEW_RANGES * RANGE_PAGES
			? PARTS_PER_RANGE
			: 1;
	return self;
}

/* If not, the caller reads the pages, and we only note that it has. */
bool
cached_scan_has_ranges(const CachedScan *self)
{
	return self->reader != NULL;
}

/* Claim the next part of a range.  Returns false at the table's end. */
static bool
next_part(CachedScan *self, Demand demand)
{
	static uint64 last_origin = SEGMENT_ORIGIN;
	AccessChoice *choice = self->pages->choice;
	const uint32 part = choice != NULL
							? pg_atomic_fetch_add_u32(&choice->next_stretch, 1)
							: self->nclaimed;
	const uint32 range = part / self->parts_per_range;
	const int npages = range_length(range, self->reader->nblocks);
	const int place = (int) (part % self->parts_per_range);

	if (npages == 0)
		return false;
	self->page = npages * place / self->parts_per_range;
	self->end_page = npages * (place + 1) / self->parts_per_range;
	if (self->nclaimed++ > 0 && range == self->range)
		return true;
	self->range = range;
	self->origin = last_origin += MaxHeapAttributeNumber;

	/* A reader that may stop early must first have read a range in earnest. */
	if (self->user != NULL)
		range_reader_open(self->reader, range,
						  demand == DEMAND_ALL_ROWS && place == 0 ? EFFORT_FILL
						  : demand == DEMAND_ALL_ROWS || self->nclaimed > 1
							  ? EFFORT_TEST
							  : EFFORT_NONE);
	return true;
}

static bool
has_extremes(void *scan, int attribute)
{
	return ((CachedScan *) scan)->reader->segments[attribute]->has_extremes;
}

/*
 * Is it plain from the range's extremes that none of the stretch's rows is
 * wanted?
 */
static bool
is_ruled_out(CachedScan *self)
{
	bool is_out;

	self->has_batch = self->shows_extremes = true;
	is_out = self->sieve != NULL &&
			 sieve_rejects_extremes(self->sieve, has_extremes, self,
									self->end_row - self->next_row);
	self->shows_extremes = false;
	return is_out;
}

static void
begin_cached_stretch(CachedScan *self, int first, int end)
{
	const uint32 *first_rows = self->user->pages->first_rows;

	if (hashrel_check_cache)
		check_cached_pages(self->reader, self->range, first, end, &self->heap);
	self->batch_page = first;
	self->next_row = first_rows[first];
	self->end_row = first_rows[end];
	if (self->next_row < self->end_row && is_ruled_out(self))
	{
		count_heap_rows_read(self->reader->table,
							 (int) (self->end_row - self->next_row));
		self->next_row = self->end_row;
		self->counts.skipped += end - first;
	}
	else
		self->counts.cached += end - first;
}

/* Returns false at the table's end. */
static bool
next_stretch(CachedScan *self, Demand demand)
{
	const uint64 *usable = self->reader->usable.words;
	int first;
	int nsaved;
	bool is_cached;

	while (self->page == self->end_page)
		if (!next_part(self, demand))
			return false;
	first = self->page;
	is_cached = bitset_test(usable, first);
	self->page = (int) bitset_find(usable, !is_cached, first, self->end_page);
	nsaved = is_cached && !self->reader->is_new ? self->page - first : 0;
	fill_budget_earn(&self->reader->budget, self->page - first - nsaved,
					 nsaved);
	if (is_cached)
		begin_cached_stretch(self, first, self->page);
	else
	{
		page_scan_aim(&self->heap, range_first_block(self->range) + first,
					  self->page - first);
		self->counts.from_heap += self->page - first;
	}
	return true;
}

/*
 * Add "count" of the stretch's rows to the batch's kept ones, and return its
 * size.
 */
static int
take_rows(CachedScan *self, int count)
{
	self->offset = self->next_row - self->nkept;
	self->next_row += count;
	count_heap_rows_read(self->reader->table, count);
	return self->nkept + count;
}

/*
 * While the reader may stop early, a batch is one page, so that lookups can
 * take over.
 */
static int
size_of_batch(CachedScan *self, int max_pages)
{
	const uint32 *first_rows = self->user->pages->first_rows;

	if (max_pages > 1)
		return (int) Min(self->end_row - self->next_row, BATCH_ROWS);
	while (first_rows[self->batch_page] <= self->next_row)
		self->batch_page++;
	return (int) (first_rows[self->batch_page] - self->next_row);
}

/*
 * Move to the next batch, which is in the empty "batch" unless it is from the
 * cache.
 */
int
cached_scan_next(CachedScan *self, HeapBatch *batch, int max_pages,
				 Demand demand)
{
	do
	{
		CHECK_FOR_INTERRUPTS();
		self->nkept = 0;
		self->has_batch = self->next_row < self->end_row;
		if (self->has_batch)
			return take_rows(self, size_of_batch(self, max_pages));
		page_scan_fill(&self->heap, batch, max_pages);
		if (batch->tuples->count > 0)
			return batch->tuples->count;
	} while (next_stretch(self, demand));
	return 0;
}

/* Is the current batch from the cache? */
bool
cached_scan_has_batch(const CachedScan *self)
{
	return self->has_batch;
}

/* What a batch that is not from the cache can be topped up from. */
PageScan *
cached_scan_heap(CachedScan *self)
{
	return &self->heap;
}

/*
 * Could lookups take over now?  If so, tell the node's PageScan how far we have
 * got.
 */
bool
cached_scan_is_between_pages(CachedScan *self)
{
	const BlockNumber first = range_first_block(self->range);

	if (self->pages->choice != NULL)
		return false;
	if (self->has_batch &&
		self->user->pages->first_rows[self->batch_page] == self->next_row)
		self->pages->read_elsewhere = first + self->batch_page;
	else if (!self->has_batch && !self->heap.finished &&
			 self->heap.next_tuple == self->heap.page.ntuples)
		self->pages->read_elsewhere = self->heap.page.block + 1;
	else
		return false;
	return true;
}

/*
 * Let go of the cache.  "is_complete" says that the table has been read to its
 * end.
 */
void
cached_scan_end(CachedScan *self, bool is_complete)
{
	if (self->reader != NULL)
		page_scan_end_stretches(&self->heap);
	if (self->user == NULL)
		return;
	if (is_complete)
		cache_note_full_scan(self->user, self->attributes);
	if (self->reader != NULL)
		cache_deposit(self->user, self->reader->budget.earned);
	cache_count_pages(self->user, self->counts);
	page_counts_add(self->total, self->counts);
	cache_leave(self->user);
}

static SegmentRows
locate_rows(const CachedScan *self, const Segment *segment,
			const RowIndex *rows, int count, uint32 *listed)
{
	if (count == 0)
		return (SegmentRows){0};
	if (self->shows_extremes)
		for (int i = 0; i < count; i++)
			listed[i] = segment->extreme_rows[rows[i]];
	else if (rows[0] >= self->nkept && rows[count - 1] - rows[0] == count - 1 &&
			 (rows == all_rows + rows[0] ||
			  memcmp(rows, all_rows + rows[0], count * sizeof(RowIndex)) == 0))
		return (SegmentRows){NULL, self->offset + rows[0], count};
	else if (self->nkept == 0)
		for (int i = 0; i < count; i++)
			listed[i] = self->offset + rows[i];
	else
		for (int i = 0; i < count; i++)
			listed[i] = rows[i] < self->nkept ? self->kept[rows[i]]
											  : self->offset + rows[i];
	return (SegmentRows){listed, 0, count};
}

void
cached_scan_read(CachedScan *self, int attribute, const RowIndex *rows,
				 int count, Vector *result)
{
	const Segment *segment = self->reader->segments[attribute];
	uint32 listed[BATCH_ROWS];

	segment_read(segment, locate_rows(self, segment, rows, count, listed),
				 result);
	if (result->type != VECTOR_DECIMAL || result->wanted == VECTOR_DECIMAL)
		return;
	if (self->numerics[attribute] == NULL)
		self->numerics[attribute] = MemoryContextAlloc(
			GetMemoryChunkContext(self), BATCH_ROWS * sizeof(ShortNumeric));
	segment_spell_decimals(segment, result, rows, count,
						   self->numerics[attribute]);
}

Origin
cached_scan_trace(CachedScan *self, int attribute, const RowIndex *rows,
				  int count, uint32 *numbers)
{
	const Segment *segment = self->reader->segments[attribute];
	const uint32 ncodes = segment_count_codes(segment);
	uint32 listed[BATCH_ROWS];

	if (ncodes > 0)
		segment_read_codes(
			segment, locate_rows(self, segment, rows, count, listed), numbers);
	return (Origin){self->origin + attribute, ncodes};
}

int
cached_scan_top_up(CachedScan *self, const RowIndex *rows, int count)
{
	for (int i = 0; i < count; i++)
		self->kept[i] = rows[i] < self->nkept ? self->kept[rows[i]]
											  : self->offset + rows[i];
	self->nkept = count;
	return take_rows(self, (int) Min(self->end_row - self->next_row,
									 (uint32) (BATCH_ROWS - count)));
}

TupleTableSlot *
cached_scan_row_slot(CachedScan *self, RowIndex row)
{
	TupleTableSlot *slot =
		ExecStoreAllNullTuple(self->pages->node->ss_ScanTupleSlot);
	Vector value;

	for (int a = -1; (a = bms_next_member(self->attributes, a)) >= 0;)
	{
		value.type = value.wanted = VECTOR_DATUM;
		cached_scan_read(self, a, &row, 1, &value);
		slot->tts_values[a] = value.values[0];
		slot->tts_isnull[a] = value.isnull[0];
	}
	return slot;
}
