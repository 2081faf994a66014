/*
 * order_key.c
 *	  Reducing the values of one ordering to words that sort as they do.
 */
#include "postgres.h"

#include "port/pg_bswap.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/tuplesort.h"

#include "compat.h"
#include "keys/numeric_key.h"
#include "keys/order_key.h"

#define SIGN_BIT (UINT64CONST(1) << 63)

/* A string's word has this many of its bytes, and then says how many remain. */
#define BYTES_PER_WORD 7
#define MORE_BYTES (BYTES_PER_WORD + 2)

/* Strings that agree in so many words are compared whole. */
#define MAX_DEPTH 16

/* A numeric's word has its sign, its weight, its first digits and a flag. */
#define WORD_DIGITS 4
#define WEIGHT_SHIFT 55
#define WEIGHT_BIAS 64
#define MORE_DIGITS 1

/* An ordering whose words we can make. */
typedef struct KnownOrder
{
	OrderClass class;
	KeyForm form;
	bool descends;
} KnownOrder;

/* The orderings that base/types.c lacks, since they have no kernels. */
static const struct
{
	Oid less;
	Oid greater;
	KeyForm form;
	bool is_collated;
} further_orders[] = {{F_TEXT_LT, F_TEXT_GT, FORM_VARLENA, true},
					  {F_BPCHARLT, F_BPCHARGT, FORM_BPCHAR, true},
					  {F_NAMELT, F_NAMEGT, FORM_NAME, true},
					  {F_BYTEALT, F_BYTEAGT, FORM_VARLENA, false},
					  {F_UUID_LT, F_UUID_GT, FORM_UUID, false},
					  {F_BOOLLT, F_BOOLGT, FORM_CHAR, false}};

static KnownOrder
order_of_form(KeyForm form, bool descends)
{
	return (KnownOrder){form_is_integer(form) ? ORDER_INTEGER
						: form_is_long(form)  ? ORDER_FLOAT
						: form_is_bytes(form) ? ORDER_BYTES
											  : ORDER_OPAQUE,
						form, descends};
}

static Oid
equality_of(const OrderSpec *spec)
{
	return get_equality_op_for_ordering_op(spec->ordering, NULL);
}

static KnownOrder
recognize(const OrderSpec *spec)
{
	Oid function = get_opcode(spec->ordering);
	Comparison known = comparison_info(function, spec->collation);
	bool descends = known.strategy == BTGreaterStrategyNumber;

	if (known.left->class == CLASS_NUMERIC)
		return (KnownOrder){ORDER_NUMERIC, FORM_VARLENA, descends};
	if (known.strategy != InvalidStrategy)
		return order_of_form(known.left->form, descends);
	if (spec->any_order)
		return order_of_form(
			equality_forms(get_opcode(equality_of(spec)), spec->collation).left,
			false);

	for (size_t o = 0; o < lengthof(further_orders); o++)
		if ((function == further_orders[o].less ||
			 function == further_orders[o].greater) &&
			(!further_orders[o].is_collated ||
			 collation_orders_bytes(spec->collation)))
			return order_of_form(further_orders[o].form,
								 function == further_orders[o].greater);
	return order_of_form(FORM_OPAQUE, false);
}

/* The class of a key that is not abbreviated. */
OrderClass
order_class(const OrderSpec *spec)
{
	return recognize(spec).class;
}

static void
prepare_support(SortSupport support, const OrderSpec *spec, bool abbreviate)
{
	support->ssup_cxt = CurrentMemoryContext;
	support->ssup_collation = spec->collation;
	support->abbreviate = abbreviate;
	PrepareSortSupportFromOrderingOp(spec->ordering, support);
}

/*
 * Set up a key in the current context.  Like core's sort, this fails for
 * strings without a collation, so it must wait until rows are wanted.
 */
void
order_key_init(OrderKey *key, const OrderSpec *spec, bool may_abbreviate)
{
	KnownOrder known = recognize(spec);
	Oid equality = equality_of(spec);

	*key = (OrderKey){*spec, known.class, known.form};
	key->null_word = spec->nulls_first ? 0 : PG_UINT64_MAX;
	key->equality.class = key_class(equality, spec->collation);
	if (key->equality.class != KEY_OPAQUE)
		key_init(&key->equality, equality, spec->collation, NULL, true);

	if (key->class != ORDER_INTEGER && key->class != ORDER_BYTES)
		prepare_support(&key->comparison, spec, false);
	if (key->class == ORDER_OPAQUE && may_abbreviate)
	{
		prepare_support(&key->abbreviation, spec, true);
		if (key->abbreviation.abbrev_converter != NULL &&
			key->abbreviation.comparator == ssup_datum_unsigned_cmp)
			key->class = ORDER_ABBREVIATED;
	}
	if (known.descends || key->abbreviation.ssup_reverse)
		key->flip = PG_UINT64_MAX;
}

/* SQL has one zero and one NaN, which is the greatest value. */
static inline uint64
float_word(int64 bits)
{
	int64 magnitude = Min(bits & PG_INT64_MAX, PG_INT64_MAX - 1);

	return (uint64) (bits < 0 ? -magnitude : magnitude) ^ SIGN_BIT;
}

static inline uint64
bytes_word(KeyForm form, Datum value, uint32 skipped)
{
	KeyBytes bytes = key_bytes(form, value);
	const uint8 *next = (const uint8 *) bytes.data + skipped;
	uint32 left = bytes.length - skipped;
	uint64 word = 0;

	Assert(bytes.length >= skipped);
	if (left > BYTES_PER_WORD)
		word = pg_ntoh64(load_word((const char *) next)) & ~UINT64CONST(0xff);
	else
		for (uint32 b = 0; b < left; b++)
			word |= (uint64) next[b] << (BYTES_PER_WORD - b) * BITS_PER_BYTE;
	key_bytes_release(bytes);
	return word | Min(left + 1, MORE_BYTES);
}

/*
 * NaN, the infinities and extreme weights get words that only comparing
 * settles.
 */
static inline uint64
numeric_order_word(Datum value)
{
	const uint64 largest = (UINT64CONST(2) * WEIGHT_BIAS << WEIGHT_SHIFT) + 1;
	NumericKey key = numeric_key(value);
	uint32 special = key.sign_and_weight >> 16 & SPECIAL_KIND;
	uint32 ndigits = key.digits.length / sizeof(uint16);
	int weight = (int16) key.sign_and_weight + WEIGHT_BIAS;
	bool is_negative = special != 0 ? special == SPECIAL_MINUS_INFINITY
									: key.sign_and_weight >> 16 != 0;
	uint64 magnitude = 0;

	if (special != 0 || weight >= 2 * WEIGHT_BIAS)
		magnitude = largest;
	else if (ndigits > 0 && weight < 0)
		magnitude = MORE_DIGITS;
	else if (ndigits > 0)
	{
		for (uint32 d = 0; d < WORD_DIGITS; d++)
			magnitude = magnitude * DIGIT_BASE +
						(d < ndigits ? numeric_word(key.digits.data, d) : 0);
		magnitude = (uint64) weight << WEIGHT_SHIFT | magnitude << 1 |
					(ndigits > WORD_DIGITS);
	}
	key_bytes_release(key.digits);
	return is_negative ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;
}

static pg_attribute_always_inline void
make_words(const OrderKey *key, OrderClass class, KeyForm form, int depth,
		   const Vector *values, int count, uint64 *restrict words)
{
	SortSupport abbreviation =
		unconstify(SortSupportData *, &key->abbreviation);
	const uint64 null_word = key->null_word;
	const uint64 flip = key->flip;

	for (int i = 0; i < count; i++)
	{
		Datum value = values->values[i];

		if (values->isnull[i])
			words[i] = null_word;
		else if (class == ORDER_INTEGER)
			words[i] = (uint64) datum_to_long(form, value) ^ SIGN_BIT ^ flip;
		else if (class == ORDER_FLOAT)
			words[i] = float_word(datum_to_long(form, value)) ^ flip;
		else if (class == ORDER_NUMERIC)
			words[i] = numeric_order_word(value) ^ flip;
		else if (class == ORDER_BYTES)
			words[i] = bytes_word(form, value, depth * BYTES_PER_WORD) ^ flip;
		else if (class == ORDER_ABBREVIATED)
			words[i] =
				abbreviation->abbrev_converter(value, abbreviation) ^ flip;
		else
			words[i] = SIGN_BIT;
	}
}

/*
 * Make the words of "count" values.  Past depth zero, the values must be ones
 * for which order_tie() has said to go deeper.
 */
void
order_words(const OrderKey *key, int depth, const Vector *values, int count,
			uint64 *words)
{
	/* Only NULL and the integer that shares its word get deeper than that. */
	if (key->class == ORDER_INTEGER && depth > 0)
		make_words(key, ORDER_OPAQUE, key->form, 0, values, count, words);
	else if (key->class == ORDER_INTEGER && key->form == FORM_INT32)
		make_words(key, ORDER_INTEGER, FORM_INT32, 0, values, count, words);
	else if (key->class == ORDER_INTEGER && key->form == FORM_INT64)
		make_words(key, ORDER_INTEGER, FORM_INT64, 0, values, count, words);
	else if (key->class == ORDER_BYTES && key->form == FORM_VARLENA)
		make_words(key, ORDER_BYTES, FORM_VARLENA, depth, values, count, words);
	else
		make_words(key, key->class, key->form, depth, values, count, words);
}

/* List the values whose first word is no greater than "last_word". */
int
order_select_up_to(const OrderKey *key, uint64 last_word, const Vector *values,
				   int count, RowIndex *positions)
{
	uint64 words[BATCH_ROWS];
	int kept = 0;

	order_words(key, 0, values, count, words);
	for (int i = 0; i < count; i++)
	{
		positions[kept] = i;
		kept += words[i] <= last_word;
	}
	return kept;
}

/* What settles the order of values that all have "word" at this depth? */
OrderTie
order_tie(const OrderKey *key, int depth, uint64 word)
{
	if (key->class == ORDER_INTEGER)
		return word == key->null_word && key->form == FORM_INT64 && depth == 0
				   ? TIE_GO_DEEPER
				   : TIE_EQUAL;
	if (key->class == ORDER_ABBREVIATED)
		return TIE_COMPARE;
	if (word == key->null_word || key->class == ORDER_FLOAT)
		return TIE_EQUAL;

	word ^= key->flip;
	if (key->class == ORDER_NUMERIC)
		return word & MORE_DIGITS ? TIE_COMPARE : TIE_EQUAL;
	if (key->class == ORDER_BYTES && (uint8) word != MORE_BYTES)
		return TIE_EQUAL;
	return key->class == ORDER_BYTES && depth < MAX_DEPTH ? TIE_GO_DEEPER
														  : TIE_COMPARE;
}

static int
compare_bytes(KeyForm form, Datum a, Datum b)
{
	KeyBytes left = key_bytes(form, a);
	KeyBytes right = key_bytes(form, b);
	int order = memcmp(left.data, right.data, Min(left.length, right.length));

	key_bytes_release(left);
	key_bytes_release(right);
	return order != 0 ? order : (int) left.length - (int) right.length;
}

/* The part of order_compare() that is not inlined. */
int
order_compare_values(const OrderKey *key, Datum a, Datum b)
{
	if (key->class == ORDER_BYTES)
		return key->flip != 0 ? compare_bytes(key->form, b, a)
							  : compare_bytes(key->form, a, b);
	return ApplySortComparator(a, false, b, false,
							   unconstify(SortSupportData *, &key->comparison));
}
