/*
 * window.h
 *	  The functions of one window, as further columns of sorted rows.
 */
#ifndef HASHREL_WINDOW_H
#define HASHREL_WINDOW_H

#include "nodes/execnodes.h"

#include "batch/source.h"
#include "store/arena.h"

typedef struct WindowInput
{
	Source *source;
	TupleDesc columns;
	Bitmapset *wanted; /* the columns that will be read from the result */
	bool is_harmless;  /* it may be read ahead, whatever the demand */
} WindowInput;

extern Source *window_source_create(PlanState *node, const WindowAgg *window,
									List *functions, WindowInput input,
									const Arena *arena, int64 *disk_bytes);

#endif
