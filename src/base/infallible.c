/*
 * infallible.c
 *	  Which expressions can be evaluated for any row, at any time.
 *
 * An infallible expression raises no error and has no effect.  It may run on
 * rows that the query would never have reached, or may not see.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/infallible.h"

Expr *
strip_relabel(const Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((const RelabelType *) expr)->arg;
	return unconstify(Expr *, expr);
}

/* The meaning of a built-in comparison of numbers or times; else zero. */
StrategyNumber
comparison_strategy(Oid opno)
{
	Oid left;
	Oid right;
	Oid family;
	int strategy;

	if (opno >= FirstGenbkiObjectId)
		return InvalidStrategy;
	op_input_types(opno, &left, &right);
	switch (left)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case NUMERICOID:
		case DATEOID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			break;
		default:
			return InvalidStrategy;
	}
	family = lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	strategy = get_op_opfamily_strategy(opno, family);
	if (strategy == InvalidStrategy &&
		get_op_opfamily_strategy(get_negator(opno), family) ==
			BTEqualStrategyNumber)
		return NOT_EQUAL_STRATEGY;
	return strategy;
}

/* The pattern of a LIKE or NOT LIKE that compares bytes; else NULL. */
char *
constant_like_pattern(const OpExpr *expr)
{
	const Const *pattern;

	if (expr->opfuncid != F_TEXTLIKE && expr->opfuncid != F_TEXTNLIKE &&
		expr->opfuncid != F_BPCHARLIKE && expr->opfuncid != F_BPCHARNLIKE)
		return NULL;
	pattern = (const Const *) strip_relabel(lsecond(expr->args));
	if (!IsA(pattern, Const) || pattern->constisnull ||
		!OidIsValid(expr->inputcollid) ||
		!get_collation_isdeterministic(expr->inputcollid))
		return NULL;
	return TextDatumGetCString(pattern->constvalue);
}

/* LIKE fails on a trailing escape. */
static bool
is_plain_like(const OpExpr *expr)
{
	const char *pattern = constant_like_pattern(expr);

	return pattern != NULL && strchr(pattern, '\\') == NULL;
}

static bool
function_is_infallible(Oid function, Oid collation, const List *args)
{
	if (args != NIL && !OidIsValid(collation) &&
		type_is_collatable(exprType(linitial(args))))
		return false;
	return get_func_leakproof(function) &&
		   func_volatile(function) != PROVOLATILE_VOLATILE;
}

/* Integer division fails only by zero, and of the least value by -1. */
static bool
is_plain_division(const OpExpr *expr)
{
	const Const *divisor = llast(expr->args);

	if (!IsA(divisor, Const) || divisor->constisnull)
		return false;
	switch (expr->opfuncid)
	{
		case F_INT4DIV:
		case F_INT4MOD:
		case F_INT24DIV:
		case F_INT84DIV:
			return DatumGetInt32(divisor->constvalue) > 0;
		case F_INT8DIV:
		case F_INT8MOD:
			return DatumGetInt64(divisor->constvalue) > 0;
		default:
			return false;
	}
}

static bool
operator_is_infallible(const OpExpr *expr)
{
	return function_is_infallible(get_opcode(expr->opno), expr->inputcollid,
								  expr->args) ||
		   comparison_strategy(expr->opno) != InvalidStrategy ||
		   is_plain_division(expr) || is_plain_like(expr);
}

/* Looks at one node of an expression, not at those below it. */
bool
step_is_infallible(const Node *node)
{
	switch (nodeTag(node))
	{
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CoalesceExpr:
		case T_Const:
		case T_List:
		case T_NullTest:
		case T_RelabelType:
		case T_Var:
			return true;
		case T_ArrayExpr:
			/* Subarrays might differ in their bounds. */
			return !((const ArrayExpr *) node)->multidims;
		case T_Param:
			/* Any other kind may run an initplan. */
			return ((const Param *) node)->paramkind == PARAM_EXTERN;
		case T_DistinctExpr:
		case T_OpExpr:
			return operator_is_infallible((const OpExpr *) node);
		case T_FuncExpr:
		{
			const FuncExpr *call = (const FuncExpr *) node;

			return function_is_infallible(call->funcid, call->inputcollid,
										  call->args);
		}
		case T_ScalarArrayOpExpr:
		{
			const ScalarArrayOpExpr *test = (const ScalarArrayOpExpr *) node;

			return function_is_infallible(get_opcode(test->opno),
										  test->inputcollid, test->args) ||
				   comparison_strategy(test->opno) != InvalidStrategy;
		}
		default:
			return false;
	}
}

static bool
find_fallible(Node *node, void *context)
{
	return node != NULL &&
		   (!step_is_infallible(node) ||
			expression_tree_walker(node, find_fallible, context));
}

bool
expression_is_infallible(const Node *node)
{
	return !find_fallible(unconstify(Node *, node), NULL);
}
