/*
 * explain_aggregates.c
 *	  hashrel_explain_aggregates(): a row for each aggregation of a statement.
 *
 * A query level has at most two: its GROUP BY or aggregates, and its DISTINCT.
 * We listen as the statement is planned, and keep the last verdict on each.
 */
#include "postgres.h"

#include "funcapi.h"
#include "parser/parsetree.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/activation.h"
#include "base/exclusion.h"
#include "base/settings.h"
#include "compat.h"
#include "inspect/naming.h"
#include "inspect/reason.h"
#include "inspect/statement.h"

SQL_FUNCTION(hashrel_explain_aggregates);

static const char *
name_step(const Aggregation *aggregation)
{
	const Query *query = aggregation->verdict.root->parse;

	if (aggregation->verdict.step == STEP_DISTINCT)
		return "DISTINCT";
	return query->groupClause != NIL ? "GROUP BY" : "aggregates";
}

static void
put_row(ReturnSetInfo *result, const Aggregation *aggregation,
		const Query *query)
{
	Reason reason = query_is_excluded(query)
						? reason_for_exclusion(query)
						: reason_for_aggregation(aggregation);
	Datum values[] = {
		CStringGetTextDatum(name_relations(aggregation)),
		CStringGetTextDatum(name_step(aggregation)),
		BoolGetDatum(aggregation->taken), CStringGetTextDatum(reason.text),
		reason.setting != NULL ? CStringGetTextDatum(reason.setting)
							   : (Datum) 0};
	bool nulls[] = {false, false, false, false, reason.setting == NULL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* SQL: a row for each aggregation of a statement, which is not run. */
Datum
hashrel_explain_aggregates(PG_FUNCTION_ARGS)
{
	const char *text = statement_text_argument(fcinfo);
	Statement statement;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	statement_open(&statement, text, true);
	if (statement.is_planless)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot explain the aggregates of %s",
							   GetCommandTagName(statement.command)),
						errhint("Pass a statement that has a query.")));

	foreach(cell, statement.queries)
	{
		Notes notes;
		List *aggregations;

		/* A rule may have added a NOTIFY. */
		if (lfirst_node(Query, cell)->commandType == CMD_UTILITY)
			continue;

		/* Aggregations are planned from the bottom up, and shown top down. */
		check_statement_privileges(plan_with_verdicts(
			copyObject(lfirst_node(Query, cell)), &statement, &notes));
		aggregations = notes.aggregations;
		for (int a = list_length(aggregations) - 1; a >= 0; a--)
			if (((Aggregation *) list_nth(aggregations, a))->verdict.step !=
				STEP_SET_OPERATION)
				put_row((ReturnSetInfo *) fcinfo->resultinfo,
						list_nth(aggregations, a), lfirst(cell));
	}
	statement_close(&statement);
	return (Datum) 0;
}
