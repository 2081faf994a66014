/*
 * encode.c
 *	  Making a segment of a column's values.
 *
 * Reading it must give back the very bytes that the table has.  So nothing is
 * detoasted, and numerics become integers only if each can be spelled again.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"

#include "base/bitset.h"
#include "cache/segment.h"
#include "expr/decimal.h"
#include "keys/image.h"

#define FIRST_ROWS 4096

struct Encoder
{
	ColumnType type;
	TypeClass class;
	uint32 nrows;
	uint32 capacity; /* of all the arrays */
	int64 *numbers;
	bool *isnull;

	/* The dictionary of a type that is passed by reference. */
	StringInfoData bytes;
	uint32 *entries; /* offsets in those */
	uint32 nentries;
	uint32 *
		slots; /* twice the capacity; each is zero, or one more than an entry */
};

/* It lives in the current context. */
Encoder *
encoder_create(Form_pg_attribute attribute)
{
	Encoder *self = palloc0(sizeof(Encoder));

	self->type = (ColumnType){attribute->attlen, attribute->attbyval,
							  attribute->attalign};
	self->class = type_info(attribute->atttypid)->class;
	self->numbers = palloc(0);
	self->isnull = palloc(0);
	self->entries = palloc(0);
	self->slots = palloc(0);
	initStringInfo(&self->bytes);
	return self;
}

static inline NullableDatum
entry_value(const Encoder *self, uint32 entry)
{
	return (NullableDatum){
		PointerGetDatum(self->bytes.data + self->entries[entry])};
}

static inline uint32 *
find_slot(const Encoder *self, NullableDatum value)
{
	const uint32 mask = 2 * self->capacity - 1;
	uint32 slot = hash_spread(image_absorb(0, value, self->type)) >> 32 & mask;

	while (self->slots[slot] != 0 &&
		   !images_equal(entry_value(self, self->slots[slot] - 1), value,
						 self->type))
		slot = (slot + 1) & mask;
	return &self->slots[slot];
}

static void
grow(Encoder *self)
{
	self->capacity = Max(4 * self->capacity, FIRST_ROWS);
	self->numbers = repalloc(self->numbers, self->capacity * sizeof(int64));
	self->isnull = repalloc(self->isnull, self->capacity);
	if (self->type.by_value)
		return;
	self->entries = repalloc(self->entries, self->capacity * sizeof(uint32));
	pfree(self->slots);
	self->slots = palloc0(2 * sizeof(uint32) * self->capacity);
	for (uint32 entry = 0; entry < self->nentries; entry++)
		*find_slot(self, entry_value(self, entry)) = entry + 1;
}

static uint32
find_entry(Encoder *self, Datum value)
{
	uint32 *slot = find_slot(self, (NullableDatum){value});
	KeyBytes image;
	int start;

	if (*slot != 0)
		return *slot - 1;
	image = image_bytes(value, self->type);
	start = (int) att_align_datum(self->bytes.len, self->type.align,
								  self->type.length, value);
	while (self->bytes.len < start)
		appendStringInfoCharMacro(&self->bytes, '\0');
	appendBinaryStringInfoNT(&self->bytes, image.data, (int) image.length);
	self->entries[self->nentries] = start;
	*slot = ++self->nentries;
	return *slot - 1;
}

/* Add the first "count" Datums of a vector. */
void
encoder_add(Encoder *self, const Vector *values, int count)
{
	int64 *numbers;

	if (self->nrows + count > self->capacity)
		grow(self);
	numbers = self->numbers + self->nrows;
	memcpy(self->isnull + self->nrows, values->isnull, count);
	self->nrows += count;
	for (int i = 0; i < count; i++)
	{
		const Datum value = values->values[i];

		if (self->type.by_value || values->isnull[i])
			numbers[i] = (int64) (intptr_t) value;
		else if (i > 0 && !values->isnull[i - 1] &&
				 value == values->values[i - 1])
			numbers[i] = numbers[i - 1]; /* a column's default, of any size */
		else
			numbers[i] = find_entry(self, value);
	}
}

/*
 * Replace each row's entry by its decimal, and return their one scale; or
 * return -1.
 */
static int
convert_to_decimals(Encoder *self)
{
	int64 *decimals = palloc(self->nentries * sizeof(int64));
	int common_scale = -1;

	for (uint32 entry = 0; entry < self->nentries; entry++)
	{
		NullableDatum numeric = entry_value(self, entry);
		ShortNumeric spelled;
		WideInt value;
		int scale;

		if (!decimal_from_datum(numeric.value, &value, &scale) ||
			value > PG_INT64_MAX || value < -PG_INT64_MAX ||
			(entry > 0 && scale != common_scale) ||
			!images_equal(numeric,
						  (NullableDatum){decimal_to_short_datum(
							  (int64) value, scale, spelled)},
						  self->type))
			return -1;
		common_scale = scale;
		decimals[entry] = (int64) value;
	}
	for (uint32 row = 0; row < self->nrows && common_scale >= 0; row++)
		self->numbers[row] =
			self->isnull[row] ? 0 : decimals[self->numbers[row]];
	return common_scale;
}

/*
 * Set what follows from the least and the greatest number.  Returns whether any
 * row is NULL.
 */
static bool
find_extremes(const Encoder *self, Segment *header)
{
	uint32 *rows = header->extreme_rows;
	int64 least = PG_INT64_MAX;
	int64 greatest = PG_INT64_MIN;
	const bool *null = memchr(self->isnull, true, self->nrows);

	for (uint32 row = 0; row < self->nrows; row++)
	{
		if (!self->isnull[row] && self->numbers[row] <= least)
			least = self->numbers[rows[0] = row];
		if (!self->isnull[row] && self->numbers[row] >= greatest)
			greatest = self->numbers[rows[1] = row];
	}
	rows[2] = null != NULL ? null - self->isnull : rows[0];
	if (least <= greatest)
	{
		header->least = least;
		header->span = (uint64) greatest - (uint64) least;
	}
	header->width = header->span <= PG_UINT8_MAX	? 1
					: header->span <= PG_UINT16_MAX ? 2
					: header->span <= PG_UINT32_MAX ? 4
													: 8;
	return null != NULL;
}

static void
write_rows(const Encoder *self, Segment *segment)
{
	void *distances = (char *) segment + SEGMENT_HEADER_BYTES;
	const int width = segment->width;

	for (uint32 row = 0; row < self->nrows; row++)
	{
		uint64 distance = (uint64) self->numbers[row] - (uint64) segment->least;

		if (self->isnull[row])
			bitset_add((uint64 *) ((char *) segment + segment->nulls_at), row);
		else if (width == 1)
			((uint8 *) distances)[row] = (uint8) distance;
		else if (width == 2)
			((uint16 *) distances)[row] = (uint16) distance;
		else if (width == 4)
			((uint32 *) distances)[row] = (uint32) distance;
		else
			((uint64 *) distances)[row] = distance;
	}
}

/* Reserve bytes at the end of a segment, and return their offset. */
static uint32
reserve(Segment *header, Size bytes)
{
	uint32 start = header->size;

	header->size += TYPEALIGN(sizeof(uint64), bytes);
	return start;
}

/* Returns a palloc'd segment. */
Segment *
encoder_finish(Encoder *self)
{
	Segment header = {SEGMENT_HEADER_BYTES, self->nrows,
					  self->type.by_value ? SEGMENT_DATUMS
										  : SEGMENT_DICTIONARY};
	Segment *segment;
	uint32 bytes_at = 0;
	bool has_nulls;

	if (self->class == CLASS_NUMERIC && FLOAT8PASSBYVAL &&
		(header.scale = convert_to_decimals(self)) >= 0)
		header.form = SEGMENT_DECIMALS;
	header.has_extremes =
		header.form == SEGMENT_DECIMALS ||
		(header.form == SEGMENT_DATUMS && self->class == CLASS_INTEGER);
	has_nulls = find_extremes(self, &header);
	reserve(&header, (Size) self->nrows * header.width);
	if (has_nulls)
		header.nulls_at = reserve(&header, BITSET_BYTES(self->nrows));

	/* A NULL reads the first entry, even of an empty dictionary. */
	if (header.form == SEGMENT_DICTIONARY)
	{
		header.entries_at =
			reserve(&header, Max(self->nentries, 1) * sizeof(uint32));
		bytes_at = reserve(&header, self->bytes.len);
	}
	segment = palloc0(header.size);
	*segment = header;
	write_rows(self, segment);
	if (header.form != SEGMENT_DICTIONARY)
		return segment;
	for (uint32 entry = 0; entry < self->nentries; entry++)
		((uint32 *) ((char *) segment + header.entries_at))[entry] =
			bytes_at + self->entries[entry];
	memcpy((char *) segment + bytes_at, self->bytes.data, self->bytes.len);
	return segment;
}
