/*
 * masked.c
 *	  Stored rows with some of their keys blanked out.
 *
 * The planner puts the null-aware keys first, so key n has bit n.
 */
#include "postgres.h"

#include "base/bitset.h"
#include "join/nulls/masked.h"

/* For each row of the source's batch, find which null-aware keys are NULL. */
void
read_null_patterns(Source *source, const KeySet *keys, const int *key_columns,
				   int count, NullPattern *patterns)
{
	Vector values;

	memset(patterns, 0, count * sizeof(NullPattern));
	for (int k = 0;
		 k < keys->count && keys->keys[k].null_rule == NULL_MATCHES_ANYTHING;
		 k++)
	{
		source_read(source, key_columns[k], all_rows, count, &values);
		for (int i = 0; i < count && values.has_nulls; i++)
			patterns[i] |= values.isnull[i] << k;
	}
}

/* A row that has found a match with one mask need not try the others. */
static void
drop_settled_rows(MaskedSource *self)
{
	int kept = 0;

	for (int i = 0; i < self->count; i++)
	{
		RowIndex row = self->rows[i];

		self->rows[kept] = row;
		kept += !bitset_test(self->settled, self->first_position + row);
	}
	self->count = kept;
}

static int
masked_next(Source *source, Demand demand)
{
	MaskedSource *self = (MaskedSource *) source;

	if (self->settled != NULL)
		drop_settled_rows(self);
	while (self->count == 0 || self->next_mask == self->nmasks)
	{
		NullPattern patterns[BATCH_ROWS];

		self->first_position += self->input_rows;
		self->input_rows = source_next(self->input, demand);
		if (self->input_rows == 0)
			return 0;
		read_null_patterns(self->input, self->keys, self->key_columns,
						   self->input_rows, patterns);
		self->count = self->next_mask = 0;
		for (int row = 0; row < self->input_rows; row++)
		{
			self->rows[self->count] = row;
			self->count +=
				self->only_pattern < 0 || patterns[row] == self->only_pattern;
		}
	}
	self->next_mask++;
	return self->count;
}

static void
masked_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	MaskedSource *self = (MaskedSource *) source;

	if (column == self->keys->count)
	{
		vector_clear_nulls(result, count);
		for (int i = 0; i < count; i++)
			result->values[i] =
				UInt32GetDatum(self->first_position + self->rows[rows[i]]);
	}
	else if (column < MAX_NULL_AWARE_KEYS &&
			 self->masks[self->next_mask - 1] & (1 << column))
		vector_fill_nulls(result, count);
	else
		source_read_mapped(self->input, self->key_columns[column], self->rows,
						   rows, count, result);
}

static const SourceOps masked_ops = {.next = masked_next, .read = masked_read};

/* A source of records in "layout".  masked_source_start() gives it rows. */
MaskedSource *
masked_source_create(const KeySet *keys, const int *key_columns,
					 const RecordLayout *layout)
{
	MaskedSource *self = palloc0(sizeof(MaskedSource));

	self->source.ops = &masked_ops;
	self->keys = keys;
	self->key_columns = key_columns;
	self->input = replay_source_create(layout, EFFECTS_NONE);
	return self;
}

/* Start over on "rows".  MaskedSource describes the other arguments. */
void
masked_source_start(MaskedSource *self, StoredRows rows, int only_pattern,
					const NullPattern *masks, int nmasks, const uint64 *settled)
{
	replay_source_start(self->input, rows);
	self->only_pattern = only_pattern;
	self->masks = masks;
	self->nmasks = nmasks;
	self->settled = settled;
	self->first_position = self->input_rows = self->count = 0;
}
