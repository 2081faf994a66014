/*
 * group_keys.h
 *	  The keys of a batch of rows, as words that can be hashed and compared.
 */
#ifndef HASHREL_GROUP_KEYS_H
#define HASHREL_GROUP_KEYS_H

#include "agg/layout.h"
#include "agg/spec.h"

typedef struct KeyBatch
{
	const GroupLayout *layout;

	/* Where the keys came from.  Element i of the rest is for rows[i]. */
	Source *source;
	const RowIndex *rows;
	int count;

	WordVector *words; /* one for each key word */
	Vector *values;	   /* one for each key; not valid for integers */
	WordVector hashes; /* once key_batch_hash() has run */

	/* Any other word is zero throughout, unset, and need not be compared. */
	int *used_words;
	int nused;
	bool may_be_doubtful;
} KeyBatch;

extern GroupLayout *layout_for_keys(const KeySpec *keys, int nkeys, int nsets,
									TupleDesc columns, bool collide_hashes);

extern KeyBatch *key_batch_create(const GroupLayout *layout);
extern void key_batch_from_rows(KeyBatch *keys, Source *source,
								const RowIndex *rows, int count);
extern void key_batch_from_groups(KeyBatch *keys, GroupBatch *groups,
								  const RowIndex *rows, int count);
extern void key_batch_hash(KeyBatch *keys);
extern void hash_groups(const GroupLayout *layout, char *const *groups,
						int count, uint64 *hashes);

extern int key_batch_find_doubtful(const KeyBatch *keys, RowIndex *positions);
extern bool key_batch_matches(const KeyBatch *keys, int i, const char *group);

#endif
