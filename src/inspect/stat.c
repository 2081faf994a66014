/*
 * stat.c
 *	  The functions behind the view pg_stat_hashrel.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/activation.h"
#include "executor/counters.h"

/* The counters come first. */
enum
{
	COLUMN_STATS_RESET = NUM_COUNTERS,
	COLUMN_UNAVAILABLE,
	NUM_COLUMNS
};

SQL_FUNCTION(hashrel_stat);
SQL_FUNCTION(hashrel_stat_reset);

/*
 * SQL: one row of this database's counters.  If it has none, the last column
 * says why, and the others are NULL.
 */
Datum
hashrel_stat(PG_FUNCTION_ARGS)
{
	Counts counts = {0};
	TimestampTz since = 0;
	const char *obstacle = counters_read(&counts, &since);
	Datum values[NUM_COLUMNS] = {0};
	bool nulls[NUM_COLUMNS];
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts != NUM_COLUMNS)
		elog(ERROR, "return type must be a row type of %d columns",
			 NUM_COLUMNS);
	for (int c = 0; c < NUM_COUNTERS; c++)
		values[c] = Int64GetDatum(counts.of[c]);
	values[COLUMN_STATS_RESET] = TimestampTzGetDatum(since);
	if (obstacle != NULL)
		values[COLUMN_UNAVAILABLE] = CStringGetTextDatum(obstacle);
	for (int c = 0; c < NUM_COLUMNS; c++)
		nulls[c] =
			c == COLUMN_UNAVAILABLE ? obstacle == NULL : obstacle != NULL;
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(desc, values, nulls)));
}

/* SQL: zero this database's counters. */
Datum
hashrel_stat_reset(PG_FUNCTION_ARGS)
{
	counters_reset();
	PG_RETURN_VOID();
}
