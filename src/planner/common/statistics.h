/*
 * statistics.h
 *	  Which conditions the planner has statistics for.
 */
#ifndef HASHREL_PLANNER_COMMON_STATISTICS_H
#define HASHREL_PLANNER_COMMON_STATISTICS_H

#include "nodes/pathnodes.h"

extern bool selectivity_is_guessed(List *conditions);
extern bool rows_are_guessed(PlannerInfo *root, const RelOptInfo *rel);

#endif
