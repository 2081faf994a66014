/*
 * explain.c
 *	  hashrel_explain(): a row for each step of a statement's plan.
 *
 * We plan the statement while listening to our planner hooks (verdicts.c), find
 * the joins of the finished plan (plan_joins.c), and put what the hooks said of
 * each into words (reason.c).  If any join is ours, a second plan shows what
 * core would have run instead (stock_plan.c).
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "base/activation.h"
#include "base/exclusion.h"
#include "compat.h"
#include "inspect/naming.h"
#include "inspect/other_steps.h"
#include "inspect/reason.h"
#include "inspect/stock_plan.h"
#include "pg/node_traits.h"
#include "plan/join_desc.h"

SQL_FUNCTION(hashrel_explain);

static Datum
text_or_null(const char *text)
{
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

static bool
is_taken(const PlanJoin *join)
{
	return join->is_cached || join->is_hashed ||
		   (join->subplan == NULL && plan_kind(join->plan) == NODE_JOIN);
}

static void
put_row(ReturnSetInfo *result, StepRow row, const Query *query)
{
	Reason reason =
		query_is_excluded(query) ? reason_for_exclusion(query) : row.reason;
	Datum values[] = {
		CStringGetTextDatum(row.relations), text_or_null(row.join_type),
		CStringGetTextDatum(row.method),	BoolGetDatum(row.taken),
		CStringGetTextDatum(reason.text),	text_or_null(reason.setting)};
	bool nulls[] = {false, row.join_type == NULL, false, false,
					false, reason.setting == NULL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

static void
explain_query(ReturnSetInfo *result, Query *query, const Statement *source)
{
	Notes notes;
	PlannedStmt *statement =
		plan_with_verdicts(copyObject(query), source, &notes);
	PlanJoins all = find_joins(statement);
	int count = list_length(all.joins);
	Reason *reasons = palloc(count * sizeof(Reason));
	StockPlan *stock = NULL;
	List *others;
	ListCell *cell;

	check_statement_privileges(statement);
	locate_records(notes.records, statement, all.scans);

	/*
	 * The joins are listed from the top down, but claim_record() goes upward.
	 */
	for (int j = count - 1; j >= 0; j--)
	{
		PlanJoin *join = list_nth(all.joins, j);

		reasons[j] =
			join->subplan != NULL
				? reason_for_subquery(
					  join,
					  list_nth_int(notes.refusals, join->subplan->plan_id - 1))
				: reason_for_join(join,
								  claim_record(notes.records, join->scans));
	}
	for (int j = 0; j < count; j++)
	{
		PlanJoin *join = list_nth(all.joins, j);

		if (join->subplan == NULL && plan_kind(join->plan) == NODE_JOIN)
		{
			if (stock == NULL)
				stock = plan_without_hashrel(query, source);
			reasons[j].text =
				psprintf("%s: %s", reasons[j].text,
						 describe_replaced_join(stock, join, &all));
		}
		put_row(result,
				(StepRow){name_tables(join, &all), name_join_type(join),
						  name_method(join), is_taken(join), reasons[j]},
				query);
	}
	others = list_other_steps(&all, &notes);
	foreach(cell, others)
		put_row(result, *(StepRow *) lfirst(cell), query);
}

/* SQL: a row for each step of a statement, which is not run. */
Datum
hashrel_explain(PG_FUNCTION_ARGS)
{
	const char *text = statement_text_argument(fcinfo);
	Statement statement;
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	statement_open(&statement, text, true);
	if (statement.is_planless)
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot explain the joins of %s",
					GetCommandTagName(statement.command)),
			 errhint(
				 "Pass a SELECT, INSERT, UPDATE, DELETE, MERGE, EXECUTE, CREATE TABLE AS, DECLARE or REFRESH MATERIALIZED VIEW statement.")));

	/* A rule may have added a NOTIFY. */
	foreach(cell, statement.queries)
		if (lfirst_node(Query, cell)->commandType != CMD_UTILITY)
			explain_query((ReturnSetInfo *) fcinfo->resultinfo, lfirst(cell),
						  &statement);
	statement_close(&statement);
	return (Datum) 0;
}
