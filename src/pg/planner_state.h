/*
 * planner_state.h
 *	  What we read or change of the planner's own state; see docs/porting.md.
 */
#ifndef HASHREL_PLANNER_STATE_H
#define HASHREL_PLANNER_STATE_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* Where a lower query level stands in its parent. */
typedef enum LevelPart
{
	PART_CTE,
	PART_SUBLINK,
	PART_FROM
} LevelPart;

extern LevelPart part_being_planned(const PlannerInfo *parent);
extern RelOptInfo *next_base_rel(const PlannerInfo *root, Relids relids,
								 int *id);
extern List *equivalents_of(const PlannerInfo *root, const RelOptInfo *rel);
extern const RelOptInfo *subquery_being_planned(const PlannerInfo *parent);
extern const Plan *plan_of_cte(const PlannerInfo *root,
							   const RangeTblEntry *entry);
extern List *restrictions_in_order(PlannerInfo *root, List *conditions);
extern List *clauses_in_order(PlannerInfo *root, List *conditions);
extern RelOptInfo *copy_rel(PlannerInfo *root, const RelOptInfo *rel,
							List *columns);
extern void keep_paths_of_partitioned_rel(RelOptInfo *rel);
extern RelOptInfo *add_subquery_to_level(PlannerInfo *root,
										 PlannerInfo *subroot, Alias *names);
extern void drop_subplan(PlannerGlobal *glob, int plan_id);
extern void mark_subplan_parallel_safe(List *subplans, SubPlan *subplan);
extern bool returns_row_identity(const RelOptInfo *rel);
extern void name_row_identity(PlannerInfo *root);
extern bool run_condition_may_end_level(const PlannerInfo *root);

#endif
