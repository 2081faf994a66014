/*
 * few_groups.h
 *	  Summing a batch whose rows belong to only a few groups.
 */
#ifndef HASHREL_FEW_GROUPS_H
#define HASHREL_FEW_GROUPS_H

#include "batch/vector.h"

#define MAX_FEW_GROUPS 32

/* The sum of a batch of values with this many bits fits in an int64. */
#define FEW_GROUPS_SUM_BITS 52

typedef struct FewGroups
{
	int ngroups;
	char *groups[MAX_FEW_GROUPS];
	int sizes[MAX_FEW_GROUPS]; /* how many of the rows each has */
	int nrows;
	uint8 numbers[BATCH_ROWS]; /* each row's position in "groups" */
} FewGroups;

extern bool few_groups_find(FewGroups *few, char *first_group, int ngroups,
							int group_bytes, char *const *row_groups,
							int nrows);
extern void few_groups_sum(const FewGroups *few, const void *values,
						   VectorType type, int64 *sums);

#endif
