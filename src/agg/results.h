/*
 * results.h
 *	  Finished groups as a source.
 */
#ifndef HASHREL_RESULTS_H
#define HASHREL_RESULTS_H

#include "agg/grouper.h"

extern Source *results_create(const AggSpec *spec, Grouper *totals,
							  const Aggregate *aggregates);

#endif
