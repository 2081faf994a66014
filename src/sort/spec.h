/*
 * spec.h
 *	  What a sort is to do, and what it counts as it runs.
 */
#ifndef HASHREL_SORT_SPEC_H
#define HASHREL_SORT_SPEC_H

#include "access/tupdesc.h"

#include "keys/order_key.h"
#include "store/arena.h"

/* How the rows of a group are counted, as by the window functions. */
typedef enum Counting
{
	COUNT_ROWS,
	COUNT_RANK,
	COUNT_DENSE_RANK
} Counting;

/* Only the first rows of each group are wanted.  Without keys there is one. */
typedef struct SortLimit
{
	int64 count; /* zero if all rows are wanted */
	Counting counting;
	int ngroup_keys; /* the leading keys that a group's rows agree in */
	int npeer_keys;	 /* and those, counting from the first, that its ties do */
} SortLimit;

/* How the participants of a parallel query work together. */
typedef enum Sharing
{
	SHARE_NOTHING, /* each sorts and returns its own rows */
	SHARE_RUNS,	   /* one of them returns all rows */
	SHARE_GROUPS   /* each returns some whole groups, in no order of groups */
} Sharing;

typedef struct SortStats
{
	int64 rows_cut;
	int64 rows_filtered; /* at the scan */
	int64 peak_bytes;	 /* in one process */
	int64 disk_bytes;
} SortStats;

typedef struct SortSpec
{
	TupleDesc columns;
	Bitmapset *stored; /* the columns that are read back, and all keys */
	int nkeys;
	OrderSpec *keys;
	SortLimit limit;
	Sharing sharing;
	int nshared_keys; /* for SHARE_GROUPS: the leading keys that make a group */
	bool may_rewind;  /* only with SHARE_NOTHING */
	double expected_bytes;
	Size memory_limit;
	const Arena *arena; /* in backend memory */
	int64 *rows_cut;	/* by the limit */
	int64 *disk_bytes;
} SortSpec;

#endif
