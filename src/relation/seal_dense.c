/*
 * seal_dense.c
 *	  Indexing words that lie close together, by a bitmap of their range.
 */
#include "postgres.h"

#include "relation/builder.h"

static void
fill_bitmap(Builder *builder, uint64 *bitmap)
{
	HashedRelation *relation = builder->relation;
	const uint64 base = relation->base;
	uint32 nkeys = 0;
	int count;

	builder_begin_pass(builder, ROWS_KEYED);
	while ((count = builder_next_batch(builder)) > 0)
	{
		for (int i = 0; i < count; i++)
		{
			uint64 distance = builder->words[i] - base;

			nkeys += !bitset_test(bitmap, distance);
			bitset_add(bitmap, distance);
		}
	}
	relation->nkeys = nkeys;
	relation->unique = nkeys == relation->nrows;
}

bool
seal_dense(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	Size nwords = BITSET_WORDS(relation->span);
	Size needed = 0;
	uint64 *bitmap;
	bool grouped;
	bool ranked;
	int count;

	if (nwords * sizeof(uint64) > builder_room(builder, relation->nrows))
		return false;
	relation->kind = RELATION_DENSE;
	bitmap =
		builder_allocate(builder, &relation->bitmap, nwords * sizeof(uint64));
	fill_bitmap(builder, bitmap);

	/* If nothing asks for a row number, the bitmap is the whole relation. */
	grouped = !relation->unique && !builder->spec->first_row_only;
	ranked = relation->nkeys <= relation->span &&
			 (grouped || builder->copy_width != 0 ||
			  builder->spec->match_bitsets > 0);

	if (ranked)
		needed += nwords * sizeof(uint32);
	if (grouped)
		needed += ((Size) relation->nkeys + 1) * sizeof(uint32);
	needed += (grouped ? relation->nrows : relation->nkeys) *
			  builder_least_entry_width(builder);
	if (needed > builder_room(builder, relation->nrows))
	{
		arena_free(builder->arena, &relation->bitmap);
		return false;
	}

	if (ranked)
	{
		uint32 *ranks = builder_allocate(builder, &relation->ranks,
										 nwords * sizeof(uint32));

		for (Size i = 1; i < nwords; i++)
			ranks[i] = ranks[i - 1] + count_bits(bitmap[i - 1]);
	}

	if (grouped)
	{
		char *starts =
			builder_allocate(builder, &relation->starts,
							 ((Size) relation->nkeys + 1) * sizeof(uint32));

		builder_begin_pass(builder, ROWS_KEYED);
		while ((count = builder_next_batch(builder)) > 0)
		{
			builder_find_key_indexes(builder, count);
			builder_count_rows_of_keys(builder, count, starts, sizeof(uint32));
		}
		builder_group_rows(builder, starts, sizeof(uint32), relation->nkeys);
		return true;
	}

	relation->row_limit = relation->nkeys;
	builder_choose_entries(builder, relation->nkeys,
						   builder_room(builder, relation->nkeys));
	if (relation->entry_width > 0)
	{
		char *entries =
			builder_allocate(builder, &relation->entries,
							 (Size) relation->nkeys * relation->entry_width);

		builder_begin_pass(builder, ROWS_KEYED);
		while ((count = builder_next_batch(builder)) > 0)
		{
			builder_find_key_indexes(builder, count);
			builder_write_entries(builder, count, entries,
								  relation->entry_width);
		}
	}
	return true;
}
