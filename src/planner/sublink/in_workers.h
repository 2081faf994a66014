/*
 * in_workers.h
 *	  Letting parallel workers run correlated subqueries.
 */
#ifndef HASHREL_IN_WORKERS_H
#define HASHREL_IN_WORKERS_H

#include "nodes/pathnodes.h"

extern void in_workers_allow_scan(PlannerInfo *root, RelOptInfo *rel,
								  const RangeTblEntry *entry);
extern void in_workers_allow_join(PlannerInfo *root, RelOptInfo *joinrel,
								  const RelOptInfo *outer,
								  const RelOptInfo *inner, List *restrictions);
extern void in_workers_allow_select_list(PlannerInfo *root,
										 const RelOptInfo *rel);
extern void add_table_scans(PlannerInfo *root, RelOptInfo *rel);

#endif
