/*
 * lookahead.c
 *	  Bringing a scan's next pages into the processor's cache.
 *
 * A scan of pages in shared buffers spends most of its time waiting for
 * memory.  We find the buffers that hold the next blocks, and prefetch them
 * while the current batch is processed.  Those buffers are not pinned and
 * nothing is read from them, so a wrong or stale answer costs only time.
 */
#include "postgres.h"

#include "storage/buf_internals.h"
#include "storage/bufmgr.h"

#include "scan/lookahead.h"

/* About one batch ahead.  The queue also holds the current page. */
#define PAGES_AHEAD 16
#define SEARCH_PAGES 8
#define QUEUE_PAGES 32

Lookahead lookahead;

/* The buffers of the blocks after "current", up to "last"; -1 if not cached. */
static int queue[QUEUE_PAGES];
static BufferTag current;
static BlockNumber last;
static BlockNumber prefetching;

/*
 * Queue the buffers of the next "count" blocks.  A search of the buffer table
 * waits for memory several times.  Searches made back to back wait together,
 * and leave the table's entries in the cache for core's own search.
 */
static void
find_buffers(int count)
{
	BufferTag tags[SEARCH_PAGES];
	uint32 hashes[SEARCH_PAGES];
	bool locked[SEARCH_PAGES] = {0};
	int found[SEARCH_PAGES];

	/* We hold several of these locks at once, so must not wait for any. */
	for (int i = 0; i < count; i++)
	{
		tags[i] = current;
		tags[i].blockNum = last + 1 + i;
		hashes[i] = BufTableHashCode(&tags[i]);
		locked[i] = LWLockConditionalAcquire(BufMappingPartitionLock(hashes[i]),
											 LW_SHARED);
	}
	for (int i = 0; i < count; i++)
		found[i] = locked[i] ? BufTableLookup(&tags[i], hashes[i]) : -1;
	for (int i = count - 1; i >= 0; i--)
		if (locked[i])
			LWLockRelease(BufMappingPartitionLock(hashes[i]));

	for (int i = 0; i < count; i++)
	{
		queue[++last % QUEUE_PAGES] = found[i];
		if (found[i] < 0)
			continue;

		/* Core reads the header and the first tuple, at opposite ends. */
		prefetch(GetBufferDescriptor(found[i]));
		prefetch(BufferGetBlock(found[i] + 1));
		prefetch((char *) BufferGetBlock(found[i] + 1) + BLCKSZ - 1);
	}
}

/* Go on to prefetch the next page in the queue. */
void
lookahead_turn_page(void)
{
	int buffer = queue[++prefetching % QUEUE_PAGES];

	Assert(prefetching <= last);
	lookahead.next = lookahead.end = NULL;
	if (buffer >= 0)
	{
		lookahead.next = BufferGetBlock(buffer + 1);
		lookahead.end = lookahead.next + BLCKSZ;
	}
	lookahead.is_behind = prefetching <= current.blockNum + 1;
	lookahead.has_more = prefetching < last;
}

/* A scan has reached a pinned buffer, and will go on for "npages" blocks. */
void
lookahead_aim(Buffer buffer, int npages)
{
	BufferTag tag;
	int queued;

	if (BufferIsLocal(buffer))
		return;
	tag = GetBufferDescriptor(buffer - 1)->tag;
	current.blockNum++;
	if (memcmp(&tag, &current, sizeof(tag)) != 0 || last < tag.blockNum)
	{
		current = tag;
		last = prefetching = tag.blockNum;
	}

	queued = (int) (last - current.blockNum);
	if (queued < Min(npages, PAGES_AHEAD))
		find_buffers(Min(npages - queued, SEARCH_PAGES));

	if (prefetching <= current.blockNum)
	{
		prefetching = current.blockNum;
		lookahead.next = lookahead.end;
	}
	lookahead.is_behind = prefetching <= current.blockNum + 1;
	lookahead.has_more = prefetching < last;
}
