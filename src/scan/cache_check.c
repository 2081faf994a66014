/*
 * cache_check.c
 *	  Comparing cached pages with the heap, for hashrel.debug_check_cache.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "compat.h"
#include "keys/image.h"
#include "scan/cache_check.h"

static void
complain(const RangeReader *reader, BlockNumber block)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_DATA_CORRUPTED),
		 errmsg("hashrel's column cache differs from block %u of table \"%s\"",
				block, RelationGetRelationName(reader->table)),
		 errhint(
			 "Set hashrel.cache_size to zero, and check the table with pg_visibility.")));
}

static bool
column_agrees(const RangeReader *reader, int attribute, SegmentRows rows,
			  TupleBatch *tuples)
{
	Form_pg_attribute form =
		TupleDescAttr(RelationGetDescr(reader->table), attribute);
	const Segment *segment = reader->segments[attribute];
	ShortNumeric room[MaxHeapTuplesPerPage];
	Vector cached;
	Vector stored;

	cached.type = cached.wanted = stored.type = stored.wanted = VECTOR_DATUM;
	segment_read(segment, rows, &cached);
	if (cached.type == VECTOR_DECIMAL)
		segment_spell_decimals(segment, &cached, all_rows, rows.count, room);
	tuple_batch_read(tuples, attribute, all_rows, rows.count, &stored);
	for (int i = 0; i < rows.count; i++)
		if (!images_equal((NullableDatum){cached.values[i], cached.isnull[i]},
						  (NullableDatum){stored.values[i], stored.isnull[i]},
						  (ColumnType){form->attlen, form->attbyval}))
			return false;
	return true;
}

/*
 * Raise an error unless the pages [first, end) of the reader's range have the
 * rows that "heap" sees.
 */
void
check_cached_pages(const RangeReader *reader, uint32 range, int first, int end,
				   PageScan *heap)
{
	const uint32 *first_rows = reader->user->pages->first_rows;
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel cache check", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	HeapBatch *batch =
		heap_batch_create(RelationGetDescr(reader->table), reader->attributes,
						  BATCH_ROWS, PINS_SHARED);

	MemoryContextSwitchTo(caller);
	for (int page = first; page < end; page++)
	{
		const BlockNumber block = range_first_block(range) + page;
		SegmentRows rows = {NULL, first_rows[page],
							(int) (first_rows[page + 1] - first_rows[page])};

		page_scan_aim(heap, block, 1);
		page_scan_fill(heap, batch, 1);
		count_heap_rows_read(reader->table, -batch->tuples->count);
		if (batch->tuples->count != rows.count)
			complain(reader, block);
		for (int a = -1; rows.count > 0 &&
						 (a = bms_next_member(reader->attributes, a)) >= 0;)
			if (!column_agrees(reader, a, rows, batch->tuples))
				complain(reader, block);
		heap_batch_clear(batch);
	}
	heap->finished = true;
	MemoryContextDelete(memory);
}
