/*
 * index.h
 *	  The steps from word to key index, shared by sealing and lookup.
 */
#ifndef HASHREL_INDEX_H
#define HASHREL_INDEX_H

#include "base/bitset.h"
#include "relation/relation.h"

#define SLOT_WORD_BYTES sizeof(uint64)
#define BLOOM_KEYS_PER_WORD 6

/* A dense key's rank; without gaps between the keys there are no "ranks". */
static inline uint32
dense_rank(const uint64 *bitmap, const uint32 *ranks, uint64 distance)
{
	if (ranks == NULL)
		return distance;
	return ranks[distance / 64] +
		   count_bits(bitmap[distance / 64] & (BITSET_MASK(distance) - 1));
}

/* A copy of what a walk over the slots needs, to be kept in registers. */
typedef struct SlotTable
{
	const char *slots;
	Size width;
	uint32 nslots;
	uint64 vacant;
	uint64 hash_mask;
} SlotTable;

static inline SlotTable
slot_table(const HashedRelation *relation, const char *slots,
		   const KeySet *keys)
{
	return (SlotTable){slots, relation->slot_width, relation->nslots,
					   relation->vacant, keys->hash_mask};
}

static inline bool
slot_is_free(SlotTable table, uint32 slot)
{
	return load_word(table.slots + slot * table.width) == 0;
}

/* Find where the search for each word begins, and start those lines loading. */
static inline void
slots_prefetch(SlotTable table, const uint64 *words, int count, uint32 *slots)
{
	for (int i = 0; i < count; i++)
	{
		uint32 slot =
			hash_reduce(hash_spread(words[i]) & table.hash_mask, table.nslots);

		slots[i] = slot;
		prefetch(table.slots + slot * table.width);
		prefetch(table.slots + (slot + 1) * table.width - 1);
	}
}

/* The slot at or after "slot" that holds the word or is free. */
static inline uint32
slot_search(SlotTable table, uint64 word, uint32 slot)
{
	for (;;)
	{
		uint64 stored = load_word(table.slots + slot * table.width);

		if (stored == (word ^ table.vacant) || stored == 0)
			return slot;
		if (++slot == table.nslots)
			slot = 0;
	}
}

/* A word sets three bits, all in one word of the Bloom filter. */
static inline uint64
bloom_bits(uint64 hash)
{
	return BITSET_MASK(hash >> 14) | BITSET_MASK(hash >> 20) |
		   BITSET_MASK(hash >> 26);
}

#endif
