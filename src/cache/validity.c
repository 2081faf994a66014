/*
 * validity.c
 *	  Proving that a cached page still has the rows that a snapshot sees.
 *
 * Writers know nothing of the cache.  The proof rests on three facts of core:
 *
 * A. A page that is all-visible at any moment while a snapshot is held has, at
 *    that moment, exactly the rows that the snapshot sees there.
 * B. Every change of rows clears the page's bit in the visibility map.
 * C. Setting a bit gives the map's page a new LSN, under its lock.
 *
 * Pages are cached only while they are all-visible.  Later a page is used if
 * its bit is set, and it passes either of two tests:
 *
 * - The map test: the map's page has the LSN that it had when the page was last
 * known to be good.  By C the bit has been set all along, and by B the rows are
 * unchanged.  No page of the table is read.  - The page test: the page is
 * all-visible and has its old LSN.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/parallel.h"
#include "access/visibilitymap.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "batch/vector.h"
#include "cache/validity.h"
#include "compat.h"

/*
 * A worker has its own lock on the table, so whoever conflicts with it is its
 * leader.
 */
static bool
is_locked_exclusively(Relation table)
{
	LOCKTAG tag;
	int nholders;

	if (!IsParallelWorker())
		return CheckRelationLockedByMe(table, AccessExclusiveLock, false);
	SET_LOCKTAG_RELATION(tag, MyDatabaseId, RelationGetRelid(table));
	(void) GetLockConflicts(&tag, AccessShareLock, &nholders);
	return nholders > 0;
}

/*
 * Do the three facts hold?  They do not for a table without WAL, a catalog's
 * updates in place, or COPY FREEZE, which needs the strongest lock.
 */
bool
table_is_cacheable(Relation table, Snapshot snapshot)
{
	return table->rd_tableam == GetHeapamTableAmRoutine() &&
		   RelationIsPermanent(table) && !IsSystemRelation(table) &&
		   snapshot->snapshot_type == SNAPSHOT_MVCC &&
		   !snapshots_may_expire() && MaxHeapTuplesPerPage <= BATCH_ROWS &&
		   !is_locked_exclusively(table);
}

static void
copy_map_page(MapCopy *map, Relation table, BlockNumber block)
{
	Buffer buffer = InvalidBuffer;

	*map = (MapCopy){true, block / PAGES_PER_MAP_PAGE};
	(void) visibilitymap_get_status(table, block, &buffer);
	if (!BufferIsValid(buffer))
		return;
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	map->lsn = BufferGetLSNAtomic(buffer);
	memcpy(map->bits, PageGetContents(BufferGetPage(buffer)), MAP_BYTES);
	UnlockReleaseBuffer(buffer);
}

static bool
is_visible(const MapCopy *map, BlockNumber block)
{
	const uint32 bit = block % PAGES_PER_MAP_PAGE * BITS_PER_HEAPBLOCK;

	return (map->bits[bit / BITS_PER_BYTE] >> bit % BITS_PER_BYTE &
			VISIBILITYMAP_ALL_VISIBLE) != 0;
}

/*
 * Which of a range's first pages have their bit set.  Afterwards "map" covers
 * the range.
 */
PageSet
find_visible_pages(MapCopy *map, Relation table, uint32 range, int npages)
{
	const BlockNumber first = range_first_block(range);
	PageSet visible = {0};

	if (!map->is_made || map->number != first / PAGES_PER_MAP_PAGE)
		copy_map_page(map, table, first);
	for (int page = 0; page < npages; page++)
		visible.words[page / 64] |= (uint64) is_visible(map, first + page)
									<< page % 64;
	return visible;
}

/*
 * Returns the page with a share lock, and sets *lsn; or returns InvalidBuffer.
 */
Buffer
lock_if_all_visible(Relation table, BlockNumber block,
					BufferAccessStrategy strategy, XLogRecPtr *lsn)
{
	Buffer buffer;

	CHECK_FOR_INTERRUPTS();
	buffer =
		ReadBufferExtended(table, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	*lsn = BufferGetLSNAtomic(buffer);
	if (PageIsAllVisible(BufferGetPage(buffer)))
		return buffer;
	UnlockReleaseBuffer(buffer);
	return InvalidBuffer;
}

/*
 * A serializable writer checks for readers before it clears the bit, and only
 * the page's lock keeps us from reading in between.
 */
bool
passes_map_test(const RangeState *state, const MapCopy *map)
{
	return !XLogRecPtrIsInvalid(map->lsn) && map->lsn == state->stamp &&
		   !IsolationIsSerializable();
}

/*
 * Make each page of a range stale unless it passes, and then renew the stamp.
 */
void
run_page_test(RangeState *state, const RangePages *pages, const MapCopy *map,
			  Relation table, uint32 range, BufferAccessStrategy strategy)
{
	const BlockNumber first = range_first_block(range);

	for (int page = 0; page < RANGE_PAGES; page++)
	{
		XLogRecPtr lsn = InvalidXLogRecPtr;
		Buffer buffer;

		if (bitset_test(state->stale.words, page))
			continue;
		buffer = is_visible(map, first + page)
					 ? lock_if_all_visible(table, first + page, strategy, &lsn)
					 : InvalidBuffer;
		if (BufferIsValid(buffer))
			UnlockReleaseBuffer(buffer);
		if (!BufferIsValid(buffer) || XLogRecPtrIsInvalid(lsn) ||
			lsn != pages->lsns[page])
			bitset_add(state->stale.words, page);
	}
	state->stamp = map->lsn;
}
