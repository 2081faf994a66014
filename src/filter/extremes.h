/*
 * extremes.h
 *	  Ruling out many rows by the least and greatest values of their columns.
 */
#ifndef HASHREL_FILTER_EXTREMES_H
#define HASHREL_FILTER_EXTREMES_H

#include "filter/steps.h"

/* Does a source's batch show the extremes of this column? */
typedef bool (*ExtremesTest)(void *context, int column);

extern const Step *find_rejecting_step(Program *program, const List *steps,
									   ExtremesTest has_extremes,
									   void *context);

#endif
