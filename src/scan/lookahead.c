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
#define QUEUE_PAGES 32

Lookahead lookahead;

/* The buffers of the blocks after "current", up to "last"; -1 if not cached. */
static int queue[QUEUE_PAGES];
static BufferTag current;
static BlockNumber last;
static BlockNumber prefetching;

/* The number of the shared buffer that has a block, or -1. */
static int
find_buffer(BufferTag *tag, int guess)
{
	uint32 hash;
	LWLock *lock;
	int found;

	if (guess + 4 < NBuffers)
	{
		prefetch(GetBufferDescriptor(guess + 4));
		if (memcmp(&GetBufferDescriptor(guess)->tag, tag, sizeof(*tag)) == 0)
			return guess;
	}

	hash = BufTableHashCode(tag);
	lock = BufMappingPartitionLock(hash);
	LWLockAcquire(lock, LW_SHARED);
	found = BufTableLookup(tag, hash);
	LWLockRelease(lock);
	return found;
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

	if (BufferIsLocal(buffer))
		return;
	tag = GetBufferDescriptor(buffer - 1)->tag;
	current.blockNum++;
	if (memcmp(&tag, &current, sizeof(tag)) != 0 || last < tag.blockNum)
	{
		current = tag;
		last = prefetching = tag.blockNum;
		queue[last % QUEUE_PAGES] = buffer - 1;
	}

	while (last - current.blockNum < (BlockNumber) Min(npages, PAGES_AHEAD))
	{
		/* Blocks that were read in one go tend to sit side by side. */
		int guess = queue[last % QUEUE_PAGES] + 1;
		int found;

		tag.blockNum = ++last;
		found = queue[last % QUEUE_PAGES] = find_buffer(&tag, guess);

		/* Core reads the header and the first tuple, at opposite ends. */
		if (found >= 0)
		{
			prefetch(BufferGetBlock(found + 1));
			prefetch((char *) BufferGetBlock(found + 1) + BLCKSZ - 1);
		}
	}

	if (prefetching <= current.blockNum)
	{
		prefetching = current.blockNum;
		lookahead.next = lookahead.end;
	}
	lookahead.is_behind = prefetching <= current.blockNum + 1;
	lookahead.has_more = prefetching < last;
}
