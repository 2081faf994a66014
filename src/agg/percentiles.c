/*
 * percentiles.c
 *	  Aggregates that pick from the sorted values of a group.
 *
 * These are percentile_cont(), percentile_disc() and mode().  The arithmetic is
 * core's, step for step, since a float would show any other order of steps.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "agg/percentiles.h"

typedef enum Pick
{
	PICK_NOTHING,
	PICK_MODE,
	PICK_DISCRETE,
	PICK_BETWEEN_FLOATS,
	PICK_BETWEEN_INTERVALS
} Pick;

/* The direct argument, which is one fraction or an array of them. */
typedef struct Fractions
{
	int count;
	Datum *values;
	bool *isnull;
	ArrayType *array;
} Fractions;

struct Selection
{
	Pick pick;
	Fractions fractions;
	BufferCursor *cursor;
	int field;
	Oid value_type;
	ColumnType type;
};

static Pick
pick_of(Oid aggregate)
{
	switch (aggregate)
	{
		case F_MODE:
			return PICK_MODE;
		case F_PERCENTILE_DISC_FLOAT8_ANYELEMENT:
		case F_PERCENTILE_DISC__FLOAT8_ANYELEMENT:
			return PICK_DISCRETE;
		case F_PERCENTILE_CONT_FLOAT8_FLOAT8:
		case F_PERCENTILE_CONT__FLOAT8_FLOAT8:
			return PICK_BETWEEN_FLOATS;
		case F_PERCENTILE_CONT_FLOAT8_INTERVAL:
		case F_PERCENTILE_CONT__FLOAT8_INTERVAL:
			return PICK_BETWEEN_INTERVALS;
		default:
			return PICK_NOTHING;
	}
}

static Fractions
read_fractions(Const *constant)
{
	Fractions fractions = {1, &constant->constvalue, &constant->constisnull};

	if (constant->constisnull || constant->consttype == FLOAT8OID)
		return fractions;
	fractions.array = DatumGetArrayTypeP(constant->constvalue);
	deconstruct_array(fractions.array, FLOAT8OID, sizeof(float8),
					  FLOAT8PASSBYVAL, TYPALIGN_DOUBLE, &fractions.values,
					  &fractions.isnull, &fractions.count);
	return fractions;
}

/* Is it one of these aggregates, with constant fractions that core accepts? */
bool
aggregate_is_selection(const Aggref *aggref)
{
	Pick pick = pick_of(aggref->aggfnoid);
	Fractions fractions;

	if (pick <= PICK_MODE || !IsA(linitial(aggref->aggdirectargs), Const))
		return pick == PICK_MODE;
	fractions = read_fractions(linitial(aggref->aggdirectargs));
	for (int f = 0; f < fractions.count; f++)
		if (!fractions.isnull[f] &&
			!(DatumGetFloat8(fractions.values[f]) >= 0 &&
			  DatumGetFloat8(fractions.values[f]) <= 1))
			return false;
	return true;
}

/*
 * The buffer's "column" has the argument, without NULLs.  Its peers are equal
 * in that.
 */
Selection *
selection_create(const Aggref *aggref, GroupBuffer *buffer, int column)
{
	Selection *self = palloc0(sizeof(Selection));
	const Expr *argument = linitial_node(TargetEntry, aggref->args)->expr;

	self->pick = pick_of(aggref->aggfnoid);
	if (self->pick != PICK_MODE)
		self->fractions = read_fractions(linitial(aggref->aggdirectargs));
	self->cursor = buffer_cursor_create(buffer);
	self->field = self->cursor->layout->field_of_column[column];
	self->value_type = exprType((const Node *) argument);
	self->type = column_type(argument);
	return self;
}

static Datum
value_at(const Selection *self, int64 position)
{
	BufferCursor *cursor = self->cursor;
	RowIndex row = buffer_cursor_seek(cursor, position);
	Datum value =
		record_value(cursor->layout, self->field, cursor->fields[row]).value;

	return self->type.by_value ? value
							   : datumCopy(value, false, self->type.length);
}

/* Of equally common values, the first wins. */
static Datum
find_mode(const Selection *self, int64 start, int64 end)
{
	int64 best = start;
	int64 most = 0;

	for (int64 next; start < end; start = next)
	{
		next = buffer_cursor_find_break(self->cursor,
										buffer_cursor_seek(self->cursor, start),
										BREAK_PEERS, end, DEMAND_ALL_ROWS);
		if (next - start > most)
		{
			best = start;
			most = next - start;
		}
	}
	return value_at(self, best);
}

static Datum
find_percentile(const Selection *self, float8 fraction, int64 start,
				int64 nrows)
{
	float8 place = fraction * (float8) (nrows - 1);
	float8 share = place - floor(place);
	Datum low;
	Datum high;

	if (self->pick == PICK_DISCRETE)
		return value_at(
			self, start + Max((int64) ceil(fraction * (float8) nrows), 1) - 1);

	low = value_at(self, start + (int64) floor(place));
	if (share == 0)
		return low;
	high = value_at(self, start + (int64) ceil(place));
	if (self->pick == PICK_BETWEEN_FLOATS)
		return Float8GetDatum(DatumGetFloat8(low) +
							  share *
								  (DatumGetFloat8(high) - DatumGetFloat8(low)));
	return DirectFunctionCall2(
		interval_pl,
		DirectFunctionCall2(interval_mul,
							DirectFunctionCall2(interval_mi, high, low),
							Float8GetDatum(share)),
		low);
}

/*
 * The result for the group at positions [start, end), in the current context.
 */
NullableDatum
selection_compute(const Selection *self, int64 start, int64 end)
{
	const Fractions *fractions = &self->fractions;
	const ArrayType *array = fractions->array;
	Datum single;
	Datum *values =
		array != NULL ? palloc0(fractions->count * sizeof(Datum)) : &single;

	if (self->pick == PICK_MODE)
		return (NullableDatum){find_mode(self, start, end)};
	if (array == NULL && fractions->isnull[0])
		return (NullableDatum){.isnull = true};

	for (int f = 0; f < fractions->count; f++)
		if (!fractions->isnull[f])
			values[f] = find_percentile(
				self, DatumGetFloat8(fractions->values[f]), start, end - start);
	if (array == NULL)
		return (NullableDatum){single};
	return (NullableDatum){PointerGetDatum(construct_md_array(
		values, fractions->isnull, ARR_NDIM(array), ARR_DIMS(array),
		ARR_LBOUND(array), self->value_type, self->type.length,
		self->type.by_value, self->type.align))};
}
