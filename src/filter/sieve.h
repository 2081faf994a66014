/*
 * sieve.h
 *	  Applying a list of conditions, and runtime filters, to a batch.
 */
#ifndef HASHREL_SIEVE_H
#define HASHREL_SIEVE_H

#include "filter/extremes.h"
#include "filter/runtime_filter.h"

typedef struct Sieve Sieve;

typedef struct SieveCounts
{
	double rejected;			   /* failed a condition */
	double qualified_but_filtered; /* passed them, but not a runtime filter */
} SieveCounts;

extern Sieve *sieve_create(PlanState *node, Source *source, List *conditions,
						   ExprState *compiled);
extern void sieve_add_filter(Sieve *sieve, RuntimeFilter *filter,
							 const int *columns);
extern bool sieve_is_empty(const Sieve *sieve);
extern Effects sieve_effects(const Sieve *sieve);
extern int sieve_run(Sieve *sieve, RowIndex *rows, int count);
extern bool sieve_rejects_extremes(Sieve *sieve, ExtremesTest has_extremes,
								   void *context, int64 nrows);
extern SieveCounts sieve_take_counts(Sieve *sieve);
extern void sieve_reset(Sieve *sieve);

/* sieve_run() in parts, for a caller that tests the rest row by row. */
extern int sieve_run_steps(Sieve *sieve, RowIndex *rows, int count);
extern bool sieve_begin_rest(Sieve *sieve, const RowIndex *rows, int count);
extern bool sieve_test_rest(Sieve *sieve, const RowIndex *rows, int i);
/* For saying why a scan is slow.  Only the node's plan and EState are used. */
extern Node *first_interpreted_condition(PlanState *node, Source *source,
										 List *conditions);

#endif
