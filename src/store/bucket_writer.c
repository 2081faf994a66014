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
	const Exchange *exchange = buckets_exchange(spec->buckets);
	int nblocks = exchange->fanout + 1;
	BucketWriter *self =
		palloc0(offsetof(BucketWriter, blocks) + nblocks * sizeof(OpenBlock));
	char *buffers;

	Assert(exchange->fanout > 0 && spec->arena->dsa == NULL);
	self->to = *spec;
	self->fanout = exchange->fanout;

	/*
	 * Use another hash than any table's.  Otherwise a bucket's words would all
	 * land in one small part of the table that is later made of it.
	 */
	self->seed = hash_spread(exchange->depth + 1);
	self->block_bytes =
		MAXALIGN_DOWN(Min(self->to.buffer_bytes / nblocks, MAX_BLOCK_BYTES));
	self->buffers = arena_alloc(self->to.arena, nblocks * self->block_bytes);
	buffers = arena_address(self->to.arena, self->buffers.pointer);
	for (int b = 0; b < nblocks; b++)
		self->blocks[b].records = buffers + b * self->block_bytes;
	return self;
}

static void
append_block(BucketWriter *self, int bucket, const char *records, Size bytes,
			 int count)
{
	const BucketSpec *to = &self->to;
	Chain *chains = exchange_chains(buckets_exchange(to->buckets), to->part);

	if (bucket == self->fanout)
		bucket = KEYLESS_BUCKET(self->fanout, to->part);
	chain_append(to->buckets, &chains[bucket], records, bytes, count,
				 to->squeeze);
}

/* Empty a bucket's buffer.  "fanout" stands for the keyless bucket. */
void
bucket_writer_flush(BucketWriter *self, int bucket)
{
	OpenBlock *block = &self->blocks[bucket];

	if (block->count > 0)
		append_block(self, bucket, block->records, block->bytes, block->count);
	block->bytes = 0;
	block->count = 0;
}

/* Add a record of more than block_bytes, as a block of its own. */
void
bucket_writer_add_large(BucketWriter *self, int bucket, const char *record,
						Size size)
{
	bucket_writer_flush(self, bucket);
	append_block(self, bucket, record, size, 1);
}

/* Add records, which are given by the addresses of their fields. */
void
bucket_writer_add(BucketWriter *self, const char *const *fields, int count,
				  RowClass row_class)
{
	for (int i = 0; i < count; i++)
	{
		const char *record = fields[i] - RECORD_WORD_BYTES;
		Size size = record_size(self->to.layout, fields[i]);
		int bucket = row_class == ROWS_KEYLESS
						 ? self->fanout
						 : bucket_of(self, record_word(fields[i]));

		bucket_writer_put(self, bucket, record, size);
	}
}

/* Add all the records of a span.  They are copied, so the span may be freed. */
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
	for (int b = 0; b <= self->fanout; b++)
		bucket_writer_flush(self, b);
	arena_free(self->to.arena, &self->buffers);
	pfree(self);
}
