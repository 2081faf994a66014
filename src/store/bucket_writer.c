/*
 * bucket_writer.c
 *	  Spreading records over buckets on disk, by the hash of their words.
 *
 * Each bucket has a buffer.  When that is full, it is added to the bucket's
 * chain as one block.  Records with equal words go to the same bucket in every
 * writer that has the same fanout and depth.
 */
#include "postgres.h"

#include "store/bucket_writer.h"

#define MIN_BLOCK_BYTES 1024
#define MAX_BLOCK_BYTES 65536
#define MIN_FANOUT 4
#define MAX_FANOUT 512

typedef struct Block
{
	char *records;
	Size bytes;
	int count;
} Block;

struct BucketWriter
{
	BucketSpec to;
	Allocation buffers;
	Size block_bytes;
	Block blocks[FLEXIBLE_ARRAY_MEMBER]; /* the last is for keyless rows */
};

/* The part of the budget that is kept free in case the rows must be spilled. */
Size
bucket_buffer_bytes(Size memory_limit)
{
	return Min(Max(memory_limit / 8, (MIN_FANOUT + 1) * MIN_BLOCK_BYTES),
			   MAX_FANOUT * MAX_BLOCK_BYTES);
}

/* How many buckets it takes for each to fill about half of the memory. */
int
bucket_fanout(Size memory_limit, Size data_bytes, int at_least)
{
	Size wanted = Max(data_bytes / (memory_limit / 2) + 1, (Size) at_least);
	Size possible = bucket_buffer_bytes(memory_limit) / MIN_BLOCK_BYTES - 1;

	return Min(Max(wanted, MIN_FANOUT), Min(possible, MAX_FANOUT));
}

/* The buffers are charged to the arena's budget, whether or not it has room. */
BucketWriter *
bucket_writer_begin(const BucketSpec *spec)
{
	int nblocks = spec->fanout + 1;
	BucketWriter *self =
		palloc0(offsetof(BucketWriter, blocks) + nblocks * sizeof(Block));
	char *buffers;

	Assert(spec->fanout > 0 && spec->arena->dsa == NULL);
	self->to = *spec;
	self->block_bytes =
		MAXALIGN_DOWN(Min(self->to.buffer_bytes / nblocks, MAX_BLOCK_BYTES));
	self->buffers = arena_alloc(self->to.arena, nblocks * self->block_bytes);
	buffers = arena_address(self->to.arena, self->buffers.pointer);
	for (int b = 0; b < nblocks; b++)
		self->blocks[b].records = buffers + b * self->block_bytes;
	return self;
}

static Chain *
chain_of_block(BucketWriter *self, int b)
{
	Assert(b < self->to.fanout || self->to.keyless != NULL);
	return b < self->to.fanout ? &self->to.chains[b] : self->to.keyless;
}

static void
flush_block(BucketWriter *self, int b)
{
	Block *block = &self->blocks[b];

	if (block->count > 0)
		chain_append(self->to.files, chain_of_block(self, b), block->records,
					 block->bytes, block->count);
	block->bytes = 0;
	block->count = 0;
}

/* Add records, which are given by the addresses of their fields. */
void
bucket_writer_add(BucketWriter *self, const char *const *fields, int count,
				  RowClass row_class)
{
	/*
	 * Use another hash than the relation's.  Otherwise a bucket's words would
	 * all land in one small part of the table that is later made of it.
	 */
	const uint64 seed = hash_spread(self->to.depth + 1);

	for (int i = 0; i < count; i++)
	{
		const char *record = fields[i] - RECORD_WORD_BYTES;
		Size size = record_size(self->to.layout, fields[i]);
		uint64 hash = hash_spread(hash_absorb(seed, record_word(fields[i])));
		int b =
			row_class == ROWS_KEYLESS
				? self->to.fanout
				: (int) hash_reduce(hash & self->to.hash_mask, self->to.fanout);
		Block *block = &self->blocks[b];

		if (size > self->block_bytes)
		{
			chain_append(self->to.files, chain_of_block(self, b), record, size,
						 1);
			continue;
		}
		if (block->bytes + size > self->block_bytes)
			flush_block(self, b);
		record_copy(block->records + block->bytes, record, size);
		block->bytes += size;
		block->count++;
	}
}

void
bucket_writer_add_span(BucketWriter *self, RecordSpan span, RowClass row_class)
{
	const char *fields[BATCH_ROWS];
	int count;

	while ((count = record_span_next(self->to.layout, &span, fields)) > 0)
		bucket_writer_add(self, fields, count, row_class);
}

/* Write out and free a list of chunks for each class of rows. */
void
bucket_writer_take_chunks(BucketWriter *self, ChunkList *lists,
						  const Arena *arena)
{
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
	{
		ChunkCursor cursor = chunk_cursor(&lists[row_class], arena);
		const char *fields[BATCH_ROWS];
		int count;

		while ((count = chunk_cursor_next(&cursor, self->to.layout, fields)) >
			   0)
			bucket_writer_add(self, fields, count, row_class);
		chunk_list_free(&lists[row_class], arena);
	}
}

/* Write out what is left in the buffers, and free the writer. */
void
bucket_writer_end(BucketWriter *self)
{
	for (int b = 0; b <= self->to.fanout; b++)
		flush_block(self, b);
	arena_free(self->to.arena, &self->buffers);
	pfree(self);
}
