/*
 * ordered.h
 *	  Aggregates that take the rows of a group in some order.
 */
#ifndef HASHREL_ORDERED_H
#define HASHREL_ORDERED_H

#include "agg/accumulator.h"
#include "agg/grouper.h"
#include "sort/sorter.h"

typedef struct Ordered Ordered;

extern bool ordered_inputs_match(const Aggref *a, const Aggref *b);
extern Ordered *ordered_create(const AggSpec *spec, List *aggrefs,
							   Size memory_limit);
extern Aggregate ordered_add_aggregate(Ordered *self, GroupLayout *layout,
									   const Aggref *aggref);
extern const SortSpec *ordered_sort_spec(const Ordered *self);
extern Sorter *ordered_sorter(const Ordered *self);
extern void ordered_add_rows(Ordered *self, int count);
extern void ordered_pass_on(Ordered *self, Grouper *totals);
extern void ordered_reset(Ordered *self);

#endif
