/*
 * join_explain.c
 *	  The join's lines in EXPLAIN, and its share of pg_stat_hashrel.
 */
#include "postgres.h"

#include "catalog/partition.h"
#include "optimizer/cost.h"
#include "utils/lsyscache.h"

#include "executor/join_node.h"

/*
 * A build counts as underestimated if it has at least this many rows, and this
 * many times its estimate.
 */
#define UNDERESTIMATE_MIN_ROWS 1000
#define UNDERESTIMATE_FACTOR 10

/* Rows, batches and disk use are for one build, as core's are for one loop. */
static void
show_build(const JoinStats *stats, ExplainState *es)
{
	static const char *const kinds[] = {[RELATION_DENSE] = "long dense",
										[RELATION_SPARSE] = "long sparse",
										[RELATION_BYTES] = "bytes"};

	if (stats->batches > 0)
	{
		ExplainPropertyText("Hashed Relation", kinds[stats->kind], es);
		ExplainPropertyBool("Unique Keys", !stats->has_duplicates, es);
		if (stats->is_ordered)
			ExplainPropertyBool("Ordered", true, es);
	}
	ExplainPropertyFloat("Build Rows", NULL,
						 (double) stats->build_rows / (double) stats->builds, 0,
						 es);
	ExplainPropertyInteger("Builds", NULL, stats->builds, es);
	ExplainPropertyInteger("Hash Batches", NULL,
						   (stats->batches + stats->builds - 1) / stats->builds,
						   es);
	ExplainPropertyInteger("Relation Size", "kB",
						   kilobytes(stats->relation_bytes), es);
	ExplainPropertyInteger("Peak Memory Usage", "kB",
						   kilobytes(stats->peak_bytes), es);
	explain_count("Disk Usage", "kB",
				  (double) kilobytes(stats->disk_bytes / stats->builds), es);
	if (es->timing)
		ExplainPropertyFloat("Build Time", "ms",
							 (double) stats->build_microseconds / 1000 /
								 (double) stats->builds,
							 3, es);
}

/* The partitions' indexes go by the name of the index that they belong to. */
static void
show_lookup_indexes(const JoinDesc *desc, ExplainState *es)
{
	List *shown = NIL;
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, desc->lookup_indexes)
	{
		Oid index = ((LookupIndex *) lfirst(cell))->index;

		/* A cursor's transaction may have dropped the index. */
		if (get_rel_name(index) == NULL)
			continue;

		if (get_rel_relispartition(index))
			index = llast_oid(get_partition_ancestors(index));
		if (list_member_oid(shown, index))
			continue;
		appendStringInfo(&names, shown != NIL ? ", %s" : "%s",
						 get_rel_name(index));
		shown = lappend_oid(shown, index);
	}
	ExplainPropertyText("Lookup Index", names.data, es);
}

static void
show_access(const AccessStats *access, ExplainState *es)
{
	const char *way = access->times_looked_up == 0 ? "scan"
					  : access->times_scanned == 0 ? "lookups"
												   : "lookups and scan";

	ExplainPropertyText("Stream Access", way, es);
	ExplainPropertyFloat("Lookup Cost", "scans",
						 access->lookup_cost / Max(access->scan_cost, 1), 3,
						 es);
	explain_count("Index Lookups", NULL, (double) access->keys_looked_up, es);
}

static void
show_analysis(JoinNode *join, ExplainState *es)
{
	const Instrumentation *instrument = join->node.css.ss.ps.instrument;
	const JoinStats *stats = join->node.stats;
	double loops = Max(instrument->nloops, 1);

	if (join->desc->join_quals != NIL)
		explain_count("Rows Removed by Join Filter", NULL,
					  instrument->nfiltered2 / loops, es);
	if (join->desc->output_quals != NIL)
		explain_count(join->desc->kind == KIND_INNER
						  ? "Rows Removed by Join Filter"
						  : "Rows Removed by Filter",
					  NULL, instrument->nfiltered1 / loops, es);
	if (stats->access.times_looked_up + stats->access.times_scanned > 0)
		show_access(&stats->access, es);
	if (stats->has_filter)
	{
		explain_count("Rows Removed by Runtime Filter", NULL,
					  (double) stats->rows_filtered / loops, es);
		explain_count("Partitions Skipped", NULL,
					  (double) stats->partitions_skipped, es);
	}
	if (join->desc->broadcast > 0)
		explain_count("Builds Reused", NULL, (double) stats->builds_reused, es);
	if (stats->builds > 0)
		show_build(stats, es);
}

/* NodeType.explain: the keys, the conditions and, with ANALYZE, the counts. */
void
join_explain(BatchNode *node, List *ancestors, ExplainState *es)
{
	JoinNode *join = (JoinNode *) node;
	const JoinDesc *desc = join->desc;
	List *key_clauses = NIL;
	ListCell *cell;

	foreach(cell, desc->keys)
		key_clauses = lappend(key_clauses, ((KeyDesc *) lfirst(cell))->clause);

	ExplainPropertyText("Join Type", join_kind_name(desc->kind), es);
	explain_conditions("Hash Cond", key_clauses, &node->css.ss.ps, ancestors,
					   es);
	explain_inequalities(desc->inequalities, &node->css.ss.ps, ancestors, es);
	explain_conditions("Join Filter", desc->join_quals, &node->css.ss.ps,
					   ancestors, es);
	explain_conditions(desc->kind == KIND_INNER ? "Join Filter" : "Filter",
					   desc->output_quals, &node->css.ss.ps, ancestors, es);
	ExplainPropertyText("Build Side", desc->build_name, es);
	if (desc->broadcast > 0)
		ExplainPropertyInteger("Shared Broadcast", NULL, desc->broadcast, es);
	if (desc->replaces_loop &&
		(es->verbose || es->format != EXPLAIN_FORMAT_TEXT))
		ExplainPropertyBool("Replaces Loop", true, es);
	if (joiner_own_filter(join->joiner)->reaches_an_index)
		show_lookup_indexes(desc, es);
	if (es->analyze && node->css.ss.ps.instrument != NULL)
		show_analysis(join, es);
}

static bool
builds_were_underestimated(const JoinNode *join)
{
	const JoinStats *stats = join->node.stats;
	double rows = (double) stats->build_rows / (double) Max(stats->builds, 1);
	double estimate = node_child(&join->node, BUILD)->plan->plan_rows;

	/*
	 * A partial plan's estimate is for one of at most this many participants.
	 */
	if (join->desc->partial_build)
		estimate *= max_parallel_workers_per_gather + 1;
	return rows >= UNDERESTIMATE_MIN_ROWS &&
		   rows >= UNDERESTIMATE_FACTOR * estimate;
}

/* NodeType.count.  Only one participant of a parallel join counts a build. */
void
join_count(const BatchNode *node, Counts *counts)
{
	const JoinStats *stats = node->stats;

	counts->of[COUNTER_JOINS] = stats->builds + stats->builds_reused;
	counts->of[COUNTER_ROWS_BUILT] = stats->build_rows;
	counts->of[COUNTER_ROWS_STREAMED] = stats->stream_rows;
	if (builds_were_underestimated((const JoinNode *) node))
		counts->of[COUNTER_UNDERESTIMATED_BUILDS] = stats->builds;
	counts->of[COUNTER_TABLES_LOOKED_UP] = stats->access.times_looked_up;
	counts->of[COUNTER_TABLES_SCANNED] = stats->access.times_scanned;
	counts->of[COUNTER_INDEX_LOOKUPS] = stats->access.keys_looked_up;
	count_spill(counts, stats->disk_bytes);
}
