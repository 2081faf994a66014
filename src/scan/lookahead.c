/*
 * lookahead.c
 *	  Bringing a scan's next page into the processor's cache.
 *
 * A scan of pages in shared buffers spends most of its time waiting for
 * memory.  We find the buffer that holds the next block and prefetch it while
 * the current one is processed.  That buffer is not pinned and nothing is read
 * from it, so a wrong or stale answer costs only time.
 */
#include "postgres.h"

#include "storage/buf_internals.h"
#include "storage/bufmgr.h"

#include "scan/lookahead.h"

Lookahead lookahead;

/* The number of the shared buffer that has a block, or -1. */
static int
find_buffer(BufferTag *tag, int guess)
{
	uint32 hash;
	LWLock *lock;
	int found;

	if (guess + 1 < NBuffers)
	{
		prefetch(GetBufferDescriptor(guess + 1));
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

/* Aim at the block after the one in "current", which must be pinned. */
void
lookahead_aim(Buffer current)
{
	BufferTag tag;
	int found;

	lookahead = (Lookahead){0};
	if (BufferIsLocal(current))
		return;
	tag = GetBufferDescriptor(current - 1)->tag;
	tag.blockNum++;

	/* Blocks that were read in one go tend to sit side by side. */
	found = find_buffer(&tag, current);
	if (found < 0)
		return;
	lookahead.next = BufferGetBlock(found + 1);
	lookahead.end = lookahead.next + BLCKSZ;

	/* The header, the line pointers and the first tuple are needed first. */
	prefetch(lookahead.end - 1);
	lookahead_burst(3);
}
