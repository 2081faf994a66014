/*
 * radix.c
 *	  Sorting entries by their words, and keeping equal ones in order.
 *
 * Each pass deals a stretch out by the leading bits of its own range of words.
 * So bits that all words share cost nothing, and an outlier costs one pass.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "sort/order.h"

#define MAX_RADIX_BITS 11

/* A pile of up to so many entries is left for the insertion sort. */
#define MAX_INSERTED 16

/* "to" may be the same as "from". */
static inline void
insertion_sort(const SortEntry *from, SortEntry *to, Size count)
{
	for (Size i = 0; i < count; i++)
	{
		SortEntry entry = from[i];
		Size place = i;

		for (; place > 0 && to[place - 1].word > entry.word; place--)
			to[place] = to[place - 1];
		to[place] = entry;
	}
}

/* Returns whether the words are in order already. */
static inline bool
find_range(const SortEntry *entries, Size count, uint64 *min, uint64 *max)
{
	uint64 low = PG_UINT64_MAX;
	uint64 high = 0;
	bool is_sorted = true;

	for (Size i = 0; i < count; i++)
	{
		is_sorted &= entries[i].word >= high;
		low = Min(low, entries[i].word);
		high = Max(high, entries[i].word);
	}
	*min = low;
	*max = high;
	return is_sorted;
}

static void
deal(SortEntry *entries, SortEntry *spare, Size count)
{
	uint32 ends[1 << MAX_RADIX_BITS];
	int bits = Min(pg_leftmost_one_pos64(count) + 1, MAX_RADIX_BITS);
	uint32 npiles;
	uint32 largest = 0;
	uint64 min;
	uint64 max;
	int shift;

	CHECK_FOR_INTERRUPTS();
	if (find_range(entries, count, &min, &max))
		return;
	shift = Max(pg_leftmost_one_pos64(max - min) + 1 - bits, 0);
	npiles = (uint32) ((max - min) >> shift) + 1;

	memset(ends, 0, npiles * sizeof(uint32));
	for (Size i = 0; i < count; i++)
		ends[(entries[i].word - min) >> shift]++;
	for (uint32 pile = 0, start = 0; pile < npiles; pile++)
	{
		uint32 size = ends[pile];

		largest = Max(largest, size);
		ends[pile] = start;
		start += size;
	}
	for (Size i = 0; i < count; i++)
		spare[ends[(entries[i].word - min) >> shift]++] = entries[i];

	if (shift > 0 && largest > MAX_INSERTED)
		for (uint32 pile = 0, start = 0; pile < npiles; start = ends[pile++])
			if (ends[pile] - start > MAX_INSERTED)
				deal(spare + start, entries + start, ends[pile] - start);
	insertion_sort(spare, entries, count);
}

/* "spare" has room for as many entries. */
void
entries_sort_by_word(SortEntry *entries, SortEntry *spare, Size count)
{
	Assert(count <= PG_UINT32_MAX);
	if (count <= MAX_INSERTED)
		insertion_sort(entries, entries, count);
	else
		deal(entries, spare, count);
}
