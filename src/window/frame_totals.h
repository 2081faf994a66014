/*
 * frame_totals.h
 *	  Aggregates over the frames of a window.
 */
#ifndef HASHREL_FRAME_TOTALS_H
#define HASHREL_FRAME_TOTALS_H

#include "nodes/execnodes.h"

#include "sort/group_buffer.h"
#include "window/places.h"
#include "window/spec.h"

typedef struct FrameTotals FrameTotals;

extern FrameTotals *frame_totals_create(PlanState *node, const WindowSpec *spec,
										GroupBuffer *buffer);
extern void frame_totals_compute(FrameTotals *self, const Places *places,
								 Vector *results);
extern bool frame_totals_are_tame(FrameTotals *self, int64 first, int64 end);
extern int64 frame_totals_first_needed(const FrameTotals *self);
extern void frame_totals_reset(FrameTotals *self);
extern int frame_totals_most_rows(const FrameTotals *self);

#endif
