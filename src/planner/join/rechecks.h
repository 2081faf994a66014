/*
 * rechecks.h
 *	  Joins at a query level that writes or locks rows.
 */
#ifndef HASHREL_RECHECKS_H
#define HASHREL_RECHECKS_H

#include "nodes/pathnodes.h"

extern bool prepare_for_rechecks(PlannerInfo *root, RelOptInfo *joinrel,
								 const RelOptInfo *outer,
								 const RelOptInfo *inner);

#endif
