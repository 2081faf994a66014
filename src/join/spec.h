/*
 * spec.h
 *	  A join of two sources, as the code in this folder sees it.
 */
#ifndef HASHREL_SPEC_H
#define HASHREL_SPEC_H

#include "filter/runtime_filter.h"
#include "join/stats.h"
#include "relation/comparands.h"

typedef struct JoinInput
{
	Source *source;
	int ncolumns;
	const ColumnType *types;
	const int *key_columns;
	Bitmapset *wanted; /* columns that will be read from the join */
} JoinInput;

typedef struct JoinSpec
{
	JoinKind kind;
	const KeySet *keys;
	Comparands *comparands[NUM_SIDES]; /* NULL without inequalities */
	JoinInput input[NUM_SIDES];
	int first_build_column; /* in the join's output; the stream's come first */
	bool has_residual;		/* equal keys do not yet make a match */
	bool partial_build; /* each participant reads a share of the build side */
	bool stream_first;	/* do not build until the stream has a row */

	/* As stream_first, in a shared build.  The stream must never wait. */
	bool shared_stream_first;

	bool replaces_loop;	   /* see JoinDesc */
	bool stops_at_matches; /* see FLAG_STOPS_AT_MATCHES */
	bool timed;
	Effects effects;   /* of joining a stream row ahead of its turn */
	Size memory_limit; /* for one participant */
	Size expected_bytes;
	JoinStats *stats;

	/*
	 * If other joins have the same build side: a relation of theirs that will
	 * do, or NULL.
	 */
	const HashedRelation *(*find_loan)(void *owner);
	void *owner;
	bool may_lend;
} JoinSpec;

/* NOT IN on one column and nothing else, where NULLs are all or nothing. */
static inline bool
is_simple_not_in(JoinKind kind, int nkeys)
{
	return kind == KIND_NULL_AWARE_ANTI && nkeys == 1;
}

/* Any other NOT IN, where a row with NULLs is compared on its other keys. */
static inline bool
needs_partial_matching(JoinKind kind, int nkeys)
{
	return kind == KIND_NULL_AWARE_ANTI && nkeys > 1;
}

#endif
