/*
 * early_joins.h
 *	  Joins that may read only the first rows of an input.
 */
#ifndef HASHREL_RULES_EARLY_JOINS_H
#define HASHREL_RULES_EARLY_JOINS_H

#include "nodes/pathnodes.h"

/* Core loops over an unindexed inner side for up to about so many rows. */
#define FEW_OUTER_ROWS 3

extern bool is_searched_for_few_rows(const PlannerInfo *root,
									 const RelOptInfo *rel);
extern bool is_searched_at_any_level(const PlannerInfo *root,
									 const RelOptInfo *rel);
extern bool cte_may_be_merged(const PlannerInfo *root);
extern bool join_above_may_end_early(const PlannerInfo *root);
extern bool path_streams(const Path *path);
extern bool step_streams_to_early_join(const PlannerInfo *root,
									   const RelOptInfo *step);

#endif
