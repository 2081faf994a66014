/*
 * buckets_state.h
 *	  What the writing and the reading of buckets share.
 */
#ifndef HASHREL_BUCKETS_STATE_H
#define HASHREL_BUCKETS_STATE_H

#include "agg/buckets.h"
#include "store/spill_file.h"

#define MAX_BUCKETS 256
#define NO_BLOCK (-1)

typedef struct DirectoryEntry
{
	BlockAddress address; /* only its size is set if the block is in memory */
	Size bytes;			  /* more than that if the block is squeezed */
	dsa_pointer memory;
	Contents contents;
	int next; /* the bucket's next block */
} DirectoryEntry;

typedef struct Directory
{
	int nblocks;
	int first[MAX_BUCKETS];
	DirectoryEntry blocks[FLEXIBLE_ARRAY_MEMBER];
} Directory;

typedef struct OpenBlock
{
	char *groups;
	Size capacity;
	Size bytes;
	int count;
	int previous; /* the bucket's last entry in the directory */
} OpenBlock;

struct Buckets
{
	Contents contents; /* of the open blocks, or of the one being read */
	int nbuckets;
	int depth; /* each depth has its own hash function */
	uint64 seed;
	AggStats *stats;
	MemoryContext context;
	SpillFiles *files;
	Exchange *exchange; /* NULL if no other process is involved */
	dsa_area *dsa;
	Directory *directory;

	/* Writing. */
	OpenBlock *open; /* NULL once we have stopped */
	bool squeezes;	 /* the open blocks, on their way to disk */
	Size block_bytes;
	Size buffer_bytes;
	int directory_capacity;
	Size memory_allowed;
	Size memory_used;

	/* Reading: the claimed bucket, and a place in some writer's blocks. */
	int bucket;
	int writer;
	int next_block;
	OpenBlock current; /* its "count" is of the groups not yet read */
	char *cursor;
};

extern void resize_block(Buckets *self, OpenBlock *block, Size capacity);

#endif
