/*
 * heap_state.c
 *	  What we read or change of a heap scan's and the buffers' own state.
 *
 * docs/porting.md names the core function and the test for each reliance.
 */
#include "postgres.h"

#include "executor/tuptable.h"

#include "compat.h"
#include "pg/heap_state.h"

/*
 * Move a scan with an MVCC snapshot to its next page that has a visible tuple,
 * or return false at its end.  Fetching that tuple makes core do all that
 * matters for the page as a whole: visibility, pruning, serialization checks,
 * read-ahead, sharing the blocks among workers.  We then take the others.
 */
bool
heap_scan_take_page(TableScanDesc scan, ScanPage *page)
{
	HeapScanDesc heap = (HeapScanDesc) scan;
	BlockNumber following;

	if (heap_getnext(scan, ForwardScanDirection) == NULL)
		return false;
	Assert((scan->rs_flags & SO_ALLOW_PAGEMODE) && heap->rs_cindex == 0);
	following = heap->rs_nblocks - heap->rs_cblock - 1;
	if (scan->rs_parallel != NULL)
		following = Min(following,
						heap->rs_parallelworkerdata->phsw_chunk_remaining + 1);
	*page = (ScanPage){heap->rs_cbuf, heap->rs_cblock, (int) heap->rs_ntuples,
					   heap->rs_vistuples, (int) Min(following, PG_INT32_MAX)};

	/* The next fetch finds the page used up. */
	heap->rs_cindex = page->ntuples - 1;
	count_heap_rows_read(scan->rs_rd, page->ntuples - 1);
	return true;
}

/* Has a serial scan, which stands on a page, got as far as this block? */
bool
heap_scan_has_reached(TableScanDesc scan, BlockNumber block)
{
	HeapScanDesc heap = (HeapScanDesc) scan;

	Assert(scan->rs_parallel == NULL);

	/* A synchronized scan starts in the middle, and wraps around. */
	if (heap->rs_startblock <= heap->rs_cblock)
		return block >= heap->rs_startblock && block <= heap->rs_cblock;
	return block >= heap->rs_startblock || block <= heap->rs_cblock;
}

/*
 * Show a tuple in a scan's own slot, for which its expressions were compiled.
 * Core would pin a buffer or copy the tuple; the caller keeps it alive instead.
 */
TupleTableSlot *
slot_borrow_tuple(TupleTableSlot *slot, HeapTuple tuple)
{
	Assert(TTS_IS_BUFFERTUPLE(slot));
	ExecClearTuple(slot);
	((BufferHeapTupleTableSlot *) slot)->base.tuple = tuple;
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_tid = tuple->t_self;
	slot->tts_tableOid = tuple->t_tableOid;
	return slot;
}

/*
 * Which block a buffer holds.  It must be a shared buffer, and pinned so that
 * its tag cannot change.
 */
BufferTag
buffer_tag(Buffer buffer)
{
	return GetBufferDescriptor(buffer - 1)->tag;
}

/*
 * Set found[i] to the id of the buffer with the i'th block from "first" on, or
 * to -1.  Nothing is pinned, so that is only a hint.
 *
 * A search waits for memory several times.  Searches made back to back wait
 * together, and leave the table's entries in the cache for core's own search.
 */
void
find_cached_buffers(BufferTag first, int count, int *found)
{
	BufferTag tags[MAX_BUFFER_SEARCHES];
	uint32 hashes[MAX_BUFFER_SEARCHES];
	bool locked[MAX_BUFFER_SEARCHES] = {0};

	/* We hold several of these locks at once, so must not wait for any. */
	Assert(count <= MAX_BUFFER_SEARCHES);
	for (int i = 0; i < count; i++)
	{
		tags[i] = first;
		tags[i].blockNum += i;
		hashes[i] = BufTableHashCode(&tags[i]);
		locked[i] = LWLockConditionalAcquire(BufMappingPartitionLock(hashes[i]),
											 LW_SHARED);
	}
	for (int i = 0; i < count; i++)
		found[i] = locked[i] ? BufTableLookup(&tags[i], hashes[i]) : -1;
	for (int i = count - 1; i >= 0; i--)
		if (locked[i])
			LWLockRelease(BufMappingPartitionLock(hashes[i]));
}
