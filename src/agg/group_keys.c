/*
 * group_keys.c
 *	  The keys of a batch of rows, as words that can be hashed and compared.
 *
 * Equal keys get equal words, in any process and whatever else has been seen.
 * Narrow integers share a word.  A float or a short string is spelled out in
 * its words, so those decide equality.  A long string, or a value that only
 * its operator can compare, is represented by a hash.  Such a key is
 * "doubtful": equal words must be confirmed against the group's kept value.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "port/pg_bitutils.h"
#include "utils/lsyscache.h"

#include "agg/group_keys.h"
#include "base/hash.h"

/* The top byte of a string's head is its length plus one, or this mark. */
#define TAG_SHIFT 56
#define HASHED_TAG UINT64CONST(0xff)
#define head_is_hash(word) ((word) >> TAG_SHIFT == HASHED_TAG)

#define HEAD_BYTES 7
#define TAIL_BYTES 8

#define coding_may_hash(coding) ((coding) >= CODING_BYTES)

static WordCoding
coding_of_form(KeyForm form)
{
	switch (form)
	{
		case FORM_CHAR:
		case FORM_INT16:
		case FORM_INT32:
		case FORM_INT64:
			return CODING_INTEGER;
		case FORM_FLOAT4:
		case FORM_FLOAT8:
			return CODING_FLOAT;
		case FORM_VARLENA:
		case FORM_BPCHAR:
		case FORM_NAME:
		case FORM_UUID:
			return CODING_BYTES;
		default:
			return CODING_OPAQUE;
	}
}

WordCoding
key_coding(Oid equality, Oid collation)
{
	return coding_of_form(equality_forms(get_opcode(equality), collation).left);
}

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
	Oid function = get_opcode(spec->equality);
	Oid hash_function;
	Oid other_side;

	key->column = spec->column;
	key->collation = spec->collation;
	key->form = equality_forms(function, spec->collation).left;
	key->coding = coding_of_form(key->form);
	if (key->coding == CODING_INTEGER && key->form != FORM_INT64)
	{
		int bits = key->form == FORM_INT32	 ? 32
				   : key->form == FORM_INT16 ? 16
											 : 8;

		key->head = layout_reserve_bits(layout, bits + 1);
		return;
	}
	if (key->coding != CODING_OPAQUE && !is_short_string(attribute))
		key->tail = layout_reserve_bits(layout, 64);
	key->head =
		layout_reserve_bits(layout, coding_may_hash(key->coding) ? 64 : 1);
	if (key->coding != CODING_OPAQUE)
		return;

	if (!get_op_hash_functions(spec->equality, &hash_function, &other_side))
		elog(ERROR, "could not find hash function for hash operator %u",
			 spec->equality);
	fmgr_info(hash_function, &key->hash);
	fmgr_info(function, &key->equal);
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

KeyBatch *
key_batch_create(const GroupLayout *layout)
{
	KeyBatch *keys = palloc(sizeof(KeyBatch));

	keys->layout = layout;
	keys->words = palloc(layout->nwords * sizeof(WordVector));
	keys->values = palloc(layout->nkeys * sizeof(Vector));
	return keys;
}

/* The first key in a word has no shift, and overwrites what was there. */
static pg_attribute_always_inline void
put_bits(uint64 *word, uint64 value, int shift)
{
	*word = shift == 0 ? value : *word | value << shift;
}

static void
code_long(const GroupKey *key, const Vector *vector, int count,
		  WordVector *words)
{
	uint64 *restrict heads = words[key->head.word];
	const bool *isnull = vector->isnull;
	const int shift = key->head.shift;

	if (key->tail.width > 0)
	{
		uint64 *restrict tails = words[key->tail.word];

		form_to_longs(key->form, vector, all_rows, count, (int64 *) tails);
		for (int i = 0; i < count; i++)
			put_bits(&heads[i], !isnull[i], shift);
		for (int i = 0; vector->has_nulls && i < count; i++)
			tails[i] = isnull[i] ? 0 : tails[i];
	}
	else
	{
		const uint64 bias = integer_bias(key->head);
		int64 longs[BATCH_ROWS];

		form_to_longs(key->form, vector, all_rows, count, longs);
		for (int i = 0; i < count; i++)
			put_bits(&heads[i], isnull[i] ? 0 : longs[i] + bias, shift);
	}
}

/* Distinct strings of one length, up to HEAD_BYTES, give distinct results. */
static inline uint64
spell_short(const char *data, uint32 length)
{
	const uint8 *end = (const uint8 *) data + length;

	if (length >= sizeof(uint32))
		return (uint64) (end[-3] << 16 | end[-2] << 8 | end[-1]) << 32 |
			   load_uint32(data);
	if (length > 0)
		return (uint8) data[0] << 16 | (uint8) data[length / 2] << 8 | end[-1];
	return 0;
}

static inline uint64
hashed_head(uint64 hash)
{
	return hash | HASHED_TAG << TAG_SHIFT;
}

static pg_attribute_always_inline void
code_bytes_as(KeyForm form, const GroupKey *key, const Vector *vector,
			  int count, uint64 hash_mask, WordVector *words)
{
	uint64 *heads = words[key->head.word];
	uint64 *tails = key->tail.width > 0 ? words[key->tail.word] : NULL;

	for (int i = 0; i < count; i++)
	{
		uint64 head = 0;
		uint64 tail = 0;

		if (!vector->isnull[i])
		{
			KeyBytes bytes = key_bytes(form, vector->values[i]);

			head = (uint64) (bytes.length + 1) << TAG_SHIFT;
			if (bytes.length <= HEAD_BYTES)
				head |= spell_short(bytes.data, bytes.length);
			else if (tails != NULL && bytes.length <= HEAD_BYTES + TAIL_BYTES)
			{
				head |= spell_short(bytes.data, HEAD_BYTES);
				tail = load_word(bytes.data + bytes.length - TAIL_BYTES);
			}
			else
				head = hashed_head(
					hash_absorb_bytes(0, bytes.data, bytes.length) & hash_mask);
			key_bytes_release(bytes);
		}
		heads[i] = head;
		if (tails != NULL)
			tails[i] = tail;
	}
}

static void
code_bytes(const GroupKey *key, const Vector *vector, int count,
		   uint64 hash_mask, WordVector *words)
{
	if (key->form == FORM_VARLENA)
		code_bytes_as(FORM_VARLENA, key, vector, count, hash_mask, words);
	else if (key->form == FORM_BPCHAR)
		code_bytes_as(FORM_BPCHAR, key, vector, count, hash_mask, words);
	else
		code_bytes_as(key->form, key, vector, count, hash_mask, words);
}

static void
code_opaque(GroupKey *key, const Vector *vector, int count, uint64 hash_mask,
			WordVector *words)
{
	uint64 *heads = words[key->head.word];

	for (int i = 0; i < count; i++)
	{
		heads[i] = 0;
		if (!vector->isnull[i])
			heads[i] = hashed_head(
				DatumGetUInt32(FunctionCall1Coll(&key->hash, key->collation,
												 vector->values[i])) &
				hash_mask);
	}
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
	if (layout->set_number.width > 0)
		memset(keys->words[layout->set_number.word], 0, count * sizeof(uint64));
	for (int k = 0; k < layout->nkeys; k++)
	{
		GroupKey *key = &layout->keys[k];
		Vector *vector = &keys->values[k];

		source_read(source, key->column, rows, count, vector);
		if (key->coding == CODING_BYTES)
			code_bytes(key, vector, count, layout->hash_mask, keys->words);
		else if (key->coding == CODING_OPAQUE)
			code_opaque(key, vector, count, layout->hash_mask, keys->words);
		else
			code_long(key, vector, count, keys->words);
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
	for (int w = 0; w < layout->nwords; w++)
		for (int i = 0; i < count; i++)
			keys->words[w][i] = ((const uint64 *) groups->groups[rows[i]])[w];
	for (int k = 0; k < layout->nkeys; k++)
		if (layout->keys[k].coding != CODING_INTEGER)
			source_read(keys->source, layout->keys[k].column, rows, count,
						&keys->values[k]);
}

void
key_batch_hash(KeyBatch *keys)
{
	const uint64 multiplier = HASH_ODD_2 & keys->layout->hash_mask;
	const int last = keys->layout->nwords - 1;
	const int count = keys->count;
	uint64 *restrict hashes = keys->hashes;

	Assert(last >= 0);
	for (int w = 0; w <= last; w++)
	{
		const uint64 *restrict words = keys->words[w];
		const uint64 factor = w == last ? multiplier : 1;

		if (w == 0)
			for (int i = 0; i < count; i++)
				hashes[i] = hash_absorb(0, words[i]) * factor;
		else
			for (int i = 0; i < count; i++)
				hashes[i] = hash_absorb(hashes[i], words[i]) * factor;
	}
}

/* The hashes that key_batch_hash() gave the groups' rows. */
void
hash_groups(const GroupLayout *layout, char *const *groups, int count,
			uint64 *hashes)
{
	const uint64 multiplier = HASH_ODD_2 & layout->hash_mask;
	const int nwords = layout->nwords;

	for (int i = 0; i < count; i++)
	{
		uint64 hash = 0;

		for (int w = 0; w < nwords; w++)
			hash = hash_absorb(hash, ((const uint64 *) groups[i])[w]);
		hashes[i] = hash * multiplier;
	}
}

/* List the positions that have a doubtful key, and return how many. */
int
key_batch_find_doubtful(const KeyBatch *keys, RowIndex *positions)
{
	const GroupLayout *layout = keys->layout;
	bool doubtful[BATCH_ROWS];
	bool any = false;
	int count = 0;

	for (int k = 0; k < layout->nkeys; k++)
	{
		const uint64 *heads = keys->words[layout->keys[k].head.word];

		if (!coding_may_hash(layout->keys[k].coding))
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

static bool
values_are_equal(GroupKey *key, Datum a, Datum b)
{
	KeyBytes left;
	KeyBytes right;
	bool equal;

	if (key->coding == CODING_OPAQUE)
		return DatumGetBool(
			FunctionCall2Coll(&key->equal, key->collation, a, b));
	left = key_bytes(key->form, a);
	right = key_bytes(key->form, b);
	equal = key_bytes_equal(left, right);
	key_bytes_release(left);
	key_bytes_release(right);
	return equal;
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
		if (coding_may_hash(key->coding) &&
			head_is_hash(keys->words[key->head.word][i]) &&
			!values_are_equal(key, keys->values[kept->key].values[i],
							  GROUP_FIELD(const Datum, group, kept->offset)))
			return false;
	}
	return true;
}
