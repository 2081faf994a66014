/*
 * key_words.c
 *	  Turning the values of one key into words.
 *
 * Equal values get equal words, in any process and whatever else has been seen.
 * Narrow integers share a word.  A float, a short string or a short numeric is
 * spelled out in its words, so those decide equality.  Anything else is
 * represented by a hash.
 */
#include "postgres.h"

#include "base/hash.h"
#include "keys/key_words.h"
#include "keys/numeric_key.h"

#define TAIL_BYTES 8

/* A numeric's head has room for its sign, a short weight and so many digits. */
#define HEAD_DIGITS 3
#define MAX_HEAD_WEIGHT 63

/* The first key in a word has no shift, and overwrites what was there. */
static pg_attribute_always_inline void
put_bits(uint64 *word, uint64 value, int shift)
{
	*word = shift == 0 ? value : *word | value << shift;
}

static pg_attribute_always_inline uint64
not_null_mask(const Vector *vector, int i)
{
	return (uint64) ((const uint8 *) vector->isnull)[i] - 1;
}

VECTORIZED static void
code_narrow(KeyBits head, const Vector *vector, int count,
			uint64 *restrict heads)
{
	const uint64 bias = integer_bias(head);

	if (vector->type == VECTOR_INT32)
		for (int i = 0; i < count; i++)
			put_bits(&heads[i],
					 (vector->int32s[i] + bias) & not_null_mask(vector, i),
					 head.shift);
	else
		for (int i = 0; i < count; i++)
		{
			int64 value = vector->type == VECTOR_INT16
							  ? vector->int16s[i]
							  : DatumGetUInt8(vector->values[i]);

			put_bits(&heads[i], (value + bias) & not_null_mask(vector, i),
					 head.shift);
		}
}

/* The head is one bit, which tells NULL from zero. */
VECTORIZED static void
code_wide(KeyBits head, const Vector *vector, const int64 *longs, int count,
		  uint64 *restrict heads, uint64 *restrict tails)
{
	for (int i = 0; i < count; i++)
	{
		put_bits(&heads[i], not_null_mask(vector, i) & 1, head.shift);
		tails[i] = longs[i] & not_null_mask(vector, i);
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
hashed_head(uint64 hash, uint64 hash_mask)
{
	return (hash & hash_mask) | HASHED_TAG << TAG_SHIFT;
}

/* Most strings have a one-byte header, and are not worth any further test. */
static pg_attribute_always_inline KeyBytes
quick_bytes(KeyForm form, Datum value)
{
	const char *varlena = DatumGetPointer(value);

	if (form == FORM_VARLENA &&
		likely(VARATT_IS_1B(varlena) && !VARATT_IS_1B_E(varlena)))
		return (KeyBytes){VARDATA_1B(varlena),
						  VARSIZE_1B(varlena) - VARHDRSZ_SHORT};
	return key_bytes(form, value);
}

/* The tag of a string that is spelled out is its length plus one. */
static pg_attribute_always_inline WordUse
code_bytes(KeyForm form, const Vector *vector, int count, uint64 hash_mask,
		   uint64 *heads, uint64 *tails, bool has_tail)
{
	WordUse use = {0};

	for (int i = 0; i < count; i++)
	{
		KeyBytes bytes;
		uint64 tag;

		if (unlikely(vector->isnull[i]))
		{
			heads[i] = 0;
			continue;
		}
		bytes = quick_bytes(form, vector->values[i]);
		tag = (uint64) (bytes.length + 1) << TAG_SHIFT;
		if (bytes.length <= HEAD_BYTES)
			heads[i] = tag | spell_short(bytes.data, bytes.length);
		else if (has_tail && bytes.length <= HEAD_BYTES + TAIL_BYTES)
		{
			if (!use.tail)
				memset(tails, 0, count * sizeof(uint64));
			use.tail = true;
			heads[i] = tag | spell_short(bytes.data, HEAD_BYTES);
			tails[i] = load_word(bytes.data + bytes.length - TAIL_BYTES);
		}
		else
		{
			use.hash = true;
			heads[i] = hashed_head(
				hash_absorb_bytes(0, bytes.data, bytes.length), hash_mask);
		}
		key_bytes_release(bytes);
	}
	return use;
}

/* A short numeric is spelled out: its sign, its weight and its digits. */
static inline uint64
numeric_head(const NumericKey *numeric, uint64 hash_mask)
{
	const KeyBytes digits = numeric->digits;
	const uint32 ndigits = digits.length / sizeof(uint16);
	const int weight = (int16) numeric->sign_and_weight;
	uint64 head;

	/* Zero, NaN or an infinity. */
	if (ndigits == 0)
		return UINT64CONST(1) << TAG_SHIFT | numeric->sign_and_weight;
	if (ndigits > HEAD_DIGITS || abs(weight) > MAX_HEAD_WEIGHT)
		return hashed_head(hash_absorb_bytes(numeric->sign_and_weight,
											 digits.data, digits.length),
						   hash_mask);
	head = (weight + MAX_HEAD_WEIGHT) * 2 + (numeric->sign_and_weight >> 16);
	for (uint32 d = 0; d < HEAD_DIGITS; d++)
		head = head << 16 | (d < ndigits ? numeric_word(digits.data, d) : 0);
	return UINT64CONST(2) << TAG_SHIFT | head;
}

static WordUse
code_numerics(const Vector *vector, int count, uint64 hash_mask, uint64 *heads)
{
	WordUse use = {0};

	for (int i = 0; i < count; i++)
	{
		NumericKey numeric;

		heads[i] = 0;
		if (vector->isnull[i])
			continue;
		numeric = numeric_key(vector->values[i]);
		heads[i] = numeric_head(&numeric, hash_mask);
		use.hash |= head_is_hash(heads[i]);
		key_bytes_release(numeric.digits);
	}
	return use;
}

static WordUse
code_opaque(GroupKey *key, const Vector *vector, int count, uint64 hash_mask,
			uint64 *heads)
{
	for (int i = 0; i < count; i++)
	{
		heads[i] = 0;
		if (!vector->isnull[i])
			heads[i] = hashed_head(
				key_absorb(&key->key, BUILD, 0, vector->values[i]), hash_mask);
	}
	return (WordUse){.hash = true};
}

/*
 * Set the key's bits for each element of "vector", which must be of the key's
 * own VectorType.  A tail that is not used stands for zeros, but is not set.
 * This may leak memory in the current context.
 */
WordUse
key_to_words(GroupKey *key, const Vector *vector, int count, uint64 hash_mask,
			 WordVector *words)
{
	uint64 *heads = words[key->head.word];
	uint64 *tails = words[key->tail.word];
	bool has_tail = key->tail.width > 0;
	int64 longs[BATCH_ROWS];

	Assert(vector->type == key->type);
	switch (key->key.class)
	{
		case KEY_INTEGER:
			if (!has_tail)
				code_narrow(key->head, vector, count, heads);
			else
				code_wide(key->head, vector, vector->int64s, count, heads,
						  tails);
			return (WordUse){.tail = has_tail};
		case KEY_FLOAT:
			form_to_longs(key->key.form[BUILD], vector, all_rows, count, longs);
			code_wide(key->head, vector, longs, count, heads, tails);
			return (WordUse){.tail = true};
		case KEY_BYTES:
			if (key->key.form[BUILD] == FORM_VARLENA)
				return code_bytes(FORM_VARLENA, vector, count, hash_mask, heads,
								  tails, has_tail);
			return code_bytes(key->key.form[BUILD], vector, count, hash_mask,
							  heads, tails, has_tail);
		case KEY_NUMERIC:
			return code_numerics(vector, count, hash_mask, heads);
		default:
			return code_opaque(key, vector, count, hash_mask, heads);
	}
}
