/*
 * builder.c
 *	  Passes over the records, and what both kinds of index do with them.
 *
 * Rows of one key are grouped by a counting sort.  Where the budget is tight,
 * entries are references rather than copies.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/builder.h"

void
builder_begin_pass(Builder *builder, RowClass row_class)
{
	builder->cursor =
		chunk_cursor(&builder->relation->records[row_class], builder->arena);
}

void
builder_read_keys(Builder *builder, int count)
{
	const RelationSpec *spec = builder->spec;

	for (int k = 0; k < spec->keys->count; k++)
		records_read(spec->layout, spec->key_columns[k], builder->fields,
					 all_rows, count, true, &builder->key_values[k]);
}

/*
 * Fetch the next records and their words.  A packed word is not written back:
 * if sealing fails, the records go to buckets by the word they came with.
 */
int
builder_next_batch(Builder *builder)
{
	const RelationSpec *spec = builder->spec;
	int count =
		chunk_cursor_next(&builder->cursor, spec->layout, builder->fields);

	if (builder->relation->packed)
	{
		RowIndex rows[BATCH_ROWS];

		builder_read_keys(builder, count);
		memcpy(rows, all_rows, count * sizeof(RowIndex));
		return keys_pack(spec->keys, &builder->relation->packing, BUILD,
						 builder->key_values, rows, count, builder->words);
	}
	for (int i = 0; i < count; i++)
		builder->words[i] = record_word(builder->fields[i]);
	return count;
}

/* The budget that is left once bitsets over "row_limit" rows are set aside. */
Size
builder_room(const Builder *builder, Size row_limit)
{
	Size bitsets = builder->spec->match_bitsets * BITSET_BYTES(row_limit);
	Size left = arena_room(builder->arena);

	return left > bitsets ? left - bitsets : 0;
}

void *
builder_allocate(Builder *builder, Allocation *allocation, Size size)
{
	*allocation = arena_alloc_zero(builder->arena, size);
	return arena_address(builder->arena, allocation->pointer);
}

/* Prefer copies, if "count" of them fit in "bytes". */
void
builder_choose_entries(Builder *builder, Size count, Size bytes)
{
	HashedRelation *relation = builder->relation;
	int width = builder->copy_width;

	relation->referenced =
		width < 0 || (width > (int) sizeof(uint32) && count * width > bytes);
	relation->entry_width = relation->referenced ? (int) sizeof(uint32) : width;
}

/* Make the entries of the current batch, at row numbers "indexes". */
void
builder_write_entries(Builder *builder, int count, char *entries, Size stride)
{
	const bool referenced = builder->relation->referenced;
	const int width = builder->relation->entry_width;

	if (width == 0)
		return;
	for (int i = 0; i < count; i++)
		prefetch(entries + builder->indexes[i] * stride);
	for (int i = 0; i < count; i++)
	{
		char *entry = entries + builder->indexes[i] * stride;
		const char *fields = builder->fields[i];

		if (referenced)
			store_uint32(entry,
						 chunk_cursor_reference(&builder->cursor, fields));
		else if (width == sizeof(uint32))
			memcpy(entry, fields, sizeof(uint32));
		else
			memcpy(entry, fields, width);
	}
}

/* Set "indexes" for a batch whose words are all in the index. */
void
builder_find_key_indexes(Builder *builder, int count)
{
	const HashedRelation *relation = builder->relation;
	const Arena *arena = builder->arena;

	if (relation->kind == RELATION_DENSE)
	{
		const uint64 *bitmap = arena_address(arena, relation->bitmap.pointer);
		const uint32 *ranks = arena_address(arena, relation->ranks.pointer);
		const uint64 base = relation->base;

		for (int i = 0; i < count; i++)
			builder->indexes[i] =
				dense_rank(bitmap, ranks, builder->words[i] - base);
	}
	else
	{
		SlotTable table =
			slot_table(relation, arena_address(arena, relation->slots.pointer),
					   builder->spec->keys);

		slots_prefetch(table, builder->words, count, builder->indexes);
		for (int i = 0; i < count; i++)
			builder->indexes[i] =
				slot_search(table, builder->words[i], builder->indexes[i]);
	}
}

void
builder_count_rows_of_keys(Builder *builder, int count, char *counters,
						   Size stride)
{
	for (int i = 0; i < count; i++)
	{
		char *counter = counters + builder->indexes[i] * stride;

		store_uint32(counter, load_uint32(counter) + 1);
	}
}

/*
 * Finish the counting sort.  Each of "ncounters" row counts becomes the key's
 * first row number, and one more counter closes the last key.
 */
void
builder_group_rows(Builder *builder, char *counters, Size stride,
				   uint32 ncounters)
{
	HashedRelation *relation = builder->relation;
	uint32 end = 0;
	char *entries;
	int count;

	relation->grouped = true;
	relation->row_limit = relation->nrows;
	builder_choose_entries(builder, relation->nrows,
						   builder_room(builder, relation->nrows));
	entries = builder_allocate(builder, &relation->entries,
							   (Size) relation->nrows * relation->entry_width);

	for (Size i = 0; i <= ncounters; i++)
	{
		if (i % 65536 == 0)
			CHECK_FOR_INTERRUPTS();
		end += load_uint32(counters + i * stride);
		store_uint32(counters + i * stride, end);
	}

	builder_begin_pass(builder, ROWS_KEYED);
	while ((count = builder_next_batch(builder)) > 0)
	{
		builder_find_key_indexes(builder, count);
		for (int i = 0; i < count; i++)
		{
			char *counter = counters + builder->indexes[i] * stride;

			builder->indexes[i] = load_uint32(counter) - 1;
			store_uint32(counter, builder->indexes[i]);
		}
		builder_write_entries(builder, count, entries, relation->entry_width);
	}
}

/* The narrowest that an entry can be. */
Size
builder_least_entry_width(const Builder *builder)
{
	if (builder->copy_width < 0)
		return sizeof(uint32);
	return Min((Size) builder->copy_width, sizeof(uint32));
}
