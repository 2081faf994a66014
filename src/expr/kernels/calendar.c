/*
 * calendar.c
 *	  date_trunc(), extract(), to_char() and the casts among dates and times.
 *
 * Most of these depend only on the local day.  They are not computed here:
 * core's function is called for the first row of each day, and its result is
 * remembered.  Hours and minutes are plain arithmetic.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"

#include "expr/kernels/day_table.h"
#include "expr/kernels/kernels.h"

#define UNIX_EPOCH_USECS \
	((int64) (UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY)

#define NO_UNIT (-1)

static pg_noinline int64
compute_day(Op *op, Frame *frame, DayTable *table, int64 day, int64 time)
{
	FunctionCallInfo call = op->state;
	DayEntry *entry = day_table_claim(table, day);
	MemoryContext caller =
		MemoryContextSwitchTo(program_batch_memory(frame->program));
	Oid type = (Oid) op->high;
	Datum datum;
	WideInt integer;
	int scale;
	int64 value;

	call->args[op->variant].value = op->form == FORM_INT32
										? Int32GetDatum((int32) time)
										: Int64GetDatum(time);
	datum = FunctionCallInvoke(call);
	Assert(!call->isnull);
	if (type == TEXTOID)
	{
		if (entry != NULL)
			MemoryContextSwitchTo(frame->program->scratch.workspace->memory);
		value = (int64) datumCopy(datum, false, -1);
	}
	else if (type != NUMERICOID)
		value = DatumGetInt64(datum); /* or the bits of a float8 */
	else if (decimal_from_datum(datum, &integer, &scale) && scale == 0)
		value = (int64) integer;
	else
		elog(ERROR, "part of a date is not an integer");
	MemoryContextSwitchTo(caller);

	if (entry != NULL)
		*entry = (DayEntry){day, value};
	return value;
}

/* The arguments are the local day, and the date or time that is on that day. */
static void
look_up_days(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	DayTable *table = day_table_find(frame->program->scratch.workspace,
									 (Oid) op->low, op->expr, session_timezone);
	const bool *absent = values_absent(frame, result);
	const int64 *days = args[0]->longs;
	const bool is_datum = op->lane == LANE_DATUM;
	const int count = frame->count;
	Values out = *result;

	for (int i = 0; i < count; i++)
	{
		const DayEntry *entry = day_table_entry(table, days[i]);
		int64 value = 0;

		if (likely(entry->day == days[i]))
			value = entry->value;
		else if (!flagged(absent, i))
			value = compute_day(op, frame, table, days[i], args[1]->longs[i]);
		if (is_datum)
			out.datums[i] = (Datum) value;
		else
			out.longs[i] = value;
	}
}

static Oid
arg_type(const Call *call, int n)
{
	return type_info(exprType(list_nth(call->args, n)))->oid;
}

/* The n'th argument, which is a date or time. */
static Op *
time_arg(const Call *call, int n)
{
	return op_ordinary_time(call->program, call_arg(call, n, LANE_INT64),
							arg_type(call, n));
}

static Op *
local_time_arg(const Call *call, int n)
{
	if (arg_type(call, n) != TIMESTAMPTZOID)
		return time_arg(call, n);
	return op_local_time(call->program, time_arg(call, n), NULL);
}

static Op *
local_day_arg(const Call *call, int n)
{
	if (arg_type(call, n) == DATEOID)
		return time_arg(call, n);
	return op_count_units(call->program, local_time_arg(call, n),
						  USECS_PER_DAY);
}

/*
 * A call whose result depends only on the local day of its n'th argument.  If
 * there is another argument, it is a constant.
 */
static Op *
op_by_day(const Call *call, int n, Oid result_type)
{
	int nargs = list_length(call->args);
	const Const *other = nargs > 1 ? call_constant(call, 1 - n) : NULL;
	FunctionCallInfo prepared =
		prepare_call(call->function, nargs, call->collation, call->expr);
	Op *op = program_add(call->program,
						 &(Op){.kernel = look_up_days,
							   .lane = result_type == TEXTOID	  ? LANE_DATUM
									   : result_type == FLOAT8OID ? LANE_FLOAT8
																  : LANE_INT64,
							   ARGS(local_day_arg(call, n), time_arg(call, n)),
							   .variant = n,
							   .form = type_info(arg_type(call, n))->form,
							   .low = call->function,
							   .high = result_type,
							   .expr = (const Expr *) other,
							   .is_strict = true,
							   .cost = 1.5,
							   .state = prepared});

	if (other != NULL)
		prepared->args[1 - n].value = other->constvalue;
	return result_type == NUMERICOID
			   ? op_integer_to_decimal(call->program, op, 0)
			   : op;
}

/* Cast dates to timestamptz: midnight in the session's time zone. */
Op *
op_date_to_timestamptz(Program *program, Op *date)
{
	Call cast = {.program = program,
				 .function = F_TIMESTAMPTZ_DATE,
				 .args = list_make1(makeNullConst(DATEOID, -1, InvalidOid)),
				 .ops = {date}};

	return op_by_day(&cast, 0, TIMESTAMPTZOID);
}

static char *
constant_text(const Call *call, int n)
{
	const Const *constant = call_constant(call, n);

	return constant != NULL ? TextDatumGetCString(constant->constvalue) : "";
}

/* The unit that the first argument names, as core reads it, or NO_UNIT. */
static int
unit_of(const Call *call, bool is_field)
{
	char *name = constant_text(call, 0);
	int unit;
	int kind;

	name = downcase_truncate_identifier(name, (int) strlen(name), false);
	kind = DecodeUnits(0, name, &unit);
	if (kind == UNKNOWN_FIELD && is_field)
		kind = DecodeSpecial(0, name, &unit);
	return kind == UNITS || (kind == RESERV && unit == DTK_EPOCH) ? unit
																  : NO_UNIT;
}

static bool
is_day_or_longer(int unit)
{
	return unit == DTK_DAY || unit == DTK_WEEK || unit == DTK_MONTH ||
		   unit == DTK_QUARTER || unit == DTK_YEAR || unit == DTK_DECADE ||
		   unit == DTK_CENTURY || unit == DTK_MILLENNIUM;
}

static Op *
op_with_integer(Program *program, Arithmetic operation, Op *a, int64 b)
{
	return op_integers(program, operation, a, op_integer(program, b));
}

/* What is left of a local time after its whole units. */
static Op *
op_part_of_unit(Program *program, Op *local, int64 unit)
{
	return op_integers(program, SUBTRACT, local,
					   op_with_integer(program, MULTIPLY,
									   op_count_units(program, local, unit),
									   unit));
}

/* Below a day, the result keeps the argument's offset from UTC. */
static Op *
compile_truncation(const Call *call)
{
	int unit = unit_of(call, false);
	int64 length = unit == DTK_HOUR		? USECS_PER_HOUR
				   : unit == DTK_MINUTE ? USECS_PER_MINUTE
										: USECS_PER_SEC;

	if (is_day_or_longer(unit))
		return op_by_day(call, 1, arg_type(call, 1));
	if (unit != DTK_HOUR && unit != DTK_MINUTE && unit != DTK_SECOND)
		return NULL;
	return op_integers(
		call->program, SUBTRACT, time_arg(call, 1),
		op_part_of_unit(call->program, local_time_arg(call, 1), length));
}

static Op *
compile_extraction(const Call *call, Oid result_type)
{
	Program *program = call->program;
	int unit = unit_of(call, true);
	Op *field;

	if (is_day_or_longer(unit) || unit == DTK_DOW || unit == DTK_ISODOW ||
		unit == DTK_DOY || unit == DTK_ISOYEAR)
		return op_by_day(call, 1, result_type);
	if (arg_type(call, 1) == DATEOID)
		return NULL;
	if (unit == DTK_EPOCH && result_type == NUMERICOID)
		return op_integer_to_decimal(program,
									 op_with_integer(program, SUBTRACT,
													 time_arg(call, 1),
													 UNIX_EPOCH_USECS),
									 6);
	if (unit != DTK_HOUR && unit != DTK_MINUTE)
		return NULL;

	field = op_count_units(
		program,
		op_part_of_unit(program, local_time_arg(call, 1),
						unit == DTK_HOUR ? USECS_PER_DAY : USECS_PER_HOUR),
		unit == DTK_HOUR ? USECS_PER_HOUR : USECS_PER_MINUTE);
	return result_type == NUMERICOID
			   ? op_integer_to_decimal(program, field, 0)
			   : op_integer_to_float(program, field, FORM_FLOAT8);
}

/* Does a format for to_char() show nothing but the date, in English? */
static bool
format_shows_only_date(const char *format)
{
	static const char *const fields[] = {
		"YYYY", "IYYY", "YY", "MONTH", "Month", "MON",	 "Mon",
		"MM",	"DDD",	"DD", "DAY",   "Day",	"DY",	 "Dy",
		"IW",	"WW",	"Q",  "FM",	   "yyyy",	"mm",	 "dd",
		"-",	"/",	" ",  ",",	   ".",		"\"W\"", "\"Q\""};
	size_t f = 0;

	if (*format == '\0' || strlen(format) > NAMEDATALEN ||
		strstr(format, "MI") != NULL)
		return false;
	while (*format != '\0' && f < lengthof(fields))
		if (strncmp(format, fields[f], strlen(fields[f])) == 0)
		{
			format += strlen(fields[f]);
			f = 0;
		}
		else
			f++;
	return *format == '\0';
}

/*
 * AT TIME ZONE, for UTC or a name with a slash: other names are mostly
 * abbreviations.  A zone with leap seconds is refused, since offsets do not
 * show them.
 */
static Op *
compile_at_time_zone(const Call *call)
{
	const char *name = constant_text(call, 0);
	pg_tz *zone = NULL;

	if (strchr(name, '/') != NULL || pg_strcasecmp(name, "UTC") == 0)
		zone = pg_tzset(name);
	return zone != NULL && pg_tz_acceptable(zone)
			   ? op_local_time(call->program, time_arg(call, 1), zone)
			   : NULL;
}

static Op *
compile_interval_step(const Call *call, Arithmetic operation)
{
	Op *time = time_arg(call, 0);

	if (arg_type(call, 0) == DATEOID)
		time = op_date_to_timestamp(call->program, time);
	return op_add_interval(call->program, operation, time,
						   exprType((Node *) call->expr), call->ops[1]);
}

static Op *
compile_difference(const Call *call)
{
	Op *args[2];

	for (int n = 0; n < 2; n++)
		args[n] = op_convert(call->program, time_arg(call, n), FORM_INT64,
							 LANE_DATUM);
	return op_call(call, args);
}

/* Ops for a function of dates and times that has kernels; else NULL. */
Op *
compile_calendar(const Call *call)
{
	switch (call->function)
	{
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
			return compile_truncation(call);
		case F_EXTRACT_TEXT_DATE:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
			return compile_extraction(call, NUMERICOID);
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return compile_extraction(call, FLOAT8OID);
		case F_TO_CHAR_TIMESTAMP_TEXT:
		case F_TO_CHAR_TIMESTAMPTZ_TEXT:
			return format_shows_only_date(constant_text(call, 1))
					   ? op_by_day(call, 0, TEXTOID)
					   : NULL;
		case F_DATE_TIMESTAMP:
		case F_DATE_TIMESTAMPTZ:
			return local_day_arg(call, 0);
		case F_TIMESTAMP_DATE:
			return op_date_to_timestamp(call->program, time_arg(call, 0));
		case F_TIMESTAMPTZ_DATE:
			return op_by_day(call, 0, TIMESTAMPTZOID);
		case F_TIMESTAMP_TIMESTAMPTZ:
			return local_time_arg(call, 0);
		case F_TIMEZONE_TEXT_TIMESTAMPTZ:
			return compile_at_time_zone(call);
		case F_DATE_PL_INTERVAL:
		case F_TIMESTAMP_PL_INTERVAL:
		case F_TIMESTAMPTZ_PL_INTERVAL:
			return compile_interval_step(call, ADD);
		case F_DATE_MI_INTERVAL:
		case F_TIMESTAMP_MI_INTERVAL:
		case F_TIMESTAMPTZ_MI_INTERVAL:
			return compile_interval_step(call, SUBTRACT);
		case F_TIMESTAMP_MI:
		case F_TIMESTAMPTZ_MI:
			return compile_difference(call);
		default:
			return NULL;
	}
}
