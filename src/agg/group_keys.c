/*
 * group_keys.c
 *	  The keys of a batch of rows, as words that can be hashed and compared.
 *
 * key_words.c makes the words.  A key that is represented by its hash is
 * "doubtful": equal words must be confirmed against the group's kept value.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "port/pg_bitutils.h"

#include "agg/group_keys.h"
#include "base/hash.h"

/* Will a column's strings usually fit in the head alone? */
static bool
is_short_string(Form_pg_attribute attribute)
{
	return (attribute->atttypid == BPCHAROID ||
			attribute->atttypid == VARCHAROID) &&
		   attribute->atttypmod >= 0 &&
		   attribute->atttypmod <= VARHDRSZ + HEAD_BYTES;
}

static void
lay_out_key(GroupLayout *layout, GroupKey *key, const KeySpec *spec,
			Form_pg_attribute attribute)
{
	Expr *column =
		(Expr *) makeVar(INDEX_VAR, attribute->attnum, attribute->atttypid,
						 attribute->atttypmod, spec->collation, 0);
	KeyForm form;

	key->column = spec->column;
	key_init(&key->key, spec->equality, spec->collation,
			 (Expr *[]){column, column}, true);
	form = key->key.form[BUILD];
	if (key->key.class == KEY_INTEGER)
		key->type = form == FORM_INT64	 ? VECTOR_INT64
					: form == FORM_INT32 ? VECTOR_INT32
					: form == FORM_INT16 ? VECTOR_INT16
										 : VECTOR_DATUM;
	if (key->key.class == KEY_INTEGER && form != FORM_INT64)
	{
		key->head = layout_reserve_bits(layout, form == FORM_INT32 ? 33 : 17);
		return;
	}
	if (key->key.class <= KEY_BYTES && !is_short_string(attribute))
		key->tail = layout_reserve_bits(layout, 64);
	key->head =
		layout_reserve_bits(layout, class_may_hash(key->key.class) ? 64 : 1);
}

/* Begin a layout, with the keys and a number for one of "nsets" sets. */
GroupLayout *
layout_for_keys(const KeySpec *keys, int nkeys, int nsets, TupleDesc columns,
				bool collide_hashes)
{
	GroupLayout *layout = palloc0(sizeof(GroupLayout));

	layout->nkeys = nkeys;
	layout->keys = palloc0(nkeys * sizeof(GroupKey));
	layout->hash_mask = collide_hashes ? 0 : PG_UINT64_MAX;
	for (int k = 0; k < nkeys; k++)
		lay_out_key(layout, &layout->keys[k], &keys[k],
					TupleDescAttr(columns, keys[k].column));
	if (nsets > 1)
		layout->set_number =
			layout_reserve_bits(layout, pg_ceil_log2_32(nsets));
	for (int k = 0; k < nkeys; k++)
		layout_keep_column(layout, columns, keys[k].column);

	/* Groups must have distinct addresses, even if they hold nothing else. */
	if (layout->size == 0)
		layout_reserve(layout, sizeof(bool));
	return layout;
}

/* Room for one batch's keys.  The layout must outlive it. */
KeyBatch *
key_batch_create(const GroupLayout *layout)
{
	KeyBatch *keys = palloc(sizeof(KeyBatch));

	keys->layout = layout;
	keys->words = palloc(layout->nwords * sizeof(WordVector));
	keys->values = palloc(layout->nkeys * sizeof(Vector));
	keys->used_words = palloc(layout->nwords * sizeof(int));
	return keys;
}

static void
use_word(KeyBatch *keys, KeyBits bits)
{
	/* Only one field of a word has no shift. */
	if (bits.width > 0 && bits.shift == 0)
		keys->used_words[keys->nused++] = bits.word;
}

/* This may leak memory in the current context. */
void
key_batch_from_rows(KeyBatch *keys, Source *source, const RowIndex *rows,
					int count)
{
	const GroupLayout *layout = keys->layout;

	keys->source = source;
	keys->rows = rows;
	keys->count = count;
	keys->nused = 0;
	keys->may_be_doubtful = false;

	/* Rows go only to groups whose set number is zero, so that is not used. */
	for (int k = 0; k < layout->nkeys; k++)
	{
		GroupKey *key = &layout->keys[k];
		WordUse use;

		source_read_typed(source, key->column, rows, count, key->type,
						  &keys->values[k]);
		use = key_to_words(key, &keys->values[k], count, layout->hash_mask,
						   keys->words);
		use_word(keys, key->head);
		if (use.tail)
			use_word(keys, key->tail);
		keys->may_be_doubtful |= use.hash;
	}
}

/* The groups must have the batch's layout. */
void
key_batch_from_groups(KeyBatch *keys, GroupBatch *groups, const RowIndex *rows,
					  int count)
{
	const GroupLayout *layout = keys->layout;

	Assert(groups->layout == layout);
	keys->source = &groups->source;
	keys->rows = rows;
	keys->count = count;
	keys->nused = layout->nwords;
	keys->may_be_doubtful = true;
	for (int w = 0; w < layout->nwords; w++)
	{
		uint64 *restrict words = keys->words[w];

		keys->used_words[w] = w;
		for (int i = 0; i < count; i++)
			words[i] = ((const uint64 *) groups->groups[rows[i]])[w];
	}
	for (int k = 0; k < layout->nkeys; k++)
		if (layout->keys[k].key.class != KEY_INTEGER)
			source_read(keys->source, layout->keys[k].column, rows, count,
						&keys->values[k]);
}

/* A hash is the sum of these, so that a zero word can be left out. */
static inline uint64
hash_term(uint64 word, int position)
{
	word *= HASH_ODD_1 + (uint64) position * 2 * HASH_ODD_2;
	return word ^ word >> 32;
}

/* Fill in keys->hashes from the words that are in use. */
void
key_batch_hash(KeyBatch *keys)
{
	const uint64 multiplier = HASH_ODD_2 & keys->layout->hash_mask;
	const int count = keys->count;
	uint64 *restrict hashes = keys->hashes;

	if (keys->nused % 2 == 0)
		memset(hashes, 0, count * sizeof(uint64));
	else
		for (int i = 0, w = keys->used_words[0]; i < count; i++)
			hashes[i] = hash_term(keys->words[w][i], w) * multiplier;
	for (int u = keys->nused % 2; u < keys->nused; u += 2)
	{
		const int a = keys->used_words[u];
		const int b = keys->used_words[u + 1];
		const uint64 *restrict first = keys->words[a];
		const uint64 *restrict second = keys->words[b];

		for (int i = 0; i < count; i++)
			hashes[i] +=
				(hash_term(first[i], a) + hash_term(second[i], b)) * multiplier;
	}
}

/* The hashes that key_batch_hash() gave the groups' rows. */
void
hash_groups(const GroupLayout *layout, char *const *groups, int count,
			uint64 *hashes)
{
	const uint64 multiplier = HASH_ODD_2 & layout->hash_mask;

	memset(hashes, 0, count * sizeof(uint64));
	for (int w = 0; w < layout->nwords; w++)
		for (int i = 0; i < count; i++)
			hashes[i] +=
				hash_term(((const uint64 *) groups[i])[w], w) * multiplier;
}

/* List the positions that have a doubtful key, and return how many. */
int
key_batch_find_doubtful(const KeyBatch *keys, RowIndex *positions)
{
	const GroupLayout *layout = keys->layout;
	bool doubtful[BATCH_ROWS];
	bool any = false;
	int count = 0;

	for (int k = 0; keys->may_be_doubtful && k < layout->nkeys; k++)
	{
		const uint64 *heads = keys->words[layout->keys[k].head.word];

		if (!class_may_hash(layout->keys[k].key.class))
			continue;
		for (int i = 0; i < keys->count; i++)
		{
			if (likely(!head_is_hash(heads[i])))
				continue;
			if (!any)
				memset(doubtful, false, keys->count);
			doubtful[i] = any = true;
		}
	}
	for (int i = 0; any && i < keys->count; i++)
	{
		positions[count] = i;
		count += doubtful[i];
	}
	return count;
}

/* Does position i belong to a group that has the same words? */
bool
key_batch_matches(const KeyBatch *keys, int i, const char *group)
{
	ListCell *cell;

	/* The keys were the first columns to be kept. */
	foreach(cell, keys->layout->kept)
	{
		const KeptColumn *kept = lfirst(cell);
		GroupKey *key;

		if (kept->key < 0)
			break;
		key = &keys->layout->keys[kept->key];
		if (class_may_hash(key->key.class) &&
			head_is_hash(keys->words[key->head.word][i]) &&
			!key_values_equal(&key->key, keys->values[kept->key].values[i],
							  GROUP_FIELD(const Datum, group, kept->offset)))
			return false;
	}
	return true;
}
