/*
 * equality.c
 *	  Whether an equality can be hashed, and whether equal values are the same.
 *
 * We hash equalities that core only ever evaluates pair by pair, such as IS
 * NOT DISTINCT FROM, and replace merge joins and nested loops.  So we must not
 * trust the mark where a hash function is missing, or gives equal values
 * different hashes.  The notable case is type name, whose equality obeys a
 * nondeterministic collation while its hash function ignores it.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "base/types.h"
#include "rules/equality.h"

static bool hash_agrees(Oid type, Oid collation);

/* A value that is part of another is hashed by its type's default function. */
static bool
part_is_hashable(Oid type, Oid collation)
{
	return OidIsValid(
			   lookup_type_cache(type, TYPECACHE_HASH_PROC)->hash_proc) &&
		   hash_agrees(type, collation);
}

static bool
fields_are_hashable(Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc(type, -1);
	bool hashable = true;

	for (int i = 0; i < fields->natts && hashable; i++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, i);

		hashable = field->attisdropped ||
				   part_is_hashable(field->atttypid, field->attcollation);
	}
	ReleaseTupleDesc(fields);
	return hashable;
}

/* A range may compare its bounds by any operator class and collation. */
static bool
bounds_are_hashable(Oid type)
{
	TypeCacheEntry *range = lookup_type_cache(type, TYPECACHE_RANGE_INFO);
	Oid subtype = range->rngelemtype->type_id;

	return range->rng_cmp_proc_finfo.fn_oid ==
			   lookup_type_cache(subtype, TYPECACHE_CMP_PROC)->cmp_proc &&
		   part_is_hashable(subtype, range->rng_collation);
}

/* Do the values of a type that are equal under a collation hash alike? */
static bool
hash_agrees(Oid type, Oid collation)
{
	check_stack_depth();
	type = getBaseType(type);
	if (type == NAMEOID)
		return !OidIsValid(collation) ||
			   get_collation_isdeterministic(collation);
	if (type_is_array(type))
		return part_is_hashable(get_element_type(type), collation);
	switch (get_typtype(type))
	{
		case TYPTYPE_COMPOSITE:
			return fields_are_hashable(type);
		case TYPTYPE_RANGE:
			return bounds_are_hashable(type);
		case TYPTYPE_MULTIRANGE:
			return bounds_are_hashable(get_multirange_range(type));
		default:
			return true;
	}
}

/* Can this operator be hashed for operands of these types? */
bool
equality_is_hashable(Oid equality, Oid left, Oid right, Oid collation)
{
	Oid left_hash;
	Oid right_hash;

	if (!op_hashjoinable(equality, left))
		return false;
	if (equality < FirstGenbkiObjectId &&
		comparison_info(get_opcode(equality), collation).strategy ==
			BTEqualStrategyNumber)
		return true;
	return get_op_hash_functions(equality, &left_hash, &right_hash) &&
		   hash_agrees(left, collation) && hash_agrees(right, collation);
}

/*
 * Is this a strict, hashable equality?  Without a collation, comparing strings
 * is an error that is core's to raise.
 */
bool
clause_is_hashable(const OpExpr *clause)
{
	Oid left;

	/* The planner asks for every pair of relations, and mostly about these. */
	if (clause->opno < FirstGenbkiObjectId &&
		(clause->opfuncid == F_INT4EQ || clause->opfuncid == F_INT8EQ ||
		 clause->opfuncid == F_INT48EQ || clause->opfuncid == F_INT84EQ ||
		 clause->opfuncid == F_UUID_EQ))
		return true;
	left = exprType(linitial(clause->args));
	return list_length(clause->args) == 2 &&
		   equality_is_hashable(clause->opno, left,
								exprType(lsecond(clause->args)),
								clause->inputcollid) &&
		   op_strict(clause->opno) &&
		   (OidIsValid(clause->inputcollid) || !type_is_collatable(left));
}

/* Can "key" be grouped by hashing, as this clause wants it grouped? */
bool
grouping_key_is_hashable(const SortGroupClause *clause, const Node *key)
{
	return clause->hashable &&
		   equality_is_hashable(clause->eqop, exprType(key), exprType(key),
								exprCollation(key));
}

/* Do values that this operator finds equal have the very same bytes? */
bool
equality_is_identity(Oid equality, Oid collation)
{
	Comparison comparison = comparison_info(get_opcode(equality), collation);
	KeyForm form = comparison.left->form;

	return comparison.strategy == BTEqualStrategyNumber &&
		   !comparison_mixes_units(comparison) &&
		   (form_is_integer(form) || form == FORM_VARLENA || form == FORM_UUID);
}

/* Do all values of a numeric expression show the same number of decimals? */
static bool
has_fixed_scale(const Node *numeric)
{
	Oid function;
	ListCell *cell;

	check_stack_depth();
	if (exprTypmod(numeric) >= 0 || IsA(numeric, Const))
		return true;
	if (IsA(numeric, FuncExpr))
	{
		function = ((const FuncExpr *) numeric)->funcid;
		return function == F_NUMERIC_INT2 || function == F_NUMERIC_INT4 ||
			   function == F_NUMERIC_INT8;
	}
	if (!IsA(numeric, OpExpr))
		return false;
	function = get_opcode(((const OpExpr *) numeric)->opno);
	if (function != F_NUMERIC_ADD && function != F_NUMERIC_SUB &&
		function != F_NUMERIC_MUL && function != F_NUMERIC_UMINUS)
		return false;
	foreach(cell, ((const OpExpr *) numeric)->args)
		if (!has_fixed_scale(lfirst(cell)))
			return false;
	return true;
}

/*
 * Do two values of an expression look the same whenever its type finds them
 * equal?  If not, as with 1.0 and 1.00, it shows which of them a group has
 * kept.
 */
bool
equal_values_are_identical(const Node *expression)
{
	int32 typmod = exprTypmod(expression);
	Oid type = getBaseTypeAndTypmod(exprType(expression), &typmod);
	Oid collation = exprCollation(expression);
	const TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY);
	Oid test;

	if (type == NUMERICOID)
		return typmod >= 0 || has_fixed_scale(expression);
	if (type == INTERVALOID || (type == BPCHAROID && typmod < 0) ||
		!OidIsValid(entry->btree_opf) ||
		(!OidIsValid(collation) && type_is_collatable(type)))
		return false;

	/* Ask as btree does, to know whether it may deduplicate. */
	test = get_opfamily_proc(entry->btree_opf, entry->btree_opintype,
							 entry->btree_opintype, BTEQUALIMAGE_PROC);
	return OidIsValid(test) &&
		   DatumGetBool(OidFunctionCall1Coll(
			   test, collation, ObjectIdGetDatum(entry->btree_opintype)));
}

/*
 * The order whose first value one of core's min() and max() returns; else zero.
 */
Oid
aggregate_sort_operator(const Aggref *aggref)
{
	return aggref->aggfnoid < FirstGenbkiObjectId
			   ? GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggsortop,
								 ObjectIdGetDatum(aggref->aggfnoid))
			   : InvalidOid;
}

/* Is it one of core's min() and max(), which return one of their inputs? */
bool
aggregate_is_extreme(const Aggref *aggref)
{
	return OidIsValid(aggregate_sort_operator(aggref));
}
