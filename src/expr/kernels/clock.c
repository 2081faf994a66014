/*
 * clock.c
 *	  Local time, and arithmetic on timestamps.
 *
 * These kernels, and those of calendar.c, deal with the years 1 to 9999. Core's
 * functions cannot fail there.  Other times are left unsettled.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "expr/kernels/day_table.h"
#include "expr/kernels/kernels.h"

#define FIRST_DAY INT64CONST(-730119) /* 0001-01-01 */
#define LAST_DAY INT64CONST(2921939)  /* 9999-12-31 */

/* In place of a UTC offset, for a day on which it changes. */
#define OFFSET_CHANGES PG_INT64_MAX

/* Each part of an interval that we add must be shorter than this. */
#define MAX_INTERVAL_YEARS 1000

/* Leaves the dates or timestamps outside the years 1 to 9999 unsettled. */
Op *
op_ordinary_time(Program *program, Op *time, Oid type)
{
	if (type == DATEOID)
		return op_within(program, time, FIRST_DAY, LAST_DAY);
	return op_within(program, time, FIRST_DAY * USECS_PER_DAY,
					 (LAST_DAY + 1) * USECS_PER_DAY - 1);
}

/* Unsigned division rounds down, and is the faster. */
static pg_attribute_always_inline int64
divide_down(int64 timestamp, int64 unit)
{
	const int64 origin = (FIRST_DAY - 1000) * USECS_PER_DAY;

	return (int64) (((uint64) timestamp - origin) / unit) + origin / unit;
}

static void
count_units(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const int64 *in = args[0]->longs;
	const int count = frame->count;
	int64 *out = result->longs;

	if (op->low == USECS_PER_DAY)
		for (int i = 0; i < count; i++)
			out[i] = divide_down(in[i], USECS_PER_DAY);
	else if (op->low == USECS_PER_HOUR)
		for (int i = 0; i < count; i++)
			out[i] = divide_down(in[i], USECS_PER_HOUR);
	else
		for (int i = 0; i < count; i++)
			out[i] = divide_down(in[i], op->low);
}

/* The whole units since 2000 in an ordinary time.  They must divide a day. */
Op *
op_count_units(Program *program, Op *timestamp, int64 unit)
{
	Assert(USECS_PER_DAY % unit == 0);
	return program_add(program, &(Op){.kernel = count_units,
									  .lane = LANE_INT64,
									  ARGS(timestamp),
									  .low = unit,
									  .is_strict = true,
									  .cost = 1});
}

static pg_time_t
unix_seconds(int64 timestamp)
{
	return divide_down(timestamp, USECS_PER_SEC) +
		   (pg_time_t) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY;
}

/* The zone's offset throughout a day of UTC, or OFFSET_CHANGES. */
static int64
offset_of_day(const pg_tz *zone, int64 day)
{
	pg_time_t start = unix_seconds(day * USECS_PER_DAY);
	pg_time_t change;
	long before;
	long after;
	int is_dst;
	int found = pg_next_dst_boundary(&start, &before, &is_dst, &change, &after,
									 &is_dst, zone);

	if (found < 0 || (found > 0 && change < start + SECS_PER_DAY))
		return OFFSET_CHANGES;
	return before * USECS_PER_SEC;
}

static pg_noinline int64
find_offset(DayTable *offsets, int64 timestamp, int64 day)
{
	DayEntry *entry = day_table_entry(offsets, day);
	pg_time_t seconds = unix_seconds(timestamp);

	if (entry->day != day && (entry = day_table_claim(offsets, day)) != NULL)
		*entry = (DayEntry){day, offset_of_day(offsets->zone, day)};
	if (entry != NULL && entry->value != OFFSET_CHANGES)
		return entry->value;
	return pg_localtime(&seconds, offsets->zone)->tm_gmtoff * USECS_PER_SEC;
}

/*
 * Core first takes a name for an abbreviation, and what those mean depends on
 * settings.  Does the zone's name stand for something else now?
 */
static bool
name_is_shadowed(pg_tz *zone)
{
	char name[TOKMAXLEN + 1];
	int abbreviated;
	long offset;
	int type;

	strlcpy(name, pg_get_timezone_name(zone), sizeof(name));
	for (char *letter = name; *letter != '\0'; letter++)
		*letter = (char) pg_ascii_tolower(*letter);
	type = decode_zone_abbreviation(name, &abbreviated);
	return type != UNKNOWN_FIELD &&
		   (type == DYNTZ || !pg_get_timezone_offset(zone, &offset) ||
			offset != abbreviated);
}

/* The op's state is its time zone, if that is not the session's. */
static void
localize(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const pg_tz *zone = op->state != NULL ? op->state : session_timezone;
	const int64 *in = args[0]->longs;
	int64 *out = result->longs;
	DayTable *offsets;
	long seconds;

	if (op->state != NULL && name_is_shadowed(op->state))
	{
		values_unsettle_all(frame, result);
		return;
	}
	if (pg_get_timezone_offset(zone, &seconds))
	{
		if (seconds == 0)
			result->longs = args[0]->longs;
		else
			for (int i = 0; i < frame->count; i++)
				out[i] = in[i] + seconds * USECS_PER_SEC;
		return;
	}

	offsets = day_table_find(frame->program->scratch.workspace, InvalidOid,
							 NULL, zone);
	for (int i = 0; i < frame->count; i++)
	{
		int64 day = divide_down(in[i], USECS_PER_DAY);
		const DayEntry *entry = day_table_entry(offsets, day);

		if (likely(entry->day == day && entry->value != OFFSET_CHANGES))
			out[i] = in[i] + entry->value;
		else
			out[i] = in[i] + find_offset(offsets, in[i], day);
	}
}

/* An ordinary timestamptz as a timestamp.  A NULL zone is the session's. */
Op *
op_local_time(Program *program, Op *timestamptz, pg_tz *zone)
{
	return program_add(program, &(Op){.kernel = localize,
									  .lane = LANE_INT64,
									  ARGS(timestamptz),
									  .low = (intptr_t) zone,
									  .is_strict = true,
									  .cost = 2,
									  .state = zone});
}

static VECTORIZED void
dates_to_timestamps(Op *op, Frame *frame, const Values *const *args,
					Values *result)
{
	const int64 end = TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE;
	const int64 *in = args[0]->longs;
	const int count = frame->count;
	int64 *restrict out = result->longs;

	for (int i = 0; i < count; i++)
	{
		int64 timestamp = (int64) ((uint64) Min(in[i], end) * USECS_PER_DAY);

		timestamp = in[i] == DATEVAL_NOEND ? DT_NOEND : timestamp;
		out[i] = in[i] == DATEVAL_NOBEGIN ? DT_NOBEGIN : timestamp;
	}
}

/*
 * A date that is too late for a timestamp comes out between the last one and
 * infinity, which is right for a comparison.
 */
Op *
op_date_to_timestamp(Program *program, Op *date)
{
	return program_add(program, &(Op){.kernel = dates_to_timestamps,
									  .lane = LANE_INT64,
									  ARGS(date),
									  .is_strict = true,
									  .cost = 0.7});
}

static bool
interval_is_ordinary(const Interval *span)
{
	const int months = MAX_INTERVAL_YEARS * MONTHS_PER_YEAR;
	const int days = MAX_INTERVAL_YEARS * 366;

	return span->month > -months && span->month < months && span->day > -days &&
		   span->day < days && span->time > -days * USECS_PER_DAY &&
		   span->time < days * USECS_PER_DAY;
}

/* Months differ in length, and so do days if the zone changes its offset. */
static void
add_interval(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Interval *given = DatumGetIntervalP(args[1]->datums[0]);
	const bool has_zone = op->low == TIMESTAMPTZOID;
	const int64 *in = args[0]->longs;
	Interval span = *given;
	MemoryContext caller;
	long seconds;

	if (!interval_is_ordinary(given))
	{
		values_unsettle_all(frame, result);
		return;
	}
	if (op->variant == SUBTRACT)
		span = (Interval){-given->time, -given->day, -given->month};

	if (span.month == 0 && (span.day == 0 || !has_zone ||
							pg_get_timezone_offset(session_timezone, &seconds)))
	{
		for (int i = 0; i < frame->count; i++)
			result->longs[i] = in[i] + span.day * USECS_PER_DAY + span.time;
		return;
	}
	caller = MemoryContextSwitchTo(program_batch_memory(frame->program));
	for (int i = 0; i < frame->count; i++)
		result->longs[i] = DatumGetInt64(DirectFunctionCall2(
			has_zone ? timestamptz_pl_interval : timestamp_pl_interval,
			Int64GetDatum(in[i]), PointerGetDatum(&span)));
	MemoryContextSwitchTo(caller);
}

/* An ordinary time of this type, plus or minus a uniform interval. */
Op *
op_add_interval(Program *program, Arithmetic operation, Op *time, Oid type,
				Op *interval)
{
	if (!interval->is_uniform)
		return NULL;
	return program_add(program, &(Op){.kernel = add_interval,
									  .lane = LANE_INT64,
									  ARGS(time, interval),
									  .variant = operation,
									  .low = type,
									  .is_strict = true,
									  .takes_singles = true,
									  .is_lazy = true,
									  .cost = 5});
}
