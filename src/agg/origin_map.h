/*
 * origin_map.h
 *	  Finding a row's group by the build rows that its keys come from.
 */
#ifndef HASHREL_ORIGIN_MAP_H
#define HASHREL_ORIGIN_MAP_H

#include "agg/table.h"

#define MAX_ORIGINS 4

typedef struct OriginMap
{
	Size max_bytes; /* zero if the map is not to be used */
	int norigins;
	Origin origins[MAX_ORIGINS];
	int columns[MAX_ORIGINS]; /* a key from each */
	double rows_seen;		  /* from these origins */

	/* For each combination of their rows, the group's number plus one. */
	uint32 *slots;
	Allocation memory;
	const Arena *arena;
} OriginMap;

extern void origin_map_start(OriginMap *map, const GroupTable *table,
							 Size max_bytes);
extern bool origin_map_find(OriginMap *map, GroupTable *table, KeyBatch *keys,
							Source *source, const RowIndex *rows, int count,
							char **groups);
extern void origin_map_stop(OriginMap *map);

#endif
