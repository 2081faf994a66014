/*
 * refusal.h
 *	  Why a subquery is left to core.
 */
#ifndef HASHREL_REFUSAL_H
#define HASHREL_REFUSAL_H

typedef enum Refusal
{
	REFUSAL_NONE,
	REFUSAL_TOO_MANY,	 /* past a limit of depth or number */
	REFUSAL_ROW_LOCKS,	 /* or UPDATE, DELETE or MERGE */
	REFUSAL_CURSOR,		 /* it could no longer go backward or be updated */
	REFUSAL_GUARDED,	 /* see cost_orders_conditions() */
	REFUSAL_NO_KEY,		 /* the comparison cannot be hashed */
	REFUSAL_CORRELATION, /* other than by equalities on one table */
	REFUSAL_VOLATILE,
	REFUSAL_MAY_FAIL,  /* on a row that core might not reach */
	REFUSAL_INPUT,	   /* a kind of relation or plan that we cannot take over */
	REFUSAL_RESCANNED, /* core's hash table outlives a rescan */
	REFUSAL_COSTLIER,
	REFUSAL_HASHED,	   /* by core, so it is run only once */
	REFUSAL_MANY_ROWS, /* a correlated list is not cached */
	REFUSAL_HIDDEN_ROWS,
	REFUSAL_TRIVIAL,
	REFUSAL_HASHJOIN_DISABLED,
	REFUSAL_MEMOIZE_DISABLED
} Refusal;

/*
 * If set, is told of each subplan that was considered, perhaps several times.
 * "planning" is the planner's context, which tells nested statements apart.
 */
extern void (*refusal_listener)(MemoryContext planning, int plan_id,
								Refusal refusal);

#endif
