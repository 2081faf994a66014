/*
 * condition_compile.c
 *	  Recognizing simple conditions, and preparing their operands.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "expr/condition.h"

static const double cost_of_kind[] = {[TEST_NULL] = 1,
									  [TEST_INTEGER_RANGE] = 2,
									  [TEST_INTEGER_COLUMNS] = 3,
									  [TEST_INTEGER_LIST] = 5,
									  [TEST_BYTES_LIST] = 6,
									  [TEST_LIKE] = 15,
									  [TEST_CALL] = 25};

static bool
take_column(Condition *condition, const Expr *expr)
{
	const Var *var = (const Var *) strip_relabel(expr);

	if (!IsA(var, Var) || var->varattno < 1)
		return false;
	condition->columns[condition->ncolumns++] = var->varattno - 1;
	return true;
}

static bool
take_operand(Condition *condition, Expr *expr)
{
	condition->operand = expr;
	return !contain_var_clause((Node *) expr) &&
		   !contain_subplans((Node *) expr) &&
		   !contain_volatile_functions((Node *) expr);
}

/* The form of a type whose order is that of its int64s. */
static KeyForm
ordered_form(Oid type)
{
	switch (type)
	{
		case INT2OID:
			return FORM_INT16;
		case INT4OID:
		case DATEOID:
			return FORM_INT32;
		case INT8OID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return FORM_INT64;
		default:
			return FORM_OPAQUE;
	}
}

/* Is this a comparison of integers, or of times of one type? */
static bool
take_integer_comparison(Condition *condition, Oid opno, bool commuted)
{
	Oid left;
	Oid right;

	condition->strategy = comparison_strategy(opno);
	if (condition->strategy == InvalidStrategy)
		return false;
	if (commuted && condition->strategy != NOT_EQUAL_STRATEGY)
		condition->strategy = BTMaxStrategyNumber + 1 - condition->strategy;
	op_input_types(opno, &left, &right);
	condition->forms[commuted] = ordered_form(left);
	condition->forms[!commuted] = ordered_form(right);
	return condition->forms[0] != FORM_OPAQUE &&
		   (left == right || left == INT2OID || left == INT4OID ||
			left == INT8OID);
}

/* Is this = or <> on values that reduce to words or bytes? */
static bool
take_equality(Condition *condition, Oid opno, Oid collation, bool commuted)
{
	OperandForms forms = equality_forms(get_opcode(opno), collation);
	bool negated = forms.left == FORM_OPAQUE;

	if (negated && opno < FirstGenbkiObjectId)
		forms = equality_forms(get_opcode(get_negator(opno)), collation);
	if (forms.left == FORM_OPAQUE)
		return false;
	condition->kind =
		form_is_long(forms.left) ? TEST_INTEGER_LIST : TEST_BYTES_LIST;
	condition->negated = negated;
	condition->forms[commuted] = forms.left;
	condition->forms[!commuted] = forms.right;
	return true;
}

static bool
take_like(Condition *condition, const OpExpr *expr)
{
	const char *pattern = constant_like_pattern(expr);

	if (pattern == NULL || (condition->pattern = like_compile(pattern)) == NULL)
		return false;
	condition->kind = TEST_LIKE;
	condition->forms[0] = FORM_VARLENA; /* LIKE sees a char's padding */
	condition->negated =
		expr->opfuncid == F_TEXTNLIKE || expr->opfuncid == F_BPCHARNLIKE;
	condition->operand = NULL;
	return true;
}

static bool
take_call(Condition *condition, OpExpr *expr, bool commuted)
{
	Oid function = get_opcode(expr->opno);
	FmgrInfo *info;

	if (!func_strict(function) || !step_is_infallible((Node *) expr))
		return false;
	info = palloc(sizeof(FmgrInfo));
	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) expr, info);
	condition->kind = TEST_CALL;
	condition->column_argument = commuted;
	condition->call = palloc0(SizeForFunctionCallInfo(2));
	InitFunctionCallInfoData(*condition->call, info, 2, expr->inputcollid, NULL,
							 NULL);
	return true;
}

static bool
take_operator(Condition *condition, OpExpr *expr)
{
	bool commuted;

	if (list_length(expr->args) != 2)
		return false;
	commuted = !take_column(condition, linitial(expr->args));
	if (take_column(condition, lsecond(expr->args)) && !commuted)
	{
		condition->kind = TEST_INTEGER_COLUMNS;
		return take_integer_comparison(condition, expr->opno, false);
	}
	if (condition->ncolumns == 0 ||
		!take_operand(condition, list_nth(expr->args, !commuted)))
		return false;
	condition->kind = TEST_INTEGER_RANGE;
	return take_integer_comparison(condition, expr->opno, commuted) ||
		   take_equality(condition, expr->opno, expr->inputcollid, commuted) ||
		   take_like(condition, expr) || take_call(condition, expr, commuted);
}

/* = ANY, or <> ALL. */
static bool
take_list(Condition *condition, ScalarArrayOpExpr *expr)
{
	condition->operand_is_array = true;
	return take_column(condition, linitial(expr->args)) &&
		   take_operand(condition, lsecond(expr->args)) &&
		   take_equality(condition, expr->opno, expr->inputcollid, false) &&
		   condition->negated != expr->useOr;
}

static bool
take_clause(Condition *condition, Expr *clause)
{
	if (IsA(clause, OpExpr))
		return take_operator(condition, (OpExpr *) clause);
	if (IsA(clause, ScalarArrayOpExpr))
		return take_list(condition, (ScalarArrayOpExpr *) clause);
	if (IsA(clause, NullTest))
	{
		NullTest *test = (NullTest *) clause;

		condition->kind = TEST_NULL;
		condition->negated = test->nulltesttype == IS_NOT_NULL;
		return !test->argisrow && take_column(condition, test->arg);
	}

	/* A boolean column, or its negation. */
	condition->kind = TEST_INTEGER_RANGE;
	condition->forms[0] = FORM_CHAR;
	condition->negated = !is_notclause(clause);
	return take_column(
		condition, is_notclause(clause) ? get_notclausearg(clause) : clause);
}

/*
 * Returns NULL for a clause that needs the interpreter.  The right to execute
 * its operator was checked when the node compiled the same clause.
 */
Condition *
condition_compile(Expr *clause)
{
	Condition *condition = palloc0(sizeof(Condition));

	if (!take_clause(condition, clause))
	{
		pfree(condition);
		return NULL;
	}
	condition->cost = cost_of_kind[condition->kind];
	condition->ready = condition->operand == NULL;
	if (condition->operand != NULL)
	{
		condition->operand_state = ExecInitExpr(condition->operand, NULL);
		condition->memory = AllocSetContextCreate(
			CurrentMemoryContext, "hashrel condition", ALLOCSET_SMALL_SIZES);
	}
	return condition;
}

static int64
datum_to_long(KeyForm form, Datum value)
{
	Vector vector;
	int64 result;

	vector.values[0] = value;
	vector.isnull[0] = false;
	form_to_longs(form, &vector, all_rows, 1, &result);
	return result;
}

/* Every comparison is "within [low, high]" or its negation. */
static void
set_range(Condition *condition, int64 bound)
{
	StrategyNumber strategy = condition->strategy;
	bool above = strategy == BTGreaterEqualStrategyNumber ||
				 strategy == BTLessStrategyNumber;
	bool below = strategy == BTLessEqualStrategyNumber ||
				 strategy == BTGreaterStrategyNumber;

	condition->low = below ? PG_INT64_MIN : bound;
	condition->high = above ? PG_INT64_MAX : bound;
	condition->negated = strategy == BTLessStrategyNumber ||
						 strategy == BTGreaterStrategyNumber ||
						 strategy == NOT_EQUAL_STRATEGY;
}

static int
compare_integers(const void *left, const void *right)
{
	int64 a = *(const int64 *) left;
	int64 b = *(const int64 *) right;

	return (a > b) - (a < b);
}

static void
set_list(Condition *condition, const Datum *items, const bool *isnull,
		 int count)
{
	bool integers = condition->kind == TEST_INTEGER_LIST;
	int kept = 0;

	if (integers)
		condition->integers =
			palloc_extended(count * sizeof(int64), MCXT_ALLOC_HUGE);
	else
		condition->strings =
			palloc_extended(count * sizeof(KeyBytes), MCXT_ALLOC_HUGE);
	for (int i = 0; i < count; i++)
	{
		if (isnull[i])
			continue;
		if (integers)
			condition->integers[kept++] =
				datum_to_long(condition->forms[1], items[i]);
		else
			condition->strings[kept++] =
				key_bytes(condition->forms[1], items[i]);
	}
	if (integers)
		qsort(condition->integers, kept, sizeof(int64), compare_integers);
	else
		qsort(condition->strings, kept, sizeof(KeyBytes), compare_strings);

	condition->nitems = kept;
	condition->rejects_all = condition->negated ? kept < count : kept == 0;
	condition->accepts_all = condition->negated && count == 0;
}

static void
set_list_from_array(Condition *condition, ArrayType *array)
{
	int16 length;
	bool by_value;
	char align;
	Datum *items;
	bool *isnull;
	int count;

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &align);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, align,
					  &items, &isnull, &count);
	set_list(condition, items, isnull, count);
}

static void
set_operand(Condition *condition, Datum value)
{
	int16 length;
	bool by_value;
	bool isnull = false;

	get_typlenbyval(exprType((Node *) condition->operand), &length, &by_value);
	if (length == -1)
		value = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
	else
		value = datumCopy(value, by_value, length);

	if (condition->kind == TEST_INTEGER_RANGE)
		set_range(condition, datum_to_long(condition->forms[1], value));
	else if (condition->kind == TEST_CALL)
		condition->call->args[!condition->column_argument].value = value;
	else if (condition->operand_is_array)
		set_list_from_array(condition, DatumGetArrayTypeP(value));
	else
		set_list(condition, &value, &isnull, 1);
}

void
condition_evaluate_operand(Condition *condition, ExprContext *context)
{
	MemoryContext caller;
	bool isnull;
	Datum value =
		ExecEvalExprSwitchContext(condition->operand_state, context, &isnull);

	MemoryContextReset(condition->memory);
	caller = MemoryContextSwitchTo(condition->memory);
	condition->rejects_all = isnull;
	condition->accepts_all = false;
	if (!isnull)
		set_operand(condition, value);
	condition->ready = true;
	MemoryContextSwitchTo(caller);
}

/* Before a rescan.  Returns whether the operand must be evaluated again. */
bool
condition_forget_operand(Condition *condition)
{
	if (condition->operand == NULL || IsA(condition->operand, Const))
		return false;
	condition->ready = false;
	return true;
}
