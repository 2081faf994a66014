/*
 * keys.c
 *	  A join's keys, and their reduction to one 64-bit word a row.
 *
 * Every relation is an index on words.  A single long key is its own word.
 * Several long keys are packed into one if their observed ranges allow it.
 * Anything else is hashed, and rows with equal words are then compared key by
 * key.  All of it works a column at a time.
 */
#include "postgres.h"

#include "access/hash.h"
#include "catalog/pg_am.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "nodes/makefuncs.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "base/hash.h"
#include "expr/numeric_key.h"
#include "relation/keys.h"

/* Stands for the NULL of a null-safe key in a hash. */
#define NULL_WORD HASH_ODD_2

/*
 * The 64-bit hash functions of built-in scalar types, if the operator has
 * them.  With 32 bits, distinct keys often share a word and the relation
 * loses its loop-free probe.  Those of containers are no use: they fail on an
 * element type that has only the 32-bit function.
 */
static bool
find_extended_hash(Oid opno, Oid *function)
{
	CatCList *memberships;
	Oid left;
	Oid right;

	*function = InvalidOid;
	op_input_types(opno, &left, &right);
	if (left != right || get_typtype(left) != TYPTYPE_BASE)
		return false;

	memberships = SearchSysCacheList1(AMOPOPID, ObjectIdGetDatum(opno));
	for (int i = 0; i < memberships->n_members && !OidIsValid(*function); i++)
	{
		Form_pg_amop amop =
			(Form_pg_amop) GETSTRUCT(&memberships->members[i]->tuple);

		if (amop->amopmethod == HASH_AM_OID)
			*function = get_opfamily_proc(amop->amopfamily, left, left,
										  HASHEXTENDED_PROC);
	}
	ReleaseSysCacheList(memberships);
	return OidIsValid(*function);
}

/* A polymorphic function learns its arguments' types from the expression. */
static void
prepare_call(FmgrInfo *info, Oid function, Oid result_type, List *arguments,
			 Oid collation)
{
	fmgr_info(function, info);
	fmgr_info_set_expr((Node *) makeFuncExpr(function, result_type, arguments,
											 InvalidOid, collation,
											 COERCE_EXPLICIT_CALL),
					   info);
}

static void
prepare_hash_call(Key *key, Side side, Oid function, Expr *operand)
{
	List *arguments = list_make1(operand);

	if (key->hash_is_extended)
		arguments = lappend(
			arguments, makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
								 Int64GetDatum(0), false, FLOAT8PASSBYVAL));
	prepare_call(&key->hash[side], function,
				 key->hash_is_extended ? INT8OID : INT4OID, arguments,
				 key->collation);
}

/*
 * Fill in a zeroed key for an operator that equality_is_hashable() accepts.
 * "function" is the operator's, and "operands" has the expression of each side.
 */
void
key_init(Key *key, Oid opno, Oid function, Oid collation, Expr *const *operands,
		 bool stream_is_left, NullRule null_rule)
{
	Side left = stream_is_left ? STREAM : BUILD;
	Side right = stream_is_left ? BUILD : STREAM;
	OperandForms forms = equality_forms(function, collation);
	Oid hash[NUM_SIDES];

	key->form[left] = forms.left;
	key->form[right] = forms.right;
	key->null_rule = null_rule;
	key->is_numeric = function == F_NUMERIC_EQ;
	if (forms.left != FORM_OPAQUE || key->is_numeric)
		return;

	key->collation = collation;
	key->stream_is_left = stream_is_left;
	key->hash_is_extended = find_extended_hash(opno, &hash[left]);
	if (key->hash_is_extended)
		hash[right] = hash[left];
	else if (!get_op_hash_functions(opno, &hash[left], &hash[right]))
		elog(ERROR, "could not find hash function for hash operator %u", opno);
	for (int side = 0; side < NUM_SIDES; side++)
		prepare_hash_call(key, side, hash[side], operands[side]);
	prepare_call(&key->equal, function, BOOLOID,
				 list_make2(operands[left], operands[right]), collation);
}

/* The set refers to "keys", which must outlive it. */
KeySet *
key_set_create(Key *keys, int count, bool collide_hashes)
{
	KeySet *set = palloc0(sizeof(KeySet));
	bool all_long = true;

	for (int k = 0; k < count; k++)
		all_long &= form_is_long(keys[k].form[BUILD]);

	set->count = count;
	set->keys = keys;
	set->hash_mask = collide_hashes ? 0 : PG_UINT64_MAX;
	if (!all_long || count > MAX_PACKED_KEYS)
		set->coding = CODING_HASHED;
	else if (count == 1 && keys[0].null_rule != NULL_MATCHES_NULL)
		set->coding = CODING_EXACT;
	else
		set->coding = CODING_PACKABLE;
	if (key_set_has_opaque(set))
		set->scratch = AllocSetContextCreate(
			CurrentMemoryContext, "hashrel key calls", ALLOCSET_DEFAULT_SIZES);
	return set;
}

/* Must a key's own functions be called to hash or compare it? */
/* Does any key need its type's own functions? */
bool
key_set_has_opaque(const KeySet *set)
{
	for (int k = 0; k < set->count; k++)
		if (set->keys[k].form[BUILD] == FORM_OPAQUE && !set->keys[k].is_numeric)
			return true;
	return false;
}

/* Select those of "count" rows that no NULL keeps from having an equal. */
int
keys_select_matchable(const KeySet *set, const Vector *values, int count,
					  RowIndex *rows)
{
	memcpy(rows, all_rows, count * sizeof(RowIndex));
	for (int k = 0; k < set->count; k++)
	{
		const bool *isnull = values[k].isnull;
		int kept = 0;

		if (!values[k].has_nulls || set->keys[k].null_rule == NULL_MATCHES_NULL)
			continue;
		for (int i = 0; i < count; i++)
		{
			RowIndex row = rows[i];

			rows[kept] = row;
			kept += !isnull[row];
		}
		count = kept;
	}
	return count;
}

static uint64
hash_opaque(const KeySet *set, Key *key, Side side, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(set->scratch);
	uint64 hash;

	if (key->hash_is_extended)
		hash = DatumGetUInt64(FunctionCall2Coll(
			&key->hash[side], key->collation, value, UInt64GetDatum(0)));
	else
		hash = DatumGetUInt32(
			FunctionCall1Coll(&key->hash[side], key->collation, value));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(set->scratch);
	return hash;
}

static pg_attribute_always_inline void
absorb_bytes(KeyForm form, const Vector *vector, const RowIndex *rows,
			 int count, uint64 *words)
{
	for (int i = 0; i < count; i++)
	{
		if (vector->isnull[rows[i]])
			words[i] = hash_absorb(words[i], NULL_WORD);
		else
		{
			KeyBytes bytes = key_bytes(form, vector->values[rows[i]]);

			words[i] = hash_absorb_bytes(words[i], bytes.data, bytes.length);
			key_bytes_release(bytes);
		}
	}
}

static void
absorb_key(const KeySet *set, Key *key, Side side, const Vector *vector,
		   const RowIndex *rows, int count, uint64 *words)
{
	KeyForm form = key->form[side];
	int64 longs[BATCH_ROWS];

	if (form == FORM_UUID)
		absorb_bytes(FORM_UUID, vector, rows, count, words);
	else if (form == FORM_VARLENA)
		absorb_bytes(FORM_VARLENA, vector, rows, count, words);
	else if (form_is_bytes(form))
		absorb_bytes(form, vector, rows, count, words);
	else if (form_is_long(form))
	{
		form_to_longs(form, vector, rows, count, longs);
		for (int i = 0; i < count; i++)
			words[i] = hash_absorb(
				words[i], vector->isnull[rows[i]] ? NULL_WORD : longs[i]);
	}
	else if (key->is_numeric)
	{
		for (int i = 0; i < count; i++)
			words[i] =
				vector->isnull[rows[i]]
					? hash_absorb(words[i], NULL_WORD)
					: hash_absorb_numeric(words[i], vector->values[rows[i]]);
	}
	else
	{
		for (int i = 0; i < count; i++)
			words[i] = hash_absorb(
				words[i],
				vector->isnull[rows[i]]
					? NULL_WORD
					: hash_opaque(set, key, side, vector->values[rows[i]]));
	}
}

/*
 * words[i] is the word of rows[i].  Unlike a packed word it depends on no
 * other row, so it also decides the row's bucket.
 */
void
keys_to_words(const KeySet *set, Side side, const Vector *values,
			  const RowIndex *rows, int count, uint64 *words)
{
	if (set->coding == CODING_EXACT)
	{
		form_to_longs(set->keys[0].form[side], values, rows, count,
					  (int64 *) words);
		return;
	}
	memset(words, 0, count * sizeof(uint64));
	if (set->hash_mask == 0)
		return;
	for (int k = 0; k < set->count; k++)
		absorb_key(set, &set->keys[k], side, &values[k], rows, count, words);
}

static bool
opaque_equal(const KeySet *set, Key *key, Datum stream, Datum build)
{
	LOCAL_FCINFO(fcinfo, 2);
	MemoryContext caller = MemoryContextSwitchTo(set->scratch);
	bool equal;

	InitFunctionCallInfoData(*fcinfo, &key->equal, 2, key->collation, NULL,
							 NULL);
	fcinfo->args[0] = (NullableDatum){key->stream_is_left ? stream : build};
	fcinfo->args[1] = (NullableDatum){key->stream_is_left ? build : stream};
	equal = DatumGetBool(FunctionCallInvoke(fcinfo)) && !fcinfo->isnull;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(set->scratch);
	return equal;
}

static pg_attribute_always_inline bool
bytes_equal(KeyForm stream_form, Datum stream, KeyForm build_form, Datum build)
{
	KeyBytes a = key_bytes(stream_form, stream);
	KeyBytes b = key_bytes(build_form, build);
	bool equal = key_bytes_equal(a, b);

	key_bytes_release(a);
	key_bytes_release(b);
	return equal;
}

/*
 * Narrow "pairs" to those whose values of one key are equal.  pairs[i] has
 * its values in row i of "build" and in row stream_rows[i] of "stream".
 */
int
key_select_equal(const KeySet *set, int keyno, const Vector *stream,
				 const RowIndex *stream_rows, const Vector *build,
				 RowIndex *pairs, int count)
{
	Key *key = &set->keys[keyno];
	KeyForm stream_form = key->form[STREAM];
	KeyForm build_form = key->form[BUILD];
	int64 stream_longs[BATCH_ROWS];
	int64 build_longs[BATCH_ROWS];
	int kept = 0;

	if (form_is_long(build_form))
	{
		form_to_longs(stream_form, stream, stream_rows, count, stream_longs);
		form_to_longs(build_form, build, all_rows, count, build_longs);
	}
	for (int i = 0; i < count; i++)
	{
		RowIndex row = stream_rows[i];
		Datum a = stream->values[row];
		Datum b = build->values[i];
		bool equal;

		/* Only a null-safe key gets here with a NULL. */
		if (stream->isnull[row] | build->isnull[i])
			equal = stream->isnull[row] & build->isnull[i];
		else if (build_form == FORM_UUID)
			equal = bytes_equal(FORM_UUID, a, FORM_UUID, b);
		else if (form_is_long(build_form))
			equal = stream_longs[i] == build_longs[i];
		else if (key->is_numeric)
			equal = numerics_equal(a, b);
		else if (build_form == FORM_OPAQUE)
			equal = opaque_equal(set, key, a, b);
		else
			equal = bytes_equal(stream_form, a, build_form, b);
		pairs[kept] = pairs[i];
		kept += equal;
	}
	return kept;
}

/*
 * Find a packing for keys with these bounds, if they fit in a word.  A key
 * that is always NULL comes with min > max.
 */
bool
packing_choose(KeyPacking *packing, const KeySet *set, const int64 *min,
			   const int64 *max)
{
	uint64 weight = 1;

	/* The first key weighs most, so rows in key order stay in word order. */
	for (int k = set->count - 1; k >= 0; k--)
	{
		PackedKey *packed = &packing->keys[k];
		int extra = set->keys[k].null_rule == NULL_MATCHES_NULL ? 2 : 1;
		uint64 digits;

		packed->min = min[k];
		packed->span = min[k] > max[k] ? 0 : (uint64) max[k] - (uint64) min[k];
		packed->weight = weight;
		if (pg_add_u64_overflow(packed->span, extra, &digits) ||
			pg_mul_u64_overflow(weight, digits, &weight))
			return false;
	}
	packing->word_limit = weight;
	return true;
}

/* Pack the keys of "rows", dropping rows with a key outside its range. */
int
keys_pack(const KeySet *set, const KeyPacking *packing, Side side,
		  const Vector *values, RowIndex *rows, int count, uint64 *words)
{
	int64 longs[BATCH_ROWS];

	memset(words, 0, count * sizeof(uint64));
	for (int k = 0; k < set->count; k++)
	{
		const PackedKey packed = packing->keys[k];
		const bool *isnull = values[k].isnull;
		int kept = 0;

		form_to_longs(set->keys[k].form[side], &values[k], rows, count, longs);
		for (int i = 0; i < count; i++)
		{
			RowIndex row = rows[i];
			uint64 digit = (uint64) longs[i] - (uint64) packed.min;
			bool in_range = digit <= packed.span;

			if (isnull[row])
			{
				digit = packed.span + 1;
				in_range = true;
			}
			rows[kept] = row;
			words[kept] = words[i] + digit * packed.weight;
			kept += in_range;
		}
		count = kept;
	}
	return count;
}

/* Recover one key from a packed word.  Returns false if it is NULL. */
bool
key_unpack(const KeyPacking *packing, int keyno, uint64 word, int64 *value)
{
	const PackedKey *packed = &packing->keys[keyno];
	uint64 digit;

	if (keyno > 0)
		word %= packing->keys[keyno - 1].weight;
	digit = word / packed->weight;
	*value = (int64) ((uint64) packed->min + digit);
	return digit <= packed->span;
}
