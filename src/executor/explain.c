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

/* Show conditions on the node's scan tuple, unless there are none. */
void
explain_conditions(const char *label, List *conditions, BatchNode *node,
				   List *ancestors, ExplainState *es)
{
	List *context;

	if (conditions == NIL)
		return;
	context = set_deparse_context_plan(es->deparse_cxt, node->css.ss.ps.plan,
									   ancestors);
	ExplainPropertyText(
		label,
		deparse_expression((Node *) make_ands_explicit(conditions), context,
						   true, false),
		es);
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
