/*
 * entries.c
 *	  Giving each row its number and its entry, for either kind of index.
 *
 * An entry is a copy of the record's fields, or a reference to the record if
 * they are wide or the budget is tight.
 *
 * The rows of a grouped relation are numbered by a counting sort.  Each key
 * index has a counter, which first counts the key's rows.  A running sum then
 * makes it the row number after the key's last, and it is decremented as each
 * row is placed, so that it ends up as the number of the key's first.  One
 * more counter at the end closes the last key.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/builder.h"

#define COUNTERS_BETWEEN_INTERRUPTS 65536

typedef struct Counters
{
	char *first;
	Size stride;
	Size count;
} Counters;

static Counters
find_counters(const Builder *builder)
{
	const HashedRelation *relation = builder->relation;
	char *slots = arena_address(builder->arena, relation->slots.pointer);

	Assert(relation->grouped);
	if (relation->kind == RELATION_DENSE)
		return (Counters){
			arena_address(builder->arena, relation->starts.pointer),
			sizeof(uint32), (Size) relation->nkeys + 1};
	return (Counters){slots + SLOT_WORD_BYTES, relation->slot_width,
					  (Size) relation->nslots + 1};
}

/* The narrowest that an entry can be. */
Size
builder_least_entry_width(const Builder *builder)
{
	if (builder->copy_width < 0)
		return sizeof(uint32);
	if (builder->on_disk != NULL)
		return builder->copy_width;
	return Min((Size) builder->copy_width, sizeof(uint32));
}

/* Decide on copies if "count" of them fit in "bytes", else on references. */
void
builder_choose_entries(Builder *builder, Size count, Size bytes)
{
	HashedRelation *relation = builder->relation;
	int width = builder->copy_width;

	relation->referenced =
		width < 0 || ((Size) width > builder_least_entry_width(builder) &&
					  count * width > bytes);
	Assert(!relation->referenced || builder->on_disk == NULL);
	relation->entry_width = relation->referenced ? (int) sizeof(uint32) : width;
}

/* Write the entries of the current batch, at the row numbers in "indexes". */
void
builder_write_entries(Builder *builder, int count, char *entries, Size stride)
{
	const bool referenced = builder->relation->referenced;
	const int width = builder->relation->entry_width;
	const int position = builder->chunk;
	const Chunk *chunk = referenced ? builder->chunks[position] : NULL;

	if (width == 0)
		return;
	for (int i = 0; i < count; i++)
		prefetch(entries + builder->indexes[i] * stride);
	for (int i = 0; i < count; i++)
	{
		char *entry = entries + builder->indexes[i] * stride;
		const char *fields = builder->fields[i];

		Assert(builder->indexes[i] < builder->relation->row_limit);
		if (referenced)
			store_uint32(entry, record_reference(position, chunk, fields));
		else if (width == sizeof(uint32))
			memcpy(entry, fields, sizeof(uint32));
		else if (width == sizeof(uint64))
			memcpy(entry, fields, sizeof(uint64));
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

/* Count the rows of the current batch, whose key indexes are in "indexes". */
void
builder_count_rows(Builder *builder, int count)
{
	const Counters counters = find_counters(builder);

	for (int i = 0; i < count; i++)
	{
		char *counter = counters.first + builder->indexes[i] * counters.stride;

		Assert(builder->indexes[i] < counters.count - 1);
		store_uint32(counter, load_uint32(counter) + 1);
	}
}

/* STEP_COUNT_ROWS: count each key's rows.  The counters must start at zero. */
void
task_count_rows(Builder *builder, int region)
{
	int count;

	builder_begin_region(builder, region);
	while ((count = builder_next_batch(builder)) > 0)
	{
		find_key_indexes(builder, count);
		builder_count_rows(builder, count);
	}
}

/* Add a task's share of the counters to "sum"; perhaps leave the sums there. */
static pg_attribute_always_inline uint32
add_up_counters(Builder *builder, int task, uint32 sum, bool leave_sums)
{
	const Counters counters = find_counters(builder);
	Size end = share_start(builder, counters.count, task + 1);

	for (Size i = share_start(builder, counters.count, task); i < end; i++)
	{
		if (i % COUNTERS_BETWEEN_INTERRUPTS == 0)
			CHECK_FOR_INTERRUPTS();
		sum += load_uint32(counters.first + i * counters.stride);
		if (leave_sums)
			store_uint32(counters.first + i * counters.stride, sum);
	}
	return sum;
}

/* STEP_SUM_COUNTS: put the sum of the task's counters in plan->totals. */
void
task_sum_counts(Builder *builder, int task)
{
	/* Nothing comes after the last share, so its sum is not needed. */
	builder->plan->totals[task] = task + 1 < builder->plan->nregions
									  ? add_up_counters(builder, task, 0, false)
									  : 0;
}

/*
 * STEP_ACCUMULATE: turn the task's counters into running sums, starting from
 * what builder_accumulate_totals() has left in plan->totals.
 */
void
task_accumulate(Builder *builder, int task)
{
	add_up_counters(builder, task, builder->plan->totals[task], true);
}

/* Turn the key indexes in "indexes" into row numbers. */
static void
take_row_numbers(Builder *builder, int count)
{
	const Counters counters = find_counters(builder);

	for (int i = 0; i < count; i++)
	{
		char *counter = counters.first + builder->indexes[i] * counters.stride;

		Assert(load_uint32(counter) > 0);
		builder->indexes[i] = load_uint32(counter) - 1;
		store_uint32(counter, builder->indexes[i]);
	}
}

/* STEP_PLACE_ROWS: write the entries of a region's rows, at their numbers. */
void
task_place_rows(Builder *builder, int region)
{
	const HashedRelation *relation = builder->relation;
	char *entries = arena_address(builder->arena, relation->entries.pointer);
	int count;

	builder_begin_region(builder, region);
	while ((count = builder_next_batch(builder)) > 0)
	{
		find_key_indexes(builder, count);
		if (relation->grouped)
			take_row_numbers(builder, count);
		builder_write_entries(builder, count, entries, relation->entry_width);
	}
}

/*
 * Make the array of entries.  All words must be in the index and, if the
 * relation is grouped, their rows must have been counted.
 */
void
builder_place_rows(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	Size nentries = relation->grouped ? relation->nrows : relation->nkeys;

	relation->row_limit = nentries;
	builder_choose_entries(builder, nentries, builder_room(builder, nentries));
	if (relation->grouped)
	{
		builder_run_step(builder, STEP_SUM_COUNTS);
		builder_accumulate_totals(builder);
		builder_run_step(builder, STEP_ACCUMULATE);
	}
	else if (relation->entry_width == 0)
		return;
	relation->entries =
		arena_alloc(builder->arena, nentries * relation->entry_width);
	builder_run_step(builder, STEP_PLACE_ROWS);
}
