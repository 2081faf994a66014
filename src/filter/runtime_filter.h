/*
 * runtime_filter.h
 *	  A join's built keys, lent to the scans below it.
 */
#ifndef HASHREL_RUNTIME_FILTER_H
#define HASHREL_RUNTIME_FILTER_H

#include "batch/source.h"
#include "relation/relation.h"

struct RuntimeFilter
{
	const KeySet *keys;
	const RelationView *view; /* NULL while there is nothing to go by */
	int64 epoch;			  /* advances whenever "view" is withdrawn */
	bool thins_a_build;		  /* it has reached another join's build side */
	int64 *rows_removed;
	int64 *partitions_skipped;
};

#endif
