/*
 * places.h
 *	  Where the rows of a batch stand in their partitions.
 */
#ifndef HASHREL_WINDOW_PLACES_H
#define HASHREL_WINDOW_PLACES_H

#include "batch/vector.h"

/* The positions [start, end). */
typedef struct Span
{
	int64 start;
	int64 end;
} Span;

/*
 * An end is found only as far as the spec needs it, and may otherwise be too
 * near.  The frames' starts never fall, nor do their ends.
 */
typedef struct Places
{
	int64 first; /* the position of the batch's first row */
	int count;
	Span partitions[BATCH_ROWS];
	Span peers[BATCH_ROWS];
	Span frames[BATCH_ROWS];
	int64 dense_ranks[BATCH_ROWS];
} Places;

static inline bool
span_is_empty(Span span)
{
	return span.start >= span.end;
}

#endif
