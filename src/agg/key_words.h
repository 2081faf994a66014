/*
 * key_words.h
 *	  Turning the values of one key into words.
 */
#ifndef HASHREL_KEY_WORDS_H
#define HASHREL_KEY_WORDS_H

#include "agg/layout.h"

typedef uint64 WordVector[BATCH_ROWS];

/* A string of up to this many bytes needs no tail. */
#define HEAD_BYTES 7

/* The top byte of a whole-word head says what the rest is. */
#define TAG_SHIFT 56
#define HASHED_TAG UINT64CONST(0xff)
#define head_is_hash(word) ((word) >> TAG_SHIFT == HASHED_TAG)

#define coding_may_hash(coding) ((coding) >= CODING_BYTES)

/* What a batch of one key's values turned out to need. */
typedef struct WordUse
{
	bool tail;
	bool hash;
} WordUse;

extern WordUse key_to_words(GroupKey *key, const Vector *vector, int count,
							uint64 hash_mask, WordVector *words);

#endif
