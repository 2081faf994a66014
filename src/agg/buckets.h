/*
 * buckets.h
 *	  Packed groups, set aside in buckets by the hash of their keys.
 */
#ifndef HASHREL_AGG_BUCKETS_H
#define HASHREL_AGG_BUCKETS_H

#include "port/atomics.h"
#include "storage/sharedfileset.h"
#include "utils/dsa.h"

#include "agg/layout.h"
#include "agg/spec.h"

/* Where the participants of a parallel query pool their buckets. */
typedef struct Exchange
{
	SharedFileSet fileset;
	int nbuckets;
	int nparticipants;
	pg_atomic_uint32 next_bucket; /* that nobody has claimed */
	dsa_pointer directories[FLEXIBLE_ARRAY_MEMBER]; /* each participant's */
} Exchange;

typedef struct Buckets Buckets;

/* A bucket can hold both, each in a layout of its own. */
typedef enum Contents
{
	CONTENTS_GROUPS,
	CONTENTS_ROWS
} Contents;

extern Size buckets_reserve(Size memory_limit);
extern int buckets_needed(Size memory_limit, double data_bytes, int at_least);

extern Size exchange_size(int nparticipants);
extern void exchange_init(Exchange *exchange, int nparticipants, int nbuckets,
						  dsm_segment *segment);
extern void exchange_reset(Exchange *exchange, dsa_area *dsa);

extern Buckets *buckets_create(int nbuckets, int depth, Size memory_limit,
							   AggStats *stats);
extern Buckets *buckets_join(Exchange *exchange, dsa_area *dsa,
							 Size memory_limit, AggStats *stats);
extern void buckets_allow_memory(Buckets *buckets, Size bytes);
extern void buckets_add(Buckets *buckets, Contents contents,
						const GroupLayout *layout, char *const *groups,
						const uint64 *hashes, int count);
extern void buckets_stop_writing(Buckets *buckets);

extern bool buckets_claim(Buckets *buckets, int64 *bytes);
extern GroupBatch *buckets_read(Buckets *buckets, GroupBatch *groups,
								GroupBatch *rows);

extern int buckets_depth(const Buckets *buckets);
extern Size buckets_bytes(const Buckets *buckets);
extern void buckets_free(Buckets *buckets);

#endif
