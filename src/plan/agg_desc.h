/*
 * agg_desc.h
 *	  What the planner tells the executor about an aggregation.
 *
 * The node's scan tuple is the child's columns, then the aggregates, then the
 * calls of GROUPING().  The child computes the keys.  Aggregates' arguments
 * see a row of the child in those first columns; the target list and HAVING,
 * which is the plan's qual, see a group's first row there.
 */
#ifndef HASHREL_AGG_DESC_H
#define HASHREL_AGG_DESC_H

#include "nodes/plannodes.h"

#include "agg/spec.h"

/* The fields mean what they do in an AggSpec. */
typedef struct AggDesc
{
	int nkeys;
	KeySpec *keys;
	List *aggregates;
	List *sets;
	List *grouping_calls;
	bool has_grouping_sets; /* as written, even if there is only one */
	bool needs_input;
	bool collide_hashes;
	bool refuses_filters; /* runtime filters must not go to the input */
	bool
		always_restarts; /* a rescan means that the groups may be out of date */
	int expected_groups;
	TopSpec top;
} AggDesc;

extern void agg_desc_store(const AggDesc *desc, CustomScan *scan);
extern AggDesc *agg_desc_load(const CustomScan *scan);

#endif
