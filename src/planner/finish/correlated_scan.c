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

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "plan/inequality_desc.h"
#include "planner/common/inequalities.h"
#include "planner/common/input_cost.h"
#include "planner/common/search_keys.h"
#include "planner/finish/repeats.h"
#include "planner/finish/searched_input.h"
#include "rules/effects.h"

/* A scan in batches is this many times as quick as core's. */
#define BATCH_GAIN 3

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
 * are quick and cannot fail.  It must be all of them or none.  Otherwise
 * EXPLAIN could count the rows that pass a user's condition but not a row-level
 * policy.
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
				 (expression_effects(lfirst(cell), NIL, NULL) == EFFECTS_NONE &&
				  !has_slow_work(lfirst(cell), NULL)))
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
 * Will the scan's runs be in batches, and so save the time that hashing takes?
 */
static bool
gains_from_batches(const Plan *scan, const Plan *parent)
{
	List *params = NIL;

	return IsA(scan, SeqScan) && hashrel_enable_scan && parent != NULL &&
		   plan_reading(parent, parent->righttree == scan) != READS_SOME &&
		   scan->total_cost >= TRIVIAL_STATEMENT_OPS * cpu_operator_cost &&
		   can_compute_in_batches((Expr *) params_as_columns(
			   (Node *) make_ands_explicit(scan->qual), &params));
}

/*
 * Put a HashedRescan on top of "*place" if that is a scan whose rows can be
 * searched for.  It must be a node without inputs that uses a varying
 * parameter.  "ancestors" are the nodes above it, nearest first.
 */
void
hash_scan(PlanEdit *edit, Plan **place, const List *ancestors)
{
	Plan *scan = *place;
	const Plan *parent = ancestors != NIL ? linitial(ancestors) : NULL;
	List *expressions = list_make2(scan->qual, scan->targetlist);
	KeyFinder finder = {edit->varying};
	List *fixed;
	SearchedInput search;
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
	search =
		(SearchedInput){.conditions = list_difference_ptr(scan->qual, fixed)};
	finder.first_test = first_test_of(linitial(search.conditions));
	search.alternatives = find_alternatives(&finder, search.conditions);
	if (list_length(search.alternatives) <= 1)
		search.range = describe_range(edit, scan, search.conditions, ancestors);
	if ((search.alternatives == NIL && search.range.inequalities == NIL) ||
		(search.input = copy_bare_scan(edit, scan)) == NULL)
		return;

	search.input->plan_node_id = edit_new_node_id(edit);
	search.input->qual = copyObject(fixed);
	search.outputs = used_targetlist(scan, parent);

	/* The scan's estimate is for one key, so guess the rows from its cost. */
	search.rows = scan->total_cost / (2 * cpu_tuple_cost);
	desc = describe_search(edit, search);
	if (gains_from_batches(scan, parent))
		desc.patience = (desc.patience + BATCH_GAIN - 1) / BATCH_GAIN;
	if (parent != NULL && (IsA(parent, Append) || IsA(parent, MergeAppend)))
		desc.memory_share = list_length(plan_children(parent));
	else
		describe_calls(&desc, edit, ancestors);

	cover = edit_cover(edit, place);
	cover->scan.plan.righttree = search.input;
	cover->scan.plan.initPlan = scan->initPlan;
	scan->initPlan = NIL;
	rescan_desc_store(&desc, cover);
}
