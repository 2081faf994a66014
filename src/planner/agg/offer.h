/*
 * offer.h
 *	  Offering batch aggregates to the planner.
 */
#ifndef HASHREL_AGG_OFFER_H
#define HASHREL_AGG_OFFER_H

#include "nodes/pathnodes.h"

typedef enum AggOutcome
{
	AGG_OUTCOME_DISABLED,			/* hashrel.enabled is off */
	AGG_OUTCOME_AGGREGATE_DISABLED, /* hashrel.enable_aggregate is off */
	AGG_OUTCOME_HASHAGG_DISABLED,	/* enable_hashagg is off */
	AGG_OUTCOME_GUARDED,			/* see cost_orders_conditions() */
	AGG_OUTCOME_SMALL_INPUT,
	AGG_OUTCOME_GUESSED_INPUT, /* which may be small, and is read many times */
	AGG_OUTCOME_OTHER_EXTENSION, /* whose node is the input */
	AGG_OUTCOME_DISTINCT_ON,
	AGG_OUTCOME_WINDOW,		   /* DISTINCT over window functions */
	AGG_OUTCOME_RECORD_COLUMN, /* the input has a column of type record */
	AGG_OUTCOME_TOO_WIDE,	   /* too many keys and aggregates */
	AGG_OUTCOME_UNHASHABLE,
	AGG_OUTCOME_VOLATILE,
	AGG_OUTCOME_SUBQUERY,	   /* in an aggregate's argument or FILTER */
	AGG_OUTCOME_ORDERED,	   /* an aggregate wants its input sorted */
	AGG_OUTCOME_INEXACT_MERGE, /* which DISTINCT or grouping sets would need */
	AGG_OUTCOME_SET_KEYS,	   /* grouping sets of constant or repeated keys */
	AGG_OUTCOME_LARGE_STATES,  /* an aggregate collects more than fits */
	AGG_OUTCOME_STREAMS,	   /* core's plan, which may be read in part */
	AGG_OUTCOME_OFFERED,
	AGG_OUTCOME_TAKEN /* a further verdict, when a plan is made of the offer */
} AggOutcome;

/* What became of one GROUP BY, set of aggregates or DISTINCT. */
typedef struct AggVerdict
{
	AggOutcome outcome;
	bool is_distinct;
	const Node *culprit; /* the key or aggregate that is at fault, if one is */

	/* For AGG_OUTCOME_OFFERED: our cheapest path, and core's. */
	Cost total_cost;
	Cost rival_cost;
} AggVerdict;

/* If set, hears every verdict, once for each partition if those are grouped. */
extern void (*agg_verdict_listener)(PlannerInfo *root,
									const AggVerdict *verdict);

extern void offer_aggregate(PlannerInfo *root, UpperRelationKind stage,
							RelOptInfo *input, RelOptInfo *output, void *extra);

extern Path *agg_path_with_input(const Path *path, Path *input);

#endif
