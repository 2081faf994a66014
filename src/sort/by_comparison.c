/*
 * by_comparison.c
 *	  Making words for values that only their type's comparison can order.
 *
 * A comparison under a collation takes as long as many passes over the entries,
 * so values with the same bytes are compared only once.  They are sorted by
 * merging, which needs the fewest comparisons and uses any order that is there.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "keys/image.h"
#include "sort/order.h"

/* The different values among some entries. */
typedef struct Ranking
{
	const OrderKey *key;
	NullableDatum *values;
	uint32 count;
	bool has_ties; /* two of them have compared equal */
} Ranking;

static void *
allocate(Size count, Size size)
{
	return palloc_extended(count * size, MCXT_ALLOC_HUGE);
}

/* Set each entry's word to the position of its value in the ranking. */
static void
find_values(Ranking *ranking, const RecordOrder *order, int keyno,
			SortEntry *entries, Size count)
{
	const ColumnType type = order->layout->fields[order->fields[keyno]].type;
	const Size mask = pg_nextpower2_size_t(count + count / 2) - 1;
	uint32 *slots = palloc_extended((mask + 1) * sizeof(uint32),
									MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (Size i = 0; i < count; i++)
	{
		NullableDatum value = record_key(order, keyno, entries[i].fields);
		Size slot = hash_spread(image_absorb(0, value, type)) >> 32 & mask;

		CHECK_FOR_INTERRUPTS();
		while (slots[slot] != 0 &&
			   !images_equal(ranking->values[slots[slot] - 1], value, type))
			slot = (slot + 1) & mask;
		if (slots[slot] == 0)
		{
			ranking->values[ranking->count++] = value;
			slots[slot] = ranking->count;
		}
		entries[i].word = slots[slot] - 1;
	}
	pfree(slots);
}

static inline int
compare(Ranking *ranking, uint32 a, uint32 b)
{
	int result =
		order_compare(ranking->key, ranking->values[a], ranking->values[b]);

	CHECK_FOR_INTERRUPTS();
	ranking->has_ties |= result == 0;
	return result;
}

/* List all values in runs that ascend, and return the number of those. */
static uint32
find_runs(Ranking *ranking, uint32 *list, uint32 *ends)
{
	uint32 nruns = 0;

	for (uint32 first = 0, end; first < ranking->count; first = end)
	{
		bool descends = first + 1 < ranking->count &&
						compare(ranking, first, first + 1) > 0;

		for (end = Min(first + 2, ranking->count);
			 end < ranking->count &&
			 (compare(ranking, end - 1, end) > 0) == descends;
			 end++)
			;
		for (uint32 v = first; v < end; v++)
			list[v] = descends ? first + end - 1 - v : v;
		ends[nruns++] = end;
	}
	return nruns;
}

static void
merge_pair(Ranking *ranking, const uint32 *from, uint32 *to, uint32 first,
		   uint32 middle, uint32 end)
{
	uint32 left = first;
	uint32 right = middle;

	for (uint32 place = first; place < end; place++)
		if (right == end ||
			(left < middle && compare(ranking, from[left], from[right]) <= 0))
			to[place] = from[left++];
		else
			to[place] = from[right++];
}

/* Returns a palloc'd array with the rank of each value. */
static uint32 *
rank_values(Ranking *ranking)
{
	uint32 *list = allocate(ranking->count, sizeof(uint32));
	uint32 *other = allocate(ranking->count, sizeof(uint32));
	uint32 *ends = allocate(ranking->count / 2 + 1, sizeof(uint32));
	uint32 rank = 0;

	for (uint32 nruns = find_runs(ranking, list, ends); nruns > 1;
		 nruns = (nruns + 1) / 2)
	{
		uint32 *merged = other;

		for (uint32 r = 0, first = 0; r < nruns; r += 2)
		{
			uint32 end = ends[Min(r + 1, nruns - 1)];

			merge_pair(ranking, list, merged, first, ends[r], end);
			first = ends[r / 2] = end;
		}
		other = list;
		list = merged;
	}

	/* Any sort has compared each value with the next, so no tie is missed. */
	for (uint32 place = 0; place < ranking->count; place++)
	{
		rank +=
			place > 0 && (!ranking->has_ties ||
						  compare(ranking, list[place - 1], list[place]) != 0);
		other[list[place]] = rank;
	}
	pfree(list);
	pfree(ends);
	return other;
}

/*
 * Give the entries words that are in the order of one key, and equal only if it
 * is.
 */
void
entries_rank(const RecordOrder *order, int keyno, SortEntry *entries,
			 Size count)
{
	Ranking ranking = {&order->keys[keyno],
					   allocate(count, sizeof(NullableDatum))};
	uint32 *ranks;

	find_values(&ranking, order, keyno, entries, count);
	ranks = rank_values(&ranking);
	for (Size i = 0; i < count; i++)
		entries[i].word = ranks[entries[i].word];
	pfree(ranks);
	pfree(ranking.values);
}
