/*
 * row_identity.h
 *	  A heap scan's ctid, tableoid and whole row as columns of its source.
 */
#ifndef HASHREL_ROW_IDENTITY_H
#define HASHREL_ROW_IDENTITY_H

#include "batch/source.h"

extern Source *row_identity_source_create(ScanState *node, Source *heap,
										  List **targetlist);

#endif
