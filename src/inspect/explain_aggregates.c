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
#include "inspect/reason.h"
#include "inspect/statement.h"
#include "planner/agg/offer.h"

SQL_FUNCTION(hashrel_explain_aggregates);

typedef struct Aggregation
{
	const PlannerInfo *root;
	AggVerdict verdict;
	bool taken;
} Aggregation;

typedef struct Hearing
{
	MemoryContext context;
	List *aggregations;
} Hearing;

static Hearing *current_hearing;

static const Reason refusals[] = {
	[AGG_OUTCOME_DISABLED] = {"hashrel is switched off", "hashrel.enabled"},
	[AGG_OUTCOME_AGGREGATE_DISABLED] = {"batch aggregates are switched off",
										"hashrel.enable_aggregate"},
	[AGG_OUTCOME_HASHAGG_DISABLED] = {"hashed aggregation is switched off",
									  "enable_hashagg"},
	[AGG_OUTCOME_GUARDED] =
		{"a cheaper subquery could be tested ahead of a condition that guards it"},
	[AGG_OUTCOME_STREAMS] =
		{"PostgreSQL makes the groups one by one, and may not need them all"},
	[AGG_OUTCOME_SMALL_INPUT] = {"the input is too small to repay setting up",
								 "hashrel.force"},
	[AGG_OUTCOME_GUESSED_INPUT] =
		{"the input depends on an outer row, and may be too small to repay setting up",
		 "hashrel.force"},
	[AGG_OUTCOME_OTHER_EXTENSION] = {"the input is another extension's node"},
	[AGG_OUTCOME_DISTINCT_ON] = {"DISTINCT ON needs its input sorted"},
	[AGG_OUTCOME_WINDOW] = {"the query has window functions"},
	[AGG_OUTCOME_RECORD_COLUMN] =
		{"the input has a column of the anonymous type record"},
	[AGG_OUTCOME_TOO_WIDE] = {"there are too many keys and aggregates"},
	[AGG_OUTCOME_UNHASHABLE] =
		{"a key, or an argument with DISTINCT, has a type that cannot be hashed"},
	[AGG_OUTCOME_VOLATILE] =
		{"a key or an aggregate calls a volatile function"},
	[AGG_OUTCOME_SUBQUERY] = {"an aggregate has a subquery in it"},
	[AGG_OUTCOME_ORDERED] = {"an aggregate needs its input sorted"},
	[AGG_OUTCOME_INEXACT_MERGE] =
		{"an aggregate cannot be put together from parts, as DISTINCT or grouping sets require"},
	[AGG_OUTCOME_SET_KEYS] =
		{"the grouping sets have a constant or repeated key, or a column beside their keys"},
	[AGG_OUTCOME_LARGE_STATES] =
		{"an aggregate may collect more than fits in memory", "work_mem"},
};

static void
take_note(PlannerInfo *root, const AggVerdict *verdict)
{
	Aggregation *found = NULL;
	ListCell *cell;

	/* Ignore the statements of any function that the planner evaluates. */
	if (root->planner_cxt != current_hearing->context)
		return;
	foreach(cell, current_hearing->aggregations)
	{
		Aggregation *aggregation = lfirst(cell);

		if (aggregation->root == root &&
			aggregation->verdict.is_distinct == verdict->is_distinct)
			found = aggregation;
	}
	if (found == NULL)
	{
		found = palloc0(sizeof(Aggregation));
		found->root = root;
		current_hearing->aggregations =
			lappend(current_hearing->aggregations, found);
	}
	if (verdict->outcome == AGG_OUTCOME_TAKEN)
		found->taken = true;
	else
		found->verdict = *verdict;
}

static List *
plan_and_listen(Query *query, const Statement *source)
{
	Hearing hearing = {CurrentMemoryContext};
	Hearing *outer_hearing = current_hearing;

	current_hearing = &hearing;
	agg_verdict_listener = take_note;
	PG_TRY();
	{
		check_statement_privileges(
			pg_plan_query(copyObject(query), source->text, source->options,
						  statement_planner_arguments(source)));
	}
	PG_FINALLY();
	{
		current_hearing = outer_hearing;
		agg_verdict_listener = outer_hearing != NULL ? take_note : NULL;
	}
	PG_END_TRY();
	return hearing.aggregations;
}

/* The tables and subqueries of a query level, as in "orders o, items". */
static char *
name_relations(const PlannerInfo *root)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int id = -1; (id = bms_next_member(root->all_baserels, id)) >= 0;)
	{
		const RangeTblEntry *entry = planner_rt_fetch(id, root);
		const char *alias = entry->eref->aliasname;
		const char *table =
			entry->rtekind == RTE_RELATION ? get_rel_name(entry->relid) : alias;

		if (names.len > 0)
			appendStringInfoString(&names, ", ");
		if (strcmp(table, alias) != 0)
			appendStringInfo(&names, "%s ", quote_identifier(table));
		appendStringInfoString(&names, quote_identifier(alias));
	}
	return names.data;
}

static const char *
name_step(const Aggregation *aggregation)
{
	const Query *query = aggregation->root->parse;

	if (aggregation->verdict.is_distinct)
		return "DISTINCT";
	return query->groupClause != NIL ? "GROUP BY" : "aggregates";
}

static Reason
find_reason(const Aggregation *aggregation)
{
	const AggVerdict *verdict = &aggregation->verdict;
	Reason reason;

	if (aggregation->taken)
		return hashrel_force ? (Reason){"forced", "hashrel.force"}
							 : (Reason){"the cheapest way to aggregate"};
	if (verdict->outcome == AGG_OUTCOME_OFFERED)
		return (Reason){
			psprintf(
				verdict->total_cost >= verdict->rival_cost
					? "costlier than PostgreSQL's own: %.2f against %.2f"
					: "cheaper (%.2f against %.2f), but another way does better in the plan as a whole",
				verdict->total_cost, verdict->rival_cost),
			hashrel_force ? NULL : "hashrel.force"};

	reason = refusals[verdict->outcome];
	if (verdict->culprit != NULL && IsA(verdict->culprit, Aggref))
		reason.text =
			psprintf("%s: %s", reason.text,
					 quote_identifier(get_func_name(
						 ((const Aggref *) verdict->culprit)->aggfnoid)));
	return reason;
}

static void
put_row(ReturnSetInfo *result, const Aggregation *aggregation,
		const Query *query)
{
	Reason reason = query_is_excluded(query) ? reason_for_exclusion(query)
											 : find_reason(aggregation);
	Datum values[] = {
		CStringGetTextDatum(name_relations(aggregation->root)),
		CStringGetTextDatum(name_step(aggregation)),
		BoolGetDatum(aggregation->taken), CStringGetTextDatum(reason.text),
		reason.setting != NULL ? CStringGetTextDatum(reason.setting)
							   : (Datum) 0};
	bool nulls[] = {false, false, false, false, reason.setting == NULL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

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
		List *aggregations;

		/* A rule may have added a NOTIFY. */
		if (lfirst_node(Query, cell)->commandType == CMD_UTILITY)
			continue;

		/* They are planned from the bottom up, and shown from the top down. */
		aggregations = plan_and_listen(lfirst(cell), &statement);
		for (int a = list_length(aggregations) - 1; a >= 0; a--)
			put_row((ReturnSetInfo *) fcinfo->resultinfo,
					list_nth(aggregations, a), lfirst(cell));
	}
	statement_close(&statement);
	return (Datum) 0;
}
