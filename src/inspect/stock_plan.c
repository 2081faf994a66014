/*
 * stock_plan.c
 *	  What PostgreSQL alone would run in place of our joins.
 *
 * The paths that lost to ours are gone, and without ours the planner might have
 * chosen another join order altogether.  So we plan the statement again with
 * hashrel off, and pair the joins of the two plans by the names of their
 * tables.
 */
#include "postgres.h"

#include "tcop/tcopprot.h"

#include "inspect/naming.h"
#include "inspect/stock_plan.h"
#include "inspect/dry_run.h"

typedef struct StockJoin
{
	char *tables;
	const char *method;
	Cost cost;
} StockJoin;

struct StockPlan
{
	const Query *query;
	const Statement *source;
	MemoryContext context; /* outlasts the trial */

	List *joins; /* the StockJoins that are not yet paired */
	Cost total_cost;
	const char *error; /* why there is no plan, or NULL */
};

static void
plan_and_list_joins(void *argument)
{
	StockPlan *stock = argument;
	const Statement *source = stock->source;
	PlannedStmt *statement =
		pg_plan_query(copyObjectImpl(stock->query), source->text,
					  source->options, statement_planner_arguments(source));
	PlanJoins all = find_joins(statement);
	ListCell *cell;

	MemoryContextSwitchTo(stock->context);
	stock->total_cost = statement->planTree->total_cost;
	foreach(cell, all.joins)
	{
		const PlanJoin *join = lfirst(cell);
		StockJoin *entry = palloc(sizeof(StockJoin));

		*entry = (StockJoin){name_tables_sorted(join, &all), name_method(join),
							 join->plan->total_cost};
		stock->joins = lappend(stock->joins, entry);
	}
}

/*
 * Plan the query with hashrel off.  Core refuses some statements that we can
 * run, such as certain FULL JOINs; that error is kept in the result, not
 * raised.
 */
StockPlan *
plan_without_hashrel(const Query *query, const Statement *source)
{
	StockPlan *stock = palloc(sizeof(StockPlan));
	ErrorData *error;

	*stock = (StockPlan){query, source, CurrentMemoryContext};
	error = dry_run(false, plan_and_list_joins, stock);
	if (error != NULL && error->sqlerrcode != ERRCODE_FEATURE_NOT_SUPPORTED)
		ReThrowError(error);
	if (error != NULL)
		stock->error = error->message;
	return stock;
}

/*
 * A phrase that compares one of our joins with core's join of the same tables.
 * Joins whose tables have the same names are paired in the order of the calls.
 */
char *
describe_replaced_join(StockPlan *stock, const PlanJoin *join,
					   const PlanJoins *all)
{
	const char *tables = name_tables_sorted(join, all);
	ListCell *cell;

	if (stock->error != NULL)
		return psprintf("PostgreSQL alone would fail: %s", stock->error);
	foreach(cell, stock->joins)
	{
		const StockJoin *theirs = lfirst(cell);

		if (strcmp(theirs->tables, tables) != 0)
			continue;
		stock->joins = foreach_delete_current(stock->joins, cell);
		return psprintf(
			"it costs %.2f, and PostgreSQL alone would run a %s at %.2f",
			join->plan->total_cost, theirs->method, theirs->cost);
	}
	return psprintf(
		"the statement costs %.2f, and PostgreSQL alone would combine the tables in another way at %.2f",
		all->statement->planTree->total_cost, stock->total_cost);
}
