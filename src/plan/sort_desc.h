/*
 * sort_desc.h
 *	  What the planner tells the executor about a sort.
 *
 * The node's scan tuple is its lefttree's row.
 */
#ifndef HASHREL_SORT_DESC_H
#define HASHREL_SORT_DESC_H

#include "nodes/plannodes.h"

#include "sort/spec.h"

typedef struct SortDesc
{
	int nkeys;
	OrderSpec *keys;
	Sharing sharing;
	int nshared_keys;

	/*
	 * The limit's count is its own plus these integer expressions.  If one is
	 * NULL or negative, or the sum is not positive, all rows are wanted.
	 */
	SortLimit limit;
	List *count_terms;

	bool refuses_filters; /* runtime filters must not go to the input */
	bool lends_threshold;
} SortDesc;

extern SortDesc sort_desc_like(const Sort *sort);
extern void sort_desc_store(const SortDesc *desc, CustomScan *scan);
extern SortDesc *sort_desc_load(const CustomScan *scan);

#endif
