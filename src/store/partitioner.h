/*
 * partitioner.h
 *	  Distributing records among the chains of a spill file.
 */
#ifndef HASHREL_PARTITIONER_H
#define HASHREL_PARTITIONER_H

#include "base/join_kind.h"
#include "store/row_store.h"
#include "store/spill_file.h"

/*
 * After "fanout" partitions by hash comes one for each side's keyless rows.
 * There the other side is empty, so that those rows come out unmatched.
 */
#define NUM_PARTITIONS(fanout) ((fanout) + NUM_SIDES)
#define KEYLESS_PARTITION(fanout, side) ((fanout) + (int) (side))

/* Where one side's records go.  Partitioner needs only this filled in. */
typedef struct Partitioning
{
	SpillFiles *files;
	Chain *chains;
	int fanout;
	int depth; /* each depth has its own hash function */
	Side side;
	uint64 hash_mask;
	Size buffer_bytes;	/* for all partitions together */
	const Arena *arena; /* backend memory, for the buffers */
	const RecordLayout *layout;
} Partitioning;

typedef struct Partitioner Partitioner;

extern Size partition_buffer_bytes(Size memory_limit);
extern int partition_fanout(Size memory_limit, Size data_bytes, int at_least);

extern Partitioner *partitioner_begin(const Partitioning *partitioning);
extern void partitioner_add_span(Partitioner *self, RecordSpan span,
								 RowClass row_class);
extern void partitioner_take_chunks(Partitioner *self, ChunkList *lists,
									const Arena *arena);
extern void partitioner_end(Partitioner *self);

#endif
