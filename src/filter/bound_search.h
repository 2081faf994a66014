/*
 * bound_search.h
 *	  Routing a relation's keys through the bounds of a partitioned table.
 */
#ifndef HASHREL_BOUND_SEARCH_H
#define HASHREL_BOUND_SEARCH_H

#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"

#include "relation/relation.h"

extern bool *search_bounds(const RelationView *view, Relation table,
						   PartitionDesc partitions, const char **key_names,
						   Cost allowance);

#endif
