/*
 * seal.c
 *	  Turning collected records into a hashed relation.
 *
 * A survey of the records finds the range of their words, which decides
 * between dense and sparse.  Either index then learns whether keys repeat,
 * and if so the rows are grouped by a counting sort.  Where the budget is
 * tight, entries are references and the table is fuller.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/index.h"

/* At this many words of range a row, bitmap and ranks cost what slots would. */
#define DENSE_RANGE_PER_ROW 128
#define DENSE_RANGE_ALWAYS 32768

/* Wider fields stay where they are: a copy would double the peak. */
#define MAX_COPIED_BYTES 32

/* Slots for 100 rows.  A table that fits the nearest cache may be emptier. */
#define SLOTS_SMALL 400
#define SLOTS_USUAL 170
#define SLOTS_FULL 125
#define SMALL_TABLE_BYTES 32768

#define BLOOM_KEYS_PER_WORD 6

typedef struct Builder
{
	HashedRelation *relation;
	const RelationSpec *spec;
	const Arena *arena;
	bool must_succeed;
	int copy_width; /* of an entry that is a copy, or -1 if none may be */
	Vector *key_values;

	/* The current batch of a pass over the records. */
	ChunkCursor cursor;
	const char *fields[BATCH_ROWS];
	uint64 words[BATCH_ROWS];
	uint32 indexes[BATCH_ROWS];
} Builder;

static void
begin_pass(Builder *builder, RowClass row_class)
{
	builder->cursor =
		chunk_cursor(&builder->relation->records[row_class], builder->arena);
}

static void
read_keys(Builder *builder, int count)
{
	const RelationSpec *spec = builder->spec;

	for (int k = 0; k < spec->keys->count; k++)
		records_read(spec->layout, spec->key_columns[k], builder->fields,
					 all_rows, count, true, &builder->key_values[k]);
}

/*
 * Fetch the next records and their words.  A packed word is not written back:
 * if sealing fails, the records are partitioned by the word they came with.
 */
static int
next_batch(Builder *builder)
{
	const RelationSpec *spec = builder->spec;
	int count =
		chunk_cursor_next(&builder->cursor, spec->layout, builder->fields);

	if (builder->relation->packed)
	{
		RowIndex rows[BATCH_ROWS];

		read_keys(builder, count);
		memcpy(rows, all_rows, count * sizeof(RowIndex));
		return keys_pack(spec->keys, &builder->relation->packing, BUILD,
						 builder->key_values, rows, count, builder->words);
	}
	for (int i = 0; i < count; i++)
		builder->words[i] = record_word(builder->fields[i]);
	return count;
}

static bool
batch_has_nulls(const Builder *builder, int count)
{
	const RecordLayout *layout = builder->spec->layout;
	char bits = 0;

	for (int offset = layout->payload_end; offset < layout->nulls_end; offset++)
		for (int i = 0; i < count; i++)
			bits |= builder->fields[i][offset];
	return bits != 0;
}

static void
widen_range(const int64 *values, const bool *isnull, int count, int64 *min,
			int64 *max)
{
	int64 low = *min;
	int64 high = *max;

	for (int i = 0; i < count; i++)
	{
		if (isnull != NULL && isnull[i])
			continue;
		low = Min(low, values[i]);
		high = Max(high, values[i]);
	}
	*min = low;
	*max = high;
}

/* Find the range of the words, a packing if there is one, and any NULLs. */
static void
survey(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const KeySet *keys = builder->spec->keys;
	int npackable = keys->coding == CODING_PACKABLE ? keys->count : 0;
	int64 min_word = PG_INT64_MAX;
	int64 max_word = PG_INT64_MIN;
	int64 min[MAX_PACKED_KEYS];
	int64 max[MAX_PACKED_KEYS];
	int64 longs[BATCH_ROWS];
	int count;

	for (int k = 0; k < npackable; k++)
	{
		min[k] = PG_INT64_MAX;
		max[k] = PG_INT64_MIN;
	}

	begin_pass(builder, ROWS_KEYLESS);
	while (!relation->has_nulls && (count = next_batch(builder)) > 0)
		relation->has_nulls = batch_has_nulls(builder, count);

	begin_pass(builder, ROWS_KEYED);
	while ((count = next_batch(builder)) > 0)
	{
		relation->has_nulls |= batch_has_nulls(builder, count);
		widen_range((int64 *) builder->words, NULL, count, &min_word,
					&max_word);
		if (npackable > 0)
			read_keys(builder, count);
		for (int k = 0; k < npackable; k++)
		{
			const Vector *values = &builder->key_values[k];

			form_to_longs(keys->keys[k].form[BUILD], values, all_rows, count,
						  longs);
			widen_range(longs, values->isnull, count, &min[k], &max[k]);
		}
	}

	relation->packed =
		npackable > 0 && packing_choose(&relation->packing, keys, min, max);
	if (relation->packed)
		relation->span = relation->packing.word_limit - 1;
	else if (relation->nrows > 0)
	{
		relation->base = min_word;
		relation->span = (uint64) max_word - (uint64) min_word;
	}
}

/* How much of a record's fields an entry would have to copy. */
static int
choose_copy_width(const Builder *builder, bool words_are_exact)
{
	const RecordLayout *layout = builder->spec->layout;
	int width;

	if (layout->variable || builder->spec->keep_records)
		return -1;
	if (builder->relation->has_nulls)
		width = words_are_exact ? layout->nulls_end : layout->fields_end;
	else
		width = words_are_exact ? layout->payload_end : layout->fields_end;
	return width <= MAX_COPIED_BYTES ? width : -1;
}

/* The budget that is left once bitsets over "row_limit" rows are set aside. */
static Size
room(const Builder *builder, Size row_limit)
{
	Size bitsets = builder->spec->match_bitsets * BITSET_BYTES(row_limit);
	Size left = arena_room(builder->arena);

	return left > bitsets ? left - bitsets : 0;
}

static void *
allocate(Builder *builder, Allocation *allocation, Size size)
{
	*allocation = arena_alloc_zero(builder->arena, size);
	return arena_address(builder->arena, allocation->pointer);
}

/* Prefer copies, if "count" of them fit in "bytes". */
static void
choose_entries(Builder *builder, Size count, Size bytes)
{
	HashedRelation *relation = builder->relation;
	int width = builder->copy_width;

	relation->referenced =
		width < 0 || (width > (int) sizeof(uint32) && count * width > bytes);
	relation->entry_width = relation->referenced ? (int) sizeof(uint32) : width;
}

/* Make the entries of the current batch, at row numbers "indexes". */
static void
write_entries(Builder *builder, int count, char *entries, Size stride)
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
static void
find_key_indexes(Builder *builder, int count)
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

static void
count_rows_of_keys(Builder *builder, int count, char *counters, Size stride)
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
static void
group_rows(Builder *builder, char *counters, Size stride, uint32 ncounters)
{
	HashedRelation *relation = builder->relation;
	uint32 end = 0;
	char *entries;
	int count;

	relation->grouped = true;
	relation->row_limit = relation->nrows;
	choose_entries(builder, relation->nrows, room(builder, relation->nrows));
	entries = allocate(builder, &relation->entries,
					   (Size) relation->nrows * relation->entry_width);

	for (Size i = 0; i <= ncounters; i++)
	{
		if (i % 65536 == 0)
			CHECK_FOR_INTERRUPTS();
		end += load_uint32(counters + i * stride);
		store_uint32(counters + i * stride, end);
	}

	begin_pass(builder, ROWS_KEYED);
	while ((count = next_batch(builder)) > 0)
	{
		find_key_indexes(builder, count);
		for (int i = 0; i < count; i++)
		{
			char *counter = counters + builder->indexes[i] * stride;

			builder->indexes[i] = load_uint32(counter) - 1;
			store_uint32(counter, builder->indexes[i]);
		}
		write_entries(builder, count, entries, relation->entry_width);
	}
}

/* The narrowest that an entry can be. */
static Size
least_entry_width(const Builder *builder)
{
	if (builder->copy_width < 0)
		return sizeof(uint32);
	return Min((Size) builder->copy_width, sizeof(uint32));
}

static void
fill_bitmap(Builder *builder, uint64 *bitmap)
{
	HashedRelation *relation = builder->relation;
	const uint64 base = relation->base;
	uint32 nkeys = 0;
	int count;

	begin_pass(builder, ROWS_KEYED);
	while ((count = next_batch(builder)) > 0)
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

static bool
build_dense(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	Size nwords = BITSET_WORDS(relation->span);
	Size needed = 0;
	uint64 *bitmap;
	bool grouped;
	bool ranked;
	int count;

	if (nwords * sizeof(uint64) > room(builder, relation->nrows))
		return false;
	relation->kind = RELATION_DENSE;
	bitmap = allocate(builder, &relation->bitmap, nwords * sizeof(uint64));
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
			  least_entry_width(builder);
	if (needed > room(builder, relation->nrows))
	{
		arena_free(builder->arena, &relation->bitmap);
		return false;
	}

	if (ranked)
	{
		uint32 *ranks =
			allocate(builder, &relation->ranks, nwords * sizeof(uint32));

		for (Size i = 1; i < nwords; i++)
			ranks[i] = ranks[i - 1] + count_bits(bitmap[i - 1]);
	}

	if (grouped)
	{
		char *starts = allocate(builder, &relation->starts,
								((Size) relation->nkeys + 1) * sizeof(uint32));

		begin_pass(builder, ROWS_KEYED);
		while ((count = next_batch(builder)) > 0)
		{
			find_key_indexes(builder, count);
			count_rows_of_keys(builder, count, starts, sizeof(uint32));
		}
		group_rows(builder, starts, sizeof(uint32), relation->nkeys);
		return true;
	}

	relation->row_limit = relation->nkeys;
	choose_entries(builder, relation->nkeys, room(builder, relation->nkeys));
	if (relation->entry_width > 0)
	{
		char *entries =
			allocate(builder, &relation->entries,
					 (Size) relation->nkeys * relation->entry_width);

		begin_pass(builder, ROWS_KEYED);
		while ((count = next_batch(builder)) > 0)
		{
			find_key_indexes(builder, count);
			write_entries(builder, count, entries, relation->entry_width);
		}
	}
	return true;
}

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
		begin_pass(builder, ROWS_KEYED);
		while ((count = next_batch(builder)) > 0)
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
	bytes = room(builder, wanted);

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
	return allocate(builder, &relation->slots,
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
	Size bytes = room(builder, nslots);
	char *slots;
	int count;

	choose_entries(builder, nslots,
				   bytes - Min(bytes, (nslots + 1) * SLOT_WORD_BYTES));
	slots = allocate_slots(
		builder, INTALIGN(SLOT_WORD_BYTES + relation->entry_width), 0);
	if (slots == NULL)
		return false;

	relation->unique = true;
	relation->row_limit = relation->nslots;
	begin_pass(builder, ROWS_KEYED);
	while ((count = next_batch(builder)) > 0)
	{
		relation->unique &= insert_words(builder, count, slots);
		if (!relation->unique && !first_row_only)
		{
			arena_free(builder->arena, &relation->slots);
			return false;
		}
		write_entries(builder, count, slots + SLOT_WORD_BYTES,
					  relation->slot_width);
	}
	return true;
}

static bool
build_sparse_grouped(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const int width = SLOT_WORD_BYTES + sizeof(uint32);
	char *slots = allocate_slots(builder, width,
								 relation->nrows * least_entry_width(builder));
	int count;

	if (slots == NULL)
		return false;
	begin_pass(builder, ROWS_KEYED);
	while ((count = next_batch(builder)) > 0)
	{
		insert_words(builder, count, slots);
		count_rows_of_keys(builder, count, slots + SLOT_WORD_BYTES, width);
	}
	relation->unique = relation->nkeys == relation->nrows;
	group_rows(builder, slots + SLOT_WORD_BYTES, width, relation->nslots);
	return true;
}

/* Slots and filter are in the same hash order, so this runs in sequence. */
static void
build_bloom(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const char *slots = arena_address(builder->arena, relation->slots.pointer);
	SlotTable table = slot_table(relation, slots, builder->spec->keys);
	uint32 nwords = relation->nkeys / BLOOM_KEYS_PER_WORD + 8;
	uint64 *bloom;

	if (nwords * sizeof(uint64) > room(builder, relation->row_limit))
		return;
	bloom = allocate(builder, &relation->bloom, nwords * sizeof(uint64));
	for (uint32 slot = 0; slot < table.nslots; slot++)
	{
		uint64 stored = load_word(slots + slot * table.width);
		uint64 hash = hash_spread(stored ^ table.vacant) & table.hash_mask;

		if (slot % 65536 == 0)
			CHECK_FOR_INTERRUPTS();
		bloom[hash_reduce(hash, nwords)] |= stored == 0 ? 0 : bloom_bits(hash);
	}
}

static bool
build_index(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const RelationSpec *spec = builder->spec;
	bool exact = relation->packed || spec->keys->coding == CODING_EXACT;
	uint64 dense_range =
		Max((uint64) relation->nrows * DENSE_RANGE_PER_ROW, DENSE_RANGE_ALWAYS);

	builder->copy_width = choose_copy_width(builder, exact);
	if (exact && relation->span < Min(dense_range, PG_UINT32_MAX) &&
		build_dense(builder))
		return true;

	relation->kind = exact ? RELATION_SPARSE : RELATION_BYTES;
	relation->vacant = choose_vacant(builder);
	return build_sparse_ungrouped(builder, exact && spec->first_row_only) ||
		   build_sparse_grouped(builder);
}

/*
 * Index the rows in relation->records, the only field that must be set.
 * Returns false, with the records untouched, if the budget is too small.
 */
bool
relation_seal(HashedRelation *relation, const RelationSpec *spec,
			  const Arena *arena, bool must_succeed)
{
	const ChunkList keyed = relation->records[ROWS_KEYED];
	const ChunkList keyless = relation->records[ROWS_KEYLESS];
	Builder builder;
	bool sealed;

	if (keyed.nchunks > MAX_CHUNKS)
	{
		Assert(!must_succeed);
		return false;
	}
	*relation =
		(HashedRelation){.nrows = keyed.nrows, .records = {keyed, keyless}};
	builder.relation = relation;
	builder.spec = spec;
	builder.arena = arena;
	builder.must_succeed = must_succeed;
	builder.key_values = spec->keys->coding == CODING_PACKABLE
							 ? palloc(spec->keys->count * sizeof(Vector))
							 : NULL;

	survey(&builder);
	sealed = build_index(&builder);
	if (sealed && !relation->referenced)
		chunk_list_free(&relation->records[ROWS_KEYED], arena);
	if (sealed && relation->kind != RELATION_DENSE && spec->wants_filter)
		build_bloom(&builder);

	if (builder.key_values != NULL)
		pfree(builder.key_values);
	return sealed;
}

Size
relation_bytes(const HashedRelation *relation)
{
	return relation->bitmap.size + relation->ranks.size +
		   relation->starts.size + relation->slots.size + relation->bloom.size +
		   relation->entries.size + relation->records[ROWS_KEYED].bytes +
		   relation->records[ROWS_KEYLESS].bytes;
}

void
relation_free(HashedRelation *relation, const Arena *arena)
{
	arena_free(arena, &relation->bitmap);
	arena_free(arena, &relation->ranks);
	arena_free(arena, &relation->starts);
	arena_free(arena, &relation->slots);
	arena_free(arena, &relation->bloom);
	arena_free(arena, &relation->entries);
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
		chunk_list_free(&relation->records[row_class], arena);
}
