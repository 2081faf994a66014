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

#include "storage/bufmgr.h"

#include "pg/heap_state.h"
#include "scan/lookahead.h"

/* About one batch ahead.  The queue also holds the current page. */
#define PAGES_AHEAD 16
#define QUEUE_PAGES 32

Lookahead lookahead;

/* The buffers of the blocks after "current", up to "last"; -1 if not cached. */
static int queue[QUEUE_PAGES];
static BufferTag current;
static BlockNumber last;
static BlockNumber prefetching;

/* Queue the buffers of the next "count" blocks. */
static void
find_buffers(int count)
{
	BufferTag first = current;
	int found[MAX_BUFFER_SEARCHES];

	first.blockNum = last + 1;
	find_cached_buffers(first, count, found);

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
	tag = buffer_tag(buffer);
	current.blockNum++;
	if (memcmp(&tag, &current, sizeof(tag)) != 0 || last < tag.blockNum)
	{
		current = tag;
		last = prefetching = tag.blockNum;
	}

	queued = (int) (last - current.blockNum);
	if (queued < Min(npages, PAGES_AHEAD))
		find_buffers(Min(npages - queued, MAX_BUFFER_SEARCHES));

	if (prefetching <= current.blockNum)
	{
		prefetching = current.blockNum;
		lookahead.next = lookahead.end;
	}
	lookahead.is_behind = prefetching <= current.blockNum + 1;
	lookahead.has_more = prefetching < last;
}
