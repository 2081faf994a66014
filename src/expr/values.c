/*
 * values.c
 *	  Moving lanes between frames, and arrays of flags.
 *
 * A missing (NULL) array of flags stands for one in which none is set.
 */
#include "postgres.h"

#include "expr/program.h"

/* The bytes that one row's value takes.  LANE_ANY has no width. */
int
lane_width(Lane lane)
{
	static const uint8 widths[] = {
		[LANE_DATUM] = sizeof(Datum),	[LANE_BOOL] = sizeof(bool),
		[LANE_INT16] = sizeof(int16),	[LANE_INT32] = sizeof(int32),
		[LANE_INT64] = sizeof(int64),	[LANE_FLOAT8] = sizeof(float8),
		[LANE_DECIMAL] = sizeof(int64), [LANE_WIDE] = sizeof(WideInt)};

	Assert(lane != LANE_ANY);
	return widths[lane];
}

static pg_attribute_always_inline void
copy_lanes_of_width(Size width, char *to, const RowIndex *to_positions,
					const char *from, const RowIndex *from_positions, int count)
{
	if (to_positions == NULL)
		for (int i = 0; i < count; i++)
			memcpy(to + i * width, from + from_positions[i] * width, width);
	else
		for (int i = 0; i < count; i++)
			memcpy(to + to_positions[i] * width,
				   from + from_positions[i] * width, width);
}

/* to[to_positions[i]] = from[from_positions[i]]; to[i] without the former. */
void
copy_lanes(int width, void *to, const RowIndex *to_positions, const void *from,
		   const RowIndex *from_positions, int count)
{
	if (width == 1)
		copy_lanes_of_width(1, to, to_positions, from, from_positions, count);
	else if (width == 2)
		copy_lanes_of_width(2, to, to_positions, from, from_positions, count);
	else if (width == 4)
		copy_lanes_of_width(4, to, to_positions, from, from_positions, count);
	else if (width == 8)
		copy_lanes_of_width(8, to, to_positions, from, from_positions, count);
	else
		copy_lanes_of_width(16, to, to_positions, from, from_positions, count);
}

static void *
gather(Frame *frame, int width, const void *from, const RowIndex *positions)
{
	void *to;

	if (from == NULL)
		return NULL;
	to = scratch_alloc(&frame->program->scratch, (Size) frame->count * width);
	copy_lanes(width, to, NULL, from, positions, frame->count);
	return to;
}

static Values *
copy_header(Frame *frame, const Values *values)
{
	Values *copy = scratch_alloc(&frame->program->scratch, sizeof(Values));

	*copy = *values;
	copy->vector = NULL;
	return copy;
}

/* Row i of the frame gets the value at positions[i]. */
Values *
values_gather(Frame *frame, const Values *values, const RowIndex *positions)
{
	Values *result = copy_header(frame, values);

	result->data =
		gather(frame, lane_width(values->lane), values->data, positions);
	result->isnull =
		flags_if_any(gather(frame, 1, values->isnull, positions), frame->count);
	result->unsettled = flags_if_any(
		gather(frame, 1, values->unsettled, positions), frame->count);
	result->display_scales =
		gather(frame, 1, values->display_scales, positions);
	return result;
}

static VECTORIZED void
fill_longs(int64 *longs, int64 value, int count)
{
	for (int i = 0; i < count; i++)
		longs[i] = value;
}

/* Every row of the frame gets the first value. */
Values *
values_repeat(Frame *frame, const Values *single)
{
	static const RowIndex first[BATCH_ROWS] = {0};
	Values *result;

	if (lane_width(single->lane) != sizeof(int64) || single->isnull != NULL ||
		single->unsettled != NULL || single->display_scales != NULL)
		return values_gather(frame, single, first);
	result = copy_header(frame, single);
	result->longs = frame_array(frame, int64);
	fill_longs(result->longs, single->longs[0], frame->count);
	return result;
}

/* A kernel's way to report rows.  It may flag NULLs, which are ignored. */
void
values_unsettle(Frame *frame, Values *values, bool *flags)
{
	const bool *real = flags_and_not(frame, flags, values->isnull);

	values->unsettled =
		flags_or(frame, values->unsettled, flags_if_any(real, frame->count));
}

/* For a kernel that can do nothing with this batch. */
void
values_unsettle_all(Frame *frame, Values *values)
{
	Size bytes = (Size) frame->count * lane_width(values->lane);

	*values =
		(Values){.lane = values->lane,
				 .data = memset(scratch_alloc(&frame->program->scratch, bytes),
								0, bytes),
				 .unsettled = frame_flags(frame, true)};
}

static VECTORIZED void
combine_flags(const uint8 *a, const uint8 *b, bool and_not, int count,
			  uint8 *restrict result)
{
	if (and_not)
		for (int i = 0; i < count; i++)
			result[i] = a[i] & ~b[i];
	else
		for (int i = 0; i < count; i++)
			result[i] = a[i] | b[i];
}

/* The flags set in either array.  The result may be "a" or "b" itself. */
const bool *
flags_or(Frame *frame, const bool *a, const bool *b)
{
	uint8 *result;

	if (a == NULL || b == NULL || a == b)
		return a != NULL ? a : b;
	result = frame_array(frame, uint8);
	combine_flags((const uint8 *) a, (const uint8 *) b, false, frame->count,
				  result);
	return (bool *) result;
}

/* The flags set in "a" but not in "b".  The result may be "a" itself. */
const bool *
flags_and_not(Frame *frame, const bool *a, const bool *b)
{
	uint8 *result;

	if (a == NULL || b == NULL)
		return a;
	result = frame_array(frame, uint8);
	combine_flags((const uint8 *) a, (const uint8 *) b, true, frame->count,
				  result);
	return (bool *) result;
}

/* "flags" if any of them is set, and else NULL. */
const bool *
flags_if_any(const bool *flags, int count)
{
	return flags != NULL && memchr(flags, true, count) != NULL ? flags : NULL;
}

/*
 * Store the positions of the flags that are set, and return their number.
 * There must be room for "count" of them.
 */
int
flags_select(const bool *flags, int count, RowIndex *positions)
{
	/* For each pattern of four flags, the positions of those that are set. */
	static const RowIndex offsets[16][4] = {
		{0},	{0},	   {1},		  {0, 1},	   {2},	   {0, 2},
		{1, 2}, {0, 1, 2}, {3},		  {0, 3},	   {1, 3}, {0, 1, 3},
		{2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
	const uint8 *bytes = (const uint8 *) flags;
	uint64 bases = 0; /* "i" in each quarter */
	Size found = 0;
	int i = 0;

	for (; i + 4 <= count; i += 4, bases += UINT64CONST(0x0004000400040004))
	{
		const uint8 *next = bytes + i;
		uint32 four =
			next[0] | next[1] << 8 | next[2] << 16 | (uint32) next[3] << 24;
		uint64 selected;

		/* One product gathers the four bits, and the other adds them up. */
		memcpy(&selected, offsets[(four * 0x10204080) >> 28], sizeof(selected));
		selected += bases;
		memcpy(&positions[found], &selected, sizeof(selected));
		found += (four * 0x01010101) >> 24;
	}
	for (; i < count; i++)
	{
		positions[found] = i;
		found += bytes[i];
	}
	return (int) found;
}
