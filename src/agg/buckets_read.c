/*
 * buckets_read.c
 *	  Claiming buckets, and reading their groups back.
 *
 * A bucket's blocks are read one writer after another, each in its own order.
 * A block in shared memory is freed as soon as it has been read.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "agg/buckets_state.h"
#include "agg/packing.h"

static int
count_writers(const Buckets *self)
{
	return self->exchange != NULL ? self->exchange->nparticipants : 1;
}

/* Returns NULL for a participant that wrote nothing. */
static Directory *
directory_of(const Buckets *self, int writer)
{
	if (self->exchange == NULL)
		return self->directory;
	return dsa_get_address(self->dsa, self->exchange->directories[writer]);
}

/* Returns the size of the claimed bucket, and counts it if it is on disk. */
static int64
measure_bucket(Buckets *self)
{
	int64 bytes = 0;
	bool on_disk = false;

	for (int writer = 0; writer < count_writers(self); writer++)
	{
		const Directory *directory = directory_of(self, writer);

		if (directory == NULL)
			continue;
		for (int b = directory->first[self->bucket]; b != NO_BLOCK;
			 b = directory->blocks[b].next)
		{
			bytes += (int64) directory->blocks[b].bytes;
			on_disk |= !DsaPointerIsValid(directory->blocks[b].memory);
		}
	}
	self->stats->spilled_buckets += on_disk;
	return bytes;
}

/* Turn to a bucket that nobody has read and that is not empty, if any. */
bool
buckets_claim(Buckets *buckets, int64 *bytes)
{
	Assert(buckets->open == NULL);
	do
	{
		if (buckets->exchange == NULL)
			buckets->bucket++;
		else
			buckets->bucket = (int) pg_atomic_fetch_add_u32(
				&buckets->exchange->next_bucket, 1);
		if (buckets->bucket >= buckets->nbuckets)
			return false;
		*bytes = measure_bucket(buckets);
	} while (*bytes == 0);
	buckets->writer = -1;
	buckets->next_block = NO_BLOCK;
	return true;
}

static bool
load_next_block(Buckets *self)
{
	DirectoryEntry *entry;

	while (self->next_block == NO_BLOCK)
	{
		if (self->writer + 1 == count_writers(self))
			return false;
		if (directory_of(self, ++self->writer) != NULL)
			self->next_block =
				directory_of(self, self->writer)->first[self->bucket];
	}
	entry = &directory_of(self, self->writer)->blocks[self->next_block];
	self->next_block = entry->next;

	self->contents = entry->contents;
	if (self->current.capacity < entry->bytes)
		resize_block(self, &self->current,
					 Max(entry->bytes, self->block_bytes));
	if (DsaPointerIsValid(entry->memory))
	{
		memcpy(self->current.groups, dsa_get_address(self->dsa, entry->memory),
			   entry->address.bytes);
		dsa_free(self->dsa, entry->memory);
		entry->memory = InvalidDsaPointer;
	}
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(self->context);
		BlockAddress address = entry->address;

		if ((Size) address.bytes == entry->bytes)
			chain_read(self->files, &address, self->current.groups);
		else
		{
			char *squeezed = palloc_extended(address.bytes, MCXT_ALLOC_HUGE);

			chain_read(self->files, &address, squeezed);
			unsqueeze_block(squeezed, self->current.groups, entry->bytes);
			pfree(squeezed);
		}
		MemoryContextSwitchTo(caller);
	}
	self->current.count = entry->address.count;
	self->cursor = self->current.groups;
	return true;
}

/*
 * Fill one of the batches with what comes next in the claimed bucket, and
 * return it, or NULL at the bucket's end.  That lasts until the next call.
 */
GroupBatch *
buckets_read(Buckets *buckets, GroupBatch *groups, GroupBatch *rows)
{
	GroupBatch *batch;

	CHECK_FOR_INTERRUPTS();
	if (buckets->current.count == 0 && !load_next_block(buckets))
	{
		resize_block(buckets, &buckets->current, 0);
		return NULL;
	}
	batch = buckets->contents == CONTENTS_GROUPS ? groups : rows;
	batch->count = Min(buckets->current.count, BATCH_ROWS);
	buckets->current.count -= batch->count;
	for (int i = 0; i < batch->count; i++)
	{
		batch->groups[i] = buckets->cursor;
		buckets->cursor = group_unpack(batch->layout, buckets->cursor);
	}
	return batch;
}
