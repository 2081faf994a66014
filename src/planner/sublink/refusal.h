/*
 * refusal.h
 *	  Why a subquery is left to core.
 */
#ifndef HASHREL_REFUSAL_H
#define HASHREL_REFUSAL_H

#include "nodes/pathnodes.h"

typedef enum Refusal
{
	REFUSAL_NONE,
	REFUSAL_TOO_MANY,	 /* past a limit of depth or number */
	REFUSAL_ROW_LOCKS,	 /* or UPDATE, DELETE or MERGE */
	REFUSAL_CURSOR,		 /* it could no longer go backward or be updated */
	REFUSAL_NO_KEY,		 /* the comparison cannot be hashed */
	REFUSAL_CORRELATION, /* other than by equalities on one table */
	REFUSAL_VOLATILE,
	REFUSAL_MAY_FAIL,  /* on a row that core might not reach */
	REFUSAL_INPUT,	   /* a kind of relation or plan that we cannot take over */
	REFUSAL_RESCANNED, /* core's hash table outlives a rescan */
	REFUSAL_COSTLIER
} Refusal;

/* If set, is told of each subplan that was considered, by its plan_id. */
extern void (*refusal_listener)(PlannerInfo *root, int plan_id,
								Refusal refusal);

#endif
