/*
 * percentiles.h
 *	  Aggregates that pick from the sorted values of a group.
 */
#ifndef HASHREL_PERCENTILES_H
#define HASHREL_PERCENTILES_H

#include "nodes/primnodes.h"

#include "sort/group_buffer.h"

typedef struct Selection Selection;

extern bool aggregate_is_selection(const Aggref *aggref);
extern Selection *selection_create(const Aggref *aggref, GroupBuffer *buffer,
								   int column);
extern NullableDatum selection_compute(const Selection *self, int64 start,
									   int64 end);

#endif
