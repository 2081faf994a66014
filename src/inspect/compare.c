/*
 * compare.c
 *	  hashrel_compare(): timing a query with hashrel off and on.
 *
 * The query is parsed, planned and run in turn with hashrel off and on, always
 * under the snapshot of the calling statement.  It is run to its end in one
 * call of the executor, which is what lets a parallel plan have workers.
 *
 * Each run is a dry run (dry_run.c), so it can neither write nor change a
 * setting.
 *
 * One more run comes first and is not timed.  It fills the caches, so that
 * neither side pays for that, and it is instrumented to see whether a node of
 * ours runs, in whichever process.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "base/activation.h"
#include "compat.h"
#include "executor/node.h"
#include "inspect/row_digest.h"
#include "inspect/statement.h"
#include "inspect/dry_run.h"
#include "pg/node_traits.h"
#include "plan/subquery_desc.h"

SQL_FUNCTION(hashrel_compare);

typedef struct TimedRun
{
	const char *text;
	bool with_hashrel;
	bool instrumented;

	/* The results. */
	double milliseconds;
	RowDigest digest;
	bool node_ran; /* reliable only if instrumented */
} TimedRun;

static void
refuse(const char *what)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		 errmsg("hashrel_compare() cannot run %s", what),
		 errhint(
			 "Pass a SELECT that neither changes nor locks rows, or an EXECUTE or CREATE TABLE AS of one.")));
}

/* Of a command that stores the rows of a query, we run only that query. */
static bool
is_reading_command(CommandTag command)
{
	return command == CMDTAG_SELECT || command == CMDTAG_CREATE_TABLE_AS ||
		   command == CMDTAG_SELECT_INTO ||
		   command == CMDTAG_CREATE_MATERIALIZED_VIEW;
}

static PlannedStmt *
plan_read_only(const Statement *statement)
{
	PlannedStmt *plan;

	if (is_reading_command(statement->command) && statement->queries == NIL)
		refuse("a command WITH NO DATA");
	if (!is_reading_command(statement->command) ||
		list_length(statement->queries) != 1 ||
		linitial_node(Query, statement->queries)->commandType != CMD_SELECT)
		refuse(GetCommandTagName(statement->command));
	plan = pg_plan_query(linitial(statement->queries), statement->text,
						 statement->options,
						 statement_planner_arguments(statement));
	if (plan->hasModifyingCTE)
		refuse("a data-modifying WITH query");
	return plan;
}

static bool
has_node_that_ran(PlanState *node, void *unused)
{
	const Instrumentation *instrument = node->instrument;

	if (plan_kind(node->plan) != NODE_NOT_OURS && instrument != NULL &&
		(instrument->running || instrument->nloops > 0))
		return true;
	return planstate_tree_walker(node, has_node_that_ran, NULL);
}

static void
plan_and_execute(TimedRun *run)
{
	int64 nodes_before = counters_nodes_run_here();
	Statement statement;
	QueryDesc *query;

	statement_open(&statement, run->text, false);
	query = CreateQueryDesc(
		plan_read_only(&statement), statement.text, GetActiveSnapshot(),
		InvalidSnapshot, row_digest_receiver(&run->digest), statement.arguments,
		NULL, run->instrumented ? INSTRUMENT_ROWS : 0);
	ExecutorStart(query, 0);
	executor_run_to_end(query);
	ExecutorFinish(query);
	run->node_ran = has_node_that_ran(query->planstate, NULL);
	ExecutorEnd(query);
	FreeQueryDesc(query);
	statement_close(&statement);

	/* The plan does not show the queries of the functions that it calls. */
	run->node_ran |= counters_nodes_run_here() > nodes_before;
}

static void
time_run(void *run)
{
	instr_time start;
	instr_time elapsed;

	INSTR_TIME_SET_CURRENT(start);
	plan_and_execute(run);
	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, start);
	((TimedRun *) run)->milliseconds = INSTR_TIME_GET_MILLISEC(elapsed);
}

static void
run_and_roll_back(TimedRun *run)
{
	ErrorData *error;

	CHECK_FOR_INTERRUPTS();
	error = dry_run(run->with_hashrel, time_run, run);
	if (error != NULL)
		ReThrowError(error);
}

static Datum
rounded(double value, int digits)
{
	return DirectFunctionCall2(
		numeric_round,
		DirectFunctionCall1(float8_numeric, Float8GetDatum(value)),
		Int32GetDatum(digits));
}

static Datum
form_result(FunctionCallInfo fcinfo, const TimedRun *stock,
			const TimedRun *ours, bool node_ran, bool same_rows)
{
	Datum values[] = {rounded(stock->milliseconds, 3),
					  rounded(ours->milliseconds, 3),
					  rounded(stock->milliseconds / ours->milliseconds, 2),
					  BoolGetDatum(node_ran),
					  BoolGetDatum(same_rows),
					  Int64GetDatum(stock->digest.rows)};
	bool nulls[lengthof(values)] = {0};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(desc, values, nulls));
}

/*
 * SQL: time a query "runs" times without hashrel and with it.  Returns one row,
 * with each side's quickest time and whether all runs gave the same rows.
 */
Datum
hashrel_compare(PG_FUNCTION_ARGS)
{
	const char *text = statement_text_argument(fcinfo);
	int runs = PG_ARGISNULL(1) ? 0 : PG_GETARG_INT32(1);
	TimedRun first = {text, .with_hashrel = true, .instrumented = true};
	TimedRun quickest[2] = {0}; /* without hashrel, and with it */
	bool same_rows = true;

	if (runs < 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("runs must be at least 1")));
	run_and_roll_back(&first);
	for (int n = 0; n < runs; n++)
		for (int side = 0; side < 2; side++)
		{
			TimedRun run = {text, .with_hashrel = side == 1};

			run_and_roll_back(&run);
			same_rows &= row_digests_equal(run.digest, first.digest);
			if (n == 0 || run.milliseconds < quickest[side].milliseconds)
				quickest[side] = run;
		}
	return form_result(fcinfo, &quickest[0], &quickest[1], first.node_ran,
					   same_rows);
}
