/*
 * explain.c
 *	  hashrel_explain(): a row for each join of a statement's plan.
 */
#include "postgres.h"

#include "funcapi.h"
#include "parser/analyze.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/builtins.h"

#include "compat.h"
#include "inspect/naming.h"
#include "inspect/reason.h"
#include "plan/join_desc.h"

PGDLLEXPORT PG_FUNCTION_INFO_V1(hashrel_explain);

/* An error's position is in our argument, not in the caller's statement. */
static void
point_into_argument(void *source)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(source);
	}
}

/* Parameters get their types from their use, and so a generic plan. */
static Query *
analyze_statement(const char *source)
{
	List *statements = pg_parse_query(source);
	Oid *parameter_types = NULL;
	int parameter_count = 0;

	if (list_length(statements) != 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("query must be exactly one statement, not %d",
							   list_length(statements))));
	return parse_analyze_varparams(linitial(statements), source,
								   &parameter_types, &parameter_count, NULL);
}

/* The part of a statement that has a plan, and the options to plan it with. */
static Query *
plannable_part(Query *query, int *options)
{
	Node *utility = query->utilityStmt;

	*options = CURSOR_OPT_PARALLEL_OK;
	if (utility == NULL)
		return query;
	if (IsA(utility, CreateTableAsStmt))
		return plannable_part(
			castNode(Query, ((CreateTableAsStmt *) utility)->query), options);
	if (!IsA(utility, DeclareCursorStmt))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot explain the joins of %s",
					CreateCommandName(utility)),
			 errhint(
				 "Pass a SELECT, INSERT, UPDATE, DELETE, MERGE, CREATE TABLE AS or DECLARE statement.")));
	*options = ((DeclareCursorStmt *) utility)->options;
	return castNode(Query, ((DeclareCursorStmt *) utility)->query);
}

static Datum
text_or_null(const char *text)
{
	return text != NULL ? CStringGetTextDatum(text) : (Datum) 0;
}

static void
put_row(ReturnSetInfo *result, const PlanJoin *join, const PlanJoins *all,
		Reason reason)
{
	const char *type = name_join_type(join);
	Datum values[] = {
		CStringGetTextDatum(name_tables(join, all)),
		text_or_null(type),
		CStringGetTextDatum(name_method(join)),
		BoolGetDatum(join->not_in == NULL && plan_is_hashrel(join->plan)),
		CStringGetTextDatum(reason.text),
		text_or_null(reason.setting)};
	bool nulls[] = {false, type == NULL, false,
					false, false,		 reason.setting == NULL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

static void
explain_query(ReturnSetInfo *result, Query *query, const char *source,
			  int options)
{
	List *records;
	PlannedStmt *statement =
		plan_with_verdicts(copyObject(query), source, options, &records);
	PlanJoins all = find_joins(statement);
	int count = list_length(all.joins);
	Reason *reasons = palloc(count * sizeof(Reason));

	check_statement_privileges(statement);
	locate_records(records, statement, all.scans);

	/* Records are claimed from the bottom up, and shown from the top down. */
	for (int j = count - 1; j >= 0; j--)
	{
		PlanJoin *join = list_nth(all.joins, j);

		reasons[j] =
			join->not_in != NULL
				? reason_for_not_in(join, query)
				: reason_for_join(join, claim_record(records, join->scans));
	}
	for (int j = 0; j < count; j++)
		put_row(result, list_nth(all.joins, j), &all, reasons[j]);
}

Datum
hashrel_explain(PG_FUNCTION_ARGS)
{
	ErrorContextCallback callback = {error_context_stack, point_into_argument};
	char *source;
	int options;
	List *queries;
	ListCell *cell;

	if (PG_ARGISNULL(0))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("query must not be null")));
	source = text_to_cstring(PG_GETARG_TEXT_PP(0));
	InitMaterializedSRF(fcinfo, 0);

	callback.arg = source;
	error_context_stack = &callback;

	/* Rules may make several queries of one, and add a NOTIFY. */
	queries = QueryRewrite(plannable_part(analyze_statement(source), &options));
	foreach(cell, queries)
		if (lfirst_node(Query, cell)->commandType != CMD_UTILITY)
			explain_query((ReturnSetInfo *) fcinfo->resultinfo, lfirst(cell),
						  source, options);

	error_context_stack = callback.previous;
	return (Datum) 0;
}
