/*
 * seal_dense.c
 *	  Indexing words that lie close together, by a bitmap of their range.
 *
 * A word's key index is the number of bits that are set before its own.  To
 * make that quick to find, "ranks" has that number for each 64 bits.
 */
#include "postgres.h"

#include "relation/builder.h"

/* STEP_SET_BITS: set a region's bits, and count its keys in plan->totals. */
void
task_set_bits(Builder *builder, int region)
{
	const HashedRelation *relation = builder->relation;
	uint64 *bitmap = arena_address(builder->arena, relation->bitmap.pointer);
	const uint64 base = relation->base;
	uint32 nkeys = 0;
	int count;

	builder_begin_region(builder, region);
	while ((count = builder_next_batch(builder)) > 0)
	{
		for (int i = 0; i < count; i++)
		{
			uint64 distance = builder->words[i] - base;

			Assert(distance <= relation->span);
			Assert(distance >> builder->plan->region_shift == (uint64) region);
			nkeys += !bitset_test(bitmap, distance);
			bitset_add(bitmap, distance);
		}
	}
	builder->plan->totals[region] = nkeys;
}

/*
 * STEP_RANK: fill in a region's ranks.  plan->totals must have the number of
 * keys in the regions before it.
 */
void
task_rank(Builder *builder, int region)
{
	const HashedRelation *relation = builder->relation;
	const uint64 *bitmap =
		arena_address(builder->arena, relation->bitmap.pointer);
	uint32 *ranks = arena_address(builder->arena, relation->ranks.pointer);
	Size region_words = (UINT64CONST(1) << builder->plan->region_shift) / 64;
	Size end = Min((region + 1) * region_words, BITSET_WORDS(relation->span));
	uint32 rank = builder->plan->totals[region];

	for (Size i = region * region_words; i < end; i++)
	{
		ranks[i] = rank;
		rank += count_bits(bitmap[i]);
	}
	Assert(rank <= relation->nkeys);
}

/* Returns false, with nothing allocated, if the budget has no room. */
bool
seal_dense(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	Size nwords = BITSET_WORDS(relation->span);
	Size ranks_bytes = 0;
	Size starts_bytes = 0;
	Size entries_bytes;
	bool grouped;

	Assert(relation->span < PG_UINT32_MAX);
	if (nwords * sizeof(uint64) > builder_room(builder, relation->nrows))
		return false;
	relation->kind = RELATION_DENSE;
	regions_sort(builder);
	builder_allocate_zeroed(builder, &relation->bitmap,
							nwords * sizeof(uint64));
	builder_run_step(builder, STEP_SET_BITS);
	relation->nkeys = builder_accumulate_totals(builder);
	relation->unique = relation->nkeys == relation->nrows;
	grouped = !relation->unique && !builder->spec->first_row_only;

	/* Ranks are needless without gaps, or if nothing asks for a row number. */
	if (relation->nkeys <= relation->span &&
		(grouped || builder->copy_width != 0 ||
		 builder->spec->match_bitsets > 0))
		ranks_bytes = nwords * sizeof(uint32);
	if (grouped)
		starts_bytes = ((Size) relation->nkeys + 1) * sizeof(uint32);
	entries_bytes = (grouped ? relation->nrows : relation->nkeys) *
					builder_least_entry_width(builder);
	if (ranks_bytes + starts_bytes + entries_bytes >
		builder_room(builder, relation->nrows))
	{
		arena_free(builder->arena, &relation->bitmap);
		return false;
	}

	relation->grouped = grouped;
	if (ranks_bytes > 0)
	{
		relation->ranks = arena_alloc(builder->arena, ranks_bytes);
		builder_run_step(builder, STEP_RANK);
	}
	if (grouped)
	{
		builder_allocate_zeroed(builder, &relation->starts, starts_bytes);
		builder_run_step(builder, STEP_COUNT_ROWS);
	}
	builder_place_rows(builder);
	return true;
}
