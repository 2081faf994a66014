/*
 * steps.h
 *	  The order in which a sieve runs its conditions and runtime filters.
 */
#ifndef HASHREL_STEPS_H
#define HASHREL_STEPS_H

#include "expr/program.h"
#include "filter/runtime_filter.h"

typedef struct Step
{
	Expr *condition; /* either these two ... */
	Op *op;
	RuntimeFilter *filter; /* ... or these */
	const int *columns;

	int column;			/* the one that a condition uses, or -1 */
	List *bounding_ops; /* see extremes.c */
	bool is_bounded;	/* those have been made */
	bool uses_codes;	/* see code_memo.c */
	struct CodeMemo *memo;

	int position; /* in the plan's order, which runtime filters follow */
	double cost;  /* rough nanoseconds a row */
	double seen;  /* rows, lately */
	double passed;
	int paused; /* reviews until a runtime filter runs again */
	int next_pause;
	bool is_judged;
	bool is_leakproof; /* once judged */
} Step;

extern void steps_review(List *steps, bool conditions_may_move);
extern void steps_restore_order(List *steps);

#endif
