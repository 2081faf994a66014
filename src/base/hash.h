/*
 * hash.h
 *	  Hash functions for key words and key bytes.
 *
 * Their results live no longer than a query, so they may change freely.
 */
#ifndef HASHREL_HASH_H
#define HASHREL_HASH_H

#define HASH_ODD_1 UINT64CONST(0x9e3779b97f4a7c15)
#define HASH_ODD_2 UINT64CONST(0xd6e8feb86659fd93)

/* Absorb one word.  For a given state, distinct words give distinct results. */
static inline uint64
hash_absorb(uint64 state, uint64 word)
{
	state = (state ^ word) * HASH_ODD_1;
	return state ^ (state >> 32);
}

/* Spread a word so that the high bits of the result depend on all of it. */
static inline uint64
hash_spread(uint64 word)
{
	return hash_absorb(0, word) * HASH_ODD_2;
}

/* Map a spread hash to [0, size) without dividing. */
static inline uint32
hash_reduce(uint64 hash, uint32 size)
{
	return ((hash >> 32) * size) >> 32;
}

static inline uint64
load_word(const char *address)
{
	uint64 word;

	memcpy(&word, address, sizeof(word));
	return word;
}

static inline uint32
load_uint32(const char *address)
{
	uint32 value;

	memcpy(&value, address, sizeof(value));
	return value;
}

static inline void
store_uint32(char *address, uint32 value)
{
	memcpy(address, &value, sizeof(value));
}

/* The last load overlaps the one before, so that no byte loop is needed. */
static inline uint64
hash_absorb_bytes(uint64 state, const char *data, uint32 length)
{
	const char *end = data + length;
	uint64 tail = 0;

	state += length * HASH_ODD_2;
	if (length >= 8)
	{
		for (; end - data > 8; data += 8)
			state = hash_absorb(state, load_word(data));
		tail = load_word(end - 8);
	}
	else if (length >= 4)
		tail = (uint64) load_uint32(data) << 32 | load_uint32(end - 4);
	else if (length > 0)
		tail = (uint8) data[0] << 16 | (uint8) data[length / 2] << 8 |
			   (uint8) end[-1];
	return hash_absorb(state, tail);
}

#endif
