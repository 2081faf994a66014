/*
 * spool.h
 *	  Making records of a source's rows: in memory, then in buckets.
 */
#ifndef HASHREL_SPOOL_H
#define HASHREL_SPOOL_H

#include "join/spec.h"
#include "store/bucket_writer.h"

typedef struct Spool
{
	const KeySet *keys;
	Side side;
	const int *key_columns;
	bool keeps_keyless;
	BucketSpec buckets;
	Size headroom; /* of the budget, not to be filled with records */

	RowStore store;
	BucketWriter *writer; /* once rows go to disk */
	int64 nrows;
	bool saw_keyless;

	Vector *vectors;	   /* the keys, then other stored columns */
	Vector **field_values; /* which of them each field is made from */
	MemoryContext scratch;
} Spool;

extern RecordLayout *input_layout(const JoinInput *input, int nkeys,
								  bool with_keys);

extern Spool *spool_begin(const KeySet *keys, Side side, const int *key_columns,
						  bool keeps_keyless, const BucketSpec *buckets,
						  const Arena *arena, Size headroom);
extern void spool_to_disk(Spool *spool);
extern void spool_add(Spool *spool, Source *source, const RowIndex *rows,
					  int count);
extern int64 spool_estimate_keys(const Spool *spool);
extern void spool_end(Spool *spool);

#endif
