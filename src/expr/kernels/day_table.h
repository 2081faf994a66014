/*
 * day_table.h
 *	  Remembering a value for each day.
 */
#ifndef HASHREL_DAY_TABLE_H
#define HASHREL_DAY_TABLE_H

#include "pgtime.h"

#include "expr/workspace.h"

typedef struct DayEntry
{
	int64 day; /* NO_DAY if the entry is free */
	int64 value;
} DayEntry;

#define NO_DAY PG_INT64_MIN

typedef struct DayTable
{
	/* What the values are. */
	Oid function;
	const Expr *argument;
	const pg_tz *zone;

	uint32 mask; /* the number of entries, less one */
	DayEntry *entries;
} DayTable;

extern DayTable *day_table_find(Workspace *workspace, Oid function,
								const Expr *argument, const pg_tz *zone);
extern DayEntry *day_table_claim(DayTable *table, int64 day);

/* The only entry that could be this day's. */
static inline DayEntry *
day_table_entry(const DayTable *table, int64 day)
{
	return &table->entries[day & table->mask];
}

#endif
