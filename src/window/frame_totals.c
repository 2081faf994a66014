/*
 * frame_totals.c
 *	  Aggregates over the frames of a window.
 *
 * The accumulators are those of a GROUP BY, which can add rows to a state and
 * merge states but not take a row out again.  So no total keeps a trace of a
 * row that has left its frame.
 *
 * A frame that starts with its partition only grows.  The rows between one
 * frame's end and the next get a state, into which the one before is merged.
 *
 * A sliding frame is cut at a "pivot".  Before that, each row's state takes in
 * the rows after it; from there on, the rows before it.  A frame's total is two
 * such states, and the next pivot is due when a frame starts at this one.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "agg/accumulator.h"
#include "window/frame_totals.h"

/* No sum of such floats overflows, nor of their squares. */
#define MAX_TAME_FLOAT 1e15

#define FIRST_BATCH_ROWS 64

/* The rows that the sliding frames of a batch cover. */
#define MAX_COVERED_ROWS (BATCH_ROWS + MAX_SLIDING_ROWS)

struct FrameTotals
{
	const WindowSpec *spec;
	BufferCursor *cursor;
	Feed *feed;
	GroupLayout layout;
	Aggregate *aggregates; /* by call; only those of aggregates are set */
	bool merges_single_rows;
	int most_rows; /* for the next batch; a sum of long numerics is large */

	/* What states refer to.  Each batch turns to the other. */
	ExprContext *memory;
	ExprContext *spare_memory;

	char *states; /* made for the first batch */
	char *empty;

	/* For growing frames: the state of the partition's rows before "next". */
	char *carried;
	int64 next;

	int64 tame_end; /* the rows before this are known to raise no error */
	bool has_wild_row;

	/* Merges that are yet to be done, in this order. */
	int nmerges;
	char *merge_into[BATCH_ROWS];
	char *merge_from[BATCH_ROWS];
};

/* Call this while "node" is being initialized. */
FrameTotals *
frame_totals_create(PlanState *node, const WindowSpec *spec,
					GroupBuffer *buffer)
{
	FrameTotals *self = palloc0(sizeof(FrameTotals));

	self->spec = spec;
	self->most_rows = FIRST_BATCH_ROWS;
	self->cursor = buffer_cursor_create(buffer);
	self->feed = feed_create(node, &self->cursor->source);
	self->aggregates = palloc0(spec->ncalls * sizeof(Aggregate));
	for (int c = 0; c < spec->ncalls; c++)
	{
		Aggref *aggref;

		if (spec->calls[c].kind != WINDOW_AGGREGATE)
			continue;
		aggref = window_call_as_aggregate(spec->calls[c].function);
		self->aggregates[c] =
			feed_add_aggregate(self->feed, &self->layout, aggref);
		self->merges_single_rows |=
			spec->end.kind != EDGE_PARTITION &&
			aggregate_traits(aggref).merging != MERGING_EXACT;
	}
	self->memory = CreateExprContext(node->state);
	self->spare_memory = CreateExprContext(node->state);
	self->empty = palloc0(self->layout.size);
	self->carried = palloc0(self->layout.size);
	return self;
}

static inline char *
state_at(const FrameTotals *self, int64 n)
{
	return self->states + n * self->layout.size;
}

static void
clear_states(FrameTotals *self, int first, int64 count)
{
	memset(state_at(self, first), 0, count * self->layout.size);
}

static void
do_merges(FrameTotals *self)
{
	Targets targets = {self->merge_into, self->nmerges, self->memory};
	ListCell *cell;

	foreach(cell, self->feed->accumulators)
		((Accumulator *) lfirst(cell))
			->ops->merge(lfirst(cell), self->merge_from, &targets);
	self->nmerges = 0;
}

static inline void
plan_merge(FrameTotals *self, char *into, char *from)
{
	if (self->nmerges == BATCH_ROWS)
		do_merges(self);
	self->merge_into[self->nmerges] = into;
	self->merge_from[self->nmerges++] = from;
}

/*
 * Evaluate the arguments of some rows from "first" on, and return their number.
 */
static int
evaluate(FrameTotals *self, int64 first, int64 end)
{
	RowIndex row = buffer_cursor_seek(self->cursor, first);

	return evaluator_run(self->feed->evaluator, all_rows + row,
						 (int) Min(end - first, self->cursor->count - row));
}

/* Set the results [first, end) from their states.  Neighbors may share one. */
static void
finish(FrameTotals *self, char *const *totals, int first, int end,
	   Vector *results)
{
	char *different[BATCH_ROWS];
	RowIndex which[BATCH_ROWS];
	Targets targets = {different, 0, self->memory};
	Vector values;

	do_merges(self);
	for (int i = first; i < end; i++)
	{
		if (i == first || totals[i] != totals[i - 1])
			different[targets.count++] = totals[i];
		which[i] = targets.count - 1;
	}
	for (int c = 0; c < self->spec->ncalls && first < end; c++)
	{
		if (self->aggregates[c].accumulator == NULL)
			continue;
		aggregate_finish(&self->aggregates[c], &targets, &values);
		for (int i = first; i < end; i++)
		{
			results[c].values[i] = values.values[which[i]];
			results[c].isnull[i] = values.isnull[which[i]];
		}
	}
}

/* Give "state" to the rows from "done" on whose frames end by "end". */
static inline int
assign_state(const FrameTotals *self, const Places *places, int done, int64 end,
			 char *state, char **totals)
{
	for (; done < places->count; done++)
	{
		Span frame = places->frames[done];

		if (!span_is_empty(frame) && frame.end > end)
			break;
		totals[done] = span_is_empty(frame) ? self->empty : state;
	}
	return done;
}

static void
compute_growing(FrameTotals *self, const Places *places, int64 end,
				Vector *results)
{
	char *totals[BATCH_ROWS];
	char *states[BATCH_ROWS];
	int done = assign_state(self, places, 0, self->next, self->carried, totals);
	bool is_closed = done > 0; /* the last state takes no more rows */

	finish(self, totals, 0, done, results);
	while (done < places->count)
	{
		int count = evaluate(self, self->next, end);
		int first_row = (int) (self->next - self->cursor->first);
		char *state = self->carried;
		int nstates = 0;
		int first = done;

		clear_states(self, 0, count);
		for (int i = 0; i < count; i++)
		{
			bool is_first =
				buffer_cursor_break(self->cursor, first_row + i) == BREAK_GROUP;
			int before = done;

			/*
			 * At most one for each row, so none is done before the rows are
			 * added.
			 */
			if (is_closed && !is_first)
				plan_merge(self, state_at(self, nstates), state);
			if (is_closed || is_first)
				state = state_at(self, nstates++);
			states[i] = state;
			done = assign_state(self, places, done, self->next + i + 1, state,
								totals);
			is_closed = done > before || self->merges_single_rows;
		}
		feed_accumulate(self->feed, &(Targets){states, count, self->memory});
		finish(self, totals, first, done, results);
		memmove(self->carried, state, self->layout.size);
		self->next += count;
	}
}

static void
compute_sliding(FrameTotals *self, const Places *places, Span covered,
				Vector *results)
{
	const int ncovered = (int) Max(covered.end - covered.start, 0);
	const int64 suffixes = -covered.start;
	const int64 prefixes = suffixes + ncovered;
	char *states[BATCH_ROWS];
	int64 pivot = 0;
	int64 chained = 0; /* the prefixes before this are complete */

	Assert(ncovered <= MAX_COVERED_ROWS);
	clear_states(self, 0, 2 * ncovered + places->count);
	for (int64 first = covered.start, count; first < covered.end;
		 first += count)
	{
		count = evaluate(self, first, covered.end);
		for (int64 base = suffixes; base <= prefixes; base += ncovered)
		{
			for (int i = 0; i < count; i++)
				states[i] = state_at(self, base + first + i);
			feed_accumulate(self->feed,
							&(Targets){states, (int) count, self->memory});
		}
	}

	for (int i = 0; i < places->count; i++)
	{
		Span frame = places->frames[i];

		states[i] = self->empty;
		if (span_is_empty(frame))
			continue;
		if (frame.start >= pivot)
		{
			for (int64 p = frame.end - 2; p >= frame.start; p--)
				plan_merge(self, state_at(self, suffixes + p),
						   state_at(self, suffixes + p + 1));
			pivot = frame.end;
			chained = pivot + 1;
		}
		for (; chained < frame.end; chained++)
			plan_merge(self, state_at(self, prefixes + chained),
					   state_at(self, prefixes + chained - 1));

		states[i] = state_at(self, suffixes + frame.start);
		if (frame.end == pivot)
			continue;
		plan_merge(self, state_at(self, 2 * ncovered + i), states[i]);
		states[i] = state_at(self, 2 * ncovered + i);
		plan_merge(self, states[i], state_at(self, prefixes + frame.end - 1));
	}
	finish(self, states, 0, places->count, results);
}

/*
 * Free what the states of the last batch referred to, but for the carried one.
 */
static void
renew_memory(FrameTotals *self)
{
	ExprContext *old = self->memory;

	if (MemoryContextIsEmpty(old->ecxt_per_tuple_memory))
		return;
	self->memory = self->spare_memory;
	self->spare_memory = old;
	clear_states(self, 0, 1);
	plan_merge(self, state_at(self, 0), self->carried);
	do_merges(self);
	memcpy(self->carried, state_at(self, 0), self->layout.size);
	ResetExprContext(old);
}

/*
 * Set results[c] for each call c that is an aggregate, in the current context.
 * The batches must follow each other.
 */
void
frame_totals_compute(FrameTotals *self, const Places *places, Vector *results)
{
	bool grows = self->spec->start.kind == EDGE_PARTITION;
	Span covered = {PG_INT64_MAX, 0};

	if (self->states == NULL)
		self->states = MemoryContextAlloc(
			GetMemoryChunkContext(self),
			(Size) self->layout.size *
				(BATCH_ROWS + (grows ? 0 : 2 * MAX_COVERED_ROWS)));
	renew_memory(self);
	for (int i = 0; i < places->count; i++)
		if (!span_is_empty(places->frames[i]))
			covered = (Span){Min(covered.start, places->frames[i].start),
							 places->frames[i].end};

	if (grows)
		compute_growing(self, places, covered.end, results);
	else
		compute_sliding(self, places, covered, results);
	for (int c = 0; c < self->spec->ncalls; c++)
		if (self->aggregates[c].accumulator != NULL)
			results[c].has_nulls = true;
	self->most_rows = Min(
		next_states_limit(self->most_rows, self->memory->ecxt_per_tuple_memory),
		next_states_limit(self->most_rows, CurrentMemoryContext));
}

/* The most rows that the next batch should have. */
int
frame_totals_most_rows(const FrameTotals *self)
{
	return self->most_rows;
}

/* Can the arguments of the evaluator's last run be added without overflow? */
static bool
arguments_are_tame(const Feed *feed, int count)
{
	bool is_tame = true;
	ListCell *cell;

	foreach(cell, feed->accumulators)
	{
		const Accumulator *accumulator = lfirst(cell);
		const bool is_single = accumulator->form == FORM_FLOAT4;
		const Vector *floats =
			is_single || accumulator->form == FORM_FLOAT8
				? evaluator_vector(feed->evaluator, accumulator->argument)
				: NULL;

		if (accumulator->ops == &regression_ops ||
			(accumulator->ops == &decimal_sum_ops &&
			 evaluator_decimals(feed->evaluator, accumulator->argument)
					 ->is_misfit != NULL))
			return false;
		for (int i = 0; floats != NULL && i < count; i++)
			is_tame &= floats->isnull[i] ||
					   fabs(is_single ? DatumGetFloat4(floats->values[i])
									  : DatumGetFloat8(floats->values[i])) <=
						   MAX_TAME_FLOAT;
	}
	return is_tame;
}

/*
 * Is it certain that frames which end by this position raise no error?  If so,
 * they may be computed before they are wanted.  "first" is still in the buffer.
 */
bool
frame_totals_are_tame(FrameTotals *self, int64 first, int64 end)
{
	/* Rows that have gone unchecked are part of the states. */
	self->has_wild_row |= self->tame_end < first;
	while (!self->has_wild_row && self->tame_end < end)
	{
		RowIndex row = buffer_cursor_seek(self->cursor, self->tame_end);
		int count = evaluator_run_ahead(
			self->feed->evaluator, all_rows + row,
			(int) Min(end - self->tame_end, self->cursor->count - row));

		self->has_wild_row =
			count == 0 || !arguments_are_tame(self->feed, count);
		self->tame_end += count;
	}
	return !self->has_wild_row;
}

/* The first position that growing frames have yet to add. */
int64
frame_totals_first_needed(const FrameTotals *self)
{
	return self->spec->start.kind == EDGE_PARTITION ? self->next : PG_INT64_MAX;
}

void
frame_totals_reset(FrameTotals *self)
{
	evaluator_reset(self->feed->evaluator);
	ResetExprContext(self->memory);
	memset(self->carried, 0, self->layout.size);
	self->next = self->tame_end = 0;
	self->has_wild_row = false;
}
