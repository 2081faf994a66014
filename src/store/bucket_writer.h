/*
 * bucket_writer.h
 *	  Spreading records over buckets on disk, by the hash of their words.
 */
#ifndef HASHREL_BUCKET_WRITER_H
#define HASHREL_BUCKET_WRITER_H

#include "store/row_store.h"
#include "store/spill_file.h"

/* Where a writer's records go. */
typedef struct BucketSpec
{
	SpillFiles *files;
	Chain *chains;		/* one for each bucket */
	int fanout;			/* the number of buckets */
	Chain *keyless;		/* for ROWS_KEYLESS; may be NULL if there are none */
	int depth;			/* a bucket is split again with the next depth's hash */
	uint64 hash_mask;	/* all ones, or zero to make all hashes collide */
	Size buffer_bytes;	/* for all buckets together */
	const Arena *arena; /* backend memory, for the buffers */
	const RecordLayout *layout;
} BucketSpec;

typedef struct BucketWriter BucketWriter;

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

#endif
