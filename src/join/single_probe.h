/*
 * single_probe.h
 *	  Probing an ordered relation with one stream row at a time.
 */
#ifndef HASHREL_JOIN_SINGLE_PROBE_H
#define HASHREL_JOIN_SINGLE_PROBE_H

#include "join/spec.h"
#include "relation/relation.h"

typedef struct SingleProbe SingleProbe;

/*
 * The row numbers [first, end) of a relation, the last of which is the nearest.
 */
typedef struct RowRange
{
	uint32 first;
	uint32 end;
} RowRange;

extern SingleProbe *single_probe_create(JoinSpec *spec);
extern const RelationView *single_probe_build(SingleProbe *self);
extern bool single_probe_search(SingleProbe *self, RowRange *range);
extern uint32 single_probe_skip(const SingleProbe *self, RowRange range);
extern double single_probe_estimate(const SingleProbe *self, RowRange range);
extern void single_probe_discard(SingleProbe *self);

#endif
