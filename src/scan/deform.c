/*
 * deform.c
 *	  Reading one attribute of many heap tuples.
 *
 * Before the first NULL or variable-width value, an attribute is at a known
 * offset and is simply loaded.  To reach any other, the tuples are walked.
 * The walk takes one attribute at a time across many tuples: then no step
 * depends on the one before it, and no loop branches on a type.
 *
 * The attributes that the scan may read are the walk's "stops".  Their offsets
 * are remembered, so that reading them in any order walks a tuple about once.
 *
 * A "gap" is an attribute that a tuple does not store, because it is NULL or
 * was added to the table later.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"

#include "base/hash.h"
#include "compat.h"
#include "scan/deform.h"
#include "scan/lookahead.h"

/* The attributes that have a bit in TupleBatch.present. */
#define MASKED_ATTRIBUTES 64

/* This many tuples are walked together, and stay in the nearest cache. */
#define WALK_ROWS 128

/* With many stops, batches are smaller, to keep the offsets to this many. */
#define MAX_OFFSETS 65536

/*
 * An empty batch of at most "max_rows" tuples, or fewer if many attributes are
 * read.  Only "attributes", counting from zero, may be read.
 */
TupleBatch *
tuple_batch_create(TupleDesc descriptor, const Bitmapset *attributes,
				   int max_rows)
{
	TupleBatch *batch = palloc0(sizeof(TupleBatch));
	int nattributes = Max(bms_prev_member(attributes, -1) + 1, 0);
	int nstops = bms_num_members(attributes);
	int capacity = Min(MAX_OFFSETS / Max(nstops, 1), max_rows);
	int32 end = 0;

	batch->descriptor = descriptor;
	batch->attributes = palloc(nattributes * sizeof(AttributeShape));
	batch->stop_attributes = palloc(nstops * sizeof(AttrNumber));
	for (int a = 0; a < nattributes; a++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, a);
		AttributeShape *shape = &batch->attributes[a];

		*shape = (AttributeShape){attribute->attlen, attribute->attbyval,
								  att_align_nominal(1, attribute->attalign) - 1,
								  -1, end};
		if (bms_is_member(a, attributes))
		{
			shape->missing.value =
				getmissingattr(descriptor, a + 1, &shape->missing.isnull);
			shape->stop = batch->nstops;
			batch->stop_attributes[batch->nstops++] = a;
		}
		if (a == batch->nfixed && shape->length > 0)
		{
			end = att_align_nominal(end, attribute->attalign) + shape->length;
			batch->nfixed++;
		}
	}

	batch->capacity = capacity;
	batch->tuples = palloc(capacity * sizeof(HeapTupleHeader));
	batch->data = palloc(capacity * sizeof(char *));
	batch->present = palloc(capacity * sizeof(uint64));
	batch->stops_passed = palloc(capacity * sizeof(uint16));
	batch->offsets = palloc(nstops * capacity * sizeof(uint16));
	tuple_batch_clear(batch);
	return batch;
}

/* Forget all tuples.  Their memory and pins are the caller's business. */
void
tuple_batch_clear(TupleBatch *batch)
{
	batch->count = 0;
	batch->has_gaps = false;
	batch->all_present = PG_UINT64_MAX;
}

/*
 * A bit for each leading attribute that the tuple stores.  There are no
 * branches, since NULLs come and go at random.
 */
static inline uint64
present_attributes(HeapTupleHeader tuple)
{
	int nstored = HeapTupleHeaderGetNatts(tuple);

	/* A bitmap of one byte may be the last byte of the page. */
	int backwards = tuple->t_hoff < SizeofHeapTupleHeader + 8 ? 7 : 0;
	uint64 bits = load_word((const char *) tuple->t_bits - backwards);

#ifdef WORDS_BIGENDIAN
	bits = pg_bswap64(bits);
#endif
	bits >>= backwards * BITS_PER_BYTE;
	bits |= (uint64) (tuple->t_infomask & HEAP_HASNULL) - 1;
	return nstored < MASKED_ATTRIBUTES
			   ? bits & ((UINT64CONST(1) << nstored) - 1)
			   : bits;
}

/* Take in "count" more of batch->tuples. */
void
tuple_batch_extend(TupleBatch *batch, int count)
{
	HeapTupleHeader *tuples = batch->tuples;
	const char **data = batch->data;
	const int first = batch->count;
	const int end = first + count;
	int fewest_stored = MaxHeapAttributeNumber;
	int flags = 0;

	Assert(end <= batch->capacity);
	batch->count = end;
	if (batch->nstops == 0)
		return;
	for (int i = first; i < end; i++)
	{
		HeapTupleHeader tuple = tuples[i];

		data[i] = (const char *) tuple + tuple->t_hoff;
		flags |= tuple->t_infomask;
		fewest_stored =
			Min(fewest_stored, (int) HeapTupleHeaderGetNatts(tuple));
		lookahead_step_if_behind();
	}
	memset(batch->stops_passed + first, 0, count * sizeof(uint16));

	if (batch->has_gaps || (flags & HEAP_HASNULL) ||
		fewest_stored <= batch->stop_attributes[batch->nstops - 1])
	{
		uint64 *present = batch->present;
		uint64 all_present = batch->all_present;

		for (int i = batch->has_gaps ? first : 0; i < end; i++)
			all_present &= present[i] = present_attributes(tuples[i]);
		batch->all_present = all_present;
		batch->has_gaps = true;
	}
}

static inline bool
may_be_gap(const TupleBatch *batch, int attribute)
{
	return batch->has_gaps && (attribute >= MASKED_ATTRIBUTES ||
							   !((batch->all_present >> attribute) & 1));
}

/* Only for an attribute of which may_be_gap() is true. */
static pg_attribute_always_inline bool
is_present(const TupleBatch *batch, RowIndex row, int attribute)
{
	HeapTupleHeader tuple;

	if (likely(attribute < MASKED_ATTRIBUTES))
		return (batch->present[row] >> attribute) & 1;
	tuple = batch->tuples[row];
	return attribute < HeapTupleHeaderGetNatts(tuple) &&
		   !((tuple->t_infomask & HEAP_HASNULL) &&
			 att_isnull(attribute, tuple->t_bits));
}

/* The number of leading attributes that end at one offset in all tuples. */
static int
count_regular(const TupleBatch *batch)
{
	if (!batch->has_gaps)
		return batch->nfixed;
	if (batch->all_present == PG_UINT64_MAX)
		return Min(batch->nfixed, MASKED_ATTRIBUTES);
	return Min(batch->nfixed, pg_rightmost_one_pos64(~batch->all_present));
}

static inline uint32
align_offset(uint32 offset, uint32 align_mask)
{
	return (offset + align_mask) & ~align_mask;
}

/* Where a value of variable width starts, if the last ended at "offset". */
static inline uint32
variable_start(AttributeShape shape, const char *data, uint32 offset)
{
	if (likely(shape.length == -1 && VARATT_NOT_PAD_BYTE(data + offset)))
		return offset;
	return align_offset(offset, shape.align_mask);
}

/* The end of any value, if the last one ended at "offset". */
static pg_noinline uint32
uncommon_end(const AttributeShape *shape, const char *data, uint32 offset)
{
	offset = variable_start(*shape, data, offset);
	return att_addlength_pointer(offset, shape->length, data + offset);
}

static pg_attribute_always_inline uint32
varlena_end(const AttributeShape *shape, const char *data, uint32 offset)
{
	const char *value = data + offset;

	if (likely(VARATT_IS_1B(value)) && likely(!VARATT_IS_1B_E(value)))
		return offset + VARSIZE_1B(value);
	return uncommon_end(shape, data, offset);
}

/* Some tuples that are being walked together. */
typedef struct Walk
{
	int count;
	const RowIndex *rows;
	bool consecutive; /* "rows" are; else data and present are copies */
	const char *const *data;
	const uint64 *present;
	uint32 offsets[WALK_ROWS];
} Walk;

static pg_noinline void
step_over_varlenas(const AttributeShape *shape, const char *const *data,
				   uint32 *offsets, int count)
{
	int i = 0;

	for (; i + 4 <= count; i += 4)
	{
		offsets[i] = varlena_end(shape, data[i], offsets[i]);
		offsets[i + 1] = varlena_end(shape, data[i + 1], offsets[i + 1]);
		offsets[i + 2] = varlena_end(shape, data[i + 2], offsets[i + 2]);
		offsets[i + 3] = varlena_end(shape, data[i + 3], offsets[i + 3]);
		lookahead_light_step(i);
	}
	for (; i < count; i++)
		offsets[i] = varlena_end(shape, data[i], offsets[i]);
}

/* Move the walk's offsets past an attribute. */
static pg_attribute_always_inline void
step_over(const TupleBatch *batch, int attribute, Walk *walk)
{
	const AttributeShape *shape = &batch->attributes[attribute];
	const uint32 align_mask = shape->align_mask;
	const int length = shape->length;
	const bool gaps = may_be_gap(batch, attribute);
	const uint64 *present = walk->present;
	const int count = walk->count;
	uint32 *offsets = walk->offsets;

	if (length > 0 && !gaps)
		for (int i = 0; i < count; i++)
			offsets[i] = align_offset(offsets[i], align_mask) + length;
	else if (length == -1 && !gaps)
		step_over_varlenas(shape, walk->data, offsets, count);
	else if (length > 0 && attribute < MASKED_ATTRIBUTES)
		for (int i = 0; i < count; i++)
		{
			uint32 stored = -(uint32) ((present[i] >> attribute) & 1);

			offsets[i] = align_offset(offsets[i], align_mask & stored) +
						 (length & stored);
		}
	else
		for (int i = 0; i < count; i++)
			if (!gaps || is_present(batch, walk->rows[i], attribute))
				offsets[i] =
					length == -1
						? varlena_end(shape, walk->data[i], offsets[i])
						: uncommon_end(shape, walk->data[i], offsets[i]);
}

/* Remember the walk's offsets as those of a stop. */
static pg_attribute_always_inline void
record_stop(TupleBatch *batch, int stop, const Walk *walk)
{
	uint16 *found = batch->offsets + stop * batch->capacity;
	const RowIndex *rows = walk->rows;
	const int count = walk->count;
	const int first = rows[0];

	if (walk->consecutive)
		for (int i = 0; i < count; i++)
			found[first + i] = walk->offsets[i];
	else
		for (int i = 0; i < count; i++)
			found[rows[i]] = walk->offsets[i];
}

/*
 * Note that the walk's tuples will have passed "nstops" stops.  Returns how
 * many all of them had passed before.
 */
static pg_attribute_always_inline int
advance_stops(TupleBatch *batch, const Walk *walk, uint16 nstops)
{
	uint16 *passed = batch->stops_passed;
	const RowIndex *rows = walk->rows;
	const int count = walk->count;
	const int first = rows[0];
	uint16 fewest = nstops;

	if (walk->consecutive)
	{
		for (int i = first; i < first + count; i++)
		{
			fewest = Min(fewest, passed[i]);
			passed[i] = Max(passed[i], nstops);
		}
		return fewest;
	}
	for (int i = 0; i < count; i++)
		fewest = Min(fewest, passed[rows[i]]);
	for (int i = 0; i < count && fewest < nstops; i++)
		if (passed[rows[i]] < nstops)
			passed[rows[i]] = nstops;
	return fewest;
}

/* Find the offsets of up to WALK_ROWS tuples' stops, up to "last". */
static VECTORIZED void
walk_tuples(TupleBatch *batch, const RowIndex *rows, int count, int last)
{
	const int nstops = batch->attributes[last].stop + 1;
	const int first = rows[0];
	const char *data[WALK_ROWS];
	uint64 present[WALK_ROWS];
	int attribute = Min(count_regular(batch), last);
	int passed;
	Walk walk;

	walk.count = count;
	walk.rows = rows;
	walk.consecutive =
		first + count <= BATCH_ROWS &&
		memcmp(rows, all_rows + first, count * sizeof(RowIndex)) == 0;
	passed = advance_stops(batch, &walk, nstops);
	if (passed == nstops)
		return;

	walk.data = walk.consecutive ? batch->data + first : data;
	walk.present = walk.consecutive ? batch->present + first : present;
	if (!walk.consecutive)
		for (int i = 0; i < count; i++)
			data[i] = batch->data[rows[i]];
	if (!walk.consecutive)
		for (int i = 0; i < count; i++)
			present[i] = batch->has_gaps ? batch->present[rows[i]] : 0;

	if (passed > 0 && batch->stop_attributes[passed - 1] > attribute)
	{
		const uint16 *known = batch->offsets + (passed - 1) * batch->capacity;

		attribute = batch->stop_attributes[passed - 1];
		for (int i = 0; i < count; i++)
			walk.offsets[i] = known[rows[i]];
	}
	else
	{
		const uint32 start = batch->attributes[attribute].previous_end;

		for (int i = 0; i < count; i++)
			walk.offsets[i] = start;
	}

	for (;; attribute++)
	{
		if (batch->attributes[attribute].stop >= passed)
			record_stop(batch, batch->attributes[attribute].stop, &walk);
		if (attribute == last)
			break;
		step_over(batch, attribute, &walk);
	}
}

/* A "length" of zero stands for a by-reference type. */
static pg_attribute_always_inline void
store_value(Vector *result, int i, VectorType type, const char *address,
			int length)
{
	if (type == VECTOR_INT16)
		result->int16s[i] = *(const int16 *) address;
	else if (type == VECTOR_INT32)
		result->int32s[i] = *(const int32 *) address;
	else
		result->values[i] = length == 0 ? PointerGetDatum(address)
										: load_datum(address, length);
}

/* The loops of tuple_batch_read(), for a constant "length" and "type". */
static pg_attribute_always_inline void
read_values(TupleBatch *batch, int attribute, int length, VectorType type,
			const RowIndex *rows, int count, Vector *result)
{
	static const int64 nothing = 0;
	const AttributeShape shape = batch->attributes[attribute];
	const uint16 *offsets = batch->offsets + shape.stop * batch->capacity;
	const char *const *data = batch->data;
	const bool is_variable = length == 0 && shape.length < 0;
	bool has_nulls = false;

	result->type = type;
	if (attribute < count_regular(batch))
	{
		const uint32 offset =
			align_offset(shape.previous_end, shape.align_mask);

		for (int i = 0; i < count; i++)
		{
			store_value(result, i, type, data[rows[i]] + offset, length);
			lookahead_light_step(i);
		}
		vector_clear_nulls(result, count);
		return;
	}

	for (int done = 0; done < count; done += WALK_ROWS)
		walk_tuples(batch, rows + done, Min(count - done, WALK_ROWS),
					attribute);
	if (!may_be_gap(batch, attribute))
	{
		for (int i = 0; i < count; i++)
		{
			const char *tuple = data[rows[i]];
			uint32 offset = offsets[rows[i]];

			offset = is_variable ? variable_start(shape, tuple, offset)
								 : align_offset(offset, shape.align_mask);
			store_value(result, i, type, tuple + offset, length);
			lookahead_light_step(i);
		}
		vector_clear_nulls(result, count);
		return;
	}

	for (int i = 0; i < count; i++)
	{
		uintptr_t stored = -(uintptr_t) is_present(batch, rows[i], attribute);
		const char *tuple =
			(const char *) (((uintptr_t) data[rows[i]] & stored) |
							((uintptr_t) &nothing & ~stored));
		uint32 offset = offsets[rows[i]] & stored;

		offset = is_variable ? variable_start(shape, tuple, offset)
							 : align_offset(offset, shape.align_mask);
		store_value(result, i, type, tuple + offset, length);
		result->isnull[i] = !stored;
		has_nulls |= !stored;
		lookahead_light_step(i);
	}
	result->has_nulls = has_nulls;
}

/* A tuple that is older than a column has that column's first default. */
static void
fill_in_default(const TupleBatch *batch, int attribute, const RowIndex *rows,
				int count, Vector *result)
{
	const NullableDatum missing = batch->attributes[attribute].missing;

	for (int i = 0; i < count; i++)
		if (attribute >= HeapTupleHeaderGetNatts(batch->tuples[rows[i]]))
		{
			result->values[i] = missing.value;
			result->isnull[i] = missing.isnull;
		}
}

/* Source.read() for one of the attributes named to tuple_batch_create(). */
void
tuple_batch_read(TupleBatch *batch, int attribute, const RowIndex *rows,
				 int count, Vector *result)
{
	const AttributeShape *shape = &batch->attributes[attribute];
	const int length = shape->by_value ? shape->length : 0;
	const bool has_default =
		may_be_gap(batch, attribute) &&
		TupleDescAttr(batch->descriptor, attribute)->atthasmissing;
	const VectorType wanted = has_default ? VECTOR_DATUM : result->wanted;

	Assert(batch->nstops > 0 &&
		   attribute <= batch->stop_attributes[batch->nstops - 1]);
	Assert(shape->stop >= 0);
#ifdef USE_ASSERT_CHECKING
	for (int i = 0; i < count; i++)
		Assert(rows[i] < batch->count);
#endif

	if (length == 0)
		read_values(batch, attribute, 0, VECTOR_DATUM, rows, count, result);
	else if (length == sizeof(int32) && wanted == VECTOR_INT32)
		read_values(batch, attribute, 4, VECTOR_INT32, rows, count, result);
	else if (length == sizeof(int16) && wanted == VECTOR_INT16)
		read_values(batch, attribute, 2, VECTOR_INT16, rows, count, result);
	else if (length == sizeof(int32))
		read_values(batch, attribute, 4, VECTOR_DATUM, rows, count, result);
	else if (length == sizeof(int64))
		read_values(batch, attribute, 8, VECTOR_DATUM, rows, count, result);
	else
		read_values(batch, attribute, length, VECTOR_DATUM, rows, count,
					result);
	if (has_default)
		fill_in_default(batch, attribute, rows, count, result);
}

/* The length of the walk to an attribute, in a tuple without gaps. */
int
attribute_distance(TupleDesc descriptor, int attribute)
{
	for (int a = 0; a < attribute; a++)
		if (TupleDescAttr(descriptor, a)->attlen < 0)
			return attribute - a;
	return 0;
}
