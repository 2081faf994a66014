/*
 * numeric_key.h
 *	  Hashing numerics and testing them for equality, without decoding them.
 *
 * Equal numerics have the same sign, weight and digits.  They may differ only
 * in their display scale and in the format of their header.  So unlike a scaled
 * integer, this form exists for every value, NaN included.
 */
#ifndef HASHREL_NUMERIC_KEY_H
#define HASHREL_NUMERIC_KEY_H

#include "base/hash.h"
#include "base/numeric_layout.h"
#include "keys/key_form.h"

typedef struct NumericKey
{
	uint32 sign_and_weight;
	KeyBytes digits; /* to be released */
} NumericKey;

static pg_attribute_always_inline NumericKey
numeric_key(Datum value)
{
	NumericKey key = {0, key_bytes(FORM_VARLENA, value)};
	uint32 header = numeric_word(key.digits.data, 0);
	uint32 skipped = sizeof(uint16);

	if (likely((header & HEADER_FORMAT) == FORMAT_SHORT))
		key.sign_and_weight = (uint16) short_weight(header) |
							  (header & SHORT_NEGATIVE ? 1 << 16 : 0);
	else if ((header & HEADER_FORMAT) == FORMAT_SPECIAL)
	{
		/* An upgraded cluster's NaN may have a weight, which means nothing. */
		key.sign_and_weight = (header & SPECIAL_KIND) << 16;
		skipped = key.digits.length;
	}
	else
	{
		key.sign_and_weight = numeric_word(key.digits.data, 1) |
							  (header & FORMAT_LONG_NEGATIVE ? 1 << 16 : 0);
		skipped += sizeof(uint16);
	}
	key.digits.data += skipped;
	key.digits.length -= skipped;
	return key;
}

static inline uint64
hash_absorb_numeric(uint64 state, Datum value)
{
	NumericKey key = numeric_key(value);

	state = hash_absorb_bytes(hash_absorb(state, key.sign_and_weight),
							  key.digits.data, key.digits.length);
	key_bytes_release(key.digits);
	return state;
}

static inline bool
numerics_equal(Datum a, Datum b)
{
	NumericKey a_key = numeric_key(a);
	NumericKey b_key = numeric_key(b);
	bool equal = a_key.sign_and_weight == b_key.sign_and_weight &&
				 key_bytes_equal(a_key.digits, b_key.digits);

	key_bytes_release(a_key.digits);
	key_bytes_release(b_key.digits);
	return equal;
}

#endif
