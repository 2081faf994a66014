/*
 * other_steps.h
 *	  A plan's steps besides its joins and subqueries.
 */
#ifndef HASHREL_OTHER_STEPS_H
#define HASHREL_OTHER_STEPS_H

#include "inspect/plan_joins.h"
#include "inspect/reason.h"
#include "inspect/verdicts.h"

/* A row of hashrel_explain(). */
typedef struct StepRow
{
	const char *relations;
	const char *join_type; /* or NULL */
	const char *method;
	bool taken;
	Reason reason;
} StepRow;

extern List *list_other_steps(const PlanJoins *all, const Notes *notes);

#endif
