/*
 * stats.c
 *	  What a join counts for EXPLAIN ANALYZE.
 */
#include "postgres.h"

#include "join/stats.h"

/* Count a sealed relation, or a piece of a spilled one, as one hash batch. */
void
stats_count_relation(JoinStats *stats, const HashedRelation *relation)
{
	JoinStats one = {.batches = 1,
					 .relation_bytes = (int64) relation_bytes(relation),
					 .kind = relation->kind,
					 .has_duplicates = !relation->unique,
					 .is_ordered = relation->order.size > 0};

	stats_merge(stats, &one);
}

/* Add "part" to "total", by sum or by maximum as JoinStats says. */
void
stats_merge(JoinStats *total, const JoinStats *part)
{
	if (part->relation_bytes > total->relation_bytes)
	{
		total->relation_bytes = part->relation_bytes;
		total->kind = part->kind;
	}
	total->builds += part->builds;
	total->builds_reused += part->builds_reused;
	total->build_rows += part->build_rows;
	total->stream_rows += part->stream_rows;
	total->batches += part->batches;
	total->disk_bytes += part->disk_bytes;
	total->rows_filtered += part->rows_filtered;
	total->access.keys_looked_up += part->access.keys_looked_up;
	total->access.times_looked_up += part->access.times_looked_up;
	total->access.times_scanned += part->access.times_scanned;
	total->access.lookup_cost += part->access.lookup_cost;
	total->access.scan_cost += part->access.scan_cost;
	total->peak_bytes = Max(total->peak_bytes, part->peak_bytes);
	total->partitions_skipped =
		Max(total->partitions_skipped, part->partitions_skipped);
	total->build_microseconds =
		Max(total->build_microseconds, part->build_microseconds);
	total->has_duplicates |= part->has_duplicates;
	total->is_ordered |= part->is_ordered;
	total->has_filter |= part->has_filter;
}
