/*
 * exchange.c
 *	  Buckets of blocks, which any participant may add to and one then claims.
 *
 * This is how a node spills, and how the participants of a parallel node share
 * out rows by their hash.
 *
 * A participant writes the blocks of all buckets to one file.  Each block
 * begins with the address of the one added before it to the same chain, by
 * whichever participant.  So a bucket that waits its turn takes no file
 * descriptor and no buffer, and anyone can read it, as often as needed.
 *
 * A shared file can be read by others only once its writer has closed it.  If
 * that participant has more to write later, it begins another.
 */
#include "postgres.h"

#include <fcntl.h>

#include "access/parallel.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "storage/spin.h"
#include "utils/memutils.h"

#include "compat.h"
#include "store/arena.h"
#include "store/exchange.h"

#define FILES_PER_WRITER 3

struct Buckets
{
	Exchange *exchange;
	bool owns_exchange;
	dsa_area *dsa;
	Size memory_allowed;
	Size memory_used;
	int64 *disk_bytes;
	int nfiles;
	int own;	   /* which of "files" we write to */
	int64 written; /* bytes, to our own file */
	bool was_read; /* has reading moved its position from the end? */
	BufFile *files[FLEXIBLE_ARRAY_MEMBER]; /* opened on first use */
};

typedef struct DiskHeader
{
	BlockAddress previous;
	Size stored_bytes; /* less than the block's own if it is squeezed */
} DiskHeader;

typedef struct MemoryBlock
{
	dsa_pointer next;
	Size bytes;
	int count;
	char records[FLEXIBLE_ARRAY_MEMBER];
} MemoryBlock;

static Size
chains_size(int fanout)
{
	return sizeof(Chain) * BUCKET_PARTS * NUM_BUCKETS(fanout);
}

/* The bytes that exchange_init() needs. */
Size
exchange_size(int fanout)
{
	return MAXALIGN(offsetof(Exchange, chains) + chains_size(fanout));
}

/*
 * Set up exchange_size() bytes.  "segment" is NULL in backend memory.  Workers
 * must attach to the file set themselves.
 */
void
exchange_init(Exchange *exchange, int fanout, int nparticipants,
			  dsm_segment *segment)
{
	memset(exchange, 0, exchange_size(fanout));
	exchange->fanout = fanout;
	exchange->nparticipants = nparticipants;
	exchange->is_shared = segment != NULL;
	if (segment != NULL)
		SharedFileSetInit(&exchange->fileset, segment);
	pg_atomic_init_u32(&exchange->next_bucket, 0);
	SpinLockInit(&exchange->mutex);
}

static void
free_memory_block(Chain *chain, dsa_area *dsa)
{
	dsa_pointer block = chain->in_memory;

	chain->in_memory = ((MemoryBlock *) dsa_get_address(dsa, block))->next;
	dsa_free(dsa, block);
}

/* Empty the exchange, and delete its shared files.  Nobody may be using it. */
void
exchange_clear(Exchange *exchange, dsa_area *dsa)
{
	pg_atomic_write_u32(&exchange->next_bucket, 0);
	if (!exchange->is_used)
		return;
	for (int c = 0; c < BUCKET_PARTS * NUM_BUCKETS(exchange->fanout); c++)
		while (DsaPointerIsValid(exchange->chains[c].in_memory))
			free_memory_block(&exchange->chains[c], dsa);
	if (exchange->is_shared)
		SharedFileSetDeleteAll(&exchange->fileset);
	memset(exchange->chains, 0, chains_size(exchange->fanout));
	exchange->is_used = false;
}

/*
 * Give this process access to an exchange.  The result lives in the current
 * context.  Writes add to *disk_bytes.
 */
Buckets *
buckets_join(Exchange *exchange, dsa_area *dsa, int64 *disk_bytes)
{
	int nfiles = exchange->nparticipants * FILES_PER_WRITER;
	Buckets *self =
		palloc0(offsetof(Buckets, files) + nfiles * sizeof(BufFile *));

	self->exchange = exchange;
	self->dsa = dsa;
	self->disk_bytes = disk_bytes;
	self->nfiles = nfiles;
	if (exchange->is_shared)
		self->own = (ParallelWorkerNumber + 1) * FILES_PER_WRITER;
	Assert(self->own < nfiles && exchange->is_shared == (dsa != NULL));
	return self;
}

/* Join a new exchange, which is for this process alone. */
Buckets *
buckets_create(int fanout, int depth, int64 *disk_bytes)
{
	Exchange *exchange = palloc(exchange_size(fanout));
	Buckets *self;

	exchange_init(exchange, fanout, 1, NULL);
	exchange->depth = depth;
	self = buckets_join(exchange, NULL, disk_bytes);
	self->owns_exchange = true;
	return self;
}

/* The exchange that was joined or created. */
Exchange *
buckets_exchange(const Buckets *self)
{
	return self->exchange;
}

/*
 * Keep up to so much of what we add to a shared exchange in shared memory. Only
 * a BlockReader finds those blocks.
 */
void
buckets_allow_memory(Buckets *self, Size bytes)
{
	Assert(self->dsa != NULL);
	self->memory_allowed =
		Min(bytes, shared_memory_allowance() / self->exchange->nparticipants);
}

/* How much of what buckets_allow_memory() allowed has been used. */
Size
buckets_memory_used(const Buckets *self)
{
	return self->memory_used;
}

static void
close_file(Buckets *self, int file)
{
	if (self->files[file] != NULL)
		BufFileClose(self->files[file]);
	self->files[file] = NULL;
}

/*
 * Let others read what we have written so far.  A participant may write again
 * afterwards, but no more than FILES_PER_WRITER times in all.
 */
void
buckets_stop_writing(Buckets *self)
{
	if (self->dsa == NULL || self->written == 0)
		return;
	close_file(self, self->own++);
	self->written = 0;
}

/* A bucket that nobody else gets, or -1.  All must have stopped writing. */
int
buckets_claim(Buckets *self)
{
	uint32 bucket = pg_atomic_fetch_add_u32(&self->exchange->next_bucket, 1);

	return bucket < NUM_BUCKETS(self->exchange->fanout) ? (int) bucket : -1;
}

/*
 * Close our files and free "self", which deletes a private file.  This leaves a
 * shared exchange alone, and works even if the exchange is already gone.
 */
void
buckets_close(Buckets *self)
{
	for (int file = 0; file < self->nfiles; file++)
		close_file(self, file);
	if (self->owns_exchange)
		pfree(self->exchange);
	pfree(self);
}

static BufFile *
open_file(Buckets *self, int file, bool create)
{
	FileSet *fileset = &self->exchange->fileset.fs;
	char name[16];
	MemoryContext caller;

	if (self->files[file] != NULL)
		return self->files[file];

	/* The first reader's memory may not last as long as the file. */
	caller = MemoryContextSwitchTo(GetMemoryChunkContext(self));
	snprintf(name, sizeof(name), "%d", file);
	if (self->dsa == NULL)
		self->files[file] = BufFileCreateTemp(false);
	else if (create)
		self->files[file] = BufFileCreateFileSet(fileset, name);
	else
		self->files[file] = BufFileOpenFileSet(fileset, name, O_RDONLY, false);
	MemoryContextSwitchTo(caller);
	return self->files[file];
}

/* BufFileSeek(), or an error. */
void
temp_file_seek(BufFile *file, int64 position)
{
	if (BufFileSeek(file, 0, position, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not seek in hashrel temporary file")));
}

/*
 * Copy a block without the words that are zero: each 64 words become a
 * mask and the others.  Returns the new size, or "bytes" if that is no less.
 */
static Size
squeeze_block(const char *block, Size bytes, char *squeezed)
{
	const uint64 *words = (const uint64 *) block;
	const Size nwords = bytes / sizeof(uint64);
	uint64 *out = (uint64 *) squeezed;
	Size used = 0;

	for (Size first = 0; first < nwords; first += 64)
	{
		Size mask = used++;

		if (used + 64 >= nwords)
			return bytes;
		out[mask] = 0;
		for (Size w = first; w < Min(first + 64, nwords); w++)
		{
			out[used] = words[w];
			out[mask] |= (uint64) (words[w] != 0) << (w - first);
			used += words[w] != 0;
		}
	}
	return used * sizeof(uint64);
}

static void
unsqueeze_block(const char *squeezed, char *block, Size bytes)
{
	const uint64 *in = (const uint64 *) squeezed;
	uint64 *words = memset(block, 0, bytes);

	for (Size first = 0; first < bytes / sizeof(uint64); first += 64)
		for (uint64 mask = *in++; mask != 0; mask &= mask - 1)
			words[first + pg_rightmost_one_pos64(mask)] = *in++;
}

static void
append_in_memory(Buckets *self, Chain *chain, const char *records, Size bytes,
				 int count)
{
	dsa_pointer pointer =
		shared_memory_alloc(self->dsa, offsetof(MemoryBlock, records) + bytes);
	MemoryBlock *block = dsa_get_address(self->dsa, pointer);

	block->bytes = bytes;
	block->count = count;
	memcpy(block->records, records, bytes);
	self->memory_used += bytes;
	SpinLockAcquire(&self->exchange->mutex);
	block->next = chain->in_memory;
	chain->in_memory = pointer;
	SpinLockRelease(&self->exchange->mutex);
}

static void
append_on_disk(Buckets *self, Chain *chain, const char *records, Size bytes,
			   int count, bool squeeze)
{
	BufFile *file = open_file(self, self->own, true);
	char *squeezed = squeeze ? palloc_extended(bytes, MCXT_ALLOC_HUGE) : NULL;
	DiskHeader header = {.stored_bytes =
							 squeeze ? squeeze_block(records, bytes, squeezed)
									 : bytes};

	SpinLockAcquire(&self->exchange->mutex);
	header.previous = chain->newest;
	chain->newest =
		(BlockAddress){self->written, (int64) bytes, count, self->own};
	SpinLockRelease(&self->exchange->mutex);

	if (self->was_read)
		temp_file_seek(file, self->written);
	self->was_read = false;
	BufFileWrite(file, &header, sizeof(header));
	BufFileWrite(file,
				 header.stored_bytes < bytes ? squeezed
											 : unconstify(char *, records),
				 header.stored_bytes);
	self->written += (int64) (sizeof(header) + header.stored_bytes);
	*self->disk_bytes += (int64) (sizeof(header) + header.stored_bytes);
	if (squeeze)
		pfree(squeezed);
}

/*
 * Add "count" records to a chain, as one block.  With "squeeze" they must be
 * whole words, of which many are expected to be zero.
 */
void
chain_append(Buckets *self, Chain *chain, const char *records, Size bytes,
			 int count, bool squeeze)
{
	Assert(count > 0 && self->own < self->nfiles);
	SpinLockAcquire(&self->exchange->mutex);
	self->exchange->is_used = true;
	chain->nrows += count;
	chain->bytes += (int64) bytes;
	SpinLockRelease(&self->exchange->mutex);
	if (self->memory_used + bytes <= self->memory_allowed)
		append_in_memory(self, chain, records, bytes, count);
	else
		append_on_disk(self, chain, records, bytes, count, squeeze);
}

/* Leaves the file at the block's contents. */
static DiskHeader
read_header(Buckets *self, BlockAddress block)
{
	BufFile *file = open_file(self, block.file, false);
	DiskHeader header;

	Assert(block.count > 0 && block.file < self->nfiles);
	CHECK_FOR_INTERRUPTS();
	self->was_read |= block.file == self->own;
	temp_file_seek(file, block.position);
	BufFileReadExact(file, &header, sizeof(header));
	return header;
}

/* Read the block at *cursor, and move the cursor to the next older one. */
void
chain_read(Buckets *self, BlockAddress *cursor, char *records)
{
	DiskHeader header = read_header(self, *cursor);
	bool is_squeezed = header.stored_bytes < (Size) cursor->bytes;
	char *stored = is_squeezed
					   ? palloc_extended(header.stored_bytes, MCXT_ALLOC_HUGE)
					   : records;

	BufFileReadExact(self->files[cursor->file], stored, header.stored_bytes);
	if (is_squeezed)
	{
		unsqueeze_block(stored, records, cursor->bytes);
		pfree(stored);
	}
	*cursor = header.previous;
}

/*
 * Begin to read a chain.  The reader allocates in the current context, which
 * must last until the reader's end.
 */
BlockReader
block_reader(Buckets *buckets, Chain *chain)
{
	BlockReader reader = {buckets, chain, NIL, palloc(0)};

	for (BlockAddress block = chain->newest; block.count > 0;
		 block = read_header(buckets, block).previous)
		reader.addresses =
			lappend(reader.addresses,
					memcpy(palloc(sizeof(block)), &block, sizeof(block)));
	return reader;
}

static char *
room_for_block(BlockReader *reader, Size bytes)
{
	if (bytes > reader->capacity)
		reader->block = repalloc_huge(reader->block, bytes);
	reader->capacity = Max(reader->capacity, bytes);
	return reader->block;
}

/*
 * Put the next block in reader->block, and return its number of records: zero
 * at the end.
 */
int
block_reader_next(BlockReader *reader)
{
	dsa_area *dsa = reader->buckets->dsa;
	int count = 0;

	if (reader->addresses != NIL)
	{
		BlockAddress *address = llast(reader->addresses);

		count = address->count;
		chain_read(reader->buckets, address,
				   room_for_block(reader, address->bytes));
		reader->addresses = list_delete_last(reader->addresses);
		pfree(address);
	}
	else if (DsaPointerIsValid(reader->chain->in_memory))
	{
		const MemoryBlock *block =
			dsa_get_address(dsa, reader->chain->in_memory);

		count = block->count;
		memcpy(room_for_block(reader, block->bytes), block->records,
			   block->bytes);
		free_memory_block(reader->chain, dsa);
	}
	else
		pfree(reader->block);
	return count;
}
