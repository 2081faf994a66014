/*
 * windows.c
 *	  Putting a BatchWindow on core's WindowAgg.
 *
 * The WindowAgg is left with its input's columns and the window functions.  Its
 * select list and conditions move up to our node.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"

#include "agg/accumulator.h"
#include "base/settings.h"
#include "pg/node_traits.h"
#include "plan/registry.h"
#include "plan/window_desc.h"
#include "planner/finish/batches.h"
#include "rules/effects.h"
#include "window/spec.h"

typedef struct Move
{
	const Plan *window;
	List *functions;
} Move;

static bool
collect_functions(Node *node, void *found)
{
	if (node == NULL || !IsA(node, WindowFunc))
		return expression_tree_walker(node, collect_functions, found);
	*(List **) found = list_append_unique(*(List **) found, node);
	return false;
}

/* The different WindowFuncs that the node computes. */
List *
window_functions(const WindowAgg *window)
{
	List *found = NIL;

	collect_functions(
		(Node *) list_make2(window->plan.targetlist, window->plan.qual),
		&found);
	return found;
}

/* A mutator that makes an expression of the WindowAgg's one of ours. */
static Node *
move_up(Node *node, void *context)
{
	const Move *move = context;
	int column;

	if (node == NULL || (!IsA(node, Var) && !IsA(node, WindowFunc)))
		return expression_tree_mutator(node, move_up, context);
	if (IsA(node, Var))
		column = ((Var *) node)->varattno;
	else
	{
		for (column = 0; !equal(list_nth(move->functions, column), node);)
			column++;
		column += list_length(move->window->lefttree->targetlist) + 1;
	}
	return (Node *) makeVar(INDEX_VAR, (AttrNumber) column, exprType(node),
							exprTypmod(node), exprCollation(node), 0);
}

/* Might its select list or conditions fail, or call a volatile function? */
bool
window_outputs_have_effects(const WindowAgg *window)
{
	Move move = {&window->plan, window_functions(window)};
	List *outputs = list_make2(window->plan.targetlist, window->plan.qual);

	return expression_effects(move_up((Node *) outputs, &move), NIL, NULL) !=
		   EFFECTS_NONE;
}

/* A run condition's Vars are the WindowAgg's own outputs. */
static Node *
expand_outputs(Node *node, void *targetlist)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, expand_outputs, targetlist);
	return (Node *) list_nth_node(TargetEntry, targetlist,
								  ((Var *) node)->varattno - 1)
		->expr;
}

static bool
is_sorted_by_us(const Plan *input)
{
	return plan_kind(IsA(input, GatherMerge) ? input->lefttree : input) ==
		   NODE_SORT;
}

/* May the input be read ahead, once its first row has been? */
static bool
is_harmless(const Plan *input)
{
	const WindowAgg *window = (const WindowAgg *) input->lefttree;
	WindowSpec spec;

	if (expression_effects(input->targetlist, NIL, NULL) != EFFECTS_NONE)
		return false;
	if (is_sorted_by_us(input))
		return true;
	window_examine(window, window_functions(window), &spec);
	return !spec.may_fail && is_harmless(window->plan.lefttree);
}

static Outcome
check_window(PlanEdit *edit, const WindowAgg *window, List *functions, Use use)
{
	const Plan *plan = &window->plan;
	const bool has_condition = window->runCondition != NIL;
	WindowSpec spec;

	if (!hashrel_enable_window)
		return OUTCOME_WINDOW_DISABLED;
	if (!is_sorted_by_us(plan->lefttree) &&
		plan_kind(plan->lefttree) != NODE_WINDOW)
		return OUTCOME_NOT_SORTED;
	for (int f = 0; f < list_length(functions); f++)
		if (spread_lacks_rights(
				list_nth_node(WindowFunc, functions, f)->winfnoid))
			return OUTCOME_FUNCTION;
	switch (functions != NIL ? window_examine(window, functions, &spec)
							 : WINDOW_HAS_FUNCTION)
	{
		case WINDOW_HAS_FRAME:
			return OUTCOME_FRAME;
		case WINDOW_HAS_FUNCTION:
			return OUTCOME_FUNCTION;
		case WINDOW_HAS_ARGUMENT:
			return OUTCOME_MAY_FAIL;
		case WINDOW_IS_FIT:
			break;
	}

	/*
	 * Once a run condition is false, core skips the partition's other rows.  A
	 * lower window hands them on with NULLs for its functions.
	 */
	if ((has_condition &&
		 ((!window->topWindow && use.skipped_rows_show) ||
		  window->partNumCols == 0 || spec.has_aggregates ||
		  contain_window_function((Node *) window->runCondition))) ||
		(spec.argument_may_fail && use.may_stop_early && !hashrel_force))
		return OUTCOME_STOPS_EARLY;

	/* Core computes its select list before it tests any condition. */
	if (must_repeat_expression(edit, functions) ||
		((has_condition || plan->qual != NIL) &&
		 must_repeat_expression(edit, list_make3(plan->targetlist, plan->qual,
												 window->runCondition))))
		return OUTCOME_MUST_REPEAT;
	return OUTCOME_NONE;
}

/* Cover a WindowAgg whose input has been dealt with, or say why not. */
Outcome
cover_window(PlanEdit *edit, Plan **place, Use use)
{
	WindowAgg *window = castNode(WindowAgg, *place);
	Plan *plan = &window->plan;
	Move move = {plan, window_functions(window)};
	Outcome outcome = check_window(edit, window, move.functions, use);
	List *conditions = plan->qual;
	List *outputs = plan->targetlist;
	WindowDesc desc;
	CustomScan *cover;
	ListCell *cell;

	if (outcome != OUTCOME_NONE)
		return outcome;
	desc.input_is_harmless = is_harmless(plan->lefttree);

	/* The top window tests the run conditions of those below it. */
	if (window->topWindow)
		conditions = list_concat(
			(List *) expand_outputs((Node *) window->runCondition, outputs),
			conditions);
	window->runCondition = window->runConditionOrig = plan->qual = NIL;
	plan->targetlist = column_references(plan->lefttree->targetlist, OUTER_VAR);
	foreach(cell, move.functions)
		plan->targetlist = lappend(
			plan->targetlist,
			makeTargetEntry(lfirst(cell),
							(AttrNumber) (list_length(plan->targetlist) + 1),
							NULL, false));

	cover = edit_cover(edit, place);
	cover->scan.plan.targetlist = (List *) move_up((Node *) outputs, &move);
	cover->scan.plan.qual = (List *) move_up((Node *) conditions, &move);
	cover->scan.plan.initPlan = plan->initPlan;
	plan->initPlan = NIL;
	plan_set_description(cover, NODE_WINDOW, &desc, sizeof(desc), NIL);
	return OUTCOME_TAKEN;
}
