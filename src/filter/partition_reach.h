/*
 * partition_reach.h
 *	  Finding the partitions that cannot hold any of a relation's keys.
 */
#ifndef HASHREL_PARTITION_REACH_H
#define HASHREL_PARTITION_REACH_H

#include "filter/runtime_filter.h"

extern Bitmapset *unreachable_partitions(const RelationView *view,
										 AppendState *append,
										 const int *columns);

#endif
