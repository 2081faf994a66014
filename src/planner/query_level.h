/*
 * query_level.h
 *	  How often, how far and in what setting the query level that is being
 *	  planned will run.
 */
#ifndef HASHREL_QUERY_LEVEL_H
#define HASHREL_QUERY_LEVEL_H

#include "nodes/pathnodes.h"

extern bool is_correlated(const PlannerInfo *root);
extern bool may_be_read_in_part(const PlannerInfo *root);
extern bool makes_all_groups_first(const PlannerInfo *root);
extern bool may_stop_early(const PlannerInfo *root);
extern bool sorted_reader_may_stop_early(const PlannerInfo *root);
extern bool initplans_may_fail(const PlannerInfo *root);
extern bool row_order_matters(const PlannerInfo *root);
extern bool may_add_workers(const PlannerInfo *root);
extern bool cost_orders_conditions(const PlannerInfo *root);
extern bool scans_add_conflicts(const PlannerInfo *root);

#endif
