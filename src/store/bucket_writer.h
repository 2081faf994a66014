/*
 * bucket_writer.h
 *	  Spreading records over buckets on disk, by the hash of their words.
 */
#ifndef HASHREL_BUCKET_WRITER_H
#define HASHREL_BUCKET_WRITER_H

#include "base/hash.h"
#include "store/exchange.h"
#include "store/row_store.h"

/* Where a writer's records go. */
typedef struct BucketSpec
{
	Buckets *buckets;
	int part;
	uint64 hash_mask;	/* all ones, or zero to make all hashes collide */
	Size buffer_bytes;	/* for all buckets together */
	const Arena *arena; /* backend memory, for the buffers */
	const RecordLayout *layout; /* NULL if the caller forms what is written */
	bool squeeze;				/* as for chain_append() */
} BucketSpec;

typedef struct OpenBlock
{
	char *records;
	Size bytes;
	int count;
} OpenBlock;

typedef struct BucketWriter
{
	BucketSpec to;
	int fanout;
	uint64 seed;
	Allocation buffers;
	Size block_bytes;
	OpenBlock blocks[FLEXIBLE_ARRAY_MEMBER]; /* the last is for keyless rows */
} BucketWriter;

extern Size bucket_buffer_bytes(Size memory_limit);
extern int bucket_fanout(Size memory_limit, Size data_bytes, int at_least);

extern BucketWriter *bucket_writer_begin(const BucketSpec *spec);
extern void bucket_writer_add(BucketWriter *self, const char *const *fields,
							  int count, RowClass row_class);
extern void bucket_writer_add_span(BucketWriter *self, RecordSpan span,
								   RowClass row_class);
extern void bucket_writer_take_chunks(BucketWriter *self, ChunkList *lists,
									  const Arena *arena);
extern void bucket_writer_end(BucketWriter *self);
extern void bucket_writer_flush(BucketWriter *self, int bucket);
extern void bucket_writer_add_large(BucketWriter *self, int bucket,
									const char *record, Size size);

/* The bucket for a word, which may itself be a hash. */
static inline int
bucket_of(const BucketWriter *self, uint64 word)
{
	return (int) hash_reduce(hash_spread(hash_absorb(self->seed, word)) &
								 self->to.hash_mask,
							 self->fanout);
}

/* Room for one record of at most block_bytes, which the caller must fill. */
static inline char *
bucket_writer_claim(BucketWriter *self, int bucket, Size size)
{
	OpenBlock *block = &self->blocks[bucket];

	Assert(size <= self->block_bytes);
	if (block->bytes + size > self->block_bytes)
		bucket_writer_flush(self, bucket);
	block->count++;
	block->bytes += size;
	return block->records + block->bytes - size;
}
/* Add a copy of a record of any size. */
static inline void
bucket_writer_put(BucketWriter *self, int bucket, const char *record, Size size)
{
	if (unlikely(size > self->block_bytes))
		bucket_writer_add_large(self, bucket, record, size);
	else
		record_copy(bucket_writer_claim(self, bucket, size), record, size);
}

#endif
