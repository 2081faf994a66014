/*
 * window.c
 *	  The functions of one window, as further columns of sorted rows.
 *
 * For each batch we find where its rows stand in their partitions.  Ranks
 * follow from that, and so do the positions of the rows that other functions
 * read.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "expr/expr.h"
#include "filter/runtime_filter.h"
#include "filter/whole_groups.h"
#include "window/frame_totals.h"
#include "window/window.h"

/* How a call reads its value from another row. */
typedef struct Reader
{
	BufferCursor *cursor;
	Evaluator *value;
	Evaluator *fallback; /* the default of lag() or lead(), or NULL */
	ColumnType type;
} Reader;

typedef struct Window
{
	Source source;
	WindowSpec spec;
	WindowInput input;
	int npartition_keys;
	KeySpec *keys;
	GroupBuffer *buffer;
	BufferCursor *current;
	Reader *readers; /* by call */
	FrameTotals *totals;

	/* Of the last row that has been returned. */
	int64 next; /* its position plus one */
	Span partition;
	Span peers;
	int64 dense_rank;

	/* The batch.  These are made for the first. */
	MemoryContext memory;
	Places *places;
	Vector *results;	/* by call */
	RowIndex first_row; /* in "current" */
} Window;

static void
find_starts(Window *self, Places *places)
{
	for (int i = 0; i < places->count; i++)
	{
		Break found = buffer_cursor_break(self->current, self->first_row + i);

		if (found == BREAK_GROUP)
		{
			self->partition.start = places->first + i;
			self->dense_rank = 0;
		}
		if (found != BREAK_NONE)
		{
			self->peers.start = places->first + i;
			self->dense_rank++;
		}
		places->partitions[i].start = self->partition.start;
		places->peers[i].start = self->peers.start;
		places->dense_ranks[i] = self->dense_rank;
	}
}

/* An end that is still ahead was found for an earlier batch. */
static void
find_ends(Window *self, Places *places, Demand demand)
{
	const WindowSpec *spec = &self->spec;
	const int last_row = self->first_row + places->count - 1;
	const int64 end = places->first + places->count;
	int64 partition_end;
	int64 peers_end;

	if (self->input.is_harmless)
		demand = DEMAND_ALL_ROWS;
	if (spec->needs_peers_end && self->peers.end < end)
		self->peers.end = buffer_cursor_find_break(
			self->current, last_row, BREAK_PEERS, PG_INT64_MAX, demand);
	if (spec->rows_ahead < PG_INT64_MAX || self->partition.end < end)
		self->partition.end = buffer_cursor_find_break(
			self->current, last_row, BREAK_GROUP,
			end + Min(spec->rows_ahead, PG_INT64_MAX - end), demand);

	peers_end = Max(self->peers.end, end);
	partition_end = Max(self->partition.end, peers_end);
	for (int i = places->count - 1; i >= 0; i--)
	{
		places->partitions[i].end = partition_end;
		places->peers[i].end = peers_end;
		if (places->partitions[i].start == places->first + i)
			partition_end = places->first + i;
		if (places->peers[i].start == places->first + i)
			peers_end = places->first + i;
	}
}

static void
find_frames(const WindowSpec *spec, Places *places)
{
	const Edge start = spec->start;
	const Edge end = spec->end;

	for (int i = 0; i < places->count; i++)
	{
		Span frame = places->partitions[i];
		int64 position = places->first + i;

		if (start.kind == EDGE_ROW)
			frame.start = Max(frame.start, position + start.offset);
		else if (start.kind == EDGE_PEERS)
			frame.start = places->peers[i].start;
		if (end.kind == EDGE_ROW)
			frame.end = Min(frame.end, position + end.offset + 1);
		else if (end.kind == EDGE_PEERS)
			frame.end = places->peers[i].end;
		places->frames[i] = frame;
	}
}

/* The first tiles take one more row each, as far as the remainder goes. */
static inline int32
tile_of(int64 row, int64 nrows, int64 ntiles)
{
	int64 size = nrows / ntiles;
	int64 in_larger = nrows % ntiles * (size + 1);

	return (int32) (1 + (row < in_larger
							 ? row / (size + 1)
							 : nrows % ntiles + (row - in_larger) / size));
}

static void
compute_rank(const WindowCall *call, const Places *places, Vector *result)
{
	for (int i = 0; i < places->count; i++)
	{
		int64 start = places->partitions[i].start;
		int64 nrows = places->partitions[i].end - start;
		int64 before = places->peers[i].start - start;
		Datum *value = &result->values[i];

		if (call->kind == WINDOW_ROW_NUMBER)
			*value = Int64GetDatum(places->first + i - start + 1);
		else if (call->kind == WINDOW_RANK)
			*value = Int64GetDatum(before + 1);
		else if (call->kind == WINDOW_DENSE_RANK)
			*value = Int64GetDatum(places->dense_ranks[i]);
		else if (call->kind == WINDOW_PERCENT_RANK)
			*value = Float8GetDatum(
				nrows > 1 ? (float8) before / (float8) (nrows - 1) : 0);
		else if (call->kind == WINDOW_CUME_DIST)
			*value = Float8GetDatum((float8) (places->peers[i].end - start) /
									(float8) nrows);
		else
			*value = Int32GetDatum(
				tile_of(places->first + i - start, nrows, call->number));
	}
	vector_clear_nulls(result, places->count);
}

/* The position of the row whose value a call takes, or -1. */
static inline int64
position_to_read(const WindowCall *call, const Places *places, int i)
{
	Span within = call->kind == WINDOW_NEIGHBOR ? places->partitions[i]
												: places->frames[i];
	int64 position =
		call->kind == WINDOW_NEIGHBOR	 ? places->first + i + call->number
		: call->kind == WINDOW_NTH_VALUE ? within.start + call->number - 1
										 : within.end - 1;

	return position >= within.start && position < within.end ? position : -1;
}

/* Evaluate "rows", and put copies of their values in "values". */
static void
copy_values(Evaluator *evaluator, ColumnType type, const RowIndex *rows,
			int count, NullableDatum *values)
{
	for (int done = 0, ran; done < count; done += ran)
	{
		const Vector *vector;

		ran = evaluator_run(evaluator, rows + done, count - done);
		vector = evaluator_vector(evaluator, 0);
		for (int i = 0; i < ran; i++)
		{
			NullableDatum *value = &values[done + i];

			*value = (NullableDatum){vector->values[i], vector->isnull[i]};
			if (type.by_value || value->isnull)
				continue;
			if (i > 0 && !vector->isnull[i - 1] &&
				vector->values[i - 1] == value->value)
				*value = value[-1]; /* a constant, of any size */
			else
				value->value = datumCopy(value->value, false, type.length);
		}
	}
}

static void
compute_value(Window *self, const WindowCall *call, const Reader *reader,
			  Vector *result)
{
	const Places *places = self->places;
	BufferCursor *cursor = reader->cursor;
	NullableDatum values[BATCH_ROWS];
	RowIndex which[BATCH_ROWS]; /* of "values", for each row */
	RowIndex rows[BATCH_ROWS] = {0};
	RowIndex missing[BATCH_ROWS];
	int nmissing = 0;
	int nvalues = 0;
	int nread = 0;
	int64 last = -1;

	for (int i = 0; i < places->count; i++)
	{
		int64 position = position_to_read(call, places, i);

		if (position < 0)
			missing[nmissing++] = self->first_row + i;
		else if (position != last)
		{
			if (position >= cursor->first + cursor->count)
			{
				copy_values(reader->value, reader->type, rows + nread,
							nvalues - nread, values + nread);
				nread = nvalues;
			}
			rows[nvalues++] = buffer_cursor_seek(cursor, last = position);
		}
		which[i] = position < 0 ? 0 : nvalues - 1;
	}
	copy_values(reader->value, reader->type, rows + nread, nvalues - nread,
				values + nread);
	for (int i = 0; i < places->count && nvalues > 0; i++)
	{
		result->values[i] = values[which[i]].value;
		result->isnull[i] = values[which[i]].isnull;
	}

	if (reader->fallback != NULL)
		copy_values(reader->fallback, reader->type, missing, nmissing, values);
	for (int m = 0; m < nmissing; m++)
	{
		result->values[missing[m] - self->first_row] =
			reader->fallback != NULL ? values[m].value : (Datum) 0;
		result->isnull[missing[m] - self->first_row] =
			reader->fallback == NULL || values[m].isnull;
	}
	result->has_nulls = true;
}

static void
compute_batch(Window *self)
{
	const WindowSpec *spec = &self->spec;
	MemoryContext caller = MemoryContextSwitchTo(self->memory);

	find_frames(spec, self->places);
	for (int c = 0; c < spec->ncalls; c++)
		if (kind_takes_value(spec->calls[c].kind))
			compute_value(self, &spec->calls[c], &self->readers[c],
						  &self->results[c]);
		else if (spec->calls[c].kind != WINDOW_AGGREGATE)
			compute_rank(&spec->calls[c], self->places, &self->results[c]);
	if (self->totals != NULL)
		frame_totals_compute(self->totals, self->places, self->results);
	MemoryContextSwitchTo(caller);
}

static void
begin_batch(Window *self)
{
	MemoryContext context = GetMemoryChunkContext(self);
	int64 needed =
		Max(self->next - self->spec.rows_behind, self->partition.start);

	if (self->memory == NULL)
	{
		self->memory = AllocSetContextCreate(context, "hashrel window",
											 ALLOCSET_DEFAULT_SIZES);
		self->places = MemoryContextAlloc(context, sizeof(Places));
		self->results =
			MemoryContextAlloc(context, self->spec.ncalls * sizeof(Vector));
	}
	MemoryContextReset(self->memory);
	if (self->totals != NULL)
		needed = Min(needed, frame_totals_first_needed(self->totals));
	group_buffer_release(self->buffer, needed);
}

/* May all of the cursor's remaining rows be computed before they are wanted? */
static bool
may_compute_ahead(Window *self)
{
	const WindowSpec *spec = &self->spec;
	const int last_row = self->current->count - 1;
	int64 end = self->current->first + self->current->count;

	/* A later row may need more of an input that can fail. */
	if (!self->input.is_harmless &&
		(spec->rows_ahead > 0 || spec->needs_peers_end))
		return false;
	if (!spec->may_fail)
		return true;
	end = Max(
		buffer_cursor_find_break(
			self->current, last_row, BREAK_GROUP,
			end + Min(spec->rows_ahead, PG_INT64_MAX - end), DEMAND_ALL_ROWS),
		buffer_cursor_find_break(self->current, last_row, BREAK_PEERS,
								 spec->needs_peers_end ? PG_INT64_MAX : end,
								 DEMAND_ALL_ROWS));
	return frame_totals_are_tame(self->totals, self->next, end);
}

static int
window_next(Source *source, Demand demand)
{
	Window *self = (Window *) source;
	Places *places;

	begin_batch(self);
	if (!group_buffer_reach(self->buffer, self->next,
							self->input.is_harmless ? DEMAND_ALL_ROWS : demand))
		return 0;
	self->first_row = buffer_cursor_seek(self->current, self->next);

	places = self->places;
	places->first = self->next;
	places->count = self->current->count - self->first_row;
	if (self->totals != NULL)
		places->count =
			Min(places->count, frame_totals_most_rows(self->totals));
	if (demand == DEMAND_NEXT_ROW && !may_compute_ahead(self))
		places->count = 1;
	find_starts(self, places);
	find_ends(self, places, demand);
	compute_batch(self);
	self->next += places->count;
	return places->count;
}

static void
window_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	Window *self = (Window *) source;
	int call = column - self->input.columns->natts;

	if (call < 0)
		source_pass_read(&self->current->source, column,
						 all_rows + self->first_row, rows, count, result);
	else
		vector_gather(&self->results[call], rows, count, result);
}

static void
window_reset(Source *source)
{
	Window *self = (Window *) source;

	group_buffer_reset(self->buffer);
	for (int c = 0; c < self->spec.ncalls; c++)
	{
		if (self->readers[c].value != NULL)
			evaluator_reset(self->readers[c].value);
		if (self->readers[c].fallback != NULL)
			evaluator_reset(self->readers[c].fallback);
	}
	if (self->totals != NULL)
		frame_totals_reset(self->totals);
	self->next = 0;
	self->partition = self->peers = (Span){0};
	source_reset(self->input.source);
}

/*
 * A filter on the partitions' keys drops whole partitions, in the sort below.
 */
static bool
window_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				   int ncolumns)
{
	Window *self = (Window *) source;

	return filter_drops_whole_groups(filter, columns, self->keys,
									 self->npartition_keys) &&
		   source_push_filter(self->input.source, filter, columns, ncolumns);
}

static const SourceOps window_ops = {.next = window_next,
									 .read = window_read,
									 .reset = window_reset,
									 .push_filter = window_push_filter};

static Evaluator *
evaluator_of(PlanState *node, BufferCursor *cursor, Expr *expr)
{
	Evaluator *evaluator = evaluator_create(node, &cursor->source, 0);

	evaluator_add(evaluator, expr, RESULT_DATUMS, NO_GUARD);
	return evaluator;
}

static void
create_buffer(Window *self, const WindowAgg *window, List *functions,
			  const Arena *arena, int64 *disk_bytes)
{
	int nkeys =
		window->partNumCols + (self->spec.needs_peers ? window->ordNumCols : 0);
	Bitmapset *stored = self->input.wanted;
	List *columns =
		pull_var_clause((Node *) functions, PVC_RECURSE_WINDOWFUNCS);
	ListCell *cell;

	self->npartition_keys = window->partNumCols;
	self->keys = palloc(nkeys * sizeof(KeySpec));
	for (int k = 0; k < nkeys; k++)
	{
		int o = k - window->partNumCols;

		self->keys[k] =
			o < 0
				? (KeySpec){window->partColIdx[k] - 1, window->partOperators[k],
							window->partCollations[k]}
				: (KeySpec){window->ordColIdx[o] - 1, window->ordOperators[o],
							window->ordCollations[o]};
		stored = bms_add_member(stored, self->keys[k].column);
	}
	foreach(cell, columns)
		stored = bms_add_member(stored, lfirst_node(Var, cell)->varattno - 1);
	self->buffer = group_buffer_create(
		&(GroupBufferSpec){self->input.source, self->input.columns, stored,
						   nkeys, window->partNumCols, self->keys,
						   arena->budget->limit, arena, disk_bytes});
}

/*
 * The input's columns, and then one for each of "functions", which
 * window_examine() must accept.  Call this while "node" is being initialized.
 */
Source *
window_source_create(PlanState *node, const WindowAgg *window, List *functions,
					 WindowInput input, const Arena *arena, int64 *disk_bytes)
{
	Window *self = palloc0(sizeof(Window));
	const WindowSpec *spec = &self->spec;

	if (window_examine(window, functions, &self->spec) != WINDOW_IS_FIT)
		elog(ERROR, "window cannot be computed in batches");
	self->source.ops = &window_ops;
	self->input = input;
	create_buffer(self, window, functions, arena, disk_bytes);
	self->current = buffer_cursor_create(self->buffer);

	self->readers = palloc0(spec->ncalls * sizeof(Reader));
	for (int c = 0; c < spec->ncalls; c++)
	{
		const List *args = spec->calls[c].function->args;
		Reader *reader = &self->readers[c];

		if (!kind_takes_value(spec->calls[c].kind))
			continue;
		reader->cursor = buffer_cursor_create(self->buffer);
		reader->value = evaluator_of(node, reader->cursor, linitial(args));
		reader->type = column_type(linitial(args));
		if (list_length(args) > 2)
			reader->fallback = evaluator_of(node, self->current, lthird(args));
	}
	if (spec->has_aggregates)
		self->totals = frame_totals_create(node, spec, self->buffer);
	return &self->source;
}
