/*
 * types.h
 *	  What hashrel knows about built-in types and their comparisons.
 */
#ifndef HASHREL_TYPES_H
#define HASHREL_TYPES_H

#include "access/stratnum.h"
#include "nodes/primnodes.h"

/* How the values of a type reduce to a word or to bytes, for equality. */
typedef enum KeyForm
{
	/* Long forms: values are equal exactly when their int64s are. */
	FORM_CHAR,
	FORM_INT16,
	FORM_INT32,
	FORM_INT64,
	FORM_FLOAT4,
	FORM_FLOAT8,

	/* Byte forms: values are equal exactly when their bytes are. */
	FORM_VARLENA,
	FORM_BPCHAR,
	FORM_NAME,
	FORM_UUID,

	/* Only the operator's own functions can tell. */
	FORM_OPAQUE
} KeyForm;

#define form_is_integer(form) ((form) <= FORM_INT64)
#define form_is_long(form) ((form) <= FORM_FLOAT8)
#define form_is_bytes(form) (!form_is_long(form) && (form) != FORM_OPAQUE)

/* What can be done with a type's values besides testing them for equality. */
typedef enum TypeClass
{
	CLASS_OTHER,
	CLASS_BOOLEAN,
	CLASS_INTEGER, /* ordered as signed integers; includes dates and times */
	CLASS_FLOAT,
	CLASS_NUMERIC,
	CLASS_STRING /* its form holds under deterministic collations only */
} TypeClass;

typedef struct TypeInfo
{
	Oid oid;
	KeyForm form;
	TypeClass class;
} TypeInfo;

/* How the values of any type are stored. */
typedef struct ColumnType
{
	int16 length;
	bool by_value;
	char align;
} ColumnType;

/* Extends the btree strategy numbers. */
#define NOT_EQUAL_STRATEGY (BTMaxStrategyNumber + 1)

/* What a function does, if it is one of the comparisons that we know. */
typedef struct Comparison
{
	StrategyNumber strategy; /* InvalidStrategy for any other function */
	const TypeInfo *left;
	const TypeInfo *right;
} Comparison;

extern const TypeInfo *type_info(Oid type);
extern Comparison comparison_info(Oid function, Oid collation);
extern Oid comparison_function(Comparison comparison, StrategyNumber strategy);
extern bool comparison_mixes_units(Comparison comparison);
extern bool collation_compares_bytes(Oid collation);
extern ColumnType column_type(const Expr *expr);
extern Expr *strip_relabel(const Expr *expr);

#endif
