/*
 * explain.c
 *	  The node's lines in EXPLAIN.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

#include "executor/state.h"

static void
show_clauses(const char *label, List *clauses, PlanState *node, List *ancestors,
			 ExplainState *es)
{
	List *context;

	if (clauses == NIL)
		return;
	context = set_deparse_context_plan(es->deparse_cxt, node->plan, ancestors);
	ExplainPropertyText(label,
						deparse_expression((Node *) make_ands_explicit(clauses),
										   context, true, false),
						es);
}

/* As in core, text leaves out a count that is zero; other formats do not. */
static void
show_count(const char *label, const char *unit, double count, ExplainState *es)
{
	if (count > 0 || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyFloat(label, unit, count, 0, es);
}

static int64
kilobytes(int64 bytes)
{
	return (bytes + 1023) / 1024;
}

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
	show_count("Disk Usage", "kB",
			   (double) kilobytes(stats->disk_bytes / stats->builds), es);
	if (es->timing)
		ExplainPropertyFloat("Build Time", "ms",
							 (double) stats->build_microseconds / 1000 /
								 (double) stats->builds,
							 3, es);
}

static void
show_analysis(HashrelState *state, ExplainState *es)
{
	const Instrumentation *instrument = state->node.ss.ps.instrument;
	const JoinStats *stats = &state->stats;
	double loops = Max(instrument->nloops, 1);

	if (state->desc->join_quals != NIL)
		show_count("Rows Removed by Join Filter", NULL,
				   instrument->nfiltered2 / loops, es);
	if (state->desc->output_quals != NIL)
		show_count(state->desc->kind == KIND_INNER
					   ? "Rows Removed by Join Filter"
					   : "Rows Removed by Filter",
				   NULL, instrument->nfiltered1 / loops, es);
	if (stats->has_filter)
	{
		show_count("Rows Removed by Runtime Filter", NULL,
				   (double) stats->rows_filtered / loops, es);
		show_count("Partitions Skipped", NULL,
				   (double) stats->partitions_skipped, es);
	}
	if (stats->builds > 0)
		show_build(stats, es);
}

void
explain_node(CustomScanState *node, List *ancestors, ExplainState *es)
{
	HashrelState *state = (HashrelState *) node;
	const JoinDesc *desc = state->desc;
	List *key_clauses = NIL;
	ListCell *cell;

	foreach(cell, desc->keys)
		key_clauses = lappend(key_clauses, ((KeyDesc *) lfirst(cell))->clause);

	ExplainPropertyText("Join Type", join_kind_name(desc->kind), es);
	show_clauses("Hash Cond", key_clauses, &node->ss.ps, ancestors, es);
	show_clauses("Join Filter", desc->join_quals, &node->ss.ps, ancestors, es);
	show_clauses(desc->kind == KIND_INNER ? "Join Filter" : "Filter",
				 desc->output_quals, &node->ss.ps, ancestors, es);
	ExplainPropertyText("Build Side", desc->build_name, es);
	if (es->analyze && node->ss.ps.instrument != NULL)
		show_analysis(state, es);
}
