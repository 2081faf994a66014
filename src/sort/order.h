/*
 * order.h
 *	  Putting records in order, in memory.
 */
#ifndef HASHREL_ORDER_H
#define HASHREL_ORDER_H

#include "keys/order_key.h"
#include "store/record.h"

/* The word of a record that is sorted is the first word of its first key. */
typedef struct RecordOrder
{
	const RecordLayout *layout;
	int nkeys;
	OrderKey *keys;
	int *fields; /* of each key */
} RecordOrder;

/*
 * Sorted records lie in no order in memory, so they are fetched this far ahead.
 */
#define PREFETCH_RECORDS 12

/* What is sorted in place of a record. */
typedef struct SortEntry
{
	uint64 word;
	const char *fields;
} SortEntry;

/* order.c */
extern RecordOrder *record_order_create(const RecordLayout *layout,
										const OrderSpec *keys, int nkeys,
										bool may_abbreviate);
extern void entries_sort(const RecordOrder *order, SortEntry *entries,
						 SortEntry *spare, Size count);

/* radix.c */
extern void entries_sort_by_word(SortEntry *entries, SortEntry *spare,
								 Size count);

/* by_comparison.c */
extern void entries_rank(const RecordOrder *order, int keyno,
						 SortEntry *entries, Size count);

static inline NullableDatum
record_key(const RecordOrder *order, int keyno, const char *fields)
{
	return record_value(order->layout, order->fields[keyno], fields);
}

/* Compare two records by the keys [first, end). */
static inline int
records_compare(const RecordOrder *order, int first, int end, const char *a,
				const char *b)
{
	if (first == 0 && end > 0 && record_word(a) != record_word(b))
		return record_word(a) < record_word(b) ? -1 : 1;

	for (int k = first; k < end; k++)
	{
		int result = order_compare(&order->keys[k], record_key(order, k, a),
								   record_key(order, k, b));

		if (result != 0)
			return result;
	}
	return 0;
}

#endif
