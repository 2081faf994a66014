/*
 * index_walk.h
 *	  Finding the entries of a btree index for a stretch of a key list.
 */
#ifndef HASHREL_INDEX_WALK_H
#define HASHREL_INDEX_WALK_H

#include "access/genam.h"

#include "filter/key_list.h"

/* A runtime filter whose keys could be looked up in a scan's table. */
typedef struct LookupOffer
{
	RuntimeFilter *filter;
	const LookupIndex *index;
	bool index_only; /* the index has all the columns that the scan reads */
	bool weighed;	 /* in this run of the scan */
} LookupOffer;

typedef struct IndexWalk
{
	IndexScanDesc scan; /* xs_heaptid and xs_itup are the current entry */
	const KeyList *list;
	ScanKey scan_keys;
	bool key_by_key; /* else a whole stretch is searched for at once */
	void *array;

	int64 next_key; /* the stretch is [next_key, end_key) */
	int64 end_key;
	bool searching;
	int64 entries_found; /* by the current search */

	bool index_only;
	Buffer visibility_buffer;
} IndexWalk;

extern IndexWalk *index_walk_begin(ScanState *node, const LookupOffer *offer);
extern void index_walk_aim(IndexWalk *walk, int64 first_key, int64 nkeys);
extern bool index_walk_next(IndexWalk *walk);
extern bool index_walk_needs_heap(IndexWalk *walk);
extern void index_walk_end(IndexWalk *walk);

/* Pass over the remaining entries of the current key, if going key by key. */
static inline void
index_walk_skip_key(IndexWalk *walk)
{
	Assert(walk->key_by_key);
	walk->searching = false;
}

/* Can a key be dropped once its build rows have a match? */
static inline bool
one_match_is_enough(const LookupOffer *offer)
{
	return offer->filter->matched != NULL &&
		   list_length(offer->index->keys) == offer->filter->keys->count;
}

/* Is every row that the scan fetches for a key sure to be a match? */
static inline bool
first_row_settles(const ScanState *node, const LookupOffer *offer)
{
	return offer->filter->any_row_matches && node->ps.plan->qual == NIL;
}

#endif
