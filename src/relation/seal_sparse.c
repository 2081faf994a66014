/*
 * seal_sparse.c
 *	  Indexing any words, by an open-addressing table and a Bloom filter.
 *
 * We first hope that no key has a second row, and put each row's entry in its
 * slot.  At the first repeated word we start over, with a grouped table.
 *
 * With linear probing, a word may get a slot a little beyond the end of its
 * region.  So the even regions are filled first, each free to run on into the
 * next, and then the odd ones.  Only absurdly many collisions can carry a
 * search further than that.  It might then race with another task, so the
 * table is thrown away and the sealer builds it again alone.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/builder.h"

/* Slots for 100 rows.  A table that fits the nearest cache may be emptier. */
#define SLOTS_SMALL 400
#define SLOTS_USUAL 170
#define SLOTS_FULL 125
#define SMALL_TABLE_BYTES 32768

#define MAX_SAMPLED_ROWS 65536

/* Find a word that is no key, to mark free slots with. */
static uint64
choose_vacant(Builder *builder)
{
	uint64 candidate = builder->relation->base - 1;
	bool taken = builder->relation->span == PG_UINT64_MAX;

	for (uint64 attempt = 1; taken; attempt++)
	{
		int count;

		candidate = hash_spread(attempt);
		taken = false;
		builder_begin_chunks(builder, 0,
							 builder->relation->records[ROWS_KEYED].nchunks);
		while ((count = builder_next_batch(builder)) > 0)
			for (int i = 0; i < count; i++)
				taken |= builder->words[i] == candidate;
	}
	return candidate;
}

static Size
slots_for(const HashedRelation *relation, int percent)
{
	return (uint64) relation->nrows * percent / 100 + 1;
}

/* Allocate the emptiest table that leaves "reserve" bytes, if there is one. */
static bool
allocate_slots(Builder *builder, int slot_width, Size reserve)
{
	HashedRelation *relation = builder->relation;
	Size wanted = slots_for(relation, SLOTS_SMALL);
	Size bytes;
	Size fitting;

	if (wanted * slot_width > SMALL_TABLE_BYTES)
		wanted = slots_for(relation, SLOTS_USUAL);
	bytes = builder_room(builder, wanted);

	/* One more slot holds the counter that closes the last key. */
	reserve += slot_width;
	fitting = bytes > reserve ? (bytes - reserve) / slot_width : 0;
	if (fitting < slots_for(relation, SLOTS_FULL))
	{
		if (!builder->must_succeed)
			return false;
		fitting = slots_for(relation, SLOTS_FULL);
	}

	relation->nslots = Min(wanted, fitting);
	relation->slot_width = slot_width;
	builder_allocate_zeroed(builder, &relation->slots,
							((Size) relation->nslots + 1) * slot_width);
	return true;
}

/* Give each word of the batch a slot, in "indexes".  Returns the new words. */
static int
insert_words(Builder *builder, int count, char *slots)
{
	SlotTable table = slot_table(builder->relation, slots, builder->spec->keys);
	int nnew = 0;

	slots_prefetch(table, builder->words, count, builder->indexes);
	for (int i = 0; i < count; i++)
	{
		uint64 stored = builder->words[i] ^ table.vacant;
		uint32 slot =
			slot_search(table, builder->words[i], builder->indexes[i]);

		Assert(stored != 0);
		nnew += slot_is_free(table, slot);
		memcpy(slots + slot * table.width, &stored, SLOT_WORD_BYTES);
		builder->indexes[i] = slot;
	}
	return nnew;
}

/* Did any word of the batch land beyond its region and the next one? */
static bool
batch_overran(const Builder *builder, int region, int count)
{
	const uint32 nslots = builder->relation->nslots;
	const uint32 start = share_start(builder, nslots, region);
	const uint32 reach = share_start(builder, nslots, 1) * 2;
	bool overran = false;

	for (int i = 0; i < count; i++)
	{
		uint32 slot = builder->indexes[i];

		overran |= slot - start + (slot < start ? nslots : 0) >= reach;
	}
	return overran;
}

/*
 * STEP_INSERT_EVEN and _ODD: give a region's words their slots, and count its
 * keys in plan->totals.  Sets plan->gave_up if the table must be built anew.
 */
void
task_insert(Builder *builder, int region)
{
	const HashedRelation *relation = builder->relation;
	SealPlan *plan = builder->plan;
	char *slots = arena_address(builder->arena, relation->slots.pointer);
	uint32 nkeys = 0;
	int count;

	builder_begin_region(builder, region);
	while (!plan->gave_up && (count = builder_next_batch(builder)) > 0)
	{
		int nnew = insert_words(builder, count, slots);

		nkeys += nnew;
		if (plan->nregions > 1 && batch_overran(builder, region, count))
			plan->gave_up = plan->overran = true;
		else if (plan->needs_unique && nnew < count)
			plan->gave_up = true;
		else if (relation->grouped)
			builder_count_rows(builder, count);
		else
			builder_write_entries(builder, count, slots + SLOT_WORD_BYTES,
								  relation->slot_width);
	}
	plan->totals[region] = nkeys;
}

/* Insert all words.  If the tasks give up, free the table and return false. */
static bool
fill_slots(Builder *builder, bool needs_unique)
{
	HashedRelation *relation = builder->relation;
	SealPlan *plan = builder->plan;

	plan->needs_unique = needs_unique;
	plan->gave_up = false;
	builder_run_step(builder, STEP_INSERT_EVEN);
	if (plan->nregions > 1 && !plan->gave_up)
		builder_run_step(builder, STEP_INSERT_ODD);
	if (plan->gave_up)
	{
		arena_free(builder->arena, &relation->slots);
		return false;
	}
	relation->nkeys = builder_accumulate_totals(builder);
	relation->unique = relation->nkeys == relation->nrows;
	return true;
}

static bool
build_ungrouped(Builder *builder, bool first_row_only)
{
	HashedRelation *relation = builder->relation;
	Size nslots = slots_for(relation, SLOTS_USUAL);
	Size bytes = builder_room(builder, nslots);

	relation->grouped = false;
	builder_choose_entries(builder, nslots,
						   bytes - Min(bytes, (nslots + 1) * SLOT_WORD_BYTES));
	if (!allocate_slots(builder,
						INTALIGN(SLOT_WORD_BYTES + relation->entry_width), 0))
		return false;
	relation->row_limit = relation->nslots;
	return fill_slots(builder, !first_row_only);
}

static bool
build_grouped(Builder *builder)
{
	HashedRelation *relation = builder->relation;

	relation->grouped = true;
	if (!allocate_slots(builder, SLOT_WORD_BYTES + sizeof(uint32),
						relation->nrows * builder_least_entry_width(builder)) ||
		!fill_slots(builder, false))
		return false;
	builder_place_rows(builder);
	return true;
}

/*
 * Does a word come twice in the first region?  Only one process can allocate a
 * shared table, so it pays to foresee that an ungrouped one would be in vain.
 */
static bool
sample_has_repeats(Builder *builder)
{
	const HashedRelation *relation = builder->relation;
	uint32 nrows =
		Min(relation->nrows / builder->plan->nregions, MAX_SAMPLED_ROWS);
	uint32 nslots = 2 * (nrows + BATCH_ROWS);
	uint64 *seen = palloc0(nslots * sizeof(uint64));
	const SlotTable table = {(const char *) seen, sizeof(uint64), nslots,
							 relation->vacant, PG_UINT64_MAX};
	bool repeats = false;
	int count;

	builder_begin_region(builder, 0);
	for (uint32 done = 0;
		 !repeats && done < nrows && (count = builder_next_batch(builder)) > 0;
		 done += count)
	{
		for (int i = 0; i < count; i++)
		{
			/* The usual hash is nearly the same for all words of a region. */
			uint64 word = builder->words[i];
			uint32 slot = slot_search(
				table, word,
				hash_reduce(hash_spread(hash_spread(word)), nslots));

			repeats |= !slot_is_free(table, slot);
			seen[slot] = word ^ table.vacant;
		}
	}
	pfree(seen);
	return repeats;
}

static bool
build_table(Builder *builder, bool exact)
{
	bool first_row_only = exact && builder->spec->first_row_only;

	builder->plan->overran = false;
	if (builder->plan->nregions > 1 && !first_row_only &&
		sample_has_repeats(builder))
		return build_grouped(builder);
	return build_ungrouped(builder, first_row_only) ||
		   (!builder->plan->overran && build_grouped(builder));
}

/*
 * "exact" says that equal words mean equal keys.  Returns false, with nothing
 * allocated, if the budget has no room.
 */
bool
seal_sparse(Builder *builder, bool exact)
{
	builder->relation->kind = exact ? RELATION_SPARSE : RELATION_BYTES;
	builder->relation->vacant = choose_vacant(builder);
	regions_sort(builder);
	if (build_table(builder, exact))
		return true;
	if (!builder->plan->overran)
		return false;
	regions_abandon(builder);
	return build_table(builder, exact);
}

/* Add the words in the slots [first, end); perhaps only those of a region. */
static pg_attribute_always_inline void
add_to_bloom(const Builder *builder, SlotTable table, uint32 first, uint32 end,
			 int region)
{
	const Allocation allocation = builder->relation->bloom;
	const uint32 nwords = allocation.size / sizeof(uint64);
	const uint32 own_words = share_start(builder, nwords, 1);
	const uint32 first_word = region == ALL_REGIONS ? 0 : own_words * region;
	uint64 *bloom = arena_address(builder->arena, allocation.pointer);

	Assert(nwords % builder->plan->nregions == 0);
	for (uint32 slot = first; slot < end; slot++)
	{
		uint64 stored = load_word(table.slots + slot * table.width);
		uint64 hash = hash_spread(stored ^ table.vacant) & table.hash_mask;
		uint32 word = hash_reduce(hash, nwords) - first_word;
		uint64 own = region == ALL_REGIONS ? PG_UINT64_MAX
										   : -(uint64) (word < own_words);

		if (slot % 65536 == 0)
			CHECK_FOR_INTERRUPTS();
		bloom[first_word + (word & own)] |=
			stored == 0 ? 0 : bloom_bits(hash) & own;
	}
}

/*
 * STEP_BLOOM: add a region's words to the filter.  Slots and Bloom filter are
 * both in the order of the hash, so this runs through each in sequence.  A
 * region's words lie between its first slot and the first free one after its
 * last, among those of its neighbours.
 */
void
task_bloom(Builder *builder, int region)
{
	const HashedRelation *relation = builder->relation;
	const SlotTable table = slot_table(
		relation, arena_address(builder->arena, relation->slots.pointer),
		builder->spec->keys);
	uint32 end = share_start(builder, table.nslots, region + 1);

	if (builder->plan->nregions == 1)
	{
		add_to_bloom(builder, table, 0, end, ALL_REGIONS);
		return;
	}
	add_to_bloom(builder, table, share_start(builder, table.nslots, region),
				 end, region);
	for (uint32 slot = end % table.nslots; !slot_is_free(table, slot);
		 slot = (slot + 1) % table.nslots)
		add_to_bloom(builder, table, slot, slot + 1, region);
}

/* Add a Bloom filter to a sparse relation, if the budget has room. */
void
seal_bloom(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	int nregions = builder->plan->nregions;
	Size nwords = relation->nkeys / BLOOM_KEYS_PER_WORD + 8;

	/* No two regions may share a word. */
	nwords = (nwords + nregions - 1) / nregions * nregions;
	if (nwords * sizeof(uint64) > builder_room(builder, relation->row_limit))
		return;
	builder_allocate_zeroed(builder, &relation->bloom, nwords * sizeof(uint64));
	builder_run_step(builder, STEP_BLOOM);
}
