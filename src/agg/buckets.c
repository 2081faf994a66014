/*
 * buckets.c
 *	  Packed groups, set aside in buckets by the hash of their keys.
 *
 * A process buffers a block for each bucket, and writes all full blocks to one
 * temporary file.  Its directory lists them, so a bucket is read back in the
 * order in which it was written.  That matters: it decides how floats are
 * rounded, and which of several equal values is shown.
 *
 * In a parallel query all participants write to the same buckets of an
 * Exchange, in shared memory as far as the budget allows.  Each publishes its
 * directory when it stops writing.  Once all have, a bucket is read by
 * whoever claims it.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "agg/buckets_state.h"
#include "agg/packing.h"
#include "base/hash.h"
#include "store/arena.h"

#define MIN_BUCKETS 4
#define FIRST_BUFFER_BYTES 512
#define USUAL_BLOCK_BYTES 16384
#define MAX_BLOCK_BYTES 65536

/* So wide a group is likely a pivot's, of whose states most have no rows. */
#define MIN_SQUEEZED_GROUP_BYTES 256

/* We aim for buckets whose table stays in the processor's cache. */
#define CACHED_BUCKET_BYTES (512 * 1024)

/* The part of a budget that is kept free in case groups must be spilled. */
Size
buckets_reserve(Size memory_limit)
{
	return Min(memory_limit / 4, (Size) MAX_BUCKETS * MAX_BLOCK_BYTES);
}

int
buckets_needed(Size memory_limit, double data_bytes, int at_least)
{
	double wanted =
		data_bytes / (double) Min(memory_limit / 4, CACHED_BUCKET_BYTES);
	int possible = (int) Min(buckets_reserve(memory_limit) / USUAL_BLOCK_BYTES,
							 MAX_BUCKETS);

	wanted = Min(Max(wanted, at_least), possible);
	return Max((int) wanted, MIN_BUCKETS);
}

Size
exchange_size(int nparticipants)
{
	return MAXALIGN(offsetof(Exchange, directories) +
					nparticipants * sizeof(dsa_pointer));
}

void
exchange_init(Exchange *exchange, int nparticipants, int nbuckets,
			  dsm_segment *segment)
{
	SharedFileSetInit(&exchange->fileset, segment);
	exchange->nbuckets = nbuckets;
	exchange->nparticipants = nparticipants;
	pg_atomic_init_u32(&exchange->next_bucket, 0);
	for (int p = 0; p < nparticipants; p++)
		exchange->directories[p] = InvalidDsaPointer;
}

/* Nobody else may be using the exchange. */
void
exchange_reset(Exchange *exchange, dsa_area *dsa)
{
	for (int p = 0; p < exchange->nparticipants; p++)
	{
		const Directory *directory;

		if (!DsaPointerIsValid(exchange->directories[p]))
			continue;
		directory = dsa_get_address(dsa, exchange->directories[p]);
		for (int b = 0; b < directory->nblocks; b++)
			if (DsaPointerIsValid(directory->blocks[b].memory))
				dsa_free(dsa, directory->blocks[b].memory);
		dsa_free(dsa, exchange->directories[p]);
		exchange->directories[p] = InvalidDsaPointer;
	}
	SharedFileSetDeleteAll(&exchange->fileset);
	pg_atomic_write_u32(&exchange->next_bucket, 0);
}

static Size
directory_size(int nblocks)
{
	return offsetof(Directory, blocks) + nblocks * sizeof(DirectoryEntry);
}

static Buckets *
allocate_buckets(int nbuckets, int depth, Size memory_limit, AggStats *stats)
{
	Buckets *self = palloc0(sizeof(Buckets));

	Assert(nbuckets > 0 && nbuckets <= MAX_BUCKETS);

	self->nbuckets = nbuckets;
	self->depth = depth;
	self->seed = hash_spread(depth + 1);
	self->stats = stats;
	self->context = CurrentMemoryContext;
	self->block_bytes =
		Min(buckets_reserve(memory_limit) / nbuckets, MAX_BLOCK_BYTES);
	self->open = palloc0(nbuckets * sizeof(OpenBlock));
	self->directory_capacity = nbuckets;
	self->directory = palloc0(directory_size(nbuckets));
	for (int b = 0; b < nbuckets; b++)
		self->directory->first[b] = self->open[b].previous = NO_BLOCK;
	self->bucket = -1;
	return self;
}

/* Buckets for this process alone.  They live in the current context. */
Buckets *
buckets_create(int nbuckets, int depth, Size memory_limit, AggStats *stats)
{
	Buckets *self = allocate_buckets(nbuckets, depth, memory_limit, stats);

	self->files = spill_files_private(&stats->disk_bytes);
	return self;
}

/* This process's access to an exchange. */
Buckets *
buckets_join(Exchange *exchange, dsa_area *dsa, Size memory_limit,
			 AggStats *stats)
{
	Buckets *self =
		allocate_buckets(exchange->nbuckets, 0, memory_limit, stats);

	self->exchange = exchange;
	self->dsa = dsa;
	self->files =
		spill_files_shared(&exchange->fileset.fs, NULL, exchange->nparticipants,
						   &stats->disk_bytes);
	return self;
}

/* Let this much of what is written to an exchange stay in shared memory. */
void
buckets_allow_memory(Buckets *buckets, Size bytes)
{
	Assert(buckets->exchange != NULL);
	buckets->memory_allowed = Min(bytes, shared_memory_allowance() /
											 buckets->exchange->nparticipants);
}

static DirectoryEntry *
add_entry(Buckets *self, int bucket)
{
	OpenBlock *open = &self->open[bucket];
	int number = self->directory->nblocks++;

	if (number == self->directory_capacity)
	{
		self->directory_capacity *= 2;
		self->directory = repalloc_huge(
			self->directory, directory_size(self->directory_capacity));
	}
	if (open->previous == NO_BLOCK)
		self->directory->first[bucket] = number;
	else
		self->directory->blocks[open->previous].next = number;
	open->previous = number;
	self->directory->blocks[number] = (DirectoryEntry){
		.address = {.bytes = (int64) open->bytes, .count = open->count},
		.bytes = open->bytes,
		.memory = InvalidDsaPointer,
		.contents = self->contents,
		.next = NO_BLOCK};
	return &self->directory->blocks[number];
}

static BlockAddress
write_to_disk(Buckets *self, const OpenBlock *open)
{
	MemoryContext caller = MemoryContextSwitchTo(self->context);
	char *squeezed =
		self->squeezes ? palloc_extended(open->bytes, MCXT_ALLOC_HUGE) : NULL;
	Size bytes = self->squeezes
					 ? squeeze_block(open->groups, open->bytes, squeezed)
					 : open->bytes;
	Chain alone = {0};

	chain_append(self->files, &alone,
				 bytes < open->bytes ? squeezed : open->groups, bytes,
				 open->count);
	if (squeezed != NULL)
		pfree(squeezed);
	MemoryContextSwitchTo(caller);
	return alone.newest;
}

static void
write_block(Buckets *self, int bucket)
{
	OpenBlock *open = &self->open[bucket];
	DirectoryEntry *entry;

	if (open->count == 0)
		return;
	entry = add_entry(self, bucket);
	if (self->memory_used + open->bytes <= self->memory_allowed)
	{
		entry->memory = shared_memory_alloc(self->dsa, open->bytes);
		memcpy(dsa_get_address(self->dsa, entry->memory), open->groups,
			   open->bytes);
		self->memory_used += open->bytes;
	}
	else
		entry->address = write_to_disk(self, open);
	open->bytes = 0;
	open->count = 0;
}

/* A capacity of zero frees the block's buffer. */
void
resize_block(Buckets *self, OpenBlock *block, Size capacity)
{
	char *old = block->groups;

	block->groups = NULL;
	if (capacity > 0)
		block->groups = old != NULL
							? repalloc_huge(old, capacity)
							: MemoryContextAllocHuge(self->context, capacity);
	else if (old != NULL)
		pfree(old);
	self->buffer_bytes += capacity - block->capacity;
	block->capacity = capacity;
}

/* Buffers start small, since most exchanges carry only a few groups. */
static pg_noinline void
make_room(Buckets *self, int bucket, Size bytes)
{
	OpenBlock *open = &self->open[bucket];
	Size capacity =
		Min(Max(open->capacity * 4, FIRST_BUFFER_BYTES), self->block_bytes);

	if (open->bytes + bytes > self->block_bytes)
		write_block(self, bucket);
	capacity = Max(capacity, open->bytes + bytes);
	if (capacity > open->capacity)
		resize_block(self, open, capacity);
}

/* hashes[i] is that of the keys of groups[i]. */
void
buckets_add(Buckets *buckets, Contents contents, const GroupLayout *of_groups,
			char *const *groups, const uint64 *hashes, int count)
{
	const GroupLayout layout = *of_groups;

	for (int b = 0; contents != buckets->contents && b < buckets->nbuckets; b++)
		write_block(buckets, b);
	buckets->contents = contents;
	buckets->squeezes = layout.size >= MIN_SQUEEZED_GROUP_BYTES;

	for (int i = 0; i < count; i++)
	{
		int bucket = (int) hash_reduce(hash_spread(hashes[i] ^ buckets->seed),
									   buckets->nbuckets);
		OpenBlock *open = &buckets->open[bucket];
		Size data_bytes = group_data_bytes(&layout, groups[i]);
		Size bytes = layout.size + data_bytes;
		char *copy;

		if (open->bytes + bytes > open->capacity)
			make_room(buckets, bucket, bytes);
		copy = open->groups + open->bytes;
		copy_group(&layout, groups[i], copy);
		if (data_bytes > 0)
			group_pack_data(&layout, copy);
		open->bytes += bytes;
		open->count++;

		/* The processor cannot foresee so many streams of writes. */
		prefetch(copy + bytes + PG_CACHE_LINE_SIZE / 2);

		/* A group that is larger than a block must not leave a large buffer. */
		if (unlikely(open->capacity > buckets->block_bytes))
		{
			write_block(buckets, bucket);
			resize_block(buckets, open, 0);
		}
	}
}

static void
free_open_blocks(Buckets *self)
{
	for (int b = 0; b < self->nbuckets; b++)
		resize_block(self, &self->open[b], 0);
	pfree(self->open);
	self->open = NULL;
}

/* For an exchange, every writer must have done this before anyone reads. */
void
buckets_stop_writing(Buckets *buckets)
{
	Size size;
	dsa_pointer published;

	for (int b = 0; b < buckets->nbuckets; b++)
		write_block(buckets, b);
	free_open_blocks(buckets);
	spill_files_stop_writing(buckets->files);
	if (buckets->exchange == NULL || buckets->directory->nblocks == 0)
		return;

	size = directory_size(buckets->directory->nblocks);
	published = shared_memory_alloc(buckets->dsa, size);
	memcpy(dsa_get_address(buckets->dsa, published), buckets->directory, size);
	Assert(ParallelWorkerNumber + 1 < buckets->exchange->nparticipants);
	buckets->exchange->directories[ParallelWorkerNumber + 1] = published;
}

int
buckets_depth(const Buckets *buckets)
{
	return buckets->depth;
}

/* The memory that this process has put to use. */
Size
buckets_bytes(const Buckets *buckets)
{
	return buckets->buffer_bytes + buckets->memory_used;
}

/* This leaves an exchange alone, and works even if that is already gone. */
void
buckets_free(Buckets *buckets)
{
	if (buckets->open != NULL)
		free_open_blocks(buckets);
	resize_block(buckets, &buckets->current, 0);
	spill_files_close(buckets->files);
	pfree(buckets->directory);
	pfree(buckets);
}
