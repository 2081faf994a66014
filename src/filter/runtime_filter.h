/*
 * runtime_filter.h
 *	  A join's built keys or a sort's threshold, lent to the scans below it.
 *
 * A scan has three uses for keys: to drop rows early (sieve.c), to skip
 * partitions (partition_reach.c), and to fetch only the matching rows through
 * an index (scan/access_choice.c).
 */
#ifndef HASHREL_RUNTIME_FILTER_H
#define HASHREL_RUNTIME_FILTER_H

#include "batch/source.h"
#include "keys/order_key.h"
#include "relation/relation.h"

/* A btree index that the planner has found fit for looking up the keys. */
typedef struct LookupIndex
{
	Oid table;
	Oid index;
	int rows_per_key; /* an estimate */

	/* For each of the index's first columns: which key, and which attribute. */
	List *keys;
	List *attributes;

	List *returnable; /* attributes that can be read from the index alone */
} LookupIndex;

/* How the tables that have a LookupIndex were read, for EXPLAIN. */
typedef struct AccessStats
{
	int64 keys_looked_up;
	int64 times_looked_up; /* a table, or a partition, in one run */
	int64 times_scanned;
	double lookup_cost; /* expected, and summed over all those times */
	double scan_cost;
} AccessStats;

struct RuntimeFilter
{
	const Threshold *threshold; /* if set, it is a sort's, and has no keys */
	const KeySet *keys;
	const RelationView *view; /* NULL while there is nothing to go by */
	int64 epoch;			  /* advances whenever "view" is withdrawn */
	bool thins_a_build;		  /* it has reached a join's build, or a grouping */

	List *indexes;			  /* of LookupIndex */
	bool stands_for_loop;	  /* core would have looked the keys up */
	bool reaches_an_index;	  /* some scan could use one of "indexes" */
	struct KeyList *key_list; /* see key_list.c */

	/*
	 * If a build row needs only one match, "matched" has a bit for each row
	 * that has found one.  With "any_row_matches", every row that the scan
	 * returns for a key counts as that key's match.
	 */
	const uint64 *matched;
	bool any_row_matches;

	int64 *rows_removed;
	int64 *partitions_skipped;
	AccessStats *access;
};
/* Can rows be tested against it without calling a type's own functions? */
static inline bool
filter_is_plain(const RuntimeFilter *filter)
{
	return filter->threshold != NULL || !key_set_has_opaque(filter->keys);
}
/* A number that changes whenever one of a list of filters has other keys. */
static inline int64
filters_epoch(const List *filters)
{
	int64 epoch = 0;

	for (int f = 0; f < list_length(filters); f++)
		epoch += ((const RuntimeFilter *) list_nth(filters, f))->epoch;
	return epoch;
}

#endif
