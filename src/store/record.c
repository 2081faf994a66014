/*
 * record.c
 *	  The stored form of a row, in memory and in temporary files.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "compat.h"
#include "store/record.h"

#define MAX_IN_PLACE_BYTES 16

static FieldKind
field_kind(ColumnType type)
{
	if (type.by_value)
		return FIELD_BY_VALUE;
	if (type.length > 0 && type.length <= MAX_IN_PLACE_BYTES &&
		type.align == TYPALIGN_CHAR)
		return FIELD_IN_PLACE;
	return FIELD_OFFSET;
}

static int
add_fields(RecordLayout *layout, const ColumnType *types,
		   const Bitmapset *columns, int offset)
{
	for (int column = -1; (column = bms_next_member(columns, column)) >= 0;)
	{
		Field field = {column, types[column], field_kind(types[column]),
					   offset};

		if (layout->field_of_column[column] >= 0)
			continue;
		layout->field_of_column[column] = layout->nfields;
		layout->fields[layout->nfields++] = field;
		offset +=
			field.kind == FIELD_OFFSET ? sizeof(uint32) : field.type.length;
	}
	return offset;
}

/*
 * Lay out records for a source with "ncolumns" columns of these types.  The
 * columns in "payload" will be read back; those in "keys" are only compared.
 */
RecordLayout *
record_layout_create(const ColumnType *types, int ncolumns,
					 const Bitmapset *payload, const Bitmapset *keys)
{
	RecordLayout *layout = palloc0(sizeof(RecordLayout));
	Bitmapset *stored = bms_union(payload, keys);
	int nfields = bms_num_members(stored);

	layout->fields = palloc(nfields * sizeof(Field));
	layout->field_of_column = palloc(ncolumns * sizeof(int));
	for (int column = 0; column < ncolumns; column++)
	{
		layout->field_of_column[column] = -1;
		if (bms_is_member(column, stored))
			layout->variable |= field_kind(types[column]) == FIELD_OFFSET;
	}
	layout->payload_end = add_fields(layout, types, payload,
									 layout->variable ? sizeof(uint32) : 0);
	layout->nulls_end = layout->payload_end + BITMAPLEN(nfields);
	layout->fields_end = add_fields(layout, types, keys, layout->nulls_end);
	return layout;
}

/* Lay out records with some of the columns that a descriptor has. */
RecordLayout *
record_layout_for_columns(TupleDesc columns, const Bitmapset *stored)
{
	ColumnType *types = palloc(columns->natts * sizeof(ColumnType));

	for (int c = 0; c < columns->natts; c++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, c);

		types[c] =
			(ColumnType){column->attlen, column->attbyval, column->attalign};
	}
	return record_layout_create(types, columns->natts, stored, NULL);
}

/*
 * Place a by-reference value at or after offset *end of a record's fields,
 * and advance *end past it.
 */
static inline Size
place_data(const Field *field, Datum value, Size *end)
{
	const char *data = DatumGetPointer(value);
	Size start = *end;

	if (field->type.length == -1 && VARATT_IS_SHORT(data))
		*end = start + VARSIZE_ANY(data);
	else
	{
		start = field->type.align == TYPALIGN_DOUBLE ? DOUBLEALIGN(start)
													 : INTALIGN(start);
		*end = start + datumGetSize(value, false, field->type.length);
	}
	return start;
}

static inline void
measure_field(const Field *field, Vector *vector, const RowIndex *rows,
			  int count, Size *ends)
{
	for (int i = 0; i < count; i++)
	{
		Datum *value = &vector->values[rows[i]];
		struct varlena *varlena = (struct varlena *) DatumGetPointer(*value);

		if (vector->isnull[rows[i]])
			continue;
		if (field->type.length == -1 && unlikely(VARATT_IS_EXTERNAL(varlena)) &&
			!VARATT_IS_EXTERNAL_ONDISK(varlena))
			*value = PointerGetDatum(detoast_external_attr(varlena));
		place_data(field, *value, &ends[i]);
	}
}

/*
 * sizes[i] is the size of the record for rows[i].
 *
 * Values that point into this process are flattened, in the current memory
 * context; pointers to TOAST tables stay, as they do in core's hash table.
 */
void
records_measure(const RecordLayout *layout, Vector *const *values,
				const RowIndex *rows, int count, uint32 *sizes)
{
	Size ends[BATCH_ROWS];

	if (!layout->variable)
	{
		uint32 size = record_size(layout, NULL);

		for (int i = 0; i < count; i++)
			sizes[i] = size;
		return;
	}

	for (int i = 0; i < count; i++)
		ends[i] = layout->fields_end;
	for (int f = 0; f < layout->nfields; f++)
		if (layout->fields[f].kind == FIELD_OFFSET)
			measure_field(&layout->fields[f], values[f], rows, count, ends);
	for (int i = 0; i < count; i++)
	{
		if (ends[i] > MaxAllocSize)
			ereport(ERROR,
					(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					 errmsg("row is too large for hashrel to store"),
					 errdetail("The row takes %zu bytes; the limit is %zu.",
							   ends[i], MaxAllocSize),
					 errhint("Select fewer large values, or turn "
							 "\"hashrel.enabled\" off for this query.")));
		sizes[i] = MAXALIGN(RECORD_WORD_BYTES + ends[i]);
	}
}

/* How many of the records fit in "room", at least one; and their *bytes. */
int
records_fit(const uint32 *sizes, int count, Size room, Size *bytes)
{
	Size total = sizes[0];
	int fitting = 1;

	while (fitting < count && total + sizes[fitting] <= room)
		total += sizes[fitting++];
	*bytes = total;
	return fitting;
}

static inline void
store_datum(char *address, Datum value, int length)
{
	int16 half = DatumGetInt16(value);

	if (length == sizeof(int32))
		store_uint32(address, DatumGetUInt32(value));
	else if (length == sizeof(Datum))
		memcpy(address, &value, sizeof(Datum));
	else if (length == sizeof(int16))
		memcpy(address, &half, sizeof(half));
	else
		*address = DatumGetChar(value);
}

static pg_attribute_always_inline void
write_field(const Field *field, FieldKind kind, int length,
			const Vector *vector, const RowIndex *rows, int count,
			char *const *fields, Size *ends)
{
	const int offset = field->offset;

	for (int i = 0; i < count; i++)
	{
		Datum value = vector->values[rows[i]];
		Size start;

		if (vector->isnull[rows[i]])
			continue;
		if (kind == FIELD_BY_VALUE)
			store_datum(fields[i] + offset, value, length);
		else if (kind == FIELD_IN_PLACE)
			record_copy(fields[i] + offset, DatumGetPointer(value), length);
		else
		{
			start = place_data(field, value, &ends[i]);
			store_uint32(fields[i] + offset, start);
			record_copy(fields[i] + start, DatumGetPointer(value),
						ends[i] - start);
		}
	}
}

/* Write measured records back to back into zeroed, aligned memory. */
void
records_write(const RecordLayout *layout, Vector *const *values,
			  const RowIndex *rows, const uint64 *words, const uint32 *sizes,
			  int count, char *destination)
{
	const RecordLayout local = *layout;
	char *fields[BATCH_ROWS];
	Size ends[BATCH_ROWS];

	for (int i = 0; i < count; i++)
	{
		Assert(PointerIsAligned(destination, void *));
		memcpy(destination, &words[i], RECORD_WORD_BYTES);
		fields[i] = destination + RECORD_WORD_BYTES;
		ends[i] = local.fields_end;
		if (local.variable)
			store_uint32(fields[i], sizes[i]);
		destination += sizes[i];
	}

	for (int f = 0; f < local.nfields; f++)
	{
		const Field field = local.fields[f];
		const Vector *vector = values[f];
		const int length = field.type.length;

		if (field.kind == FIELD_OFFSET)
			write_field(&field, FIELD_OFFSET, 0, vector, rows, count, fields,
						ends);
		else if (field.kind == FIELD_BY_VALUE && length == sizeof(int32))
			write_field(&field, FIELD_BY_VALUE, sizeof(int32), vector, rows,
						count, fields, ends);
		else if (field.kind == FIELD_BY_VALUE && length == sizeof(Datum))
			write_field(&field, FIELD_BY_VALUE, sizeof(Datum), vector, rows,
						count, fields, ends);
		else
			write_field(&field, field.kind, length, vector, rows, count, fields,
						ends);

		for (int i = 0; vector->has_nulls && i < count; i++)
			((uint8 *) fields[i])[local.payload_end + f / 8] |=
				vector->isnull[rows[i]] << f % 8;
	}
}

static pg_attribute_always_inline void
read_field(FieldKind kind, int length, int offset, const char *const *fields,
		   const RowIndex *rows, int count, Datum *values)
{
	for (int i = 0; i < count; i++)
	{
		const char *record = fields[rows[i]];

		if (kind == FIELD_BY_VALUE)
			values[i] = load_datum(record + offset, length);
		else if (kind == FIELD_IN_PLACE)
			values[i] = PointerGetDatum(record + offset);
		else
			values[i] = PointerGetDatum(record + load_uint32(record + offset));
	}
}

/*
 * Read one column of the records fields[rows[i]].  Without "check_nulls" the
 * null bits are taken to be clear, and need not be there.
 */
void
records_read(const RecordLayout *layout, int column, const char *const *fields,
			 const RowIndex *rows, int count, bool check_nulls, Vector *result)
{
	int f = layout->field_of_column[column];
	const Field field = layout->fields[f];
	Datum *values = result->values;
	int null_byte = layout->payload_end + f / 8;
	bool has_nulls = false;

	Assert(f >= 0 && count <= BATCH_ROWS);
	if (field.kind == FIELD_OFFSET)
		read_field(FIELD_OFFSET, 0, field.offset, fields, rows, count, values);
	else if (field.kind == FIELD_IN_PLACE)
		read_field(FIELD_IN_PLACE, 0, field.offset, fields, rows, count,
				   values);
	else if (field.type.length == sizeof(int32))
		read_field(FIELD_BY_VALUE, sizeof(int32), field.offset, fields, rows,
				   count, values);
	else
		read_field(FIELD_BY_VALUE, field.type.length, field.offset, fields,
				   rows, count, values);

	if (!check_nulls)
	{
		vector_clear_nulls(result, count);
		return;
	}
	for (int i = 0; i < count; i++)
	{
		bool isnull = ((uint8) fields[rows[i]][null_byte] >> f % 8) & 1;

		result->isnull[i] = isnull;
		has_nulls |= isnull;
	}
	result->has_nulls = has_nulls;
}

/* Take up to a batch of records off the front of a span. */
int
record_span_next(const RecordLayout *layout, RecordSpan *span,
				 const char **fields)
{
	const RecordLayout local = *layout;
	const char *record = span->start;
	int count = Min(span->count, BATCH_ROWS);

	for (int i = 0; i < count; i++)
	{
		fields[i] = record + RECORD_WORD_BYTES;
		record += record_size(&local, fields[i]);
	}
	span->start = record;
	span->count -= count;
	return count;
}
