/*
 * rollup.h
 *	  Grouping sets, computed from the groups by all keys together.
 */
#ifndef HASHREL_ROLLUP_H
#define HASHREL_ROLLUP_H

#include "agg/grouper.h"

extern void roll_up(const AggSpec *spec, Grouper *finest, Grouper *totals);
extern void add_empty_sets(const AggSpec *spec, const GroupLayout *layout,
						   Grouper *totals);
extern int32 *grouping_values(const AggSpec *spec, const List *call);

#endif
