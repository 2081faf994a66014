/*
 * table_index.c
 *	  From a group's key words to its place in the table.
 *
 * The index is an array of 32-bit slots, used in one of two ways.
 *
 * Hashed: open addressing with linear probing, at most half full.  The bits of
 * a slot that the group's number does not need hold some of its hash, so that
 * a probe seldom looks at the wrong group.
 *
 * Dense: while a single integer key stays within as many values as there are
 * slots, the value itself selects the slot, and the last slot is for NULL.
 *
 * The choice is made anew whenever the table grows or is emptied, and when a
 * key falls outside the dense range.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "agg/table.h"
#include "base/hash.h"
#include "store/arena.h"

/* A small table can afford more slots, and so has fewer collisions. */
#define SMALL_TABLE_GROUPS 32768

/* Beyond this size, a lookup prefetches. */
#define CACHED_BYTES (512 * 1024)

static uint32
slots_for(uint32 capacity)
{
	return 2 * (capacity + Min(capacity, SMALL_TABLE_GROUPS));
}

/* The size of a hashed index for so many groups. */
Size
index_bytes_for(uint32 capacity)
{
	return slots_for(capacity) * sizeof(uint32);
}

/* Returns the key that a dense index could go by, or NULL. */
static const GroupKey *
dense_key(const GroupLayout *layout)
{
	if (layout->nkeys != 1 || layout->keys[0].key.class != KEY_INTEGER ||
		layout->set_number.width > 0 || layout->hash_mask == 0)
		return NULL;

	/* Whether it is narrow or wide, its value is in the first word. */
	Assert(layout->keys[0].tail.word == 0);
	return &layout->keys[0];
}

static inline uint32
dense_slot(const GroupIndex *index, uint64 word, uint64 head)
{
	return head != 0 ? word - index->first_word : index->nslots - 1;
}

typedef struct WordRange
{
	int64 least;
	int64 greatest;
} WordRange;

#define EMPTY_RANGE ((WordRange){PG_INT64_MAX, PG_INT64_MIN})
#define WHOLE_RANGE ((WordRange){PG_INT64_MIN, PG_INT64_MAX})

static inline void
widen_range(WordRange *range, uint64 word, uint64 head)
{
	if (head == 0)
		return;
	range->least = Min(range->least, (int64) word);
	range->greatest = Max(range->greatest, (int64) word);
}

/*
 * Go dense if the groups' keys and those in "range" leave a quarter of the
 * slots to spare.  Half of what is spare lies on either side, so keys that keep
 * moving on cause only a few rebuilds before the table grows or is hashed.
 */
static void
choose_kind(GroupTable *table, WordRange range)
{
	const GroupKey *key = dense_key(table->layout);
	GroupIndex *index = &table->index;
	uint64 span;

	index->dense = key != NULL;
	if (key == NULL)
		return;
	for (uint32 g = 0; g < table->ngroups; g++)
	{
		const uint64 *words = (const uint64 *) table_group(table, g);

		widen_range(&range, words[0], words[key->head.word]);
	}
	if (range.least > range.greatest)
		range = (WordRange){0, 0};
	span = (uint64) range.greatest - (uint64) range.least;
	index->dense = span < index->nslots - index->nslots / 4;
	index->first_word = (uint64) range.least - (index->nslots - 2 - span) / 2;
}

static void
fill_dense(GroupTable *table)
{
	int head = table->layout->keys[0].head.word;

	for (uint32 g = 0; g < table->ngroups; g++)
	{
		const uint64 *words = (const uint64 *) table_group(table, g);

		table->index.slots[dense_slot(&table->index, words[0], words[head])] =
			g + 1;
	}
}

static inline uint32
next_slot(const GroupIndex *index, uint32 slot)
{
	return slot + 1 < index->nslots ? slot + 1 : 0;
}

/* The slot comes from a hash's upper half, so the tag takes the lower. */
static inline uint32
hash_tag(const GroupIndex *index, uint64 hash)
{
	return (uint32) hash & ~index->number_mask;
}

static void
fill_hashed(GroupTable *table)
{
	const GroupIndex index = table->index;
	uint64 hashes[BATCH_ROWS];
	GroupBatch batch;

	for (uint32 first = 0; first < table->ngroups; first += batch.count)
	{
		CHECK_FOR_INTERRUPTS();
		table_list_groups(table, first, &batch);
		hash_groups(table->layout, batch.groups, batch.count, hashes);
		for (int i = 0; i < batch.count; i++)
			prefetch(&index.slots[hash_reduce(hashes[i], index.nslots)]);
		for (int i = 0; i < batch.count; i++)
		{
			uint32 slot = hash_reduce(hashes[i], index.nslots);

			while (index.slots[slot] != 0)
				slot = next_slot(&index, slot);
			index.slots[slot] = hash_tag(&index, hashes[i]) | (first + i + 1);
		}
	}
}

static void
rebuild_for_range(GroupTable *table, WordRange range)
{
	GroupIndex *index = &table->index;

	memset(index->slots, 0, index->nslots * sizeof(uint32));
	choose_kind(table, range);
	if (index->dense)
		fill_dense(table);
	else
		fill_hashed(table);
}

/* Index the table's groups, with slots to suit its capacity. */
void
index_rebuild(GroupTable *table)
{
	GroupIndex *index = &table->index;

	if (index->nslots != slots_for(table->capacity))
	{
		arena_free(table->arena, &index->memory);
		*index = (GroupIndex){0};
		index->slots = arena_resize(table->arena, &index->memory,
									index_bytes_for(table->capacity));
		index->nslots = slots_for(table->capacity);
		index->number_mask = pg_nextpower2_32(table->capacity + 1) - 1;
	}
	rebuild_for_range(table, EMPTY_RANGE);
}

/* Zero the room of the groups from "first" on, and give them their words. */
static void
begin_groups(GroupTable *table, uint32 first, const KeyBatch *keys,
			 const RowIndex *created)
{
	const Size size = table->layout->size;
	const int count = (int) (table->ngroups - first);
	char *start = table_group(table, first);

	memset(start, 0, count * size);
	for (int u = 0; u < keys->nused; u++)
	{
		const int w = keys->used_words[u];
		const uint64 *restrict words = keys->words[w];

		for (int c = 0; c < count; c++)
			((uint64 *) (start + c * size))[w] = words[created[c]];
	}
}

VECTORIZED static bool
fits_dense(const GroupIndex *index, const uint64 *words, const uint64 *heads,
		   int count)
{
	uint64 outside = 0;

	for (int i = 0; i < count; i++)
		outside |= (heads[i] != 0) &
				   (words[i] - index->first_word >= index->nslots - 1);
	return outside == 0;
}

static int
find_dense(GroupTable *table, const KeyBatch *keys, bool insert, char **groups,
		   RowIndex *created)
{
	const GroupIndex index = table->index;
	const uint64 *words = keys->words[0];
	const uint64 *heads = keys->words[table->layout->keys[0].head.word];
	const Size size = table->layout->size;
	const int count = keys->count;
	const uint32 first = table->ngroups;
	char *const start = table->groups;
	int ncreated = 0;

	if (index.nslots * sizeof(uint32) > CACHED_BYTES)
		for (int i = 0; i < count; i++)
			prefetch(&index.slots[dense_slot(&index, words[i], heads[i])]);
	for (int i = 0; i < count; i++)
	{
		uint32 *slot = &index.slots[dense_slot(&index, words[i], heads[i])];

		if (*slot == 0)
		{
			groups[i] = NULL;
			if (!insert)
				continue;
			created[ncreated++] = i;
			*slot = first + ncreated;
		}
		groups[i] = start + (*slot - 1) * size;
	}
	table->ngroups += ncreated;
	begin_groups(table, first, keys, created);
	if (table->ngroups * size > CACHED_BYTES)
		for (int i = 0; i < count; i++)
			prefetch(groups[i]);
	return ncreated;
}

static pg_attribute_always_inline bool
words_match(const char *group, const WordVector *words, int i, const int *used,
			int nused)
{
	uint64 difference = 0;

	for (int u = 0; u < nused; u++)
		difference |= ((const uint64 *) group)[used[u]] ^ words[used[u]][i];
	return difference == 0;
}

static void
prefetch_hashed(const GroupTable *table, const KeyBatch *keys)
{
	const GroupIndex index = table->index;

	for (int i = 0; i < keys->count; i++)
		prefetch(&index.slots[hash_reduce(keys->hashes[i], index.nslots)]);
	for (int i = 0; i < keys->count; i++)
	{
		uint32 entry = index.slots[hash_reduce(keys->hashes[i], index.nslots)];
		uint32 number = entry ^ hash_tag(&index, keys->hashes[i]);

		/* A wrong tag or an empty slot yields no group's number. */
		prefetch(
			table_group(table, number - 1 < table->ngroups ? number - 1 : 0));
	}
}

static pg_attribute_always_inline int
find_hashed(GroupTable *table, const KeyBatch *keys, bool insert, char **groups,
			RowIndex *created, const int *used, int nused)
{
	const GroupIndex index = table->index;
	const WordVector *words = (const WordVector *) keys->words;
	const Size size = table->layout->size;
	const int count = keys->count;
	const uint32 first = table->ngroups;
	char *const start = table->groups;
	int ncreated = 0;

	Assert(start != NULL);
	for (int i = 0; i < count; i++)
	{
		uint32 tag = hash_tag(&index, keys->hashes[i]);
		uint32 slot = hash_reduce(keys->hashes[i], index.nslots);
		char *group = NULL;

		for (; index.slots[slot] != 0; slot = next_slot(&index, slot))
		{
			uint32 number = index.slots[slot] ^ tag;

			if (number <= index.number_mask &&
				words_match(start + (number - 1) * size, words, i, used, nused))
			{
				group = start + (number - 1) * size;
				break;
			}
		}
		if (group == NULL && insert)
		{
			group = start + (first + ncreated) * size;
			for (int u = 0; u < nused; u++)
				((uint64 *) group)[used[u]] = words[used[u]][i];
			created[ncreated++] = i;
			index.slots[slot] = tag | (first + ncreated);
		}
		groups[i] = group;
	}
	table->ngroups += ncreated;
	begin_groups(table, first, keys, created);
	return ncreated;
}

/*
 * Like table_find(), but by words alone, and new groups get only their words.
 * Returns how many there are, and lists the positions that began them.
 */
int
index_find(GroupTable *table, KeyBatch *keys, bool insert, char **groups,
		   RowIndex *created)
{
	const GroupLayout *layout = table->layout;
	const int *used = keys->used_words;

	if (table->index.dense)
	{
		const uint64 *heads = keys->words[layout->keys[0].head.word];

		if (!fits_dense(&table->index, keys->words[0], heads, keys->count))
		{
			/* Keys that are not inserted might move the range to and fro. */
			WordRange range = insert ? EMPTY_RANGE : WHOLE_RANGE;

			for (int i = 0; i < keys->count; i++)
				widen_range(&range, keys->words[0][i], heads[i]);
			rebuild_for_range(table, range);
		}
		if (table->index.dense)
			return find_dense(table, keys, insert, groups, created);
	}

	key_batch_hash(keys);
	if ((Size) table->ngroups * layout->size > CACHED_BYTES ||
		table->index.nslots * sizeof(uint32) > CACHED_BYTES)
		prefetch_hashed(table, keys);

	/* Copies of the words' numbers can stay in registers. */
	if (keys->nused == 1)
		return find_hashed(table, keys, insert, groups, created,
						   (int[]){used[0]}, 1);
	if (keys->nused == 2)
		return find_hashed(table, keys, insert, groups, created,
						   (int[]){used[0], used[1]}, 2);
	return find_hashed(table, keys, insert, groups, created, used, keys->nused);
}

/* After index_find(), look for position i again, comparing values as well. */
char *
index_find_exactly(GroupTable *table, const KeyBatch *keys, int i, bool insert)
{
	const GroupIndex *index = &table->index;
	uint32 slot = hash_reduce(keys->hashes[i], index->nslots);
	RowIndex position = i;

	Assert(!index->dense);
	for (; index->slots[slot] != 0; slot = next_slot(index, slot))
	{
		char *group =
			table_group(table, (index->slots[slot] & index->number_mask) - 1);

		CHECK_FOR_INTERRUPTS();
		if (words_match(group, (const WordVector *) keys->words, i,
						keys->used_words, keys->nused) &&
			key_batch_matches(keys, i, group))
			return group;
	}
	if (!insert)
		return NULL;
	Assert(table->ngroups < table->capacity);
	index->slots[slot] = hash_tag(index, keys->hashes[i]) | ++table->ngroups;
	begin_groups(table, table->ngroups - 1, keys, &position);
	return table_group(table, table->ngroups - 1);
}
