/*
 * exchange.h
 *	  Buckets of blocks, which any participant may add to and one then claims.
 */
#ifndef HASHREL_EXCHANGE_H
#define HASHREL_EXCHANGE_H

#include "nodes/pg_list.h"
#include "port/atomics.h"
#include "storage/buffile.h"
#include "storage/sharedfileset.h"
#include "utils/dsa.h"

/*
 * A bucket has two parts: a join's sides, or an aggregate's groups and rows.
 * There are "fanout" buckets by hash, and then one for each part's keyless
 * rows, in which the other part is empty.
 */
#define BUCKET_PARTS 2
#define NUM_BUCKETS(fanout) ((fanout) + BUCKET_PARTS)
#define KEYLESS_BUCKET(fanout, part) ((fanout) + (int) (part))

/* A block with no records stands for the end of a chain. */
typedef struct BlockAddress
{
	int64 position;
	int64 bytes;
	int32 count;
	int32 file;
} BlockAddress;

/* One part of one bucket. */
typedef struct Chain
{
	BlockAddress newest;
	dsa_pointer in_memory; /* further blocks; see buckets_allow_memory() */
	int64 nrows;
	int64 bytes;
} Chain;

/* In shared memory or, if there is only one participant, in its own. */
typedef struct Exchange
{
	int fanout;
	int depth; /* a bucket is split again with the next depth's hash */
	int nparticipants;
	bool is_shared;
	SharedFileSet fileset;
	pg_atomic_uint32 next_bucket; /* that nobody has claimed */

	slock_t mutex; /* guards the rest while it is written */
	bool is_used;
	Chain chains[FLEXIBLE_ARRAY_MEMBER]; /* by part, then bucket */
} Exchange;

/* One process's access to an exchange. */
typedef struct Buckets Buckets;

/* Reads a chain once, in the order in which one writer has written it. */
typedef struct BlockReader
{
	Buckets *buckets;
	Chain *chain;
	List *addresses; /* of the blocks on disk that are left, newest first */
	char *block;
	Size capacity;
} BlockReader;

extern Size exchange_size(int fanout);
extern void exchange_init(Exchange *exchange, int fanout, int nparticipants,
						  dsm_segment *segment);
extern void exchange_clear(Exchange *exchange, dsa_area *dsa);

extern Buckets *buckets_create(int fanout, int depth, int64 *disk_bytes);
extern Buckets *buckets_join(Exchange *exchange, dsa_area *dsa,
							 int64 *disk_bytes);
extern Exchange *buckets_exchange(const Buckets *self);
extern void buckets_allow_memory(Buckets *self, Size bytes);
extern Size buckets_memory_used(const Buckets *self);
extern void buckets_stop_writing(Buckets *self);
extern int buckets_claim(Buckets *self);
extern void buckets_close(Buckets *self);

extern void chain_append(Buckets *self, Chain *chain, const char *records,
						 Size bytes, int count, bool squeeze);
extern void chain_read(Buckets *self, BlockAddress *cursor, char *records);
extern BlockReader block_reader(Buckets *buckets, Chain *chain);
extern int block_reader_next(BlockReader *reader);
extern void temp_file_seek(BufFile *file, int64 position);

static inline Chain *
exchange_chains(Exchange *exchange, int part)
{
	return exchange->chains + (Size) part * NUM_BUCKETS(exchange->fanout);
}

#endif
