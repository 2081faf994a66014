/*
 * key_list.h
 *	  A runtime filter's distinct keys, in the order of an index.
 */
#ifndef HASHREL_KEY_LIST_H
#define HASHREL_KEY_LIST_H

#include "utils/sortsupport.h"

#include "filter/runtime_filter.h"

typedef struct KeyList
{
	int64 count;
	int width;	   /* how many of the join's keys make one entry */
	Datum *values; /* entry by entry, in the stream side's types */

	/* What the list was made of, and for. */
	int64 epoch;
	const List *keys;
	Oid operators[INDEX_MAX_KEYS];
	SortSupport orders;

	MemoryContext memory;
	Vector *vectors; /* one for each of the join's keys */
} KeyList;

extern const KeyList *key_list_for(RuntimeFilter *filter,
								   const LookupIndex *lookup, Relation index);
extern bool key_is_settled(const RuntimeFilter *filter, const KeyList *list,
						   int64 entry);

#endif
