/*
 * row_search.h
 *	  Finding the rows of a plan that may satisfy some equalities.
 */
#ifndef HASHREL_ROW_SEARCH_H
#define HASHREL_ROW_SEARCH_H

#include "nodes/execnodes.h"

#include "store/tuple_table.h"

typedef struct RowSearch RowSearch;

typedef struct RowSearchStats
{
	int64 searches;
	int64 rows_hashed;
	int64 peak_bytes;
	int64 disk_bytes;
} RowSearchStats;

extern RowSearch *row_search_create(PlanState *node, List *alternatives,
									bool shows_unknown, Size memory_limit);
extern void row_search_start(RowSearch *search, PlanState *input);
extern void row_search_begin(RowSearch *search);
extern TupleTableSlot *row_search_next(RowSearch *search);
extern void row_search_stop(RowSearch *search);
extern RowSearchStats row_search_stats(const RowSearch *search);

#endif
