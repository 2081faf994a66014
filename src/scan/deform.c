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
#include "scan/deform.h"
#include "scan/lookahead.h"

/* Offsets that no page is large enough for. */
#define OFFSET_NULL PG_UINT16_MAX
#define OFFSET_MISSING (PG_UINT16_MAX - 1)

TupleBatch *
tuple_batch_create(TupleDesc descriptor)
{
	TupleBatch *batch = palloc0(sizeof(TupleBatch));
	int32 end = 0;

	batch->descriptor = descriptor;
	batch->attributes = palloc(descriptor->natts * sizeof(AttributeShape));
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
		lookahead_light_step(i);
		least = Min(least, intact);
	}
	batch->least_intact = least;
	memset(batch->walked, 0, count * sizeof(uint16));
}

/* Advance *offset to the start of a stored value, and return its end. */
static pg_attribute_always_inline Size
step_over(const AttributeShape *shape, const char *data, Size *offset)
{
	Size aligned;

	if (shape->length < 0 &&
		likely(shape->length == -1 && VARATT_IS_1B(data + *offset) &&
			   !VARATT_IS_1B_E(data + *offset)))
		return *offset + VARSIZE_1B(data + *offset);

	aligned = (*offset + shape->align_mask) & ~(Size) shape->align_mask;
	if (likely(shape->length > 0))
		return (*offset = aligned) + shape->length;
	if (shape->length != -1 || !VARATT_NOT_PAD_BYTE(data + *offset))
		*offset = aligned;
	return att_addlength_pointer(*offset, shape->length, data + *offset);
}

/* Walk on from attribute "a" at "offset", where NULLs are to be expected. */
static pg_noinline Size
walk_past_nulls(TupleBatch *batch, int row, int a, int last, Size offset)
{
	HeapTupleHeader tuple = batch->tuples[row];
	int nstored = HeapTupleHeaderGetNatts(tuple);

	for (; a <= last; a++)
	{
		if (a >= nstored)
			batch->offsets[a][row] = OFFSET_MISSING;
		else if (att_isnull(a, tuple->t_bits))
			batch->offsets[a][row] = OFFSET_NULL;
		else
		{
			Size end =
				step_over(&batch->attributes[a], batch->data[row], &offset);

			batch->offsets[a][row] = offset;
			offset = end;
		}
	}
	return offset;
}

/* Record the offsets of the rows' attributes up to and including "last". */
static pg_noinline void
walk_tuples(TupleBatch *batch, const RowIndex *rows, int count, int last)
{
	const AttributeShape *attributes = batch->attributes;
	const int nfixed = batch->nfixed;
	const bool is_fixed = attributes[last].offset >= 0;

	if (batch->offsets == NULL)
		batch->offsets = MemoryContextAlloc(GetMemoryChunkContext(batch),
											batch->descriptor->natts *
												sizeof(*batch->offsets));

	for (int i = 0; i < count; i++)
	{
		const int row = rows[i];
		const char *data = batch->data[row];
		const int intact_end = Min(batch->intact[row], last + 1);
		int a = batch->walked[row];
		Size offset = batch->walked_bytes[row];
		uint16 *found;

		if (is_fixed && intact_end > last)
		{
			batch->offsets[last][row] = attributes[last].offset;
			continue;
		}
		if (a > last)
			continue;
		if (a == 0)
		{
			a = Min(intact_end, nfixed);
			offset = attributes[a].previous_end;
		}

		lookahead_step();
		found = &batch->offsets[a][row];
		for (; a < intact_end; a++, found += BATCH_ROWS)
		{
			Size end = step_over(&attributes[a], data, &offset);

			*found = offset;
			offset = end;
		}
		if (a <= last)
			offset = walk_past_nulls(batch, row, a, last, offset);
		batch->walked[row] = last + 1;
		batch->walked_bytes[row] = offset;
	}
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
	const uint16 *offsets;

	vector_clear_nulls(result, count);
	if (fixed >= 0 && attribute < batch->least_intact)
	{
		for (int i = 0; i < count; i++)
		{
			result->values[i] =
				attribute_datum(batch->data[rows[i]] + fixed, length);
			lookahead_light_step(i);
		}
		return;
	}

	walk_tuples(batch, rows, count, attribute);
	offsets = batch->offsets[attribute];
	for (int i = 0; i < count; i++)
	{
		int offset = offsets[rows[i]];

		if (likely(offset < OFFSET_MISSING))
			result->values[i] =
				attribute_datum(batch->data[rows[i]] + offset, length);
		else
		{
			result->values[i] = (Datum) 0;
			result->isnull[i] = result->has_nulls = true;
			if (offset == OFFSET_MISSING)
				result->values[i] = getmissingattr(
					batch->descriptor, attribute + 1, &result->isnull[i]);
		}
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
