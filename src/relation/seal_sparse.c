/*
 * seal_sparse.c
 *	  Indexing any words, by an open-addressing table and a Bloom filter.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/builder.h"

/* Slots for 100 rows.  A table that fits the nearest cache may be emptier. */
#define SLOTS_SMALL 400
#define SLOTS_USUAL 170
#define SLOTS_FULL 125
#define SMALL_TABLE_BYTES 32768

#define BLOOM_KEYS_PER_WORD 6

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
		builder_begin_pass(builder, ROWS_KEYED);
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

/* Allocate the emptiest table that leaves "reserve" bytes.  NULL if none. */
static char *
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
			return NULL;
		fitting = slots_for(relation, SLOTS_FULL);
	}

	relation->nslots = Min(wanted, fitting);
	relation->slot_width = slot_width;
	relation->nkeys = 0;
	return builder_allocate(builder, &relation->slots,
							((Size) relation->nslots + 1) * slot_width);
}

/* Give each word of the batch a slot.  Returns whether all were new. */
static bool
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

		nnew += slot_is_free(table, slot);
		memcpy(slots + slot * table.width, &stored, SLOT_WORD_BYTES);
		builder->indexes[i] = slot;
	}
	builder->relation->nkeys += nnew;
	return nnew == count;
}

/* Put the entries in the slots, in the hope that no key needs a second. */
static bool
build_sparse_ungrouped(Builder *builder, bool first_row_only)
{
	HashedRelation *relation = builder->relation;
	Size nslots = slots_for(relation, SLOTS_USUAL);
	Size bytes = builder_room(builder, nslots);
	char *slots;
	int count;

	builder_choose_entries(builder, nslots,
						   bytes - Min(bytes, (nslots + 1) * SLOT_WORD_BYTES));
	slots = allocate_slots(
		builder, INTALIGN(SLOT_WORD_BYTES + relation->entry_width), 0);
	if (slots == NULL)
		return false;

	relation->unique = true;
	relation->row_limit = relation->nslots;
	builder_begin_pass(builder, ROWS_KEYED);
	while ((count = builder_next_batch(builder)) > 0)
	{
		relation->unique &= insert_words(builder, count, slots);
		if (!relation->unique && !first_row_only)
		{
			arena_free(builder->arena, &relation->slots);
			return false;
		}
		builder_write_entries(builder, count, slots + SLOT_WORD_BYTES,
							  relation->slot_width);
	}
	return true;
}

static bool
build_sparse_grouped(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const int width = SLOT_WORD_BYTES + sizeof(uint32);
	char *slots = allocate_slots(
		builder, width, relation->nrows * builder_least_entry_width(builder));
	int count;

	if (slots == NULL)
		return false;
	builder_begin_pass(builder, ROWS_KEYED);
	while ((count = builder_next_batch(builder)) > 0)
	{
		insert_words(builder, count, slots);
		builder_count_rows_of_keys(builder, count, slots + SLOT_WORD_BYTES,
								   width);
	}
	relation->unique = relation->nkeys == relation->nrows;
	builder_group_rows(builder, slots + SLOT_WORD_BYTES, width,
					   relation->nslots);
	return true;
}

/* "exact" says that equal words mean equal keys. */
bool
seal_sparse(Builder *builder, bool exact)
{
	builder->relation->kind = exact ? RELATION_SPARSE : RELATION_BYTES;
	builder->relation->vacant = choose_vacant(builder);
	return build_sparse_ungrouped(builder,
								  exact && builder->spec->first_row_only) ||
		   build_sparse_grouped(builder);
}

/* Slots and filter are in the same hash order, so this runs in sequence. */
void
seal_bloom(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const char *slots = arena_address(builder->arena, relation->slots.pointer);
	SlotTable table = slot_table(relation, slots, builder->spec->keys);
	uint32 nwords = relation->nkeys / BLOOM_KEYS_PER_WORD + 8;
	uint64 *bloom;

	if (nwords * sizeof(uint64) > builder_room(builder, relation->row_limit))
		return;
	bloom =
		builder_allocate(builder, &relation->bloom, nwords * sizeof(uint64));
	for (uint32 slot = 0; slot < table.nslots; slot++)
	{
		uint64 stored = load_word(slots + slot * table.width);
		uint64 hash = hash_spread(stored ^ table.vacant) & table.hash_mask;

		if (slot % 65536 == 0)
			CHECK_FOR_INTERRUPTS();
		bloom[hash_reduce(hash, nwords)] |= stored == 0 ? 0 : bloom_bits(hash);
	}
}
