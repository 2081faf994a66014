/*
 * hashable.c
 *	  Whether an equality that is marked hashable can really be a key.
 *
 * We hash equalities that core only ever evaluates pair by pair, such as IS
 * NOT DISTINCT FROM, and replace merge joins and nested loops.  So we must not
 * trust the mark where a hash function is missing, or gives equal values
 * different hashes.  The notable case is type name, whose equality obeys a
 * nondeterministic collation while its hash function ignores it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "batch/key_form.h"
#include "relation/hashable.h"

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

/*
 * The operator must be binary and have its opfuncid set, and op_hashjoinable()
 * must have accepted it.
 */
bool
equality_is_hashable(const OpExpr *equality)
{
	Oid collation = equality->inputcollid;
	Oid left_hash;
	Oid right_hash;

	if (equality_forms(equality->opfuncid, collation).left != FORM_OPAQUE)
		return true;
	return get_op_hash_functions(equality->opno, &left_hash, &right_hash) &&
		   hash_agrees(exprType(linitial(equality->args)), collation) &&
		   hash_agrees(exprType(lsecond(equality->args)), collation);
}
