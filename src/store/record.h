/*
 * record.h
 *	  The stored form of a row, in memory and in temporary files.
 *
 *	  word | [length] | payload fields | null bits | key fields | [data]
 *
 * Every field has a fixed offset from the end of the word; that address is
 * called the record's "fields".  The field of a by-reference value holds the
 * offset of its data, so a record can be moved or mapped anywhere.  Only
 * layouts with such data have a length.  Key fields, those needed just to
 * compare keys, come last so that a relation can leave them out.
 */
#ifndef HASHREL_RECORD_H
#define HASHREL_RECORD_H

#include "access/tupdesc.h"
#include "nodes/bitmapset.h"

#include "base/hash.h"
#include "base/types.h"
#include "batch/vector.h"

#define RECORD_WORD_BYTES sizeof(uint64)

typedef enum FieldKind
{
	FIELD_BY_VALUE,
	FIELD_IN_PLACE, /* short, and in no need of alignment: uuid */
	FIELD_OFFSET
} FieldKind;

typedef struct Field
{
	int column;
	ColumnType type;
	FieldKind kind;
	int offset;
} Field;

typedef struct RecordLayout
{
	int nfields;
	Field *fields;		  /* a field's position is also its null bit */
	int *field_of_column; /* -1 for a column that is not stored */
	bool variable;		  /* is there a FIELD_OFFSET? */
	int payload_end;	  /* the null bits start here ... */
	int nulls_end;
	int fields_end;
} RecordLayout;

/* Records that lie back to back. */
typedef struct RecordSpan
{
	const char *start;
	int count;
} RecordSpan;

extern RecordLayout *record_layout_create(const ColumnType *types, int ncolumns,
										  const Bitmapset *payload,
										  const Bitmapset *keys);

extern RecordLayout *record_layout_for_columns(TupleDesc columns,
											   const Bitmapset *stored);

/* "values" has a vector for each field of the layout. */
extern void records_measure(const RecordLayout *layout, Vector *const *values,
							const RowIndex *rows, int count, uint32 *sizes);
extern int records_fit(const uint32 *sizes, int count, Size room, Size *bytes);
extern void records_write(const RecordLayout *layout, Vector *const *values,
						  const RowIndex *rows, const uint64 *words,
						  const uint32 *sizes, int count, char *destination);
extern void records_read(const RecordLayout *layout, int column,
						 const char *const *fields, const RowIndex *rows,
						 int count, bool check_nulls, Vector *result);
extern int record_span_next(const RecordLayout *layout, RecordSpan *span,
							const char **fields);

static inline uint64
record_word(const char *fields)
{
	return load_word(fields - RECORD_WORD_BYTES);
}

/* The size of the whole record, word included. */
static inline uint32
record_size(const RecordLayout *layout, const char *fields)
{
	if (layout->variable)
		return load_uint32(fields);
	return MAXALIGN(RECORD_WORD_BYTES + layout->fields_end);
}

/* Most records are so short that a call of memcpy() would cost more. */
static inline void
record_copy(char *to, const char *record, Size size)
{
	const Size piece = 16;

	if (size >= piece && size <= 2 * piece)
	{
		memcpy(to, record, piece);
		memcpy(to + size - piece, record + size - piece, piece);
	}
	else if (size >= piece / 2 && size < piece)
	{
		memcpy(to, record, piece / 2);
		memcpy(to + size - piece / 2, record + size - piece / 2, piece / 2);
	}
	else
		memcpy(to, record, size);
}
/* One field of one record. */
static inline NullableDatum
record_value(const RecordLayout *layout, int f, const char *fields)
{
	const Field *field = &layout->fields[f];
	const char *address = fields + field->offset;
	bool isnull = ((uint8) fields[layout->payload_end + f / 8] >> f % 8) & 1;

	if (field->kind == FIELD_BY_VALUE)
		return (NullableDatum){load_datum(address, field->type.length), isnull};
	if (field->kind == FIELD_OFFSET)
		address = fields + load_uint32(address);
	return (NullableDatum){PointerGetDatum(address), isnull};
}

#endif
