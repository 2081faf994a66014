/*
 * searched_input.c
 *	  Describing the search of a HashedRescan that has a scan of its own.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "base/settings.h"
#include "base/types.h"
#include "pg/plan_walk.h"
#include "plan/inequality_desc.h"
#include "planner/common/inequalities.h"
#include "planner/finish/repeats.h"
#include "planner/finish/searched_input.h"
#include "rules/state.h"

/* Ordering takes less than twice as long as one of core's scans. */
#define SCANS_WORTH_ORDERING 4

/* But strings that begin alike must be compared in full. */
#define SCANS_WORTH_ORDERING_STRINGS 24

/* Does it use a parameter that is set for each call? */
bool
depends_on_outer_row(const PlanEdit *edit, void *expression)
{
	return bms_overlap(exec_params_in(expression), edit->varying);
}

typedef struct Probes
{
	const PlanEdit *edit;
	List *params; /* that OUTER_VARs stand for */
} Probes;

static Node *
restore_params(Node *node, void *probes)
{
	if (node != NULL && IsA(node, Var) && ((Var *) node)->varno == OUTER_VAR)
		return list_nth(((Probes *) probes)->params,
						((Var *) node)->varattno - 1);
	return expression_tree_mutator(node, restore_params, probes);
}

static bool
find_side(Expr *expr, Side *side, void *context)
{
	Probes *probes = context;
	Node *original = restore_params((Node *) expr, probes);
	Bitmapset *params = exec_params_in(original);

	*side = params != NULL ? STREAM : BUILD;
	return contain_var_clause(original) == (params == NULL) &&
		   bms_is_subset(params, probes->edit->varying);
}

/* The best Inequalities between a row's columns and the outer row's values. */
List *
find_probed_inequalities(const PlanEdit *edit, List *conditions)
{
	Probes probes = {edit};
	List *found;
	ListCell *cell;

	if (!hashrel_enable_ranges)
		return NIL;
	conditions =
		(List *) params_as_columns((Node *) conditions, &probes.params);
	found = choose_inequalities(conditions, find_side, &probes);
	foreach(cell, found)
	{
		Inequality *inequality = lfirst(cell);
		Comparand *probe = &inequality->comparands[STREAM];

		probe->expr = (Expr *) restore_params((Node *) probe->expr, &probes);
		inequality->condition =
			(Expr *) restore_params((Node *) inequality->condition, &probes);
	}
	return found;
}

static TargetEntry *
add_column(Plan *input, Expr *expr)
{
	TargetEntry *column = tlist_member(expr, input->targetlist);

	if (column == NULL)
	{
		column = makeTargetEntry(
			copyObject(expr), (AttrNumber) (list_length(input->targetlist) + 1),
			NULL, false);
		input->targetlist = lappend(input->targetlist, column);
	}
	return column;
}

/*
 * Make an expression refer to the righttree "input", adding plain columns as
 * needed.
 */
static Node *
refer_to_input(Node *node, void *input)
{
	if (node == NULL ||
		!(IsA(node, Var) ||
		  tlist_member((Expr *) node, ((Plan *) input)->targetlist) != NULL))
		return expression_tree_mutator(node, refer_to_input, input);
	return (Node *) makeVarFromTargetEntry(INNER_VAR,
										   add_column(input, (Expr *) node));
}

/* Give the input its columns, and return a description that refers to them. */
RescanDesc
describe_search(const PlanEdit *edit, SearchedInput search)
{
	Plan *input = search.input;
	RescanDesc desc;
	ListCell *cell;

	/* An ordered relation takes its keys from columns. */
	if (search.range.inequalities != NIL)
		foreach(cell, row_operands(search.alternatives))
			add_column(input, strip_relabel(lfirst(cell)));
	desc = rescan_describe(
		edit, RESCAN_SCAN,
		(List *) refer_to_input((Node *) search.alternatives, input), input,
		search.rows);
	desc.conditions =
		(List *) refer_to_input((Node *) search.conditions, input);
	desc.projection = (List *) refer_to_input((Node *) search.outputs, input);
	desc.range = search.range;
	desc.range_patience = hashrel_force ? 1 : SCANS_WORTH_ORDERING;
	foreach(cell, desc.range.inequalities)
	{
		Inequality *inequality = lfirst(cell);
		Comparand *stored = &inequality->comparands[BUILD];

		if (!hashrel_force &&
			type_info(exprType((Node *) stored->expr))->class == CLASS_STRING)
			desc.range_patience = SCANS_WORTH_ORDERING_STRINGS;
		desc.reads_state |= expression_state_use(stored->expr, NIL).reads != 0;
		stored->expr = (Expr *) refer_to_input((Node *) stored->expr, input);
		inequality->condition =
			(Expr *) refer_to_input((Node *) inequality->condition, input);
	}
	return desc;
}
