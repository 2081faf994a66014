/*
 * deform.c
 *	  Reading one attribute of many heap tuples.
 *
 * Before the first NULL or variable-width value, an attribute is at a known
 * offset and is simply loaded.  To reach any other, the tuple is walked.  The
 * walk loads no values and remembers the offsets it passes, so a tuple is
 * walked once however many attributes are read, in whatever order.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "compat.h"
#include "source/deform.h"

/* Offsets that no page is large enough for. */
#define OFFSET_NULL PG_UINT16_MAX
#define OFFSET_MISSING (PG_UINT16_MAX - 1)

TupleBatch *
tuple_batch_create(TupleDesc descriptor)
{
	TupleBatch *batch = palloc(sizeof(TupleBatch));
	int32 end = 0;

	batch->descriptor = descriptor;
	batch->attributes = palloc(descriptor->natts * sizeof(AttributeShape));
	batch->nfixed = 0;
	batch->offsets = NULL;
	for (int a = 0; a < descriptor->natts; a++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, a);
		AttributeShape *shape = &batch->attributes[a];
		int32 aligned = (int32) att_align_nominal(end, attribute->attalign);

		shape->length = attribute->attlen;
		shape->by_value = attribute->attbyval;
		shape->align_mask = att_align_nominal(1, attribute->attalign) - 1;
		shape->previous_end = end;
		shape->offset = -1;
		if (a > batch->nfixed)
			continue;

		/* Whether a varlena is padded depends on its header. */
		if (shape->length > 0 || aligned == end)
			shape->offset = aligned;
		if (shape->length > 0)
		{
			end = aligned + shape->length;
			batch->nfixed++;
		}
	}
	return batch;
}

static inline int
count_leading_present(const bits8 *bits, int natts)
{
	int a = 0;

	while (a + 8 < natts && bits[a / 8] == 0xff)
		a += 8;
	return Min(natts, a + pg_rightmost_one_pos32(~(uint32) bits[a / 8]));
}

void
tuple_batch_begin(TupleBatch *batch, int count)
{
	int least = MaxHeapAttributeNumber;

	for (int i = 0; i < count; i++)
	{
		HeapTupleHeader tuple = batch->tuples[i];
		int intact = HeapTupleHeaderGetNatts(tuple);

		if (tuple->t_infomask & HEAP_HASNULL)
			intact = count_leading_present(tuple->t_bits, intact);
		batch->data[i] = (const char *) tuple + tuple->t_hoff;
		batch->intact[i] = intact;
		least = Min(least, intact);
	}
	batch->least_intact = least;
	memset(batch->walked, 0, count * sizeof(uint16));
}

/* Advance *offset to the start of a stored value, and return its end. */
static pg_attribute_always_inline uint32
step_over(AttributeShape shape, const char *data, uint32 *offset)
{
	if (shape.length == -1 &&
		likely(VARATT_IS_1B(data + *offset) && !VARATT_IS_1B_E(data + *offset)))
		return *offset + VARSIZE_1B(data + *offset);

	if (shape.length != -1 || !VARATT_NOT_PAD_BYTE(data + *offset))
		*offset = (*offset + shape.align_mask) & ~(uint32) shape.align_mask;
	return att_addlength_pointer(*offset, shape.length, data + *offset);
}

/* Record the offsets of a tuple's attributes up to and including "last". */
static pg_attribute_always_inline void
walk_tuple(TupleBatch *batch, int row, int last)
{
	const AttributeShape *attributes = batch->attributes;
	uint16(*offsets)[BATCH_ROWS] = batch->offsets;
	const char *data = batch->data[row];
	int intact = batch->intact[row];
	int a = batch->walked[row];
	uint32 offset;

	if (a > 0)
		offset = batch->walked_bytes[row];
	else
	{
		a = Min(intact, batch->nfixed);
		offset = attributes[a].previous_end;
	}
	for (; a <= last; a++)
	{
		uint32 end;

		if (a >= intact)
		{
			HeapTupleHeader tuple = batch->tuples[row];
			bool missing = a >= (int) HeapTupleHeaderGetNatts(tuple);

			if (missing || att_isnull(a, tuple->t_bits))
			{
				offsets[a][row] = missing ? OFFSET_MISSING : OFFSET_NULL;
				continue;
			}
		}
		end = step_over(attributes[a], data, &offset);
		offsets[a][row] = offset;
		offset = end;
	}
	batch->walked[row] = a;
	batch->walked_bytes[row] = offset;
}

/* A "length" of zero stands for a by-reference type. */
static pg_attribute_always_inline Datum
attribute_datum(const char *address, int length)
{
	return length == 0 ? PointerGetDatum(address) : load_datum(address, length);
}

static pg_attribute_always_inline void
read_attribute(TupleBatch *batch, int attribute, int length,
			   const RowIndex *rows, int count, Vector *result)
{
	const int32 fixed = batch->attributes[attribute].offset;

	vector_clear_nulls(result, count);
	if (fixed >= 0 && attribute < batch->least_intact)
	{
		for (int i = 0; i < count; i++)
			result->values[i] =
				attribute_datum(batch->data[rows[i]] + fixed, length);
		return;
	}

	if (batch->offsets == NULL)
		batch->offsets = MemoryContextAlloc(GetMemoryChunkContext(batch),
											batch->descriptor->natts *
												sizeof(*batch->offsets));
	for (int i = 0; i < count; i++)
	{
		int row = rows[i];
		int offset = fixed;

		if (fixed < 0 || attribute >= batch->intact[row])
		{
			if (batch->walked[row] <= attribute)
				walk_tuple(batch, row, attribute);
			offset = batch->offsets[attribute][row];
			if (offset >= OFFSET_MISSING)
			{
				result->values[i] = (Datum) 0;
				result->isnull[i] = true;
				if (unlikely(offset == OFFSET_MISSING))
					result->values[i] = getmissingattr(
						batch->descriptor, attribute + 1, &result->isnull[i]);
				result->has_nulls = true;
				continue;
			}
		}
		result->values[i] = attribute_datum(batch->data[row] + offset, length);
	}
}

void
tuple_batch_read(TupleBatch *batch, int attribute, const RowIndex *rows,
				 int count, Vector *result)
{
	const AttributeShape *shape = &batch->attributes[attribute];

	if (!shape->by_value)
		read_attribute(batch, attribute, 0, rows, count, result);
	else if (shape->length == sizeof(int32))
		read_attribute(batch, attribute, sizeof(int32), rows, count, result);
	else if (shape->length == sizeof(Datum))
		read_attribute(batch, attribute, sizeof(Datum), rows, count, result);
	else
		read_attribute(batch, attribute, shape->length, rows, count, result);
}

/* The length of the walk to an attribute, in a tuple without NULLs. */
int
tuple_batch_distance(const TupleBatch *batch, int attribute)
{
	if (batch->attributes[attribute].offset >= 0)
		return 0;
	return attribute - batch->nfixed + 1;
}
