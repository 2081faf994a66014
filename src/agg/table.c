/*
 * table.c
 *	  Groups in memory, and finding them by their keys.
 *
 * The table starts small and grows with the groups that it meets, whatever the
 * planner expected, until it has reached its memory limit.  The caller asks for
 * room first and looks up no more rows than that, so a lookup neither moves the
 * groups nor fails for lack of space.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "agg/table.h"
#include "store/arena.h"

/* With less room than this a table of small groups is full. */
#define MIN_ROOM 16

/* Up to this capacity, a table quadruples instead of doubling. */
#define FAST_GROWTH_GROUPS (256 * 1024)
#define MAX_GROUPS (1 << 30)

/* What a reference is taken to need, until we have seen some. */
#define ASSUMED_REFERENCE_BYTES 24

/* If states can have any size, memory is checked after this many rows. */
#define MAX_UNMEASURED_ROWS 64

/* Kept values are carved from chunks of this size, unless they are large. */
#define CHUNK_BYTES 1024

/* An empty table, which takes no memory from "arena" until it has a group. */
GroupTable *
table_create(const GroupLayout *layout, EState *estate, const Arena *arena)
{
	GroupTable *table = palloc0(sizeof(GroupTable));

	table->layout = layout;
	table->arena = arena;
	table->values = CreateWorkExprContext(estate);
	table->empty_context_bytes =
		MemoryContextMemAllocated(table->values->ecxt_per_tuple_memory, true);
	return table;
}

/* Measure and charge them.  The block that any context starts with is free. */
static Size
value_bytes(GroupTable *table)
{
	arena_charge(
		table->arena, &table->value_bytes,
		MemoryContextMemAllocated(table->values->ecxt_per_tuple_memory, true) -
			table->empty_context_bytes);
	return table->value_bytes;
}

static Size
fixed_bytes(const GroupTable *table)
{
	return (Size) table->capacity * table->layout->size +
		   table->index.nslots * sizeof(uint32);
}

/* All the memory that the table holds, used or not. */
Size
table_bytes(GroupTable *table)
{
	return fixed_bytes(table) + value_bytes(table);
}

/* The part of that which the groups take. */
Size
table_used_bytes(GroupTable *table)
{
	return (Size) table->ngroups * table->layout->size + value_bytes(table);
}

/* What each further group will probably take beyond its fixed size. */
static Size
value_bytes_per_group(const GroupTable *table, Size values)
{
	if (values > 0)
		return (values + table->empty_context_bytes) / Max(table->ngroups, 1);
	if ((Size) table->ngroups * ASSUMED_REFERENCE_BYTES >
		table->empty_context_bytes)
		return 0;
	return (Size) table->layout->nreferences * ASSUMED_REFERENCE_BYTES;
}

static void
grow(GroupTable *table, int wanted, Size values, Size values_per_group)
{
	Size size = table->layout->size;
	uint64 capacity = (uint64) table->capacity *
					  (table->capacity < FAST_GROWTH_GROUPS ? 4 : 2);
	uint64 least = table->capacity + Max(table->capacity / 8, MIN_ROOM);

	capacity = Min(Max(capacity, (uint64) wanted * 2), MAX_GROUPS);
	while (capacity >= least &&
		   values + (capacity - table->ngroups) * values_per_group +
				   capacity * size + index_bytes_for(capacity) >
			   table->memory_limit)
		capacity -= capacity / 16 + 1;
	if (table->capacity == 0)
		capacity = Max(capacity, MIN_ROOM);
	else if (capacity < least)
		return;

	table->groups = arena_resize(table->arena, &table->memory, capacity * size);
	table->capacity = capacity;
	index_rebuild(table);
}

/*
 * Returns how many of "wanted" rows may now be looked up with insertion.  Zero
 * means that the table is full, which an empty one never is.  Groups may move.
 */
int
table_make_room(GroupTable *table, int wanted)
{
	Size values;
	Size per_group;
	Size used;
	Size room;

	Assert(wanted > 0 && wanted <= BATCH_ROWS);
	if (table->layout->nwords == 0)
	{
		if (table->groups == NULL)
			table->groups =
				arena_resize(table->arena, &table->memory, table->layout->size);
		table->capacity = 1;
		return wanted;
	}

	/*
	 * Each row may begin a group, so first see what a few of them take.  Sums
	 * are too common to be slowed by that while no new groups turn up.
	 */
	if (table->layout->has_unbounded_states ||
		(table->layout->has_open_numerics &&
		 (table->ngroups == 0 || table->ngroups != table->groups_before)))
		wanted = Min(wanted,
					 (int) Min(table->rows_admitted + 1, MAX_UNMEASURED_ROWS));
	table->rows_admitted += wanted;
	table->groups_before = table->ngroups;
	values = value_bytes(table);
	per_group = value_bytes_per_group(table, values);
	if (table->capacity - table->ngroups < (uint32) wanted)
		grow(table, wanted, values, per_group);
	room = table->capacity - table->ngroups;

	used = fixed_bytes(table) + values;
	if (per_group > 0 && table->ngroups > 0)
		room =
			Min(room, (table->memory_limit - Min(used, table->memory_limit)) /
						  per_group);
	if (room >= (Size) wanted)
		return wanted;

	/* Large states fill the table one by one. */
	if (table->ngroups > 0 && per_group > table->memory_limit / (2 * MIN_ROOM))
		return (int) room;
	if (table->ngroups < MIN_ROOM)
		return Min(wanted, (int) Max(room, MIN_ROOM - table->ngroups));
	return room >= MIN_ROOM ? (int) room : 0;
}

static Datum
copy_value(GroupTable *table, Datum value, int length)
{
	MemoryContext context = table->values->ecxt_per_tuple_memory;
	Size bytes;
	char *copy;

	value = flatten_value(value, length);
	bytes = length == -1 ? VARSIZE_ANY(DatumGetPointer(value))
						 : datumGetSize(value, false, length);
	if (bytes > CHUNK_BYTES / 8)
		copy = MemoryContextAlloc(context, bytes);
	else
	{
		if (table->free_bytes < bytes)
		{
			table->free_space = MemoryContextAlloc(context, CHUNK_BYTES);
			table->free_bytes = CHUNK_BYTES;
		}
		copy = table->free_space;
		table->free_space += MAXALIGN(bytes);
		table->free_bytes -= MAXALIGN(bytes);
	}
	return PointerGetDatum(memcpy(copy, DatumGetPointer(value), bytes));
}

/* Fill in the kept columns of the groups that these positions have begun. */
static void
keep_columns(GroupTable *table, const KeyBatch *keys, const RowIndex *created,
			 int ncreated, char *const *groups)
{
	ListCell *cell;

	foreach(cell, table->layout->kept)
	{
		const KeptColumn *kept = lfirst(cell);
		Vector read;
		const Vector *vector =
			kept->key >= 0 ? &keys->values[kept->key] : &read;
		const RowIndex *elements = kept->key >= 0 ? created : all_rows;

		if (kept->key < 0)
			source_read_mapped(keys->source, kept->column, keys->rows, created,
							   ncreated, &read);
		for (int c = 0; c < ncreated; c++)
		{
			Datum value = vector->values[elements[c]];
			bool isnull = vector->isnull[elements[c]];

			if (!isnull && !kept->by_value)
				value = copy_value(table, value, kept->length);
			group_set_column(groups[created[c]], kept, value, isnull);
		}
	}
}

/* Correct the positions that found a group only because hashes collided. */
static void
settle_doubts(GroupTable *table, const KeyBatch *keys, bool insert,
			  const RowIndex *created, int ncreated, char **groups)
{
	RowIndex doubtful[BATCH_ROWS];
	int ndoubtful = key_batch_find_doubtful(keys, doubtful);
	int c = 0;

	for (int d = 0; d < ndoubtful; d++)
	{
		RowIndex i = doubtful[d];
		uint32 ngroups = table->ngroups;

		/* A row that began a group is in it, whatever its operator says. */
		while (c < ncreated && created[c] < i)
			c++;
		if ((c < ncreated && created[c] == i) || groups[i] == NULL ||
			key_batch_matches(keys, i, groups[i]))
			continue;
		groups[i] = index_find_exactly(table, keys, i, insert);
		if (table->ngroups > ngroups)
			keep_columns(table, keys, &i, 1, groups);
	}
}

static void
find_only_group(GroupTable *table, const KeyBatch *keys, char **groups)
{
	groups[0] = table->groups;
	if (table->ngroups > 0)
		return;
	memset(table->groups, 0, table->layout->size);
	table->ngroups = 1;
	keep_columns(table, keys, all_rows, 1, groups);
}

/*
 * Set groups[i] to the group of position i.  If there is none, "insert" makes
 * it, and otherwise the result is NULL.  Without keys, only groups[0] is set.
 * This may leak memory in the current context.
 */
void
table_find(GroupTable *table, KeyBatch *keys, bool insert, char **groups)
{
	RowIndex created[BATCH_ROWS];
	int ncreated;

	if (table->layout->nwords == 0)
	{
		Assert(insert && table->capacity == 1);
		find_only_group(table, keys, groups);
		return;
	}
	Assert(!insert || table->ngroups + keys->count <= table->capacity);
	ncreated = index_find(table, keys, insert, groups, created);
	if (ncreated > 0)
		keep_columns(table, keys, created, ncreated, groups);
	settle_doubts(table, keys, insert, created, ncreated, groups);
}

/* Fill a batch with the groups from number "first" on, as far as they go. */
void
table_list_groups(const GroupTable *table, uint32 first, GroupBatch *batch)
{
	Assert(first <= table->ngroups);
	batch->count = (int) Min(table->ngroups - first, BATCH_ROWS);
	for (int i = 0; i < batch->count; i++)
		batch->groups[i] = table_group(table, first + i);
}

static void
forget_groups(GroupTable *table)
{
	ReScanExprContext(table->values);
	arena_charge(table->arena, &table->value_bytes, 0);
	table->free_bytes = 0;
	table->ngroups = 0;
	table->rows_admitted = 0;
}

/* Empty the table, which is about to get as many groups again. */
void
table_clear(GroupTable *table)
{
	/* If it was values that filled it, they need the room more than groups. */
	if (table->ngroups < table->capacity / 2 &&
		value_bytes(table) > table->memory_limit / 16)
	{
		table_release(table);
		return;
	}
	forget_groups(table);
	if (table->index.slots != NULL)
		index_rebuild(table);
}

/* Empty the table and give up its memory. */
void
table_release(GroupTable *table)
{
	forget_groups(table);
	arena_free(table->arena, &table->memory);
	arena_free(table->arena, &table->index.memory);
	table->groups = NULL;
	table->capacity = 0;
	table->index = (GroupIndex){0};
}
