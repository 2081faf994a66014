/*
 * finish.c
 *	  All edits of a plan that core has finished, in their order.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"

#include "base/settings.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "planner/common/query_level.h"
#include "planner/finish/batches.h"
#include "planner/finish/finish.h"
#include "planner/finish/repeats.h"
#include "planner/finish/twins.h"

/*
 * See make_cover_plan().  Core has matched the node's outputs to its inputs by
 * expression, which mixes up equal ones that grouping sets have made differ.
 */
static bool
refer_to_lefttree(const Plan *plan, PlanWalk *walk)
{
	CustomScan *scan = (CustomScan *) unconstify(Plan *, plan);

	if (plan_kind(plan) != NODE_SORT && plan_kind(plan) != NODE_SET_OPERATION)
		return false;
	scan->scan.plan.targetlist = column_references(plan->targetlist, INDEX_VAR);
	scan->custom_scan_tlist =
		column_references(scan->custom_scan_tlist, OUTER_VAR);
	return false;
}

/* Add our nodes, in place, to a statement that was planned from "query". */
void
finish_plan(PlannedStmt *statement, const Query *query)
{
	bool is_trivial = !hashrel_force && !statement_facts.lists_inputs &&
					  statement->planTree->total_cost <
						  TRIVIAL_STATEMENT_OPS * cpu_operator_cost;
	List *plans =
		statement_facts.lists_inputs ? statement_plans(statement) : NIL;
	PlanEdit edit;
	ListCell *cell;

	for (int id = 1; is_trivial && id <= list_length(statement->subplans); id++)
		report_verdict(
			(Verdict){OUTCOME_TRIVIAL, STEP_SUBQUERY, .plan_id = id});
	if (is_trivial && !statement->parallelModeNeeded)
		return;
	foreach(cell, plans)
		walk_plan(lfirst(cell), &(PlanWalk){.visit_plan = refer_to_lefttree});
	edit = edit_begin(statement, query);
	if (statement->parallelModeNeeded)
		mend_gathers(&edit);
	if (!is_trivial && hashrel_enable_subqueries)
		speed_up_repeats(&edit);
	if (!is_trivial)
		put_in_batches(&edit);
	if (statement_facts.njoins > 1)
		pair_twin_joins(&edit);
	check_edited_plan(&edit);
}
