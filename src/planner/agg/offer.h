/*
 * offer.h
 *	  Offering batch aggregates to the planner.
 */
#ifndef HASHREL_AGG_OFFER_H
#define HASHREL_AGG_OFFER_H

#include "nodes/pathnodes.h"

#include "planner/common/verdict.h"

extern void offer_set_operation(PlannerInfo *root, RelOptInfo *output);
extern void offer_aggregate(PlannerInfo *root, UpperRelationKind stage,
							RelOptInfo *input, RelOptInfo *output, void *extra);

extern Path *agg_path_with_input(const Path *path, Path *input);

#endif
