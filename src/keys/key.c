/*
 * key.c
 *	  Hashing and comparing the values of one equality; see key.h.
 */
#include "postgres.h"

#include "access/hash.h"
#include "access/htup_details.h"
#include "catalog/pg_am.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "keys/key.h"
#include "keys/numeric_key.h"

/*
 * Find the operator's 64-bit hash function, if it compares one base type and
 * has one.  With 32 bits, distinct keys often share a word and the relation
 * loses its loop-free probe.  The functions of container types are no use: they
 * fail on an element type that has only the 32-bit function.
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
prepare_function(FmgrInfo *info, Oid function, Oid result_type, List *arguments,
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
	prepare_function(&key->hash[side], function,
					 key->hash_is_extended ? INT8OID : INT4OID, arguments,
					 key->collation);
}

/* The class of a key with this hashable operator. */
KeyClass
key_class(Oid equality, Oid collation)
{
	Oid function = get_opcode(equality);
	KeyForm form = equality_forms(function, collation).left;

	if (form_is_long(form))
		return form_is_integer(form) ? KEY_INTEGER : KEY_FLOAT;
	if (form_is_bytes(form))
		return KEY_BYTES;
	return function == F_NUMERIC_EQ ? KEY_NUMERIC : KEY_OPAQUE;
}

/*
 * Fill in a zeroed key for any equality, but not for key_absorb() if it is
 * opaque.  Only an opaque key needs "operands", an expression for each side.
 */
void
key_init_unhashed(Key *key, Oid equality, Oid collation, Expr *const *operands,
				  bool stream_is_left)
{
	Oid function = get_opcode(equality);
	Side left = stream_is_left ? STREAM : BUILD;
	Side right = stream_is_left ? BUILD : STREAM;
	OperandForms forms = equality_forms(function, collation);

	key->class = key_class(equality, collation);
	key->form[left] = forms.left;
	key->form[right] = forms.right;
	key->collation = collation;
	key->stream_is_left = stream_is_left;
	if (key->class == KEY_OPAQUE)
		prepare_function(&key->equal, function, BOOLOID,
						 list_make2(operands[left], operands[right]),
						 collation);
}

/*
 * The same for an operator that equality_is_hashable() accepts, to be hashed.
 */
void
key_init(Key *key, Oid equality, Oid collation, Expr *const *operands,
		 bool stream_is_left)
{
	Side left = stream_is_left ? STREAM : BUILD;
	Side right = stream_is_left ? BUILD : STREAM;
	Oid hash[NUM_SIDES];

	key_init_unhashed(key, equality, collation, operands, stream_is_left);
	if (key->class != KEY_OPAQUE)
		return;

	/* On 15, the long hash of a nondeterministic char(n) counts the padding. */
	key->hash_is_extended =
		(!OidIsValid(collation) || get_collation_isdeterministic(collation)) &&
		find_extended_hash(equality, &hash[left]);
	if (key->hash_is_extended)
		hash[right] = hash[left];
	else if (!get_op_hash_functions(equality, &hash[left], &hash[right]))
		elog(ERROR, "could not find hash function for hash operator %u",
			 equality);

	for (int side = 0; side < NUM_SIDES; side++)
		prepare_hash_call(key, side, hash[side], operands[side]);
}

/*
 * Add a value that is not NULL to a hash.  For an opaque key, this and
 * key_values_equal() may leak memory in the current context.
 */
uint64
key_absorb(Key *key, Side side, uint64 state, Datum value)
{
	KeyBytes bytes;

	switch (key->class)
	{
		case KEY_INTEGER:
		case KEY_FLOAT:
			return hash_absorb(state, datum_to_long(key->form[side], value));
		case KEY_BYTES:
			bytes = key_bytes(key->form[side], value);
			state = hash_absorb_bytes(state, bytes.data, bytes.length);
			key_bytes_release(bytes);
			return state;
		case KEY_NUMERIC:
			return hash_absorb_numeric(state, value);
		default:
			return hash_absorb(
				state, key->hash_is_extended
						   ? DatumGetUInt64(FunctionCall2Coll(
								 &key->hash[side], key->collation, value,
								 UInt64GetDatum(0)))
						   : DatumGetUInt32(FunctionCall1Coll(
								 &key->hash[side], key->collation, value)));
	}
}

/*
 * Are two values equal?  Neither may be NULL, and the key must be of KEY_BYTES
 * or a later class.
 */
bool
key_values_equal(Key *key, Datum stream, Datum build)
{
	LOCAL_FCINFO(fcinfo, 2);

	Assert(key->class >= KEY_BYTES);
	if (key->class == KEY_BYTES)
		return bytes_are_equal(key->form[STREAM], stream, key->form[BUILD],
							   build);
	if (key->class == KEY_NUMERIC)
		return numerics_equal(stream, build);
	InitFunctionCallInfoData(*fcinfo, &key->equal, 2, key->collation, NULL,
							 NULL);
	fcinfo->args[0] = (NullableDatum){key->stream_is_left ? stream : build};
	fcinfo->args[1] = (NullableDatum){key->stream_is_left ? build : stream};
	return DatumGetBool(FunctionCallInvoke(fcinfo)) && !fcinfo->isnull;
}
