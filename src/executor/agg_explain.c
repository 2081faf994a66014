/*
 * agg_explain.c
 *	  The BatchAggregate's lines in EXPLAIN, with core's names where it has any,
 *	  and its share of pg_stat_hashrel.
 */
#include "postgres.h"

#include "utils/ruleutils.h"

#include "compat.h"
#include "executor/agg_node.h"

static void
show_sets(const AggDesc *desc, List *keys, ExplainState *es)
{
	ListCell *set;

	ExplainOpenGroup("Grouping Sets", "Grouping Sets", false, es);
	ExplainOpenGroup("Grouping Set", NULL, true, es);
	ExplainOpenGroup("Group Keys", "Group Keys", false, es);
	foreach(set, desc->sets)
	{
		List *texts = NIL;
		ListCell *cell;

		Assert(keys != NIL || lfirst(set) == NIL);
		foreach(cell, (List *) lfirst(set))
			texts = lappend(texts, list_nth(keys, lfirst_int(cell)));
		if (texts == NIL && es->format == EXPLAIN_FORMAT_TEXT)
			ExplainPropertyText("Group Key", "()", es);
		else
			ExplainPropertyListNested("Group Key", texts, es);
	}
	ExplainCloseGroup("Group Keys", "Group Keys", false, es);
	ExplainCloseGroup("Grouping Set", NULL, true, es);
	ExplainCloseGroup("Grouping Sets", "Grouping Sets", false, es);
}

/* These are totals of all loops and processes, but for the peak. */
static void
show_analysis(const AggNode *agg, ExplainState *es)
{
	const AggStats *stats = agg->node.stats;

	ExplainPropertyInteger("Groups", NULL, stats->groups, es);
	if (agg->desc->top.count > 0)
		explain_count("Groups Removed by Limit", NULL,
					  (double) stats->groups_cut, es);
	explain_count("Rows Grouped by Build Row", NULL,
				  (double) stats->rows_by_origin, es);
	explain_memory(stats->peak_bytes, stats->disk_bytes, es);
	explain_count("Spilled Buckets", NULL, (double) stats->spilled_buckets, es);
}

/* Show the keys, and under ANALYZE all participants' statistics. */
void
agg_explain(BatchNode *node, List *ancestors, ExplainState *es)
{
	AggNode *agg = (AggNode *) node;
	List *keys = NIL;

	for (int k = 0; k < agg->desc->nkeys; k++)
		keys = lappend(keys, describe_column(node, agg->desc->keys[k].column,
											 ancestors, es));

	/* Even in a parallel plan, each group comes out once and finished. */
	if (es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText("Partial Mode", "Simple", es);
	if (agg->desc->has_grouping_sets)
		show_sets(agg->desc, keys, es);
	else if (keys != NIL)
		ExplainPropertyList("Group Key", keys, es);
	if (node_has_analysis(node, es))
		show_analysis(agg, es);
}

/* What the node adds to pg_stat_hashrel. */
void
agg_count(const BatchNode *node, Counts *counts)
{
	const AggStats *stats = node->stats;

	counts->of[COUNTER_AGGREGATES] = stats->runs;
	counts->of[COUNTER_ROWS_AGGREGATED] = stats->input_rows;
	count_spill(counts, stats->disk_bytes);
}
