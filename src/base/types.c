/*
 * types.c
 *	  What hashrel knows about built-in types and their comparisons.
 *
 * Keys, batch expressions and the rule for early evaluation all go by these
 * two lists.  A type that is not listed still works, through its own functions.
 *
 * A comparison is recognized by its function, not by its operands' types.  That
 * admits domains and varchar, and keeps out a user's own "=" on a built-in
 * type.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/types.h"

static const TypeInfo types[] = {{INT4OID, FORM_INT32, CLASS_INTEGER},
								 {INT8OID, FORM_INT64, CLASS_INTEGER},
								 {INT2OID, FORM_INT16, CLASS_INTEGER},
								 {BOOLOID, FORM_CHAR, CLASS_BOOLEAN},
								 {TEXTOID, FORM_VARLENA, CLASS_STRING},
								 {BPCHAROID, FORM_BPCHAR, CLASS_STRING},
								 {NAMEOID, FORM_NAME, CLASS_STRING},
								 {NUMERICOID, FORM_OPAQUE, CLASS_NUMERIC},
								 {DATEOID, FORM_INT32, CLASS_INTEGER},
								 {TIMEOID, FORM_INT64, CLASS_INTEGER},
								 {TIMESTAMPOID, FORM_INT64, CLASS_INTEGER},
								 {TIMESTAMPTZOID, FORM_INT64, CLASS_INTEGER},
								 {FLOAT4OID, FORM_FLOAT4, CLASS_FLOAT},
								 {FLOAT8OID, FORM_FLOAT8, CLASS_FLOAT},
								 {CHAROID, FORM_CHAR, CLASS_OTHER},
								 {OIDOID, FORM_INT32, CLASS_OTHER},
								 {ANYENUMOID, FORM_INT32, CLASS_OTHER},
								 {XIDOID, FORM_INT32, CLASS_OTHER},
								 {XID8OID, FORM_INT64, CLASS_OTHER},
								 {PG_LSNOID, FORM_INT64, CLASS_OTHER},
								 {BYTEAOID, FORM_VARLENA, CLASS_OTHER},
								 {UUIDOID, FORM_UUID, CLASS_OTHER}};

static const TypeInfo unknown_type = {InvalidOid, FORM_OPAQUE, CLASS_OTHER};

/* The functions that compare two types.  None of them can fail. */
typedef struct Comparisons
{
	Oid left;
	Oid right;
	Oid functions[NOT_EQUAL_STRATEGY]; /* by strategy number, less one */
} Comparisons;

/* clang-format off */
#define ORDERED(prefix, suffix) \
	{F_##prefix##LT##suffix, F_##prefix##LE##suffix, F_##prefix##EQ##suffix, \
	 F_##prefix##GE##suffix, F_##prefix##GT##suffix, F_##prefix##NE##suffix}
#define UNORDERED(equal, not_equal) \
	{[BTEqualStrategyNumber - 1] = (equal), \
	 [NOT_EQUAL_STRATEGY - 1] = (not_equal)}
/* clang-format on */

static const Comparisons comparisons[] = {
	{INT4OID, INT4OID, ORDERED(INT4, )},
	{INT8OID, INT8OID, ORDERED(INT8, )},
	{TEXTOID, TEXTOID, UNORDERED(F_TEXTEQ, F_TEXTNE)},
	{INT2OID, INT2OID, ORDERED(INT2, )},
	{INT2OID, INT4OID, ORDERED(INT24, )},
	{INT2OID, INT8OID, ORDERED(INT28, )},
	{INT4OID, INT2OID, ORDERED(INT42, )},
	{INT4OID, INT8OID, ORDERED(INT48, )},
	{INT8OID, INT2OID, ORDERED(INT82, )},
	{INT8OID, INT4OID, ORDERED(INT84, )},
	{NUMERICOID, NUMERICOID, ORDERED(NUMERIC_, )},
	{DATEOID, DATEOID, ORDERED(DATE_, )},
	{DATEOID, TIMESTAMPOID, ORDERED(DATE_, _TIMESTAMP)},
	{DATEOID, TIMESTAMPTZOID, ORDERED(DATE_, _TIMESTAMPTZ)},
	{TIMEOID, TIMEOID, ORDERED(TIME_, )},
	{TIMESTAMPOID, TIMESTAMPOID, ORDERED(TIMESTAMP_, )},
	{TIMESTAMPOID, DATEOID, ORDERED(TIMESTAMP_, _DATE)},
	{TIMESTAMPOID, TIMESTAMPTZOID, ORDERED(TIMESTAMP_, _TIMESTAMPTZ)},
	{TIMESTAMPTZOID, TIMESTAMPTZOID, ORDERED(TIMESTAMPTZ_, )},
	{TIMESTAMPTZOID, DATEOID, ORDERED(TIMESTAMPTZ_, _DATE)},
	{TIMESTAMPTZOID, TIMESTAMPOID, ORDERED(TIMESTAMPTZ_, _TIMESTAMP)},
	{FLOAT4OID, FLOAT4OID, ORDERED(FLOAT4, )},
	{FLOAT4OID, FLOAT8OID, ORDERED(FLOAT48, )},
	{FLOAT8OID, FLOAT4OID, ORDERED(FLOAT84, )},
	{FLOAT8OID, FLOAT8OID, ORDERED(FLOAT8, )},
	{BOOLOID, BOOLOID, UNORDERED(F_BOOLEQ, F_BOOLNE)},
	{BPCHAROID, BPCHAROID, UNORDERED(F_BPCHAREQ, F_BPCHARNE)},
	{NAMEOID, NAMEOID, UNORDERED(F_NAMEEQ, F_NAMENE)},
	{NAMEOID, TEXTOID, UNORDERED(F_NAMEEQTEXT, F_NAMENETEXT)},
	{TEXTOID, NAMEOID, UNORDERED(F_TEXTEQNAME, F_TEXTNENAME)},
	{BYTEAOID, BYTEAOID, UNORDERED(F_BYTEAEQ, F_BYTEANE)},
	{UUIDOID, UUIDOID, UNORDERED(F_UUID_EQ, F_UUID_NE)},
	{CHAROID, CHAROID, UNORDERED(F_CHAREQ, F_CHARNE)},
	{OIDOID, OIDOID, UNORDERED(F_OIDEQ, F_OIDNE)},
	{ANYENUMOID, ANYENUMOID, UNORDERED(F_ENUM_EQ, F_ENUM_NE)},
	{XIDOID, XIDOID, UNORDERED(F_XIDEQ, F_XIDNEQ)},
	{XID8OID, XID8OID, UNORDERED(F_XID8EQ, F_XID8NE)},
	{PG_LSNOID, PG_LSNOID, UNORDERED(F_PG_LSN_EQ, F_PG_LSN_NE)}};

/* Never NULL.  A domain is described by its base type. */
const TypeInfo *
type_info(Oid type)
{
	if (type >= FirstGenbkiObjectId)
		type = getBaseType(type);
	for (size_t t = 0; t < lengthof(types); t++)
		if (types[t].oid == type)
			return &types[t];
	return &unknown_type;
}

/* Are strings equal under this collation exactly when their bytes are? */
bool
collation_compares_bytes(Oid collation)
{
	return collation == DEFAULT_COLLATION_OID ||
		   (OidIsValid(collation) && get_collation_isdeterministic(collation));
}

/* Recognizes a comparison of strings only if it compares their bytes. */
Comparison
comparison_info(Oid function, Oid collation)
{
	const Comparison unknown = {InvalidStrategy, &unknown_type, &unknown_type};

	Assert(OidIsValid(function));
	for (size_t c = 0; c < lengthof(comparisons); c++)
		for (int strategy = 1; strategy <= NOT_EQUAL_STRATEGY; strategy++)
			if (comparisons[c].functions[strategy - 1] == function)
			{
				Comparison found = {strategy, type_info(comparisons[c].left),
									type_info(comparisons[c].right)};

				if (found.left->class == CLASS_STRING &&
					!collation_compares_bytes(collation))
					return unknown;
				return found;
			}
	return unknown;
}

/*
 * The function that compares the same two types by another strategy, or zero.
 */
Oid
comparison_function(Comparison comparison, StrategyNumber strategy)
{
	for (size_t c = 0; c < lengthof(comparisons); c++)
		if (comparisons[c].left == comparison.left->oid &&
			comparisons[c].right == comparison.right->oid)
			return comparisons[c].functions[strategy - 1];
	return InvalidOid;
}

/* Are these two kinds of time, of which one must first be converted? */
bool
comparison_mixes_units(Comparison comparison)
{
	Oid left = comparison.left->oid;

	return comparison.left != comparison.right &&
		   (left == DATEOID || left == TIMESTAMPOID || left == TIMESTAMPTZOID);
}

/* Look through casts that do not change a value's representation. */
Expr *
strip_relabel(const Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((const RelabelType *) expr)->arg;
	return unconstify(Expr *, expr);
}

/* How the values of an expression are stored. */
ColumnType
column_type(const Expr *expr)
{
	ColumnType type;

	get_typlenbyvalalign(exprType((const Node *) expr), &type.length,
						 &type.by_value, &type.align);
	return type;
}
