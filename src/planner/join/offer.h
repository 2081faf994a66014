/*
 * offer.h
 *	  Offering broadcast hash joins to the planner.
 */
#ifndef HASHREL_OFFER_H
#define HASHREL_OFFER_H

#include "nodes/pathnodes.h"

#include "planner/common/verdict.h"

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

extern void offer_join(PlannerInfo *root, RelOptInfo *joinrel,
					   RelOptInfo *outer, RelOptInfo *inner, JoinType jointype,
					   JoinPathExtraData *extra);
extern bool offer_subplan_join(const SubplanJoin *join);

#endif
