/*
 * state.h
 *	  What a statement can change under its own expressions.
 *
 * A snapshot keeps tables still, but not settings, sequences or a foreign
 * server.  One row can change those, by set_config() or a trigger, and a stable
 * function sees the change at the next.  So a result is kept, or computed ahead
 * of its turn, only if it reads nothing that may change in between.
 */
#ifndef HASHREL_STATE_H
#define HASHREL_STATE_H

#include "nodes/plannodes.h"

#define STATE_SEQUENCES 0x01
#define STATE_SETTINGS 0x02	 /* and anything else that is no sequence */
#define STATE_VARIABLES 0x04 /* settings that a query asks for by name */
#define STATE_ALL (STATE_SEQUENCES | STATE_SETTINGS | STATE_VARIABLES)

/* Each member is a set of STATE_ flags. */
typedef struct StateUse
{
	int reads;
	int changes;
	bool calls_set_config; /* so a change of settings is more than a possibility
							*/
} StateUse;

extern StateUse expression_state_use(const void *expression, List *subplans);
extern StateUse plan_state_use(const Plan *plan, const PlannedStmt *statement);
extern bool plan_changes_state_between_rows(const Plan *plan,
											const PlannedStmt *statement);

#endif
