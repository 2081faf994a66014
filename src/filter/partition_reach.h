/*
 * partition_reach.h
 *	  Whether a partition can hold any of a relation's keys.
 */
#ifndef HASHREL_PARTITION_REACH_H
#define HASHREL_PARTITION_REACH_H

#include "filter/runtime_filter.h"

extern bool keys_reach_partition(const RelationView *view, PlanState *node,
								 const int *columns);

#endif
