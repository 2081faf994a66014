/*
 * edit.c
 *	  Changing a plan that core has finished.
 *
 * By now expressions refer to a node's inputs by position, so a node with the
 * columns of its input can go anywhere.  But core's finishing is ours to do:
 * node ids, parameters and their sets.  All of that is done here, and check.c
 * verifies the result.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "pg/plan_walk.h"
#include "planner/common/query_level.h"
#include "planner/finish/edit.h"
#include "rules/effects.h"
#include "rules/state.h"

static bool
collect_references(Node *node, void *context)
{
	PlanEdit *edit = context;
	ListCell *cell;

	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) && ((SubPlan *) node)->setParam == NIL)
	{
		edit->references = lappend(edit->references, node);
		foreach(cell, ((SubPlan *) node)->parParam)
			edit->varying = bms_add_member(edit->varying, lfirst_int(cell));
	}
	return expression_tree_walker(node, collect_references, edit);
}

static void
survey_plans(PlanEdit *edit, List *plans)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, plans)
	{
		Plan *plan = lfirst(cell);
		ListCell *param;

		CHECK_FOR_INTERRUPTS();
		edit->last_node_id = Max(edit->last_node_id, plan->plan_node_id);
		if (edit->statement->subplans != NIL)
			collect_references((Node *) plan_expressions(plan), edit);
		while (list_length(edit->callers) < list_length(edit->references))
			edit->callers = lappend(edit->callers, plan);
		if (IsA(plan, NestLoop))
			foreach(param, ((const NestLoop *) plan)->nestParams)
				edit->varying = bms_add_member(
					edit->varying, lfirst_node(NestLoopParam, param)->paramno);
		survey_plans(edit, plan_children(plan));
	}
}

/* Find out what the other functions need to know of the statement. */
PlanEdit
edit_begin(PlannedStmt *statement, const Query *query)
{
	PlanEdit edit = {statement, .hiding = statement_hiding(statement, query),
					 .first_added_param =
						 list_length(statement->paramExecTypes)};

	survey_plans(&edit, statement_plans(statement));
	return edit;
}

/* Count one more place that we examine.  False once past MAX_SUBQUERIES. */
bool
edit_may_consider(PlanEdit *edit)
{
	return ++edit->nconsidered <= MAX_SUBQUERIES;
}

/* Could the statement's own rows change any of this state? */
static bool
statement_changes(PlanEdit *edit, int state)
{
	ListCell *cell;

	if (state != 0 && !edit->knows_changes)
	{
		List *plans = statement_plans(edit->statement);

		foreach(cell, plans)
			edit->changes |=
				plan_state_use(lfirst(cell), edit->statement).changes;
		edit->knows_changes = true;
	}
	return (state & edit->changes) != 0;
}

/* Must the expression be evaluated exactly when core would evaluate it? */
bool
must_repeat_expression(PlanEdit *edit, const void *expression)
{
	List *subplans = edit->statement->subplans;

	return expression_is_volatile(expression, subplans) ||
		   statement_changes(edit,
							 expression_state_use(expression, subplans).reads);
}

/* Must the plan be run exactly when core would run it? */
bool
must_repeat_plan(PlanEdit *edit, const Plan *plan)
{
	return plan_effects(plan, edit->statement->subplans, NULL) ==
			   EFFECTS_VOLATILE ||
		   statement_changes(edit, plan_state_use(plan, edit->statement).reads);
}

/* Where the statement keeps the top node of a subplan. */
Plan **
edit_subplan_place(const PlanEdit *edit, int plan_id)
{
	return (Plan **) &lfirst(
		list_nth_cell(edit->statement->subplans, plan_id - 1));
}

/* An id that no node of the statement has. */
int
edit_new_node_id(PlanEdit *edit)
{
	return ++edit->last_node_id;
}

/* A target list that returns these columns, of the input called "varno". */
List *
column_references(List *targetlist, int varno)
{
	List *references = NIL;
	ListCell *cell;

	foreach(cell, targetlist)
	{
		TargetEntry *column = flatCopyTargetEntry(lfirst(cell));

		/* An INSERT must see a null constant for each dropped column. */
		if (!IsA(column->expr, Const) || !((Const *) column->expr)->constisnull)
			column->expr = (Expr *) makeVarFromTargetEntry(varno, column);
		references = lappend(references, column);
	}
	return references;
}

/*
 * Put "node" in the place of "*place", which becomes its lefttree.  The node
 * gets that plan's columns, costs and parameters, and a new id.
 */
void
edit_insert(PlanEdit *edit, Plan *node, Plan **place)
{
	Plan *plan = *place;
	NodeTag type = nodeTag(node);

	*node = *plan;
	node->type = type;
	node->plan_node_id = edit_new_node_id(edit);
	node->parallel_aware = node->async_capable = false;
	node->targetlist = column_references(plan->targetlist, OUTER_VAR);
	node->qual = node->initPlan = NIL;
	node->lefttree = plan;
	node->righttree = NULL;
	node->extParam = bms_copy(plan->extParam);
	node->allParam = bms_copy(plan->allParam);
	*place = node;
}

/*
 * As edit_insert(), for a new node of ours.  The caller must store a
 * description in it.
 */
CustomScan *
edit_cover(PlanEdit *edit, Plan **place)
{
	CustomScan *scan = makeNode(CustomScan);
	Plan *cover = &scan->scan.plan;

	edit_insert(edit, cover, place);

	/* With a scan tuple that is the result, core compiles no projection. */
	scan->custom_scan_tlist = cover->targetlist;
	cover->targetlist = column_references(cover->targetlist, INDEX_VAR);
	return scan;
}

/*
 * Put a new node of ours in the place of one that returns its lefttree's rows.
 * The caller must store a description in it.
 */
void
edit_replace(Plan **place)
{
	CustomScan *scan = makeNode(CustomScan);
	Plan *plan = &scan->scan.plan;

	*plan = **place;
	plan->type = T_CustomScan;
	scan->custom_scan_tlist = column_references(plan->targetlist, OUTER_VAR);
	plan->targetlist = column_references(plan->targetlist, INDEX_VAR);
	*place = plan;
}

/* The executor's parameter "id", for values of the type of "value". */
Param *
make_exec_param(int id, const Node *value)
{
	Param *param = makeNode(Param);

	param->paramkind = PARAM_EXEC;
	param->paramid = id;
	param->paramtype = exprType(value);
	param->paramtypmod = exprTypmod(value);
	param->paramcollid = exprCollation(value);
	param->location = -1;
	return param;
}

/*
 * A new parameter for values like "value".  It is in no node's allParam:
 * whoever sets it tells the one node that reads it.
 */
Param *
edit_add_param(PlanEdit *edit, const Node *value)
{
	List **types = &edit->statement->paramExecTypes;

	*types = lappend_oid(*types, exprType(value));
	return make_exec_param(list_length(*types) - 1, value);
}

/* Have a loop pass a column of its outer row to the top of its inner side. */
Param *
edit_pass_to_inner(PlanEdit *edit, NestLoop *loop, Var *column)
{
	Param *param = edit_add_param(edit, (Node *) column);
	NestLoopParam *passed = makeNode(NestLoopParam);

	Assert(column->varno == OUTER_VAR);
	passed->paramno = param->paramid;
	passed->paramval = column;
	loop->nestParams = lappend(loop->nestParams, passed);
	return param;
}

/*
 * Have an uncorrelated ANY or ALL compute the left operands of its "equalities"
 * into the parameters "probes" at each call, while "wanted" is true.
 */
void
edit_pass_operands(SubPlan *subplan, List *equalities, List *probes,
				   Param *wanted)
{
	Assert(list_length(equalities) == list_length(probes));
	subplan->parParam = subplan->args = NIL;
	for (int k = 0; k < list_length(probes); k++)
	{
		const Param *probe = list_nth(probes, k);
		CaseExpr *operand = makeNode(CaseExpr);
		CaseWhen *when = makeNode(CaseWhen);

		when->expr = (Expr *) wanted;
		when->result = linitial(list_nth_node(OpExpr, equalities, k)->args);
		operand->casetype = probe->paramtype;
		operand->casecollid = probe->paramcollid;
		operand->args = list_make1(when);
		operand->defresult = (Expr *) makeNullConst(
			probe->paramtype, probe->paramtypmod, probe->paramcollid);
		operand->location = when->location = -1;
		subplan->parParam = lappend_int(subplan->parParam, probe->paramid);
		subplan->args = lappend(subplan->args, operand);
	}
}
