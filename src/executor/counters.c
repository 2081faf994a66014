/*
 * counters.c
 *	  What hashrel's nodes have done in each database, since the last reset.
 *
 * A node counts in its own memory, and adds its totals here when it ends.  The
 * counters are atomics in a small table with a slot for each database.
 *
 * The table must be there without shared_preload_libraries, so the first
 * process that needs it takes it from the spare room that every server keeps
 * in its main shared memory.  That room or the slots can run out.  A query
 * must not fail for that, so its process then counts nothing, and whoever
 * reads the counters is told why.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/lwlock.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "executor/counters.h"
#include "pg/spare_memory.h"

#define MAX_DATABASES 128

typedef struct Slot
{
	Oid database; /* changed only under AddinShmemInitLock */
	pg_atomic_uint64 since;
	pg_atomic_uint64 values[NUM_COUNTERS];
} Slot;

/* The slot stays ours: a database cannot be dropped while we are in it. */
static Slot *my_slot;
static const char *obstacle; /* why the last try got no slot */
static int64 nodes_run_here;

static void
clear_slot(Slot *slot)
{
	for (int c = 0; c < NUM_COUNTERS; c++)
		pg_atomic_write_u64(&slot->values[c], 0);
	pg_atomic_write_u64(&slot->since, (uint64) GetCurrentTimestamp());
}

/* Returns NULL if there is no room for the table. */
static Slot *
attach_to_table(void)
{
	bool found = false;
	char name[SHMEM_INDEX_KEYSIZE];
	Slot *table;

	/* After an upgrade, older sessions may still use a table of their own. */
	snprintf(name, sizeof(name), "hashrel's %d counters", NUM_COUNTERS);
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	table = try_shared_struct(name, MAX_DATABASES * sizeof(Slot), &found);
	for (int s = 0; table != NULL && !found && s < MAX_DATABASES; s++)
	{
		table[s].database = InvalidOid;
		pg_atomic_init_u64(&table[s].since, 0);
		for (int c = 0; c < NUM_COUNTERS; c++)
			pg_atomic_init_u64(&table[s].values[c], 0);
	}
	LWLockRelease(AddinShmemInitLock);
	return table;
}

static Slot *
find_slot(Slot *table, Oid database)
{
	for (int s = 0; s < MAX_DATABASES; s++)
		if (table[s].database == database)
			return &table[s];
	return NULL;
}

/* Our database's slot; else that of "previous_owner", made ours; else NULL. */
static Slot *
claim_slot(Slot *table, Oid previous_owner)
{
	Slot *slot;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	slot = find_slot(table, MyDatabaseId);
	if (slot == NULL && (slot = find_slot(table, previous_owner)) != NULL)
	{
		slot->database = MyDatabaseId;
		clear_slot(slot);
	}
	LWLockRelease(AddinShmemInitLock);
	return slot;
}

/* Sets either my_slot or obstacle. */
static void
look_for_slot(void)
{
	Slot *table = attach_to_table();

	if (table == NULL)
	{
		obstacle =
			"the server has no spare shared memory: restart it, and consider raising max_locks_per_transaction";
		return;
	}
	my_slot = claim_slot(table, InvalidOid);

	/* The catalog cannot be read under the lock, so claim_slot() rechecks. */
	for (int s = 0; my_slot == NULL && s < MAX_DATABASES; s++)
	{
		Oid owner = table[s].database;

		if (!SearchSysCacheExists1(DATABASEOID, ObjectIdGetDatum(owner)))
			my_slot = claim_slot(table, owner);
	}
	if (my_slot == NULL)
		obstacle = "counters are kept for at most " CppAsString2(
			MAX_DATABASES) " databases, and others have taken them all";
}

/*
 * Add what one node did in this process.  "was_called" marks it as having run
 * even if it has nothing to count.  Needs a transaction.
 */
void
counters_add(const Counts *counts, bool was_called)
{
	static const Counts nothing;
	bool has_counts = memcmp(counts, &nothing, sizeof(Counts)) != 0;

	nodes_run_here += has_counts || was_called;
	if (!has_counts)
		return;
	if (my_slot == NULL && obstacle == NULL)
		look_for_slot();
	for (int c = 0; my_slot != NULL && c < NUM_COUNTERS; c++)
		if (counts->of[c] != 0)
			pg_atomic_fetch_add_u64(&my_slot->values[c], counts->of[c]);
}

/* Read this database's counters and return NULL, or say why it has none. */
const char *
counters_read(Counts *counts, TimestampTz *since)
{
	if (my_slot == NULL)
		look_for_slot();
	if (my_slot == NULL)
		return obstacle;
	for (int c = 0; c < NUM_COUNTERS; c++)
		counts->of[c] = (int64) pg_atomic_read_u64(&my_slot->values[c]);
	*since = (TimestampTz) pg_atomic_read_u64(&my_slot->since);
	return NULL;
}

/* Zero this database's counters, if it has any. */
void
counters_reset(void)
{
	if (my_slot == NULL)
		look_for_slot();
	if (my_slot != NULL)
		clear_slot(my_slot);
}

/* How many nodes have ended in this process after doing some work. */
int64
counters_nodes_run_here(void)
{
	return nodes_run_here;
}
