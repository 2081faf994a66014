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
			bytes += directory->blocks[b].address.bytes;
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

	if (self->current.capacity < (Size) entry->address.bytes)
		resize_block(self, &self->current,
					 Max((Size) entry->address.bytes, self->block_bytes));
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

		chain_read(self->files, &address, self->current.groups);
		MemoryContextSwitchTo(caller);
	}
	self->current.count = entry->address.count;
	self->cursor = self->current.groups;
	return true;
}

/*
 * Fill a batch with the next groups of the claimed bucket, or return false at
 * its end.  They last until the next call.
 */
bool
buckets_read(Buckets *buckets, GroupBatch *batch)
{
	const GroupLayout *layout = buckets->layout;

	Assert(batch->layout == layout);
	CHECK_FOR_INTERRUPTS();
	if (buckets->current.count == 0 && !load_next_block(buckets))
	{
		resize_block(buckets, &buckets->current, 0);
		return false;
	}
	batch->count = Min(buckets->current.count, BATCH_ROWS);
	buckets->current.count -= batch->count;
	for (int i = 0; i < batch->count; i++)
	{
		batch->groups[i] = buckets->cursor;
		buckets->cursor = group_unpack(layout, buckets->cursor);
	}
	return true;
}
