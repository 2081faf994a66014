/*
 * hashed_exists.h
 *	  The true cost of a scan that tests an EXISTS which core will hash.
 */
#ifndef HASHREL_HASHED_EXISTS_H
#define HASHREL_HASHED_EXISTS_H

#include "nodes/pathnodes.h"

extern void hashed_exists_reprice(PlannerInfo *root);
extern void hashed_exists_add_paths(PlannerInfo *root, RelOptInfo *rel,
									const RangeTblEntry *entry);

#endif
