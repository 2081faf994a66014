/*
 * order_key.h
 *	  Reducing the values of one ordering to words that sort as they do.
 *
 * A value has a word at each "depth".  Values whose words differ are in the
 * order of those.  For equal words, order_tie() says what settles it.
 */
#ifndef HASHREL_ORDER_KEY_H
#define HASHREL_ORDER_KEY_H

#include "utils/sortsupport.h"

#include "keys/key.h"

/* One column to sort by. */
typedef struct OrderSpec
{
	int column;
	Oid ordering; /* a btree operator */
	Oid collation;
	bool nulls_first;
	bool any_order; /* equal values need only come together */
} OrderSpec;

typedef enum OrderClass
{
	ORDER_INTEGER,
	ORDER_FLOAT,
	ORDER_NUMERIC,
	ORDER_BYTES,
	ORDER_ABBREVIATED, /* the type's own sort support makes the word */
	ORDER_OPAQUE	   /* the word only tells NULL from the rest */
} OrderClass;

typedef struct OrderKey
{
	OrderSpec spec;
	OrderClass class;
	KeyForm form;
	uint64 flip;	  /* all ones for a descending order */
	uint64 null_word; /* the least word or the greatest */
	Key equality;	  /* if it is KEY_OPAQUE, only its class is set */
	SortSupportData comparison;
	SortSupportData abbreviation;
} OrderKey;

/* Rows whose first word of some key is past this are of no use. */
typedef struct Threshold
{
	const OrderKey *key; /* NULL while there is no such word */
	uint64 last_word;
} Threshold;

/* What is known of values that have the same word. */
typedef enum OrderTie
{
	TIE_EQUAL,
	TIE_GO_DEEPER,
	TIE_COMPARE
} OrderTie;

extern OrderClass order_class(const OrderSpec *spec);
extern void order_key_init(OrderKey *key, const OrderSpec *spec,
						   bool may_abbreviate);
extern void order_words(const OrderKey *key, int depth, const Vector *values,
						int count, uint64 *words);
extern int order_select_up_to(const OrderKey *key, uint64 last_word,
							  const Vector *values, int count,
							  RowIndex *positions);
extern OrderTie order_tie(const OrderKey *key, int depth, uint64 word);
extern int order_compare_values(const OrderKey *key, Datum a, Datum b);

/* Negative, zero or positive, as "a" sorts before, with or after "b". */
static inline int
order_compare(const OrderKey *key, NullableDatum a, NullableDatum b)
{
	if (a.isnull || b.isnull)
		return key->spec.nulls_first ? b.isnull - a.isnull
									 : a.isnull - b.isnull;
	if (key->class == ORDER_INTEGER)
	{
		int64 left = datum_to_long(key->form, a.value) ^ (int64) key->flip;
		int64 right = datum_to_long(key->form, b.value) ^ (int64) key->flip;

		return (left > right) - (left < right);
	}
	return order_compare_values(key, a.value, b.value);
}

#endif
