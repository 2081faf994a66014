/*
 * distinct.h
 *	  Removing the repeated arguments of aggregates with DISTINCT.
 */
#ifndef HASHREL_DISTINCT_H
#define HASHREL_DISTINCT_H

#include "agg/grouper.h"

typedef struct Distinct Distinct;

extern bool distinct_arguments_match(const Aggref *a, const Aggref *b);
extern Distinct *distinct_create(const AggSpec *spec, Aggref *aggref,
								 Size memory_limit);
extern Aggregate distinct_add_aggregate(Distinct *self, GroupLayout *layout,
										const Aggref *aggref);
extern Grouper *distinct_grouper(const Distinct *self);
extern void distinct_add_rows(Distinct *self, int count);
extern void distinct_pass_on(Distinct *self, Grouper *totals);
extern void distinct_reset(Distinct *self);

#endif
