/*
 * layout.c
 *	  The stored form of a group, in a table and in a bucket.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "nodes/nodeFuncs.h"

#include "agg/layout.h"
#include "compat.h"

/* Find room for "width" bits within one key word. */
KeyBits
layout_reserve_bits(GroupLayout *layout, int width)
{
	KeyBits *spare = &layout->spare_bits;
	KeyBits bits = {layout->nwords, 0, width};

	Assert(width > 0 && width <= 64);
	Assert(layout->size == layout->nwords * (int) sizeof(uint64));
	if (width <= spare->width)
	{
		bits = (KeyBits){spare->word, spare->shift, width};
		spare->shift += width;
		spare->width -= width;
		return bits;
	}
	if (64 - width > spare->width)
		*spare = (KeyBits){layout->nwords, width, 64 - width};
	layout->nwords++;
	layout->size += sizeof(uint64);
	return bits;
}

/* Returns an offset, which is aligned if "bytes" is a Datum's size or more. */
int
layout_reserve(GroupLayout *layout, int bytes)
{
	int offset = layout->size;

	if (bytes < (int) sizeof(Datum) && bytes <= layout->spare_bytes)
	{
		offset = layout->spare_offset;
		layout->spare_offset += bytes;
		layout->spare_bytes -= bytes;
		return offset;
	}
	layout->size += TYPEALIGN(sizeof(uint64), bytes);
	if (layout->size - offset - bytes > layout->spare_bytes)
	{
		layout->spare_offset = offset + bytes;
		layout->spare_bytes = layout->size - layout->spare_offset;
	}
	return offset;
}

/* Declare that the Datum at "offset" points to a value with this typlen. */
void
layout_add_reference(GroupLayout *layout, int offset, int length)
{
	Size size = (layout->nreferences + 1) * sizeof(Reference);

	layout->references = layout->references == NULL
							 ? palloc(size)
							 : repalloc(layout->references, size);
	layout->references[layout->nreferences++] =
		(Reference){offset, (int16) length};
}

static int
find_key(const GroupLayout *layout, int column)
{
	for (int k = 0; k < layout->nkeys; k++)
		if (layout->keys[k].column == column)
			return k;
	return -1;
}

/* Returns NULL if the column is not kept. */
const KeptColumn *
layout_find_kept(const GroupLayout *layout, int column)
{
	ListCell *cell;

	foreach(cell, layout->kept)
		if (((KeptColumn *) lfirst(cell))->column == column)
			return lfirst(cell);
	return NULL;
}

/* See to it that a column can be read back from a group. */
void
layout_keep_column(GroupLayout *layout, TupleDesc columns, int column)
{
	Form_pg_attribute attribute = TupleDescAttr(columns, column);
	int key = find_key(layout, column);
	KeptColumn *kept;

	/* An integer key can be recovered from its words. */
	if ((key >= 0 && layout->keys[key].key.class == KEY_INTEGER) ||
		layout_find_kept(layout, column) != NULL)
		return;
	kept = palloc(sizeof(KeptColumn));
	*kept = (KeptColumn){column, key, attribute->attlen, attribute->attbyval,
						 layout_reserve(layout, sizeof(Datum))};
	if (kept->by_value)
		kept->flag = layout_reserve(layout, sizeof(bool));
	else
		layout_add_reference(layout, kept->offset, kept->length);
	layout->kept = lappend(layout->kept, kept);
}

/* A copy of a descriptor, with a further column for each expression. */
TupleDesc
columns_with(TupleDesc columns, List *expressions)
{
	TupleDesc wider =
		CreateTemplateTupleDesc(columns->natts + list_length(expressions));
	ListCell *cell;

	for (int c = 1; c <= columns->natts; c++)
		TupleDescCopyEntry(wider, (AttrNumber) c, columns, (AttrNumber) c);
	foreach(cell, expressions)
		TupleDescInitEntry(
			wider,
			(AttrNumber) (columns->natts + foreach_current_index(cell) + 1),
			NULL, exprType(lfirst(cell)), exprTypmod(lfirst(cell)), 0);
	return wider;
}

/*
 * Make a by-reference value fit for a reference: one that points into this
 * process's memory is expanded in the current context.  Pointers to TOAST
 * tables stay, as they do in core's hash table.
 */
Datum
flatten_value(Datum value, int length)
{
	struct varlena *varlena = (struct varlena *) DatumGetPointer(value);

	if (length == -1 && unlikely(VARATT_IS_EXTERNAL(varlena)) &&
		!VARATT_IS_EXTERNAL_ONDISK(varlena))
		return PointerGetDatum(detoast_external_attr(varlena));
	return value;
}

static void
read_integer_key(const GroupKey *key, char *const *groups, const RowIndex *rows,
				 int count, Vector *result)
{
	const KeyBits head = key->head;
	bool has_nulls = false;

	for (int i = 0; i < count; i++)
	{
		const char *group = groups[rows[i]];
		uint64 bits = group_bits(group, head);

		if (key->key.form[BUILD] == FORM_INT64)
			result->values[i] =
				Int64GetDatum(((const int64 *) group)[key->tail.word]);
		else
			result->values[i] = integer_to_datum(
				key->key.form[BUILD], (int64) (bits - integer_bias(head)));
		result->isnull[i] = bits == 0;
		has_nulls |= bits == 0;
	}
	result->has_nulls = has_nulls;
}

static void
read_kept_column(KeptColumn kept, char *const *groups, const RowIndex *rows,
				 int count, Vector *result)
{
	bool has_nulls = false;

	for (int i = 0; i < count; i++)
	{
		const char *group = groups[rows[i]];
		Datum value = GROUP_FIELD(const Datum, group, kept.offset);
		bool isnull = kept.by_value ? !GROUP_FIELD(const bool, group, kept.flag)
									: value == (Datum) 0;

		result->values[i] = value;
		result->isnull[i] = isnull;
		has_nulls |= isnull;
	}
	result->has_nulls = has_nulls;
}

static void
group_batch_read(Source *source, int column, const RowIndex *rows, int count,
				 Vector *result)
{
	GroupBatch *batch = (GroupBatch *) source;
	const GroupLayout *layout = batch->layout;
	const KeptColumn *kept = layout_find_kept(layout, column);

	Assert(kept != NULL || find_key(layout, column) >= 0);
	if (kept != NULL)
		read_kept_column(*kept, batch->groups, rows, count, result);
	else
		read_integer_key(&layout->keys[find_key(layout, column)], batch->groups,
						 rows, count, result);
}

/* There is no next(): whoever owns the batch fills it. */
static const SourceOps group_batch_ops = {.read = group_batch_read};

/* An empty batch of groups, which can be read as a source. */
GroupBatch *
group_batch_create(const GroupLayout *layout)
{
	GroupBatch *batch = palloc(sizeof(GroupBatch));

	batch->source = (Source){&group_batch_ops};
	batch->layout = layout;
	batch->count = 0;
	return batch;
}
