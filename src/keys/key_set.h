/*
 * key_set.h
 *	  A join's keys, and their reduction to one 64-bit word a row.
 */
#ifndef HASHREL_KEY_SET_H
#define HASHREL_KEY_SET_H

#include "base/join_kind.h"
#include "keys/key.h"
#include "keys/key_form.h"

/* The bits of a uint16 say which keys of a NOT IN are NULL. */
#define MAX_NULL_AWARE_KEYS 16

typedef enum WordKind
{
	WORD_EXACT,	   /* the word is the one long key */
	WORD_PACKABLE, /* a hash, unless the keys' ranges let them be packed */
	WORD_HASHED	   /* a hash: rows with equal words must be compared */
} WordKind;

typedef struct KeySet
{
	int count;
	Key *keys;
	WordKind word_kind;
	uint64 hash_mask;	   /* all ones, or zero to make all hashes collide */
	MemoryContext scratch; /* for calls of opaque keys' functions */
} KeySet;

#define MAX_PACKED_KEYS 8

/* A packed word has a digit for each key: its distance from "min". */
typedef struct PackedKey
{
	int64 min;
	uint64 span; /* max - min; a null-safe key's NULL is span + 1 */
	uint64 weight;
} PackedKey;

typedef struct KeyPacking
{
	PackedKey keys[MAX_PACKED_KEYS];
	uint64 word_limit; /* all packed words are below this */
} KeyPacking;

extern KeySet *key_set_create(Key *keys, int count, bool collide_hashes);
extern bool key_set_has_opaque(const KeySet *set);

/* "values" is an array with a vector for each key. */
extern int keys_select_matchable(const KeySet *set, const Vector *values,
								 int count, RowIndex *rows);
extern void keys_to_words(const KeySet *set, Side side, const Vector *values,
						  const RowIndex *rows, int count, uint64 *words);
extern int key_select_equal(const KeySet *set, int keyno, const Vector *stream,
							const RowIndex *stream_rows, const Vector *build,
							RowIndex *pairs, int count);

extern bool packing_choose(KeyPacking *packing, const KeySet *set,
						   const int64 *min, const int64 *max);
extern int keys_pack(const KeySet *set, const KeyPacking *packing, Side side,
					 const Vector *values, RowIndex *rows, int count,
					 uint64 *words);
extern bool key_unpack(const KeyPacking *packing, int keyno, uint64 word,
					   int64 *value);

#endif
