/*
 * grouper_state.h
 *	  What grouper.c and grouper_input.c share.
 */
#ifndef HASHREL_GROUPER_STATE_H
#define HASHREL_GROUPER_STATE_H

#include "agg/grouper.h"
#include "agg/origin_map.h"

/* The parts of a bucket.  Its groups are older than its rows. */
typedef enum Contents
{
	CONTENTS_GROUPS,
	CONTENTS_ROWS
} Contents;

struct Grouper
{
	const AggSpec *spec;
	const GroupLayout *layout;
	Size memory_limit;
	double expected_groups;

	RowSpill row_spill; /* zeros if only groups can be spilled */

	/* These are made when we first start. */
	MemoryContext context;
	MemoryContext scratch;
	GroupTable *table;
	KeyBatch *keys;
	OriginMap origin_map; /* has the buckets' memory, until they need it */
	GroupBatch *batch;	  /* read from a bucket, or being returned */

	Exchange *exchange;
	dsa_area *dsa;
	Buckets *overflow;	  /* being written */
	BucketWriter *writer; /* to one part of those, or NULL */
	Size shared_bytes;	  /* of our blocks in the exchange, as charged */
	List *waiting;		 /* Buckets that have some left to read, deepest last */
	int depth;			 /* of "overflow"; zero while we take input */
	double bucket_bytes; /* of the bucket that is being read */
	double rows_in_table; /* since it was last flushed */
	Size small_fills_left;
	bool frozen;
	bool has_flushed; /* so the groups in the table are not complete */
	bool used_buckets;
	uint32 next_group; /* to be returned */
};

extern int grouper_make_room(Grouper *self, const Feed *feed, int wanted);
extern void grouper_spill(Grouper *self, Contents contents, char *const *groups,
						  const uint64 *hashes, int count);

#endif
