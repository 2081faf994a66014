/*
 * infallible.c
 *	  The rule for evaluating an expression earlier than core would.
 *
 * Batches, runtime filters and rewritten subqueries all change which rows an
 * expression sees, and when.  Three questions decide what is allowed:
 *
 * - An infallible expression raises no error and has no effect.  It may run on
 *	 rows that core would never have reached.  Any other may see fewer rows than
 *	 in core, but never more.
 *
 * - Only a leakproof expression may run ahead of a condition that precedes it.
 *	 A finished plan no longer says which conditions come from a row policy or a
 *	 security barrier, so any might.  Being infallible is not enough: EXPLAIN
 *	 ANALYZE would show how many hidden rows the expression had passed on.
 *
 * - A volatile expression must see exactly the rows that it sees in core.
 *
 * effects.c asks the first and the last of these about whole subqueries.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/types.h"
#include "rules/equality.h"
#include "rules/infallible.h"

/* No product of so many numerics of declared precision can overflow. */
#define MAX_BOUNDED_STEPS 50
#define MAX_BOUNDED_LENGTH 100

/* The pattern of a LIKE or NOT LIKE that compares bytes; else NULL. */
char *
constant_like_pattern(Oid function, Oid collation, const Expr *pattern)
{
	const Const *constant = (const Const *) strip_relabel(pattern);

	if (function != F_TEXTLIKE && function != F_TEXTNLIKE &&
		function != F_BPCHARLIKE && function != F_BPCHARNLIKE)
		return NULL;
	if (!IsA(constant, Const) || constant->constisnull ||
		exprType((const Node *) pattern) != TEXTOID ||
		!collation_compares_bytes(collation))
		return NULL;
	return TextDatumGetCString(constant->constvalue);
}

/* LIKE and ILIKE fail on a trailing escape. */
static bool
pattern_is_valid(const char *pattern)
{
	for (; *pattern != '\0'; pattern++)
		if (*pattern == '\\' && *++pattern == '\0')
			return false;
	return true;
}

/* Some functions fail only for certain values of their last argument. */
static bool
last_argument_is_harmless(Oid function, Oid collation, const Expr *argument)
{
	const Const *constant = (const Const *) strip_relabel(argument);
	const char *pattern;

	if (!IsA(constant, Const) || constant->constisnull)
		return false;
	switch (function)
	{
		/* Division fails by zero, and of the least value by -1. */
		case F_INT4DIV:
		case F_INT4MOD:
		case F_INT24DIV:
		case F_INT84DIV:
			return DatumGetInt32(constant->constvalue) > 0;
		case F_INT8DIV:
		case F_INT8MOD:
			return DatumGetInt64(constant->constvalue) > 0;

		/* A substring's length must not be negative. */
		case F_SUBSTR_TEXT_INT4_INT4:
		case F_SUBSTRING_TEXT_INT4_INT4:
			return DatumGetInt32(constant->constvalue) >= 0;

		/* The number of the field must not be zero. */
		case F_SPLIT_PART:
			return DatumGetInt32(constant->constvalue) != 0 &&
				   collation_compares_bytes(collation);

		case F_TEXTICLIKE:
		case F_TEXTICNLIKE:
			return last_argument_is_harmless(F_TEXTLIKE, collation, argument);

		default:
			pattern = constant_like_pattern(function, collation, argument);
			return pattern != NULL && pattern_is_valid(pattern);
	}
}

/* Common functions that cannot fail, though they are not marked leakproof. */
static bool
is_known_to_succeed(Oid function)
{
	switch (function)
	{
		case F_ARRAY_LENGTH:
		case F_BTRIM_TEXT:
		case F_CARDINALITY:
		case F_CHAR_LENGTH_BPCHAR:
		case F_CHAR_LENGTH_TEXT:
		case F_JSONB_ARRAY_ELEMENT:
		case F_JSONB_ARRAY_ELEMENT_TEXT:
		case F_JSONB_EXISTS:
		case F_JSONB_OBJECT_FIELD:
		case F_JSONB_OBJECT_FIELD_TEXT:
		case F_LEFT:
		case F_LENGTH_BPCHAR:
		case F_LENGTH_TEXT:
		case F_LOWER_TEXT:
		case F_LTRIM_TEXT:
		case F_NETWORK_OVERLAP:
		case F_NETWORK_SUB:
		case F_NETWORK_SUBEQ:
		case F_NETWORK_SUP:
		case F_NETWORK_SUPEQ:
		case F_OCTET_LENGTH_TEXT:
		case F_RIGHT:
		case F_RTRIM_TEXT:
		case F_SUBSTR_TEXT_INT4:
		case F_SUBSTRING_TEXT_INT4:
		case F_TEXT_BPCHAR:
		case F_UPPER_TEXT:
			return true;
		default:
			return false;
	}
}

/*
 * Some functions of arrays and ranges fail only if comparing their parts does.
 */
static bool
compares_safely(Oid function, Oid collation, const List *args)
{
	Oid container = args != NIL ? exprType(function == F_ELEM_CONTAINED_BY_RANGE
											   ? lsecond(args)
											   : linitial(args))
								: InvalidOid;
	const TypeInfo *part;

	switch (function)
	{
		case F_ARRAYCONTAINED:
		case F_ARRAYCONTAINS:
		case F_ARRAYOVERLAP:
			part = type_info(get_element_type(container));
			return part->class != CLASS_OTHER || part->form != FORM_OPAQUE;
		case F_ELEM_CONTAINED_BY_RANGE:
		case F_ISEMPTY_ANYRANGE:
		case F_LOWER_ANYRANGE:
		case F_LOWER_INF_ANYRANGE:
		case F_RANGE_CONTAINED_BY:
		case F_RANGE_CONTAINS:
		case F_RANGE_CONTAINS_ELEM:
		case F_RANGE_OVERLAPS:
		case F_UPPER_ANYRANGE:
		case F_UPPER_INF_ANYRANGE:
			return container < FirstGenbkiObjectId;
		case F_POSITION_TEXT_TEXT:
		case F_STRPOS:
			return collation_compares_bytes(collation);
		default:
			return false;
	}
}

/*
 * A leakproof function may fail, as long as its message tells no secret.  Of
 * core's, only those on shapes do, and starts_with() under some collations.
 */
static bool
leakproof_call_succeeds(Oid function, Oid collation, const List *args)
{
	return function < FirstGenbkiObjectId && args != NIL &&
		   get_func_leakproof(function) &&
		   TypeCategory(exprType(linitial(args))) != TYPCATEGORY_GEOMETRIC &&
		   (function != F_STARTS_WITH || collation_compares_bytes(collation));
}

static bool is_bounded(const Node *numeric, int *steps);

static bool
all_are_bounded(const List *numerics, int *steps)
{
	ListCell *cell;

	foreach(cell, numerics)
		if (!is_bounded(lfirst(cell), steps))
			return false;
	return true;
}

static bool
call_is_bounded(Oid function, const List *args, int *steps)
{
	switch (function)
	{
		case F_AVG_INT2:
		case F_AVG_INT4:
		case F_AVG_INT8:
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
		case F_SUM_INT8:
			return true;
		case F_AVG_NUMERIC:
		case F_MAX_NUMERIC:
		case F_MIN_NUMERIC:
		case F_NUMERIC_ADD:
		case F_NUMERIC_MUL:
		case F_NUMERIC_SUB:
		case F_NUMERIC_UMINUS:
		case F_SUM_NUMERIC:
			return all_are_bounded(args, steps);
		default:
			return false;
	}
}

/*
 * A numeric overflows only with over a hundred thousand digits.  Is this one
 * made in a few steps from values of a declared precision, and so far smaller?
 */
static bool
is_bounded(const Node *numeric, int *steps)
{
	if (numeric == NULL || ++*steps > MAX_BOUNDED_STEPS)
		return numeric == NULL;
	switch (nodeTag(numeric))
	{
		case T_Aggref:
			return call_is_bounded(((const Aggref *) numeric)->aggfnoid,
								   ((const Aggref *) numeric)->args, steps);
		case T_CaseExpr:
			return all_are_bounded(((const CaseExpr *) numeric)->args, steps) &&
				   is_bounded((Node *) ((const CaseExpr *) numeric)->defresult,
							  steps);
		case T_CaseWhen:
			return is_bounded((Node *) ((const CaseWhen *) numeric)->result,
							  steps);
		case T_CoalesceExpr:
			return all_are_bounded(((const CoalesceExpr *) numeric)->args,
								   steps);
		case T_Const:
			return ((const Const *) numeric)->constisnull ||
				   strlen(OidOutputFunctionCall(
					   F_NUMERIC_OUT, ((const Const *) numeric)->constvalue)) <=
					   MAX_BOUNDED_LENGTH;
		case T_FuncExpr:
			return call_is_bounded(((const FuncExpr *) numeric)->funcid,
								   ((const FuncExpr *) numeric)->args, steps);
		case T_OpExpr:
			return call_is_bounded(get_opcode(((const OpExpr *) numeric)->opno),
								   ((const OpExpr *) numeric)->args, steps);
		case T_SortGroupClause:
		case T_TargetEntry:
			return is_bounded((Node *) ((const TargetEntry *) numeric)->expr,
							  steps);
		case T_Var:
			return ((const Var *) numeric)->vartypmod >= 0;
		default:
			return false;
	}
}

/* Does the aggregate succeed for any rows?  Its arguments are not looked at. */
static bool
aggregate_is_infallible(const Aggref *aggref)
{
	int steps = 0;

	/* Comparing arrays or records, for a DISTINCT, can fail. */
	if (aggref->aggorder != NIL ||
		(aggref->aggdistinct != NIL &&
		 type_info(linitial_oid(aggref->aggargtypes))->class == CLASS_OTHER))
		return false;
	switch (aggref->aggfnoid)
	{
		case F_BOOL_AND:
		case F_BOOL_OR:
		case F_COUNT_:
		case F_COUNT_ANY:
		case F_EVERY:
		case F_SUM_INT2:
		case F_SUM_INT4:
			return true;
		default:
			return is_bounded((const Node *) aggref, &steps) ||
				   (aggregate_is_extreme(aggref) &&
					type_info(aggref->aggtype)->class != CLASS_OTHER &&
					(OidIsValid(aggref->inputcollid) ||
					 !type_is_collatable(aggref->aggtype)));
	}
}

/* Does this call succeed whatever values its arguments take? */
bool
call_is_infallible(Oid function, Oid collation, const List *args)
{
	if (comparison_info(function, collation).strategy != InvalidStrategy)
		return true;
	if (args != NIL && !OidIsValid(collation) &&
		type_is_collatable(exprType(linitial(args))))
		return false;
	if (is_known_to_succeed(function) ||
		compares_safely(function, collation, args) ||
		(args != NIL &&
		 last_argument_is_harmless(function, collation, llast(args))))
		return true;
	return leakproof_call_succeeds(function, collation, args);
}

/* Does the type's output function succeed, whatever the settings? */
static bool
is_always_spelled(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID ||
		   type == UUIDOID;
}

/* Is one node of an expression sure to succeed, if its operands do? */
bool
step_is_infallible(const Node *node)
{
	switch (nodeTag(node))
	{
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CaseWhen:
		case T_CoalesceExpr:
		case T_Const:
		case T_List:
		case T_NullTest:
		case T_RelabelType:
		case T_SortGroupClause:
		case T_TargetEntry:
		case T_Var:
			return true;
		case T_Aggref:
			return aggregate_is_infallible((const Aggref *) node);
		case T_CoerceViaIO:
			return ((const CoerceViaIO *) node)->resulttype == TEXTOID &&
				   is_always_spelled(
					   exprType((Node *) ((const CoerceViaIO *) node)->arg));
		case T_ArrayExpr:
			/* Subarrays might differ in their bounds. */
			return !((const ArrayExpr *) node)->multidims;
		case T_Param:
			/* Any other kind may run an initplan. */
			return ((const Param *) node)->paramkind == PARAM_EXTERN;
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_OpExpr:
		{
			const OpExpr *call = (const OpExpr *) node;
			int steps = 0;

			if (IsA(node, OpExpr) && call->opresulttype == NUMERICOID)
				return is_bounded(node, &steps);
			return call_is_infallible(OidIsValid(call->opfuncid)
										  ? call->opfuncid
										  : get_opcode(call->opno),
									  call->inputcollid, call->args);
		}
		case T_FuncExpr:
		{
			const FuncExpr *call = (const FuncExpr *) node;

			return call_is_infallible(call->funcid, call->inputcollid,
									  call->args);
		}
		case T_ScalarArrayOpExpr:
		{
			const ScalarArrayOpExpr *test = (const ScalarArrayOpExpr *) node;

			return call_is_infallible(get_opcode(test->opno), test->inputcollid,
									  test->args);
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

/*
 * Is every step sure to succeed?  NULL is; a subquery or a PARAM_EXEC is not.
 */
bool
expression_is_infallible(const Node *node)
{
	return !find_fallible(unconstify(Node *, node), NULL);
}

/* By core's own test: no function that might leak is given a column. */
bool
expression_is_leakproof(const Node *node)
{
	return !contain_leaked_vars(unconstify(Node *, node));
}

static bool
is_valid_count(const Node *count)
{
	return count == NULL ||
		   (IsA(count, Const) &&
			(((const Const *) count)->constisnull ||
			 DatumGetInt64(((const Const *) count)->constvalue) >= 0));
}

/* Is this a Limit whose counts cannot be negative? */
bool
limit_is_infallible(const Plan *plan)
{
	return IsA(plan, Limit) &&
		   is_valid_count(((const Limit *) plan)->limitCount) &&
		   is_valid_count(((const Limit *) plan)->limitOffset);
}

/*
 * Might a condition pass some rows and then fail for another?  An operand that
 * every row needs does not count: it is evaluated for the first row.
 */
bool
condition_can_fail_midway(Node *condition)
{
	List *args;
	ListCell *cell;

	if (IsA(condition, OpExpr))
		args = ((OpExpr *) condition)->args;
	else if (IsA(condition, ScalarArrayOpExpr))
		args = ((ScalarArrayOpExpr *) condition)->args;
	else
		return !expression_is_infallible(condition);
	foreach(cell, args)
		if (contain_var_clause(lfirst(cell)) &&
			!expression_is_infallible(lfirst(cell)))
			return true;
	return !step_is_infallible(condition);
}
