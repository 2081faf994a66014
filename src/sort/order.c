/*
 * order.c
 *	  Putting records in order, in memory.
 *
 * Entries are sorted by a word of the first key.  Each stretch of equal words
 * then gets its next words, from deeper in that key or from the next one, and
 * is sorted in turn.  So a key is looked at only where the earlier ones tie.
 * Equal records keep their order.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "compat.h"
#include "sort/order.h"

/* So few records are compared, which is quicker than making their words. */
#define MAX_COMPARED_RECORDS 3

/* Where a stretch of entries has got to. */
typedef struct Level
{
	int keyno;
	int depth;
	bool is_ranked; /* the words come from entries_rank() */
} Level;

static void sort_stretch(const RecordOrder *order, Level level,
						 SortEntry *entries, SortEntry *spare, Size count);

/* The keys' columns must be in the layout.  See also order_key_init(). */
RecordOrder *
record_order_create(const RecordLayout *layout, const OrderSpec *keys,
					int nkeys, bool may_abbreviate)
{
	RecordOrder *order = palloc(sizeof(RecordOrder));

	*order = (RecordOrder){layout, nkeys, palloc(nkeys * sizeof(OrderKey)),
						   palloc(nkeys * sizeof(int))};
	for (int k = 0; k < nkeys; k++)
	{
		order_key_init(&order->keys[k], &keys[k], may_abbreviate && k == 0);
		order->fields[k] = layout->field_of_column[keys[k].column];
	}
	return order;
}

static void
insert_by_comparing(const RecordOrder *order, int keyno, SortEntry *entries,
					Size count)
{
	for (Size i = 1; i < count; i++)
	{
		SortEntry entry = entries[i];
		Size place = i;

		for (; place > 0 &&
			   records_compare(order, keyno, order->nkeys, entry.fields,
							   entries[place - 1].fields) < 0;
			 place--)
			entries[place] = entries[place - 1];
		entries[place] = entry;
	}
}

/* Gives up on a toasted string, which would be fetched anew for each word. */
static pg_noinline bool
load_words(const RecordOrder *order, Level level, SortEntry *entries,
		   Size count)
{
	const OrderKey *key = &order->keys[level.keyno];
	const int field = order->fields[level.keyno];
	const RecordLayout layout = *order->layout;
	const bool may_be_toasted =
		level.depth > 0 && layout.fields[field].type.length == -1;
	uint64 words[BATCH_ROWS];
	Vector values;

	for (Size done = 0; done < count; done += BATCH_ROWS)
	{
		SortEntry *next = entries + done;
		int slice = (int) Min(count - done, BATCH_ROWS);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < slice; i++)
		{
			NullableDatum value = record_value(&layout, field, next[i].fields);

			values.values[i] = value.value;
			values.isnull[i] = value.isnull;
		}
		for (int i = 0; may_be_toasted && i < slice; i++)
			if (unlikely(datum_is_toasted(values.values[i])))
				return false;
		order_words(key, level.depth, &values, slice, words);
		for (int i = 0; i < slice; i++)
			next[i].word = words[i];
	}
	return true;
}

/* Sort entries that have the same word at this level. */
static void
break_tie(const RecordOrder *order, Level level, SortEntry *entries,
		  SortEntry *spare, Size count)
{
	OrderTie tie = level.is_ranked ? TIE_EQUAL
								   : order_tie(&order->keys[level.keyno],
											   level.depth, entries[0].word);

	if (tie == TIE_EQUAL)
		level = (Level){level.keyno + 1};
	else
		level.depth++;
	if (level.keyno == order->nkeys)
		return;

	if (count <= MAX_COMPARED_RECORDS)
	{
		insert_by_comparing(order, level.keyno, entries, count);
		return;
	}
	level.is_ranked =
		tie == TIE_COMPARE || !load_words(order, level, entries, count);
	if (level.is_ranked)
		entries_rank(order, level.keyno, entries, count);
	sort_stretch(order, level, entries, spare, count);
}

static void
sort_stretch(const RecordOrder *order, Level level, SortEntry *entries,
			 SortEntry *spare, Size count)
{
	check_stack_depth();
	entries_sort_by_word(entries, spare, count);
	for (Size first = 0, end; first + 1 < count; first = end)
	{
		for (end = first + 1;
			 end < count && entries[end].word == entries[first].word; end++)
			;
		if (end - first > 1)
			break_tie(order, level, entries + first, spare, end - first);
	}
}

/*
 * Sort entries that have the words of their records, and spoil those words.
 * "spare" has room for as many.  This may leak memory in the current context.
 */
void
entries_sort(const RecordOrder *order, SortEntry *entries, SortEntry *spare,
			 Size count)
{
	sort_stretch(order, (Level){0}, entries, spare, count);
}
