/*
 * bitset.h
 *	  Fixed-size sets of row numbers, as arrays of 64-bit words.
 */
#ifndef HASHREL_BITSET_H
#define HASHREL_BITSET_H

#include "port/pg_bitutils.h"

#define BITSET_WORDS(nbits) ((Size) (nbits) / 64 + 1)
#define BITSET_BYTES(nbits) (BITSET_WORDS(nbits) * sizeof(uint64))
#define BITSET_MASK(bit) (UINT64CONST(1) << ((bit) % 64))

static inline bool
bitset_test(const uint64 *bits, uint64 bit)
{
	return (bits[bit / 64] >> (bit % 64)) & 1;
}

static inline void
bitset_add(uint64 *bits, uint64 bit)
{
	bits[bit / 64] |= BITSET_MASK(bit);
}

/* The first bit in [from, end) that equals "value", or else "end". */
static inline uint64
bitset_find(const uint64 *bits, bool value, uint64 from, uint64 end)
{
	while (from < end)
	{
		uint64 word = value ? bits[from / 64] : ~bits[from / 64];

		word >>= from % 64;
		if (word != 0)
			return Min(from + pg_rightmost_one_pos64(word), end);
		from = (from / 64 + 1) * 64;
	}
	return end;
}

/* pg_popcount64() is an indirect call on x86, too slow for a probe loop. */
static inline uint32
count_bits(uint64 word)
{
	word -= (word >> 1) & UINT64CONST(0x5555555555555555);
	word = (word & UINT64CONST(0x3333333333333333)) +
		   ((word >> 2) & UINT64CONST(0x3333333333333333));
	word = (word + (word >> 4)) & UINT64CONST(0x0f0f0f0f0f0f0f0f);
	return (word * UINT64CONST(0x0101010101010101)) >> 56;
}

#endif
