/*
 * repeats.h
 *	  Putting our nodes on the parts of a finished plan that run many times.
 */
#ifndef HASHREL_REPEATS_H
#define HASHREL_REPEATS_H

#include "plan/subquery_desc.h"
#include "planner/common/verdict.h"
#include "planner/finish/edit.h"

/* The bytes that a HashedRescan needs for a row, beyond its values. */
#define STORED_ROW_OVERHEAD 72

/* How many of the nodes above a scan are looked at. */
#define MAX_ANCESTORS 8

/* repeats.c */
extern void speed_up_repeats(PlanEdit *edit);

/* all_keys.c */
extern void hash_all_keys(PlanEdit *edit, const SubPlan *subplan);

/* calls.c */
extern void describe_subplan_calls(RescanDesc *desc, const PlanEdit *edit,
								   int plan_id);
extern void describe_calls(RescanDesc *desc, const PlanEdit *edit,
						   const List *ancestors);

/* correlated_scan.c */
extern void hash_scan(PlanEdit *edit, Plan **place, const List *ancestors);

/* gathers.c */
extern void mend_gathers(PlanEdit *edit);

/* rescans.c */
extern RescanDesc rescan_describe(const PlanEdit *edit, RescanMode mode,
								  List *alternatives, const Plan *input,
								  double rows);
extern void hash_inner_side(PlanEdit *edit, NestLoop *loop);
extern Outcome hash_list(PlanEdit *edit, const SubPlan *subplan);

#endif
