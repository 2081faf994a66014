/*
 * stand_in.h
 *	  Standing in for a plan node whose rows are taken in batches.
 */
#ifndef HASHREL_STAND_IN_H
#define HASHREL_STAND_IN_H

#include "batch/source.h"
#include "filter/sieve.h"

extern Source *stand_in_create(PlanState *node, Source *input, List *conditions,
							   bool takes_filters);
extern Source *stand_in_bypass(Source *stand_in, List *targetlist);
extern TupleTableSlot *stand_in_row_slot(Source *stand_in, RowIndex row);
extern Sieve *stand_in_sieve(Source *stand_in);

#endif
