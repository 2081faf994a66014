/*
 * other_steps.c
 *	  A plan's steps besides its joins and subqueries.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/ruleutils.h"

#include "filter/sieve.h"
#include "inspect/naming.h"
#include "inspect/other_steps.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"

typedef struct StepSearch
{
	PlanWalk walk;
	const PlanJoins *all;
	const Notes *notes;
	List *rows;
} StepSearch;

/* The partitions of a table are mostly read alike, and get one row. */
static void
add_row(StepSearch *search, StepRow row)
{
	const StepRow *last = search->rows != NIL ? llast(search->rows) : NULL;

	if (last == NULL || strcmp(last->relations, row.relations) != 0 ||
		strcmp(last->method, row.method) != 0 ||
		strcmp(last->reason.text, row.reason.text) != 0)
		search->rows = lappend(search->rows,
							   memcpy(palloc(sizeof(row)), &row, sizeof(row)));
}

/* The first of a scan's conditions that has no batch form, or NULL. */
static char *
interpreted_condition(const PlannedStmt *statement, const Scan *scan)
{
	static const SourceOps no_ops;
	const RangeTblEntry *table = rt_fetch(scan->scanrelid, statement->rtable);
	PlanState node = {.plan = unconstify(Plan *, &scan->plan),
					  .state = CreateExecutorState()};
	MemoryContext caller = MemoryContextSwitchTo(node.state->es_query_cxt);
	Node *found;

	node.state->es_plannedstmt = unconstify(PlannedStmt *, statement);
	found =
		first_interpreted_condition(&node, &(Source){&no_ops}, scan->plan.qual);
	MemoryContextSwitchTo(caller);
	FreeExecutorState(node.state);
	if (found == NULL)
		return NULL;
	if (contain_subplans(found) || exec_params_in(found) != NULL)
		return "one with a subquery";
	found = copyObject(found);
	ChangeVarNodes(found, (int) scan->scanrelid, 1, 0);
	return deparse_expression(
		found, deparse_context_for(table->eref->aliasname, table->relid), false,
		false);
}

static const char *
name_step(const Plan *plan, Outcome outcome)
{
	const bool is_ours = outcome == OUTCOME_TAKEN;

	if (IsA(plan, SeqScan))
		return is_ours ? node_kind_name(NODE_INPUT) : "Seq Scan";
	if (IsA(plan, WindowAgg))
		return is_ours ? node_kind_name(NODE_WINDOW) : "WindowAgg";
	if (IsA(plan, Sort) || IsA(plan, IncrementalSort))
		return IsA(plan, Sort) ? "Sort" : "Incremental Sort";
	return plan_kind(plan) == NODE_SORT ? node_kind_name(NODE_SORT) : NULL;
}

static bool
note_step(const Plan *plan, PlanWalk *walk)
{
	StepSearch *search = (StepSearch *) walk;
	const List *outcomes = search->notes->outcomes;
	const PlannedStmt *statement = search->all->statement;
	Outcome outcome = plan->plan_node_id < list_length(outcomes)
						  ? list_nth_int(outcomes, plan->plan_node_id)
						  : OUTCOME_NONE;
	StepRow row = {.method = name_step(plan, outcome),
				   .taken = outcome == OUTCOME_TAKEN ||
							outcome == OUTCOME_IN_PIPELINE,
				   .reason = reason_for_node(plan, outcome)};
	const char *condition;

	if (row.method == NULL)
		return false;
	row.relations = name_tables(
		&(PlanJoin){.scans = scans_beneath(plan, statement)}, search->all);
	if (row.taken && IsA(plan, SeqScan) &&
		(condition = interpreted_condition(statement, (const Scan *) plan)) !=
			NULL)
		row.reason.text =
			psprintf("%s, but a condition goes through the interpreter: %s",
					 row.reason.text, condition);
	add_row(search, row);
	return false;
}

static StepRow
row_for_grouping(const Aggregation *grouping)
{
	const bool is_set = grouping->verdict.step == STEP_SET_OPERATION;

	return (StepRow){
		name_relations(grouping), NULL,
		grouping->taken
			? node_kind_name(is_set ? NODE_SET_OPERATION : NODE_AGGREGATE)
		: is_set ? "SetOp"
				 : "Aggregate",
		grouping->taken, reason_for_aggregation(grouping)};
}

/*
 * StepRows for the groupings and then the other nodes, each from the top down.
 */
List *
list_other_steps(const PlanJoins *all, const Notes *notes)
{
	StepSearch search = {{.visit_plan = note_step}, all, notes};
	List *plans = statement_plans(all->statement);
	ListCell *cell;

	for (int a = list_length(notes->aggregations) - 1; a >= 0; a--)
		add_row(&search, row_for_grouping(list_nth(notes->aggregations, a)));
	foreach(cell, plans)
		walk_plan(lfirst(cell), &search.walk);
	return search.rows;
}
