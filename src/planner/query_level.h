/*
 * query_level.h
 *	  How often, and how far, the query level that is being planned will run.
 */
#ifndef HASHREL_QUERY_LEVEL_H
#define HASHREL_QUERY_LEVEL_H

#include "nodes/pathnodes.h"

extern bool is_correlated(const PlannerInfo *root);
extern bool may_be_read_in_part(const PlannerInfo *root);
extern bool makes_all_groups_first(const PlannerInfo *root);
extern bool may_stop_early(const PlannerInfo *root);

#endif
