/*
 * key_words.h
 *	  Turning the values of one key into words.
 */
#ifndef HASHREL_KEY_WORDS_H
#define HASHREL_KEY_WORDS_H

#include "keys/key.h"

typedef uint64 WordVector[BATCH_ROWS];

/* Some bits of one key word. */
typedef struct KeyBits
{
	int word;
	int shift;
	int width;
} KeyBits;

typedef struct GroupKey
{
	Key key;
	int column;
	VectorType type; /* in which it is read */

	/* "head" is zero exactly for NULL.  Only a wide key has a "tail" word. */
	KeyBits head;
	KeyBits tail;
} GroupKey;

/* A string of up to this many bytes needs no tail. */
#define HEAD_BYTES 7

/* The top byte of a whole-word head says what the rest is. */
#define TAG_SHIFT 56
#define HASHED_TAG UINT64CONST(0xff)
#define head_is_hash(word) ((word) >> TAG_SHIFT == HASHED_TAG)

#define class_may_hash(class) ((class) >= KEY_BYTES)

/* What a batch of one key's values turned out to need. */
typedef struct WordUse
{
	bool tail;
	bool hash;
} WordUse;

extern WordUse key_to_words(GroupKey *key, const Vector *vector, int count,
							uint64 hash_mask, WordVector *words);
/* The bias that makes a narrow integer positive, leaving zero for NULL. */
static inline uint64
integer_bias(KeyBits head)
{
	return (UINT64CONST(1) << head.width >> 2) + 1;
}

#endif
