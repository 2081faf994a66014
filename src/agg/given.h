/*
 * given.h
 *	  The accumulator for a result that has been computed elsewhere.
 */
#ifndef HASHREL_GIVEN_H
#define HASHREL_GIVEN_H

#include "agg/accumulator.h"

extern Aggregate given_create(Feed *feed, GroupLayout *layout, Var *column,
							  const Aggregate *original,
							  const GroupLayout *original_layout);

#endif
