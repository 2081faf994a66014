/*
 * lookups.c
 *	  Fetching the rows that have a runtime filter's keys through an index.
 *
 * This takes the place of a sequential scan, and fills the same batches with
 * the same heap tuples, so the scan's conditions and everything above them do
 * not notice.  Core's index_fetch_heap() sees to visibility, update chains and
 * predicate locks.  Where the index has all the columns and the page is
 * all-visible, a tuple is made up from the index entry instead.
 *
 * A semi or anti join needs only one match for each build row.  So when a key
 * has further entries, the batch ends, the join probes it, and we go on with
 * that key only if it is still needed.
 */
#include "postgres.h"

#include "access/relscan.h"
#include "access/tableam.h"
#include "storage/predicate.h"

#include "scan/lookups.h"

/* The keys are taken in stretches of at most this many. */
#define MAX_STRETCH_KEYS 256

/* Participants share the keys in at least this many stretches, if they can. */
#define MIN_SHARED_STRETCHES 64

struct Lookups
{
	const PageScan *pages; /* what it has read is not fetched again */
	RuntimeFilter *filter;
	IndexWalk *walk;
	TupleTableSlot *slot;
	int stretch_keys;
	int64 next_stretch;
	bool finished;

	bool stops_early;
	bool first_row_settles;
	bool entry_waits; /* the walk's current entry has yet to be fetched */
	int64 next_check; /* the entry of this key before which to ask the join */

	/* For making up tuples: the table's columns, up to the index's last. */
	TupleDesc descriptor;
	Datum *values;
	bool *isnull;
	HeapTuple made_up;	  /* the latest, and ... */
	IndexTuple made_from; /* ... its entry, which is at first of size zero */
	BlockNumber locked_block;
};

/* Something of the right shape for a column that is never read. */
static Datum
filler_for(Form_pg_attribute column)
{
	void *zeroes;

	if (column->attbyval)
		return (Datum) 0;
	zeroes = palloc0(Max(column->attlen, VARHDRSZ));
	if (column->attlen == -1)
		SET_VARSIZE(zeroes, VARHDRSZ);
	return PointerGetDatum(zeroes);
}

/*
 * Columns that the index lacks are left NULL, unless they are declared NOT
 * NULL: JIT-compiled code steps over those without a look at the null bitmap.
 */
static void
prepare_index_only(Lookups *self)
{
	const IndexScanDesc scan = self->walk->scan;
	TupleDesc table = RelationGetDescr(scan->heapRelation);
	const Form_pg_index index = scan->indexRelation->rd_index;
	int natts = 0;

	for (int c = 0; c < index->indnatts; c++)
		natts = Max(natts, index->indkey.values[c]);
	self->descriptor = CreateTemplateTupleDesc(natts);
	self->values = palloc0(natts * sizeof(Datum));
	self->isnull = palloc(natts * sizeof(bool));
	for (int a = 0; a < natts; a++)
	{
		Form_pg_attribute column = TupleDescAttr(table, a);

		TupleDescCopyEntry(self->descriptor, a + 1, table, a + 1);
		self->isnull[a] = !column->attnotnull;
		if (column->attnotnull)
			self->values[a] = filler_for(column);
	}
	self->made_from = palloc(INDEX_SIZE_MASK);
	self->made_from->t_info = 0;
	self->locked_block = InvalidBlockNumber;
}

/*
 * Take over from a scan, which may have read some pages, with a walk that
 * choose_access() has returned.  Works in the current memory context.
 */
Lookups *
lookups_begin(const PageScan *pages, const LookupOffer *offer, IndexWalk *walk)
{
	Lookups *self = palloc0(sizeof(Lookups));

	self->pages = pages;
	self->filter = offer->filter;
	self->walk = walk;
	self->slot = table_slot_create(pages->node->ss_currentRelation, NULL);
	self->stretch_keys = MAX_STRETCH_KEYS;
	if (pages->choice != NULL)
		self->stretch_keys = (int) Min(
			walk->list->count / MIN_SHARED_STRETCHES + 1, MAX_STRETCH_KEYS);
	self->stops_early = walk->key_by_key && one_match_is_enough(offer);
	self->first_row_settles =
		self->stops_early && first_row_settles(pages->node, offer);
	if (walk->index_only)
		prepare_index_only(self);
	index_walk_aim(walk, 0, 0);
	return self;
}

static bool
next_entry(Lookups *self)
{
	IndexWalk *walk = self->walk;
	AccessChoice *choice = self->pages->choice;

	while (!self->finished && !index_walk_next(walk))
	{
		int64 stretch = choice != NULL
							? pg_atomic_fetch_add_u32(&choice->next_stretch, 1)
							: self->next_stretch++;

		index_walk_aim(walk, stretch * self->stretch_keys, self->stretch_keys);
		self->filter->access->keys_looked_up += walk->end_key - walk->next_key;
		self->finished = walk->next_key == walk->end_key;
	}
	if (walk->entries_found == 1)
		self->next_check = 2;
	return !self->finished;
}

static void
make_up_tuple(Lookups *self)
{
	const IndexScanDesc scan = self->walk->scan;
	const Form_pg_index index = scan->indexRelation->rd_index;
	TupleDesc stored = RelationGetDescr(scan->indexRelation);
	Datum values[INDEX_MAX_KEYS];
	bool isnull[INDEX_MAX_KEYS];

	index_deform_tuple(scan->xs_itup, stored, values, isnull);
	for (int c = 0; c < index->indnatts; c++)
	{
		int a = index->indkey.values[c] - 1;

		if (a >= 0)
		{
			self->values[a] = values[c];
			self->isnull[a] = isnull[c];
		}
	}
	if (self->made_up != NULL)
		heap_freetuple(self->made_up);
	self->made_up =
		heap_form_tuple(self->descriptor, self->values, self->isnull);
}

static void
add_made_up_tuple(Lookups *self, HeapBatch *batch, BlockNumber block)
{
	const IndexScanDesc scan = self->walk->scan;
	Size size = IndexTupleSize(scan->xs_itup);

	/* The entries of a key often differ only in the row that they point to. */
	if (scan->xs_itup->t_info != self->made_from->t_info ||
		memcmp(scan->xs_itup + 1, self->made_from + 1,
			   size - sizeof(IndexTupleData)) != 0)
	{
		make_up_tuple(self);
		memcpy(self->made_from, scan->xs_itup, size);
	}
	self->made_up->t_self = scan->xs_heaptid;
	heap_batch_add_copy(batch, self->made_up);

	/* Had we fetched the tuple, it would have been locked. */
	if (block != self->locked_block)
		PredicateLockPage(scan->heapRelation, block, scan->xs_snapshot);
	self->locked_block = block;
}

/* Add the row of the current entry, if there is one.  Returns whether so. */
static bool
fetch_row(Lookups *self, HeapBatch *batch)
{
	IndexScanDesc scan = self->walk->scan;
	BlockNumber block = ItemPointerGetBlockNumber(&scan->xs_heaptid);

	if (page_scan_has_read(self->pages, block))
		return false;
	if (!index_walk_needs_heap(self->walk))
		add_made_up_tuple(self, batch, block);
	else if (index_fetch_heap(scan, self->slot))
		heap_batch_add_copy(batch,
							ExecFetchSlotHeapTuple(self->slot, false, NULL));
	else
		return false;

	/* Our snapshot sees at most one version of a row. */
	Assert(!scan->xs_heap_continue);
	return true;
}

/*
 * Add rows to a batch that has no pages, until it has "max_rows".  It is left
 * empty only at the end.  Call this in the memory context of lookups_begin().
 */
void
lookups_fill(Lookups *self, HeapBatch *batch, int max_rows)
{
	IndexWalk *walk = self->walk;

	while (heap_batch_has_room(batch) && batch->tuples->count < max_rows &&
		   (self->entry_waits || next_entry(self)))
	{
		self->entry_waits = false;
		if (self->stops_early && !self->first_row_settles &&
			walk->entries_found == self->next_check)
		{
			self->entry_waits = batch->tuples->count > 0;
			if (self->entry_waits)
				break;
			self->next_check += self->next_check / 2;
			if (key_is_settled(self->filter, walk->list, walk->next_key - 1))
			{
				index_walk_skip_key(walk);
				continue;
			}
		}
		if (fetch_row(self, batch) && self->first_row_settles)
			index_walk_skip_key(walk);
	}
}

/* Release the pins, and end the walk.  The memory goes with its context. */
void
lookups_end(Lookups *self)
{
	ExecDropSingleTupleTableSlot(self->slot);
	index_walk_end(self->walk);
}
