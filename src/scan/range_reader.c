/*
 * range_reader.c
 *	  Finding, proving and filling the cached columns of each range.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/htup_details.h"
#include "utils/memutils.h"

#include "base/settings.h"
#include "compat.h"
#include "keys/image.h"
#include "scan/deform.h"
#include "scan/range_reader.h"

/* A range is filled if that would gain this share of its pages. */
#define SHARE_WORTH_FILLING 0.25

#define SAMPLED_RANGES 8

static ColumnKey
column_key(TupleDesc columns, int attribute)
{
	Form_pg_attribute form = TupleDescAttr(columns, attribute);
	NullableDatum missing;

	missing.value = getmissingattr(columns, attribute + 1, &missing.isnull);
	return (ColumnKey){
		attribute, form->atttypid,
		missing.isnull
			? 0
			: image_absorb(1, missing,
						   (ColumnType){form->attlen, form->attbyval})};
}

/*
 * It lives in the current context.  At most MAX_CACHED_COLUMNS attributes may
 * be read.
 */
RangeReader *
range_reader_create(Relation table, BlockNumber nblocks, CacheUser *user,
					const Bitmapset *attributes)
{
	const int nattributes = RelationGetNumberOfAttributes(table);
	RangeReader *reader = palloc0(sizeof(RangeReader));

	reader->table = table;
	reader->nblocks = nblocks;
	reader->user = user;
	reader->attributes = attributes;
	reader->keys = palloc(nattributes * sizeof(ColumnKey));
	reader->segments = palloc(nattributes * sizeof(Segment *));
	for (int a = -1; (a = bms_next_member(attributes, a)) >= 0;)
		reader->keys[a] = column_key(RelationGetDescr(table), a);

	/* As for core's scans. */
	if (nblocks > (BlockNumber) NBuffers / 4)
		reader->strategy = GetAccessStrategy(BAS_BULKREAD);

	return reader;
}

/*
 * Put the tuples of a locked page in the batch.  The pin keeps them in place.
 */
static void
list_tuples(TupleBatch *tuples, Page page)
{
	int count = 0;

	tuple_batch_clear(tuples);
	for (Size item = FirstOffsetNumber; item <= PageGetMaxOffsetNumber(page);
		 item++)
		if (ItemIdIsNormal(PageGetItemId(page, item)))
			tuples->tuples[count++] =
				(HeapTupleHeader) PageGetItem(page, PageGetItemId(page, item));
	tuple_batch_extend(tuples, count);
}

static void
encode_pages(const RangeReader *reader, uint32 range, PageSet visible,
			 const Bitmapset *attributes, FilledRange *filled)
{
	TupleDesc columns = RelationGetDescr(reader->table);
	TupleBatch *tuples = tuple_batch_create(columns, attributes, BATCH_ROWS);
	RangePages *pages = &filled->pages;
	Encoder *encoders[MAX_CACHED_COLUMNS] = {0};
	Vector values = {0};

	Assert(tuples->capacity >= MaxHeapTuplesPerPage);
	for (int a = -1; (a = bms_next_member(attributes, a)) >= 0;
		 filled->ncolumns++)
	{
		filled->keys[filled->ncolumns] = column_key(columns, a);
		encoders[filled->ncolumns] = encoder_create(TupleDescAttr(columns, a));
	}
	for (int page = 0; page < RANGE_PAGES; page++)
	{
		XLogRecPtr lsn;
		Buffer buffer =
			bitset_test(visible.words, page)
				? lock_if_all_visible(reader->table,
									  range_first_block(range) + page,
									  reader->strategy, &lsn)
				: InvalidBuffer;

		pages->first_rows[page + 1] = pages->first_rows[page];
		if (!BufferIsValid(buffer))
			continue;
		list_tuples(tuples, BufferGetPage(buffer));
		LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
		for (int c = 0; c < filled->ncolumns && tuples->count > 0; c++)
		{
			tuple_batch_read(tuples, filled->keys[c].attribute, all_rows,
							 tuples->count, &values);
			encoder_add(encoders[c], &values, tuples->count);
		}
		ReleaseBuffer(buffer);
		bitset_add(pages->filled.words, page);
		pages->lsns[page] = lsn;
		pages->first_rows[page + 1] += tuples->count;
	}
	for (int c = 0; c < filled->ncolumns; c++)
		filled->segments[c] = encoder_finish(encoders[c]);
}

/*
 * Those of our columns that the pinned range lacks, or all if it must be
 * replaced.
 */
static Bitmapset *
attributes_to_fill(const RangeReader *reader, PageSet visible)
{
	const CacheUser *user = reader->user;
	Bitmapset *attributes = bms_copy(reader->attributes);

	if (user->range == NULL ||
		memcmp(&visible, &user->pages->filled, sizeof(PageSet)) != 0 ||
		page_set_count(page_set_minus(visible, user->state.stale)) <
			page_set_count(visible))
		return attributes;
	for (int a = -1; (a = bms_next_member(reader->attributes, a)) >= 0;)
		if (find_column_key(user->keys, user->ncolumns, reader->keys[a]) >= 0)
			attributes = bms_del_member(attributes, a);
	return attributes;
}

/* Find the pinned range's stale pages. */
static void
test_pages(RangeReader *reader, uint32 range)
{
	CacheUser *user = reader->user;

	if (user->range == NULL || passes_map_test(&user->state, &reader->map))
		return;
	run_page_test(&user->state, user->pages, &reader->map, reader->table, range,
				  reader->strategy);
	cache_note_state(user);
}

static void
fill_range(RangeReader *reader, uint32 range, PageSet visible)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel cache fill", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	FilledRange *filled = palloc0(sizeof(FilledRange));

	test_pages(reader, range);
	encode_pages(reader, range, visible, attributes_to_fill(reader, visible),
				 filled);
	filled->stamp = reader->map.lsn;
	reader->budget.is_exhausted = !cache_publish(reader->user, range, filled);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}

static bool
can_afford(RangeReader *reader, PageSet visible)
{
	Bitmapset *attributes = attributes_to_fill(reader, visible);
	bool is_paid =
		fill_budget_spend(&reader->budget, reader->user, reader->table,
						  attributes, page_set_count(visible));

	bms_free(attributes);
	return is_paid;
}

/* Leave out the stretches that are too short to pay. */
static PageSet
long_stretches(PageSet pages, int npages)
{
	const uint64 shortest = hashrel_force ? 1 : Min(MIN_CACHED_STRETCH, npages);

	for (uint64 first = 0, end; (first = bitset_find(pages.words, true, first,
													 npages)) < (uint64) npages;
		 first = end)
	{
		end = bitset_find(pages.words, false, first, npages);
		for (uint64 page = first; page < end && end - first < shortest; page++)
			pages.words[page / 64] &= ~BITSET_MASK(page);
	}
	return pages;
}

/* Pin a range and find our segments.  Returns false if it lacks any. */
static bool
pin_columns(RangeReader *reader, uint32 range)
{
	CacheUser *user = reader->user;

	if (!cache_pin(user, range))
		return false;
	for (int a = -1; (a = bms_next_member(reader->attributes, a)) >= 0;)
	{
		int place =
			find_column_key(user->keys, user->ncolumns, reader->keys[a]);

		if (place < 0)
			return false;
		reader->segments[a] = user->segments[place];
	}
	return true;
}

/*
 * Pin the range, and return those of its "visible" pages that have all our
 * columns, are unchanged, and are worth using.
 */
static PageSet
prove_pages(RangeReader *reader, uint32 range, PageSet visible,
			RangeEffort effort)
{
	if (!pin_columns(reader, range) ||
		(effort == EFFORT_NONE &&
		 !passes_map_test(&reader->user->state, &reader->map)))
		return (PageSet){0};
	test_pages(reader, range);
	return long_stretches(page_set_minus(visible, reader->user->state.stale),
						  range_length(range, reader->nblocks));
}

/* Move to a range.  Its segments last until the next call. */
void
range_reader_open(RangeReader *reader, uint32 range, RangeEffort effort)
{
	const int npages = range_length(range, reader->nblocks);
	const PageSet visible =
		find_visible_pages(&reader->map, reader->table, range, npages);
	const int npossible = page_set_count(long_stretches(visible, npages));

	reader->usable = npossible > 0 ? prove_pages(reader, range, visible, effort)
								   : (PageSet){0};
	if (effort == EFFORT_FILL &&
		npossible - page_set_count(reader->usable) >=
			npages * SHARE_WORTH_FILLING &&
		!XLogRecPtrIsInvalid(reader->map.lsn) && can_afford(reader, visible))
	{
		fill_range(reader, range, visible);
		reader->usable = prove_pages(reader, range, visible, effort);
		reader->is_new = true;
	}
	else
		reader->is_new = false;
}

/*
 * About what share of the table's pages would not be touched, going by a few
 * ranges.
 */
double
range_reader_sample(RangeReader *reader)
{
	int npages = 0;
	int ncached = 0;

	for (uint32 range = 0; range_length(range, reader->nblocks) > 0;
		 range += reader->nblocks / RANGE_PAGES / SAMPLED_RANGES + 1)
	{
		range_reader_open(reader, range, EFFORT_NONE);
		npages += range_length(range, reader->nblocks);
		ncached += page_set_count(reader->usable);
	}
	return (double) ncached / Max(npages, 1);
}
