/*
 * key_set.c
 *	  A join's keys, and their reduction to one 64-bit word a row.
 *
 * Every relation is an index on words.  A single long key is its own word.
 * Several long keys are packed into one if their observed ranges allow it.
 * Anything else is hashed, and rows with equal words are then compared key by
 * key.  All of it works a column at a time.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/memutils.h"

#include "base/hash.h"
#include "keys/key_set.h"
#include "keys/numeric_key.h"

/* Stands for the NULL of a null-safe key in a hash. */
#define NULL_WORD HASH_ODD_2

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
		set->word_kind = WORD_HASHED;
	else if (count == 1 && keys[0].null_rule != NULL_MATCHES_NULL)
		set->word_kind = WORD_EXACT;
	else
		set->word_kind = WORD_PACKABLE;
	if (key_set_has_opaque(set))
		set->scratch = AllocSetContextCreate(
			CurrentMemoryContext, "hashrel key calls", ALLOCSET_DEFAULT_SIZES);
	return set;
}

/* Does any key need its type's own functions? */
bool
key_set_has_opaque(const KeySet *set)
{
	for (int k = 0; k < set->count; k++)
		if (set->keys[k].class == KEY_OPAQUE)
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
	else if (key->class == KEY_NUMERIC)
	{
		for (int i = 0; i < count; i++)
			words[i] =
				vector->isnull[rows[i]]
					? hash_absorb(words[i], NULL_WORD)
					: hash_absorb_numeric(words[i], vector->values[rows[i]]);
	}
	else
	{
		MemoryContext caller = MemoryContextSwitchTo(set->scratch);

		for (int i = 0; i < count; i++)
		{
			words[i] =
				vector->isnull[rows[i]]
					? hash_absorb(words[i], NULL_WORD)
					: key_absorb(key, side, words[i], vector->values[rows[i]]);
			MemoryContextReset(set->scratch);
		}
		MemoryContextSwitchTo(caller);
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
	if (set->word_kind == WORD_EXACT)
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
	MemoryContext caller = MemoryContextSwitchTo(set->scratch);
	bool equal = key_values_equal(key, stream, build);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(set->scratch);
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
			equal = bytes_are_equal(FORM_UUID, a, FORM_UUID, b);
		else if (form_is_long(build_form))
			equal = stream_longs[i] == build_longs[i];
		else if (key->class == KEY_NUMERIC)
			equal = numerics_equal(a, b);
		else if (build_form == FORM_OPAQUE)
			equal = opaque_equal(set, key, a, b);
		else
			equal = bytes_are_equal(stream_form, a, build_form, b);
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
