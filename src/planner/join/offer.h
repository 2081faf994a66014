/*
 * offer.h
 *	  Offering broadcast hash joins to the planner.
 */
#ifndef HASHREL_OFFER_H
#define HASHREL_OFFER_H

#include "nodes/pathnodes.h"

/* Later values come closer to being taken. */
typedef enum Outcome
{
	OUTCOME_DISABLED,		   /* hashrel.enabled is off */
	OUTCOME_GUARDED,		   /* see cost_orders_conditions() */
	OUTCOME_ROW_LOCKS,		   /* see rechecks.c */
	OUTCOME_DEDUPLICATED,	   /* a semi join done by making one side unique */
	OUTCOME_LATERAL,		   /* an input needs values from outside */
	OUTCOME_RECORD_COLUMN,	   /* an input has a column of type record */
	OUTCOME_NO_KEY,			   /* no hashable equality */
	OUTCOME_HASHJOIN_DISABLED, /* enable_hashjoin is off */
	OUTCOME_TOO_LARGE,		   /* for hashrel.broadcast_threshold */
	OUTCOME_FAST_START,		   /* offered only in place of a hash join */
	OUTCOME_BETTER_INDEX,	   /* likewise */
	OUTCOME_OFFERED
} Outcome;

/* What became of one way to do a join. */
typedef struct Verdict
{
	Outcome outcome;
	bool partial;		   /* it is about a path for use under Gather */
	double relation_bytes; /* from OUTCOME_TOO_LARGE on */
	double threshold_bytes;
	Cost total_cost; /* OUTCOME_OFFERED */
} Verdict;

/* An anti join that gives a base relation's rows in the place of a subplan. */
typedef struct SubplanJoin
{
	PlannerInfo *root;
	RelOptInfo *rel;
	const SubPlan *subplan;
	RelOptInfo *stream;
	RelOptInfo *build;
	List *restrictions;
	bool parallel_safe;
	bool private_builds; /* participants must not share a build */
} SubplanJoin;

/* If set, hears every verdict; joinrel may be freed before planning ends. */
extern void (*verdict_listener)(PlannerInfo *root, RelOptInfo *joinrel,
								const Verdict *verdict);

extern void offer_join(PlannerInfo *root, RelOptInfo *joinrel,
					   RelOptInfo *outer, RelOptInfo *inner, JoinType jointype,
					   JoinPathExtraData *extra);
extern bool offer_subplan_join(const SubplanJoin *join);

#endif
