/*
 * not_in.h
 *	  Offering a null-aware anti join in the place of a NOT IN.
 */
#ifndef HASHREL_NOT_IN_H
#define HASHREL_NOT_IN_H

#include "nodes/pathnodes.h"

extern void not_in_add_paths(PlannerInfo *root, RelOptInfo *rel);

#endif
