/*
 * partway.h
 *	  A relation's rows partway through its conditions.
 */
#ifndef HASHREL_PARTWAY_H
#define HASHREL_PARTWAY_H

#include "nodes/pathnodes.h"

extern bool rel_is_made_of_tables(PlannerInfo *root, const RelOptInfo *rel);
extern RelOptInfo *partway_rel(PlannerInfo *root, const RelOptInfo *rel,
							   List *restrictions, List *expressions);

#endif
