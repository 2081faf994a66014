/*
 * computed.h
 *	  A source with expressions as further columns.
 */
#ifndef HASHREL_COMPUTED_H
#define HASHREL_COMPUTED_H

#include "batch/source.h"

extern Source *computed_source_create(ScanState *node, Source *input, int first,
									  int ncolumns, List *expressions,
									  Hazard hazard);

#endif
