/*
 * cached_share.h
 *	  How much of a table the column cache would give to a scan.
 */
#ifndef HASHREL_PLANNER_COMMON_CACHED_SHARE_H
#define HASHREL_PLANNER_COMMON_CACHED_SHARE_H

#include "nodes/pathnodes.h"

extern double cached_share_of_rel(PlannerInfo *root, const RelOptInfo *rel);

#endif
