/*
 * repeats.h
 *	  Putting our nodes on the parts of a finished plan that run many times.
 */
#ifndef HASHREL_REPEATS_H
#define HASHREL_REPEATS_H

#include "plan/subquery_desc.h"
#include "planner/sublink/refusal.h"

/* Each that is considered may have to look at all that lies beneath it. */
#define MAX_SUBQUERIES 100

/* The bytes that a HashedRescan needs for a row, beyond its values. */
#define STORED_ROW_OVERHEAD 72

/* A statement whose plan is being changed. */
typedef struct Repeats
{
	PlannedStmt *statement;
	List *references;	/* every SubPlan in it; a subplan may have several */
	List *callers;		/* the node that has each of those */
	Bitmapset *varying; /* the parameters that are set for each outer row */
	bool has_barrier;	/* a view that is a security barrier */
	bool hides_rows;	/* by that or by a row-level policy */
	int plan_id;		/* of the subplan that is being visited, or zero */
	int last_node_id;
	int nconsidered;
	int changes; /* the state that the statement changes, once that is known */
	bool knows_changes;
} Repeats;

/* repeats.c */
extern void finish_plan(PlannedStmt *statement, bool has_policies);
extern bool subplan_is_cheap(const SubPlan *subplan);
extern bool repeats_may_consider(Repeats *repeats);
extern void repeats_insert(Repeats *repeats, Plan *node, Plan **place);
extern CustomScan *repeats_cover(Repeats *repeats, Plan **place);
extern Plan **repeats_subplan_place(const Repeats *repeats, int plan_id);
extern Param *make_exec_param(int id, const Node *value);

/* all_keys.c */
extern void hash_all_keys(Repeats *repeats, const SubPlan *subplan);

/* calls.c */
extern void describe_calls(RescanDesc *desc, const Repeats *repeats,
						   int plan_id);

/* correlated_scan.c */
extern void hash_scan(Repeats *repeats, Plan **place, const Plan *parent);

/* gathers.c */
extern void mend_gathers(Repeats *repeats);

/* rescans.c */
extern RescanDesc rescan_describe(const Repeats *repeats, List *alternatives,
								  const Plan *input, double rows);
extern bool repeats_is_volatile(Repeats *repeats, const void *expression);
extern bool repeats_plan_is_volatile(Repeats *repeats, const Plan *plan);
extern void hash_inner_side(Repeats *repeats, NestLoop *loop);
extern Refusal hash_list(Repeats *repeats, const SubPlan *subplan);

#endif
