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

#include "infallible.h"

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

/* LIKE fails on a trailing escape and under a nondeterministic collation. */
static bool
is_plain_like(const OpExpr *expr)
{
	const Const *pattern;

	if (expr->opfuncid != F_TEXTLIKE && expr->opfuncid != F_TEXTNLIKE &&
		expr->opfuncid != F_BPCHARLIKE && expr->opfuncid != F_BPCHARNLIKE)
		return false;
	pattern = (const Const *) strip_relabel(lsecond(expr->args));
	return IsA(pattern, Const) && !pattern->constisnull &&
		   strchr(TextDatumGetCString(pattern->constvalue), '\\') == NULL &&
		   get_collation_isdeterministic(expr->inputcollid);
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

/* Looks at the operator alone, not at its arguments. */
bool
operator_is_infallible(const OpExpr *expr)
{
	return function_is_infallible(get_opcode(expr->opno), expr->inputcollid,
								  expr->args) ||
		   comparison_strategy(expr->opno) != InvalidStrategy ||
		   (OidIsValid(expr->inputcollid) && is_plain_like(expr));
}

static bool
find_fallible(Node *node, void *context)
{
	if (node == NULL)
		return false;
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
			break;
		case T_ArrayExpr:
			/* Subarrays might differ in their bounds. */
			if (((ArrayExpr *) node)->multidims)
				return true;
			break;
		case T_Param:
			/* Any other kind may run an initplan. */
			if (((Param *) node)->paramkind != PARAM_EXTERN)
				return true;
			break;
		case T_DistinctExpr:
		case T_OpExpr:
			if (!operator_is_infallible((OpExpr *) node))
				return true;
			break;
		case T_FuncExpr:
		{
			FuncExpr *call = (FuncExpr *) node;

			if (!function_is_infallible(call->funcid, call->inputcollid,
										call->args))
				return true;
			break;
		}
		case T_ScalarArrayOpExpr:
		{
			ScalarArrayOpExpr *test = (ScalarArrayOpExpr *) node;

			if (!function_is_infallible(get_opcode(test->opno),
										test->inputcollid, test->args) &&
				comparison_strategy(test->opno) == InvalidStrategy)
				return true;
			break;
		}
		default:
			return true;
	}
	return expression_tree_walker(node, find_fallible, context);
}

bool
expression_is_infallible(const Node *node)
{
	return !find_fallible(unconstify(Node *, node), NULL);
}
