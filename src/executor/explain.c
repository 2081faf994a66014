/*
 * explain.c
 *	  Pieces of EXPLAIN output that all kinds of node use.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

#include "compat.h"
#include "executor/node.h"
#include "executor/subquery.h"
#include "keys/inequality.h"

/* Show conditions on the node's scan tuple, unless there are none. */
void
explain_conditions(const char *label, List *conditions, const PlanState *node,
				   List *ancestors, ExplainState *es)
{
	List *context;

	if (conditions == NIL)
		return;
	context = set_deparse_context_plan(es->deparse_cxt, node->plan, ancestors);
	ExplainPropertyText(
		label,
		deparse_expression((Node *) make_ands_explicit(conditions), context,
						   true, false),
		es);
}

/* Show the conditions that some Inequalities follow from. */
void
explain_inequalities(List *inequalities, const PlanState *node, List *ancestors,
					 ExplainState *es)
{
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, inequalities)
		conditions = list_append_unique(
			conditions, ((Inequality *) lfirst(cell))->condition);
	explain_conditions("Range Cond", conditions, node, ancestors, es);
}

/* Show a list of expressions, as core shows sort keys. */
void
explain_expressions(const char *label, List *expressions, const PlanState *node,
					List *ancestors, ExplainState *es)
{
	List *context =
		set_deparse_context_plan(es->deparse_cxt, node->plan, ancestors);
	List *texts = NIL;
	ListCell *cell;

	foreach(cell, expressions)
		texts = lappend(texts,
						deparse_expression(lfirst(cell), context, true, false));
	ExplainPropertyList(label, texts, es);
}

/* As in core, text leaves out a count that is zero; other formats do not. */
void
explain_count(const char *label, const char *unit, double count,
			  ExplainState *es)
{
	if (count > 0 || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyFloat(label, unit, count, 0, es);
}

/* The text of a column of the node's scan tuple, as core shows a key. */
char *
describe_column(const BatchNode *node, int column, List *ancestors,
				ExplainState *es)
{
	CustomScan *plan = (CustomScan *) node->css.ss.ps.plan;
	Expr *expr =
		list_nth_node(TargetEntry, plan->custom_scan_tlist, column)->expr;

	return deparse_expression(
		(Node *) expr,
		set_deparse_context_plan(es->deparse_cxt, &plan->scan.plan, ancestors),
		explain_qualifies_columns(es), true);
}

/* Are statistics asked for, and has the node run? */
bool
node_has_analysis(const BatchNode *node, const ExplainState *es)
{
	const Instrumentation *instrument = node->css.ss.ps.instrument;

	return es->analyze && instrument != NULL && instrument->nloops > 0;
}

/* The most that one process held, and what all wrote to temporary files. */
void
explain_memory(int64 peak_bytes, int64 disk_bytes, ExplainState *es)
{
	ExplainPropertyInteger("Peak Memory Usage", "kB", kilobytes(peak_bytes),
						   es);
	explain_count("Disk Usage", "kB", (double) kilobytes(disk_bytes), es);
}

/*
 * Where a node's scans got their pages, if the column cache had a part in it.
 */
void
explain_pages(PageCounts pages, ExplainState *es)
{
	if (pages.cached + pages.skipped + pages.from_heap == 0)
		return;
	explain_count("Cached Pages", NULL, (double) pages.cached, es);
	explain_count("Skipped Pages", NULL, (double) pages.skipped, es);
	explain_count("Heap Pages", NULL, (double) pages.from_heap, es);
}
