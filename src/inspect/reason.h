/*
 * reason.h
 *	  Why a step is or is not ours, in plain words.
 */
#ifndef HASHREL_REASON_H
#define HASHREL_REASON_H

#include "inspect/plan_joins.h"
#include "inspect/verdicts.h"

typedef struct Reason
{
	const char *text;
	const char *setting; /* that would change the outcome, or NULL */
} Reason;

extern Reason reason_for_join(const PlanJoin *join, const JoinRecord *record);
extern Reason reason_for_subquery(const PlanJoin *join, Outcome outcome);
extern Reason reason_for_exclusion(const Query *query);
extern Reason reason_for_aggregation(const Aggregation *aggregation);
extern Reason reason_for_node(const Plan *plan, Outcome outcome);

#endif
