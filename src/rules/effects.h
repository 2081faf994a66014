/*
 * effects.h
 *	  Whether work may be done early, for other rows than core's, or never.
 *
 * We never rewrite a query.  Core decides where each condition and subquery
 * stands, and we replace only the way in which it is answered.  But a batch
 * looks ahead, a filter drops rows, and a cache saves runs.  Work that we
 * do and core might not, or the reverse, is judged by its effects:
 *
 *	EFFECTS_NONE		It may be done for any row, at any time, or left out.
 *	EFFECTS_MAY_FAIL	It may be left out, but is done only where core does it.
 *	EFFECTS_VOLATILE	It is done exactly where and as often as core does it.
 */
#ifndef HASHREL_EFFECTS_H
#define HASHREL_EFFECTS_H

#include "nodes/nodeFuncs.h"
#include "nodes/plannodes.h"

/* Later values are more restrictive. */
typedef enum Effects
{
	EFFECTS_NONE,
	EFFECTS_MAY_FAIL,
	EFFECTS_VOLATILE
} Effects;

extern Effects expression_effects(const void *expression, List *subplans,
								  const Bitmapset *known_params);
extern Effects plan_effects(const Plan *plan, List *subplans,
							const Bitmapset *known_params);
extern bool expression_is_volatile(const void *expression, List *subplans);
extern bool check_step_functions(Node *step, check_function_callback check,
								 void *context);
extern bool outputs_suit_batches(List *outputs);

#endif
