/*
 * spec.h
 *	  What an aggregation is to compute, and what it counts as it runs.
 */
#ifndef HASHREL_AGG_SPEC_H
#define HASHREL_AGG_SPEC_H

#include "batch/source.h"
#include "keys/key.h"
#include "store/arena.h"

/* The first key of an ORDER BY above, of whose rows a LIMIT wants "count". */
typedef struct TopSpec
{
	int count; /* zero if there is no such limit */
	int column;
	Oid ordering; /* a btree operator */
	Oid collation;
	bool nulls_first;
} TopSpec;

typedef struct AggStats
{
	int64
		runs; /* times that the input was read, by all participants together */
	int64 input_rows;
	int64 groups;		   /* finished, before HAVING */
	int64 rows_by_origin;  /* see origin_map.c */
	int64 peak_bytes;	   /* in one process */
	int64 disk_bytes;	   /* written to temporary files */
	int64 spilled_buckets; /* read back from them */
	int64 groups_cut;	   /* as they could not be among a LIMIT's first */
} AggStats;

/*
 * The result has the input's columns, of which only those in "kept" can be
 * read, then one for each aggregate, then one for each call of GROUPING().
 */
typedef struct AggSpec
{
	PlanState *node; /* for compiling expressions */
	Source *input;
	TupleDesc columns; /* the input's */
	Bitmapset *kept;

	int nkeys;
	KeySpec *keys;
	List *aggregates; /* Aggrefs, whose Vars are the input's columns */

	/*
	 * These are lists of lists of positions in "keys".  There is always a set.
	 * An empty one yields a row even without input, unless "needs_input".
	 */
	List *sets;
	List *grouping_calls;
	bool needs_input;

	bool parallel; /* other processes may aggregate the rest of the input */
	bool collide_hashes;
	bool is_implicit; /* the query calls no aggregate, so needs no right to */
	double expected_rows;
	double expected_groups;
	const Arena *arena; /* with this process's budget */
	AggStats *stats;
} AggSpec;

#endif
