/*
 * stats.h
 *	  What a join counts for EXPLAIN ANALYZE.
 */
#ifndef HASHREL_STATS_H
#define HASHREL_STATS_H

#include "filter/runtime_filter.h"

typedef struct JoinStats
{
	/* Summed over builds and participants. */
	int64 builds;
	int64 builds_reused;
	int64 build_rows;
	int64 stream_rows;
	int64 batches;
	int64 disk_bytes;
	int64 rows_filtered;
	AccessStats access;

	/* The highest of any participant. */
	int64 relation_bytes;
	int64 peak_bytes;
	int64 partitions_skipped;
	int64 build_microseconds; /* summed over builds */

	RelationKind kind; /* of the largest relation */
	bool has_duplicates;
	bool is_ordered;
	bool has_filter;
} JoinStats;

extern void stats_count_relation(JoinStats *stats,
								 const HashedRelation *relation);
extern void stats_merge(JoinStats *total, const JoinStats *part);

#endif
