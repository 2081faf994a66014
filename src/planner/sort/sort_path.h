/*
 * sort_path.h
 *	  The path and the plan of a BatchSort.
 */
#ifndef HASHREL_SORT_PATH_H
#define HASHREL_SORT_PATH_H

#include "nodes/pathnodes.h"

#include "sort/spec.h"

/* What a path is to sort. */
typedef struct SortRequest
{
	PlannerInfo *root;
	RelOptInfo *rel;
	Path *input;
	List *pathkeys;
	Sharing sharing;
	int nshared_keys;
	double kept; /* of one participant's rows, if a limit is expected */
} SortRequest;

extern Path *sort_path_create(SortRequest request);

/* offer.c */
extern void offer_sorts(PlannerInfo *root, UpperRelationKind stage,
						RelOptInfo *input, RelOptInfo *output);

#endif
