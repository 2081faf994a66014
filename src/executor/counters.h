/*
 * counters.h
 *	  What hashrel's nodes have done in each database, since the last reset.
 */
#ifndef HASHREL_COUNTERS_H
#define HASHREL_COUNTERS_H

#include "datatype/timestamp.h"

/* In the order of the columns of hashrel_stat(). */
typedef enum Counter
{
	COUNTER_JOINS,
	COUNTER_ROWS_BUILT,
	COUNTER_ROWS_STREAMED,
	COUNTER_UNDERESTIMATED_BUILDS,
	COUNTER_TABLES_LOOKED_UP,
	COUNTER_TABLES_SCANNED,
	COUNTER_INDEX_LOOKUPS,
	COUNTER_AGGREGATES,
	COUNTER_ROWS_AGGREGATED,
	COUNTER_SUBQUERY_CACHE_HITS,
	COUNTER_HASHED_SEARCHES,
	COUNTER_SPILLS,
	COUNTER_SPILL_BYTES,
	NUM_COUNTERS
} Counter;

typedef struct Counts
{
	int64 of[NUM_COUNTERS];
} Counts;

extern void counters_add(const Counts *counts, bool was_called);
extern const char *counters_read(Counts *counts, TimestampTz *since);
extern void counters_reset(void);
extern int64 counters_nodes_run_here(void);

#endif
