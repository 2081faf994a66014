/*
 * compile.c
 *	  Turning an expression into ops.
 *
 * An expression is compiled whole or not at all.  Nothing here checks the right
 * to execute a function: whoever runs a program also has core's ExprState for
 * the same expression, to settle rows with, and making that has checked it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/types.h"
#include "expr/expr.h"
#include "expr/kernels/kernels.h"
#include "rules/effects.h"
#include "rules/state.h"

/* An expression that is deeper or has more nodes is left to core. */
#define MAX_DEPTH 64
#define MAX_NODES 1000

/* "op ANY" of a constant array this short may be spelled out with ORs. */
#define MAX_SPELLED_OUT 32

static Op *compile(Program *program, Expr *expr, Lane lane);

static bool
find_input(Node *node, void *program)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) || IsA(node, CurrentOfExpr))
		return true;
	/* These are not yet columns when the planner asks about kernels. */
	if (IsA(node, Aggref) || IsA(node, GroupingFunc) || IsA(node, WindowFunc) ||
		IsA(node, PlaceHolderVar) || IsA(node, SubPlan) ||
		IsA(node, AlternativeSubPlan))
		return true;
	if (IsA(node, CaseTestExpr))
		return ((Program *) program)->case_test != NULL;
	return expression_tree_walker(node, find_input, program);
}

/* The lane in which values of this type are computed. */
static Lane
natural_lane(const TypeInfo *type)
{
	static const Lane lanes[] = {
		[CLASS_OTHER] = LANE_DATUM,		[CLASS_BOOLEAN] = LANE_BOOL,
		[CLASS_INTEGER] = LANE_INT64,	[CLASS_FLOAT] = LANE_FLOAT8,
		[CLASS_NUMERIC] = LANE_DECIMAL, [CLASS_STRING] = LANE_DATUM};

	return lanes[type->class];
}

static List *
compile_each(Program *program, List *exprs, Lane lane)
{
	List *ops = NIL;
	ListCell *cell;

	foreach(cell, exprs)
		ops = lappend(ops, compile(program, lfirst(cell), lane));
	return ops;
}

/* Fill in call->ops.  Returns whether all arguments have ops. */
static bool
compile_args(Call *call)
{
	if (call->args == NIL || list_length(call->args) > MAX_STRICT_ARGS)
		return false;
	for (int n = 0; n < list_length(call->args); n++)
	{
		call->ops[n] =
			compile(call->program, list_nth(call->args, n), LANE_ANY);
		if (call->ops[n] == NULL)
			return false;
	}
	return true;
}

static Op *
find_kernels(const Call *call)
{
	static Op *(*const families[])(const Call *) = {
		compile_comparison, compile_arithmetic, compile_numeric,
		compile_rounding,	compile_calendar,	compile_like,
		compile_direct_call};
	Op *op = NULL;

	for (size_t f = 0; f < lengthof(families) && op == NULL; f++)
		op = families[f](call);
	return op;
}

static Op *
find_test(const Call *call)
{
	return op_convert(call->program, find_kernels(call), FORM_CHAR, LANE_BOOL);
}

static Op *
compile_function(Program *program, FuncExpr *expr)
{
	Call call = {program, (Expr *) expr, expr->funcid, expr->inputcollid,
				 expr->args};

	return compile_args(&call) ? find_kernels(&call) : NULL;
}

/* A DistinctExpr and a NullIfExpr are OpExprs too. */
static Op *
compile_operator(Program *program, OpExpr *expr, Lane lane)
{
	Call call = {program, (Expr *) expr, expr->opfuncid, expr->inputcollid,
				 expr->args};
	Op *op;

	if (!compile_args(&call))
		return NULL;
	if (IsA(expr, OpExpr))
		return find_kernels(&call);

	/* DISTINCT and NULLIF need an equality that is NULL only for a NULL. */
	if (comparison_info(call.function, call.collation).strategy ==
		InvalidStrategy)
		return NULL;
	op = find_test(&call);
	if (IsA(expr, DistinctExpr))
		return op_distinct(program, op, call.ops[0], call.ops[1]);
	return op_case(program, lane,
				   list_make2(op_not(program, op_is_true(program, op)),
							  call_arg(&call, 0, lane)));
}

static Op *
spell_out_list(Call *call, bool use_or)
{
	const Const *constant = call_constant(call, 1);
	ArrayType *array;
	List *tests = NIL;
	int16 length;
	bool by_value;
	char align;
	Datum *elements;
	bool *isnull;
	int count;

	if (constant == NULL)
		return NULL;
	array = DatumGetArrayTypeP(constant->constvalue);
	count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	if (count == 0 || count > MAX_SPELLED_OUT)
		return NULL;
	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &align);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, align,
					  &elements, &isnull, &count);
	for (int e = 0; e < count; e++)
	{
		Const *element =
			makeConst(ARR_ELEMTYPE(array), -1, constant->constcollid, length,
					  elements[e], isnull[e], by_value);

		call->args = list_make2(linitial(call->args), element);
		call->ops[1] = op_operand(call->program, (Expr *) element);
		if (call->ops[1] == NULL)
			return NULL;
		tests = lappend(tests, find_test(call));
	}
	return op_and_or(call->program, use_or ? OR_EXPR : AND_EXPR, tests);
}

static Op *
compile_list(Program *program, ScalarArrayOpExpr *expr)
{
	Call call = {program, (Expr *) expr, expr->opfuncid, expr->inputcollid,
				 expr->args};
	Comparison comparison = comparison_info(call.function, call.collation);
	Op *op = NULL;

	if (!compile_args(&call))
		return NULL;
	if (comparison.strategy ==
		(expr->useOr ? BTEqualStrategyNumber : NOT_EQUAL_STRATEGY))
		op = call.ops[1]->is_uniform
				 ? op_in_list(program, comparison, call.ops[0], call.ops[1])
				 : op_in_array(&call, comparison);
	if (op == NULL)
		return spell_out_list(&call, expr->useOr);
	return expr->useOr ? op : op_not(program, op);
}

static Op *
compile_case(Program *program, CaseExpr *expr, Lane lane)
{
	Op *outer_test = program->case_test;
	Op *test = outer_test;
	List *args = NIL;
	ListCell *cell;

	if (expr->arg != NULL &&
		(test = compile(program, expr->arg, LANE_ANY)) == NULL)
		return NULL;
	foreach(cell, expr->args)
	{
		CaseWhen *when = lfirst(cell);

		program->case_test = test;
		args = lappend(args, compile(program, when->expr, LANE_BOOL));
		program->case_test = outer_test;
		args = lappend(args, compile(program, when->result, lane));
	}
	if (!IsA(expr->defresult, Const) ||
		!((Const *) expr->defresult)->constisnull)
		args = lappend(args, compile(program, expr->defresult, lane));
	return op_case(program, lane, args);
}

/* GREATEST and LEAST pass over NULLs, and keep the first of equal values. */
static Op *
compile_extreme(Program *program, MinMaxExpr *expr, Lane lane)
{
	const TypeCacheEntry *type = lookup_type_cache(
		expr->minmaxtype, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	Oid opno = expr->op == IS_GREATEST ? type->lt_opr : type->gt_opr;
	Call loses = {program, (Expr *) expr,
				  OidIsValid(opno) ? get_opcode(opno) : InvalidOid,
				  expr->inputcollid, expr->args};

	if (list_length(expr->args) != 2 || !OidIsValid(loses.function) ||
		comparison_info(loses.function, loses.collation).strategy ==
			InvalidStrategy ||
		!compile_args(&loses))
		return NULL;
	return op_case(
		program, lane,
		list_make3(find_test(&loses), call_arg(&loses, 1, lane),
				   op_coalesce(program, lane,
							   list_make2(call_arg(&loses, 0, lane),
										  call_arg(&loses, 1, lane)))));
}

static Op *
compile_boolean_test(Program *program, BooleanTest *test)
{
	BoolTestType type = test->booltesttype;
	Op *op = compile(program, test->arg, LANE_BOOL);

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		op = op_is_null(program, op);
	else if (type == IS_TRUE || type == IS_NOT_TRUE)
		op = op_is_true(program, op);
	else
		op = op_is_true(program, op_not(program, op));
	return type == IS_TRUE || type == IS_FALSE || type == IS_UNKNOWN
			   ? op
			   : op_not(program, op);
}

static Op *
compile_null_test(Program *program, NullTest *test)
{
	Op *op = test->argisrow
				 ? NULL
				 : op_is_null(program, compile(program, test->arg, LANE_ANY));

	return test->nulltesttype == IS_NULL ? op : op_not(program, op);
}

static Op *
compile_logic(Program *program, BoolExpr *expr)
{
	List *args = compile_each(program, expr->args, LANE_BOOL);

	return expr->boolop == NOT_EXPR ? op_not(program, linitial(args))
									: op_and_or(program, expr->boolop, args);
}

/* May an expression without columns be evaluated once for the whole scan? */
static bool
is_same_for_all_rows(const Program *program, Expr *expr)
{
	const PlanState *node = program->node;
	int reads;

	if (contain_subplans((Node *) expr) || expression_is_volatile(expr, NIL))
		return false;
	reads = expression_state_use(expr, NIL).reads;
	return reads == 0 ||
		   (reads &
			plan_state_use(node->plan, node->state->es_plannedstmt).changes) ==
			   0;
}

/* "lane" is for the expressions that pass values through, whatever they are. */
static Op *
compile_node(Program *program, Expr *expr, Lane lane)
{
	if (IsA(expr, Const) || IsA(expr, Param))
		return op_operand(program, expr);
	if (!find_input((Node *) expr, program))
		return is_same_for_all_rows(program, expr) ? op_operand(program, expr)
												   : NULL;

	switch (nodeTag(expr))
	{
		case T_BoolExpr:
			return compile_logic(program, (BoolExpr *) expr);
		case T_BooleanTest:
			return compile_boolean_test(program, (BooleanTest *) expr);
		case T_CaseExpr:
			return compile_case(program, (CaseExpr *) expr, lane);
		case T_CaseTestExpr:
			return program->case_test;
		case T_CoalesceExpr:
			return op_coalesce(
				program, lane,
				compile_each(program, ((CoalesceExpr *) expr)->args, lane));
		case T_CoerceViaIO:
			return op_cast_by_spelling(
				program, (CoerceViaIO *) expr,
				compile(program, ((CoerceViaIO *) expr)->arg, LANE_ANY));
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_OpExpr:
			return compile_operator(program, (OpExpr *) expr, lane);
		case T_FuncExpr:
			return compile_function(program, (FuncExpr *) expr);
		case T_MinMaxExpr:
			return compile_extreme(program, (MinMaxExpr *) expr, lane);
		case T_NullTest:
			return compile_null_test(program, (NullTest *) expr);
		case T_ScalarArrayOpExpr:
			return compile_list(program, (ScalarArrayOpExpr *) expr);
		case T_Var:
			return op_column(program, (Var *) expr);
		default:
			return NULL;
	}
}

static Op *
compile(Program *program, Expr *expr, Lane lane)
{
	const TypeInfo *type;
	Op *op;

	if (program->depth >= MAX_DEPTH || --program->budget < 0)
		return NULL;
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();

	type = type_info(exprType((Node *) expr));
	expr = strip_relabel(expr);
	program->depth++;
	op = compile_node(program, expr,
					  lane == LANE_DATUM
						  ? LANE_DATUM
						  : natural_lane(type_info(exprType((Node *) expr))));
	program->depth--;
	if (op == NULL)
		program->budget = 0;
	return op_convert(program, op, type->form, lane);
}

/*
 * Returns an op that yields the expression in the given lane, or NULL if some
 * part has no kernel.  The expression must be from a finished plan.
 */
Op *
program_compile(Program *program, Expr *expr, Lane lane)
{
	int nops = list_length(program->ops);
	int noperands = program->noperands;
	Op *op;

	program->budget = MAX_NODES;
	op = compile(program, expr, lane);
	if (op == NULL)
	{
		program->ops = list_truncate(program->ops, nops);
		program->noperands = noperands;
	}
	return op;
}

/*
 * An op that is "op" for the rows where "guard" is true, or just not NULL, and
 * NULL for the others.  Returns NULL if either is NULL.
 */
Op *
program_guard(Program *program, Op *guard, bool must_be_true, Op *op)
{
	if (!must_be_true)
		guard = op_not(program, op_is_null(program, guard));
	return op != NULL ? op_case(program, op->lane, list_make2(guard, op))
					  : NULL;
}

/* See expr.h. */
bool
expression_has_kernels(Expr *expr)
{
	static const SourceOps no_ops;
	PlanState node = {.state = CreateExecutorState()};
	MemoryContext caller = MemoryContextSwitchTo(node.state->es_query_cxt);
	bool found;

	node.plan = &makeNode(Result)->plan;
	node.state->es_plannedstmt = makeNode(PlannedStmt);
	found = program_compile(program_create(&node, &(Source){&no_ops}, 0), expr,
							LANE_DATUM) != NULL;
	MemoryContextSwitchTo(caller);
	FreeExecutorState(node.state);
	return found;
}
