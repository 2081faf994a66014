/*
 * correlated_scan.c
 *	  Planning a HashedRescan for a scan that depends on an outer row.
 *
 * Core's scan returns only one key's rows, so the node gets a second child to
 * hash: the same scan without those conditions.  The node itself tests them, in
 * their order, on the rows that it finds, and computes the scan's columns.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "pg/plan_walk.h"
#include "planner/common/search_keys.h"
#include "planner/finish/repeats.h"
#include "rules/effects.h"

typedef struct UsedColumns
{
	int varno;
	Bitmapset *found;
} UsedColumns;

static bool
collect_columns(Node *node, void *context)
{
	UsedColumns *used = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var) && ((Var *) node)->varno == used->varno)
		used->found = bms_add_member(used->found, ((Var *) node)->varattno);
	return expression_tree_walker(node, collect_columns, used);
}

/*
 * The scan's target list, with NULL for each column that "parent" does not use.
 * Below an aggregate or a join, a scan returns all columns of its table, since
 * that is free.  Storing them is not.
 */
static List *
used_targetlist(const Plan *scan, const Plan *parent)
{
	List *targetlist = copyObject(scan->targetlist);
	UsedColumns used = {0};
	ListCell *cell;

	if (parent == NULL ||
		!(IsA(parent, NestLoop) || IsA(parent, HashJoin) ||
		  (IsA(parent, Agg) && ((const Agg *) parent)->groupingSets == NIL)))
		return targetlist;
	used.varno = parent->lefttree == scan ? OUTER_VAR : INNER_VAR;
	collect_columns((Node *) plan_expressions(parent), &used);
	if (IsA(parent, NestLoop))
		foreach(cell, ((const NestLoop *) parent)->nestParams)
			collect_columns((Node *) lfirst_node(NestLoopParam, cell)->paramval,
							&used);
	if (IsA(parent, Agg))
		for (int k = 0; k < ((const Agg *) parent)->numCols; k++)
			used.found = bms_add_member(used.found,
										((const Agg *) parent)->grpColIdx[k]);

	foreach(cell, targetlist)
	{
		TargetEntry *column = lfirst(cell);
		const Var *var = (const Var *) column->expr;

		if (IsA(var, Var) && !bms_is_member(column->resno, used.found))
			column->expr = (Expr *) makeNullConst(var->vartype, var->vartypmod,
												  var->varcollid);
	}
	return targetlist;
}

/* Make Vars refer to the righttree "input", adding its columns as needed. */
static Node *
refer_to_input(Node *node, void *context)
{
	Plan *input = context;
	TargetEntry *column;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, refer_to_input, input);
	column = tlist_member((Expr *) node, input->targetlist);
	if (column == NULL)
	{
		column = makeTargetEntry(
			(Expr *) copyObject(node),
			(AttrNumber) (list_length(input->targetlist) + 1), NULL, false);
		input->targetlist = lappend(input->targetlist, column);
	}
	return (Node *) makeVarFromTargetEntry(INNER_VAR, column);
}

static bool
depends_on_outer_row(const PlanEdit *edit, void *expression)
{
	return bms_overlap(exec_params_in(expression), edit->varying);
}

/* A copy without conditions and columns, or NULL if its rows would vary. */
static Plan *
copy_bare_scan(PlanEdit *edit, const Plan *scan)
{
	Plan *copy;

	if (IsA(scan, CteScan))
	{
		const Plan *cte = list_nth(edit->statement->subplans,
								   ((const CteScan *) scan)->ctePlanId - 1);

		if (bms_overlap(cte->extParam, edit->varying))
			return NULL;
	}
	copy = copyObject(unconstify(Plan *, scan));
	copy->targetlist = copy->qual = copy->initPlan = NIL;
	if (depends_on_outer_row(edit, plan_expressions(copy)) ||
		contain_subplans((Node *) plan_expressions(copy)) ||
		(!IsA(copy, CteScan) && must_repeat_plan(edit, copy)))
		return NULL;
	copy->extParam = bms_del_members(copy->extParam, edit->varying);
	copy->allParam = bms_del_members(copy->allParam, edit->varying);
	return copy;
}

/*
 * Choose the conditions to test before rows are stored: those that do not
 * depend on the outer row, if core tests them before any that does, or if they
 * cannot fail.  It must be all of them or none.  Otherwise EXPLAIN could count
 * the rows that pass a user's condition but not a row-level policy.
 */
static List *
fixed_conditions(const PlanEdit *edit, List *conditions)
{
	List *fixed = NIL;
	bool overtakes = false;
	ListCell *cell;

	foreach(cell, conditions)
	{
		if (depends_on_outer_row(edit, lfirst(cell)))
			overtakes = true;
		else if (!overtakes ||
				 expression_effects(lfirst(cell), NIL, NULL) == EFFECTS_NONE)
			fixed = lappend(fixed, lfirst(cell));
		else
			return NIL;
	}
	return fixed;
}

/*
 * Might a merge join mark and restore this scan, which our node cannot do?  The
 * join's inner side may be under a Result.
 */
static bool
may_be_marked(const Plan *scan, const Plan *parent)
{
	if (parent == NULL || !(IsA(scan, IndexScan) || IsA(scan, IndexOnlyScan)))
		return false;
	return IsA(parent, Result) ||
		   (IsA(parent, MergeJoin) && parent->righttree == scan);
}

/*
 * Put a HashedRescan on top of "*place" if that is a scan whose rows can be
 * searched for.  It must be a node without inputs that uses a varying
 * parameter.  "parent" is NULL at the top of a plan.
 */
void
hash_scan(PlanEdit *edit, Plan **place, const Plan *parent)
{
	Plan *scan = *place;
	List *expressions = list_make2(scan->qual, scan->targetlist);
	KeyFinder finder = {edit->varying};
	List *fixed;
	List *conditions;
	List *alternatives;
	Plan *input;
	CustomScan *cover;
	RescanDesc desc;

	/* Two copies of a hashed subplan would not both learn of a change. */
	if (!(IsA(scan, SeqScan) || IsA(scan, CteScan) || IsA(scan, IndexScan) ||
		  IsA(scan, IndexOnlyScan)) ||
		scan->parallel_aware || may_be_marked(scan, parent) ||
		scan_hides_rows(edit->statement, edit->hiding, (Scan *) scan) ||
		!depends_on_outer_row(edit, scan->qual) ||
		contain_subplans((Node *) expressions) ||
		must_repeat_expression(edit, expressions))
		return;
	fixed = fixed_conditions(edit, scan->qual);
	conditions = list_difference_ptr(scan->qual, fixed);
	finder.first_test = first_test_of(linitial(conditions));
	alternatives = find_alternatives(&finder, conditions);
	input = alternatives != NIL ? copy_bare_scan(edit, scan) : NULL;
	if (input == NULL)
		return;

	input->plan_node_id = edit_new_node_id(edit);
	input->qual = copyObject(fixed);

	/* The scan's estimate is for one key, so guess the rows from its cost. */
	desc =
		rescan_describe(edit, RESCAN_SCAN,
						(List *) refer_to_input((Node *) alternatives, input),
						input, scan->total_cost / (2 * cpu_tuple_cost));
	desc.conditions = (List *) refer_to_input((Node *) conditions, input);
	desc.projection =
		(List *) refer_to_input((Node *) used_targetlist(scan, parent), input);
	if (parent != NULL && (IsA(parent, Append) || IsA(parent, MergeAppend)))
		desc.memory_share = list_length(plan_children(parent));
	else if (edit->plan_id > 0 &&
			 (parent == NULL ||
			  parent == *edit_subplan_place(edit, edit->plan_id)))
		describe_calls(&desc, edit, edit->plan_id);

	cover = edit_cover(edit, place);
	cover->scan.plan.righttree = input;
	cover->scan.plan.initPlan = scan->initPlan;
	scan->initPlan = NIL;
	rescan_desc_store(&desc, cover);
}
