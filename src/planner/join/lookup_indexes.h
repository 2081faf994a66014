/*
 * lookup_indexes.h
 *	  Finding the indexes in which a join's built keys could be looked up.
 */
#ifndef HASHREL_LOOKUP_INDEXES_H
#define HASHREL_LOOKUP_INDEXES_H

#include "nodes/pathnodes.h"

#include "plan/join_desc.h"

extern List *find_lookup_indexes(PlannerInfo *root, List *keys, int limit);

#endif
