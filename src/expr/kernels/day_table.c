/*
 * day_table.c
 *	  Remembering a value for each day.
 *
 * A table's rows seldom span more than some years, so a day's number serves as
 * its own hash.  The array grows until no two days collide, up to a limit.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "expr/kernels/day_table.h"

#define MIN_ENTRIES 16
#define MAX_ENTRIES 32768 /* about 90 years */

static void
resize(DayTable *table, uint32 nentries)
{
	DayTable old = *table;

	table->mask = nentries - 1;
	table->entries = MemoryContextAlloc(GetMemoryChunkContext(table),
										nentries * sizeof(DayEntry));
	for (uint32 e = 0; e < nentries; e++)
		table->entries[e].day = NO_DAY;
	if (old.entries == NULL)
		return;
	for (uint32 e = 0; e <= old.mask; e++)
		if (old.entries[e].day != NO_DAY)
			*day_table_entry(table, old.entries[e].day) = old.entries[e];
	pfree(old.entries);
}

/*
 * The query's table for a function, its constant argument and a time zone.  It
 * is made on first use, and all partitions share it.
 */
DayTable *
day_table_find(Workspace *workspace, Oid function, const Expr *argument,
			   const pg_tz *zone)
{
	MemoryContext caller;
	DayTable *table;
	ListCell *cell;

	foreach(cell, workspace->day_tables)
	{
		table = lfirst(cell);
		if (table->function == function && table->zone == zone &&
			equal(table->argument, argument))
			return table;
	}

	caller = MemoryContextSwitchTo(workspace->memory);
	table = palloc(sizeof(DayTable));
	*table = (DayTable){function, argument, zone};
	resize(table, MIN_ENTRIES);
	workspace->day_tables = lappend(workspace->day_tables, table);
	MemoryContextSwitchTo(caller);
	return table;
}

/* A free entry for a day that has none, or NULL.  No entry is ever replaced. */
DayEntry *
day_table_claim(DayTable *table, int64 day)
{
	Assert(day_table_entry(table, day)->day != day);
	while (day_table_entry(table, day)->day != NO_DAY)
	{
		if (table->mask + 1 >= MAX_ENTRIES)
			return NULL;
		resize(table, (table->mask + 1) * 2);
	}
	return day_table_entry(table, day);
}
