/*
 * key.h
 *	  Hashing and comparing the values of one equality, for every kind of node.
 *
 * A node describes each of its keys by a Key.  On top of that, key_set.c makes
 * one word of a join's keys, and key_words.c words that tell a group's keys
 * apart.  order_key.c makes words that keep their order.
 */
#ifndef HASHREL_KEY_H
#define HASHREL_KEY_H

#include "fmgr.h"
#include "nodes/primnodes.h"

#include "base/join_kind.h"
#include "keys/key_form.h"

/* One column to group by. */
typedef struct KeySpec
{
	int column;
	Oid equality;
	Oid collation;
	Oid ordering; /* a btree operator that goes with those, if one is needed */
} KeySpec;

/* What we need to tell whether two values are equal. */
typedef enum KeyClass
{
	KEY_INTEGER,
	KEY_FLOAT,
	KEY_BYTES,
	KEY_NUMERIC, /* see numeric_key.h */
	KEY_OPAQUE	 /* the operator's own functions */
} KeyClass;

/* What a NULL in a key matches. */
typedef enum NullRule
{
	NULL_MATCHES_NOTHING, /* = */
	NULL_MATCHES_NULL,	  /* IS NOT DISTINCT FROM */
	NULL_MATCHES_ANYTHING /* NOT IN; the relation treats it as NOTHING */
} NullRule;

/* The BUILD side's values are the stored ones, and the STREAM's are sought. */
typedef struct Key
{
	KeyClass class;
	KeyForm form[NUM_SIDES];
	NullRule null_rule;

	/* For KEY_OPAQUE. */
	Oid collation;
	bool stream_is_left;
	bool hash_is_extended;
	FmgrInfo hash[NUM_SIDES];
	FmgrInfo equal;
} Key;

extern KeyClass key_class(Oid equality, Oid collation);
extern void key_init(Key *key, Oid equality, Oid collation,
					 Expr *const *operands, bool stream_is_left);
extern void key_init_unhashed(Key *key, Oid equality, Oid collation,
							  Expr *const *operands, bool stream_is_left);
extern uint64 key_absorb(Key *key, Side side, uint64 state, Datum value);
extern bool key_values_equal(Key *key, Datum stream, Datum build);

static pg_attribute_always_inline bool
bytes_are_equal(KeyForm a_form, Datum a, KeyForm b_form, Datum b)
{
	KeyBytes a_bytes = key_bytes(a_form, a);
	KeyBytes b_bytes = key_bytes(b_form, b);
	bool equal = key_bytes_equal(a_bytes, b_bytes);

	key_bytes_release(a_bytes);
	key_bytes_release(b_bytes);
	return equal;
}

#endif
