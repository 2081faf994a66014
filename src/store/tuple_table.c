/*
 * tuple_table.c
 *	  Tuples that can be found by hash, one hash at a time, at any size.
 *
 * A join that outgrows memory can put its probes off until their bucket's turn.
 * A subquery must be answered at once, and its input may be read only as far as
 * the answer needs.  So this table allows searches between additions, also when
 * most of it is on disk, and returns tuples in the order in which they came.
 *
 * The newest tuples are in a chained hash table.  When that is full it is
 * sorted and written as a run.  Runs of similar size are merged, so that their
 * number is logarithmic.  A search visits the runs from the oldest on, then
 * memory.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "store/tuple_table.h"

#define INITIAL_CAPACITY 64
#define MAX_CAPACITY (1 << 24)
#define MERGE_ORDER 8
#define NO_TUPLE (-1)

/* A run's directory may take this share of the memory limit. */
#define DIRECTORY_SHARE 16

/* The arrays below, for each tuple of capacity. */
#define ARRAY_BYTES (sizeof(HashedTuple) + 3 * sizeof(int))

struct TupleTable
{
	MemoryContext context;
	Size memory_limit;
	const Arena *arena;
	Size charged; /* for the tuples and the arrays */
	int64 *disk_bytes;

	MemoryContext tuple_context;
	Size tuple_bytes;
	int count;
	int capacity; /* a power of two, and also the number of chains */
	HashedTuple *tuples;
	int *next; /* in the tuple's chain */
	int *heads;
	int *tails;

	List *runs;		/* oldest first */
	int64 nwritten; /* runs that were made from memory */

	/* The search in progress. */
	uint32 hash;
	int run; /* the length of "runs" once it has reached memory */
	int position;
};

#define ST_SORT sort_tuples
#define ST_ELEMENT_TYPE HashedTuple
#define ST_COMPARE(a, b) \
	((a)->hash != (b)->hash \
		 ? ((a)->hash > (b)->hash ? 1 : -1) \
		 : ((a)->number > (b)->number) - ((a)->number < (b)->number))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void
link_tuple(TupleTable *table, int position)
{
	uint32 chain = table->tuples[position].hash & (table->capacity - 1);

	if (table->heads[chain] == NO_TUPLE)
		table->heads[chain] = position;
	else
		table->next[table->tails[chain]] = position;
	table->tails[chain] = position;
	table->next[position] = NO_TUPLE;
}

static void
relink_tuples(TupleTable *table)
{
	for (int chain = 0; chain < table->capacity; chain++)
		table->heads[chain] = NO_TUPLE;
	for (int position = 0; position < table->count; position++)
		link_tuple(table, position);
}

static void
set_capacity(TupleTable *table, int capacity)
{
	table->capacity = capacity;
	table->tuples = repalloc(table->tuples, capacity * sizeof(HashedTuple));
	table->next = repalloc(table->next, 3 * sizeof(int) * capacity);
	table->heads = table->next + capacity;
	table->tails = table->heads + capacity;
	relink_tuples(table);
}

/* The table takes "memory_limit" of the arena's budget. */
TupleTable *
tuple_table_create(const Arena *arena, Size memory_limit, int64 *disk_bytes)
{
	MemoryContext context = AllocSetContextCreate(
		arena->context, "hashrel tuple table", ALLOCSET_SMALL_SIZES);
	TupleTable *table = MemoryContextAllocZero(context, sizeof(TupleTable));

	table->context = context;
	table->memory_limit = memory_limit;
	table->arena = arena;
	table->disk_bytes = disk_bytes;
	table->tuple_context = GenerationContextCreate(
		context, "hashrel tuples", 0, ALLOCSET_DEFAULT_INITSIZE,
		(Size) 8 * ALLOCSET_DEFAULT_INITSIZE);
	table->tuples = MemoryContextAlloc(context, sizeof(HashedTuple));
	table->next = MemoryContextAlloc(context, sizeof(int));
	set_capacity(table, INITIAL_CAPACITY);
	return table;
}

static Size
memory_at(const TupleTable *table, int capacity)
{
	return table->tuple_bytes + capacity * ARRAY_BYTES;
}

static void
merge_newest_runs(TupleTable *table, int count)
{
	int older = list_length(table->runs) - count;
	TupleRun *merged = tuple_run_merge(list_copy_tail(table->runs, older),
									   table->memory_limit / DIRECTORY_SHARE);

	table->runs = lappend(list_truncate(table->runs, older), merged);
}

static void
write_run(TupleTable *table)
{
	MemoryContext caller = MemoryContextSwitchTo(table->context);
	TupleRun *run;

	sort_tuples(table->tuples, table->count);
	run = tuple_run_write(table->tuples, table->count,
						  table->memory_limit / DIRECTORY_SHARE);
	table->runs = lappend(table->runs, run);
	*table->disk_bytes += tuple_run_bytes(run);

	MemoryContextReset(table->tuple_context);
	table->tuple_bytes = 0;
	table->count = 0;
	relink_tuples(table);

	/* Merges are like the carries of a counter. */
	for (int64 n = ++table->nwritten; n % MERGE_ORDER == 0; n /= MERGE_ORDER)
		merge_newest_runs(table, MERGE_ORDER);
	MemoryContextSwitchTo(caller);
}

/* Add a copy of the slot's tuple.  Numbers must increase.  Ends any search. */
void
tuple_table_add(TupleTable *table, uint32 hash, int64 number,
				TupleTableSlot *slot)
{
	int needed =
		table->count < table->capacity ? table->capacity : table->capacity * 2;
	MemoryContext caller;
	MinimalTuple tuple;

	/* The rest of the limit is for the runs' directories and buffers. */
	if (table->count > 0 &&
		(needed > MAX_CAPACITY ||
		 memory_at(table, needed) > table->memory_limit / 4 * 3))
		write_run(table);
	else if (needed > table->capacity)
		set_capacity(table, needed);

	caller = MemoryContextSwitchTo(table->tuple_context);
	tuple = ExecCopySlotMinimalTuple(slot);
	MemoryContextSwitchTo(caller);
	table->tuple_bytes += GetMemoryChunkSpace(tuple);
	table->tuples[table->count] = (HashedTuple){number, tuple, hash};
	link_tuple(table, table->count++);
	arena_charge(table->arena, &table->charged,
				 memory_at(table, table->capacity));
}

/* After the last addition, make every search take at most one read. */
void
tuple_table_compact(TupleTable *table)
{
	MemoryContext caller = MemoryContextSwitchTo(table->context);

	if (list_length(table->runs) > 1)
		merge_newest_runs(table, list_length(table->runs));
	MemoryContextSwitchTo(caller);
}

/* The oldest tuple with this hash, or NULL.  Valid until the next call. */
const HashedTuple *
tuple_table_first(TupleTable *table, uint32 hash)
{
	table->hash = hash;
	table->run = 0;
	table->position = table->heads[hash & (table->capacity - 1)];
	if (table->runs != NIL)
		tuple_run_seek(linitial(table->runs), hash);
	return tuple_table_next(table);
}

/*
 * The next tuple with the hash given to tuple_table_first(), or NULL.  It is
 * valid until the next call.
 */
const HashedTuple *
tuple_table_next(TupleTable *table)
{
	while (table->run < list_length(table->runs))
	{
		const HashedTuple *found =
			tuple_run_next(list_nth(table->runs, table->run), table->hash);

		if (found != NULL)
			return found;
		if (++table->run < list_length(table->runs))
			tuple_run_seek(list_nth(table->runs, table->run), table->hash);
	}
	while (table->position != NO_TUPLE)
	{
		const HashedTuple *found = &table->tuples[table->position];

		table->position = table->next[table->position];
		if (found->hash == table->hash)
			return found;
	}
	return NULL;
}

/* Free the table and its files, and give its memory back to the budget. */
void
tuple_table_free(TupleTable *table)
{
	ListCell *cell;

	foreach(cell, table->runs)
		tuple_run_free(lfirst(cell));
	arena_charge(table->arena, &table->charged, 0);
	MemoryContextDelete(table->context);
}
