/*
 * computed.c
 *	  A source with expressions as further columns.
 *
 * It turns a join's key expressions into plain columns, evaluated when they
 * are read.  It also cuts its input's batches into slices: single rows where
 * nothing may be evaluated early, and otherwise as many as keep the results
 * small.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "batch/row_loader.h"
#include "expr/computed.h"

#define MAX_SLICE_BYTES 32768

typedef struct Computed
{
	ExprState *state;
	RowLoader *loader;
	int16 length;
	bool by_value;
} Computed;

typedef struct ComputedSource
{
	Source source;
	Source *input;
	int ncolumns; /* of the input */
	Computed *computed;
	ExprContext *context;
	MemoryContext results;
	Bitmapset *toastable; /* input columns that results may grow with */
	Hazard hazard;

	int input_rows;
	int slice_start;
	int slice_end;
	int slice_rows;
} ComputedSource;

/* The last slice is no guide to a page that is full of toasted values. */
static int
limit_slice(ComputedSource *self, int count)
{
	for (int column = -1;
		 count > 1 && (column = bms_next_member(self->toastable, column)) >= 0;)
	{
		Vector values;
		Size bytes = 0;

		source_read(self->input, column, all_rows + self->slice_start, count,
					&values);
		for (int i = 0; i < count; i++)
		{
			if (!values.isnull[i])
				bytes += toast_raw_datum_size(values.values[i]);
			if (bytes > MAX_SLICE_BYTES)
				count = i + 1;
		}
	}
	return count;
}

static int
computed_next(Source *source, Demand demand)
{
	ComputedSource *self = (ComputedSource *) source;
	int count;

	if (needs_single_rows(self->hazard, demand))
		self->slice_rows = 1;
	else
	{
		if (MemoryContextMemAllocated(self->results, false) > MAX_SLICE_BYTES)
			self->slice_rows = Max(self->slice_rows / 4, 1);
		else
			self->slice_rows = Min(self->slice_rows * 2, BATCH_ROWS);
	}
	MemoryContextReset(self->results);

	if (self->slice_end == self->input_rows)
	{
		self->input_rows = source_next(self->input, demand);
		self->slice_end = 0;
	}
	self->slice_start = self->slice_end;
	count = limit_slice(
		self, Min(self->slice_rows, self->input_rows - self->slice_start));
	self->slice_end += count;
	return count;
}

static void
computed_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	ComputedSource *self = (ComputedSource *) source;
	const Computed *computed;
	MemoryContext caller;

	if (column < self->ncolumns)
	{
		source_pass_read(self->input, column, all_rows + self->slice_start,
						 rows, count, result);
		return;
	}

	computed = &self->computed[column - self->ncolumns];
	row_loader_read(computed->loader, source, rows, count);
	result->has_nulls = false;
	caller = MemoryContextSwitchTo(self->results);
	for (int i = 0; i < count; i++)
	{
		Datum value;

		CHECK_FOR_INTERRUPTS();
		self->context->ecxt_scantuple = row_loader_store(computed->loader, i);
		value = ExecEvalExprSwitchContext(computed->state, self->context,
										  &result->isnull[i]);
		if (!computed->by_value && !result->isnull[i])
			value = datumCopy(value, false, computed->length);
		result->values[i] = value;
		result->has_nulls |= result->isnull[i];
		ResetExprContext(self->context);
	}
	MemoryContextSwitchTo(caller);
}

static void
computed_reset(Source *source)
{
	ComputedSource *self = (ComputedSource *) source;

	self->input_rows = self->slice_end = 0;
	source_reset(self->input);
}

static bool
computed_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
					 int ncolumns)
{
	ComputedSource *self = (ComputedSource *) source;

	for (int k = 0; k < ncolumns; k++)
		if (columns[k] >= self->ncolumns)
			return false;
	return source_push_filter(self->input, filter, columns, ncolumns);
}

static const SourceOps computed_ops = {.next = computed_next,
									   .read = computed_read,
									   .reset = computed_reset,
									   .push_filter = computed_push_filter};

static Bitmapset *
add_toastable_columns(Bitmapset *set, const RowLoader *loader)
{
	TupleDesc descriptor = loader->slot->tts_tupleDescriptor;

	for (int c = 0; c < loader->ncolumns; c++)
		if (TupleDescAttr(descriptor, loader->columns[c].slot_column)->attlen ==
			-1)
			set = bms_add_member(set, loader->columns[c].source_column);
	return set;
}

/*
 * "expressions" are ExprStates over the node's scan tuple, where the input's
 * columns begin at "first".
 */
Source *
computed_source_create(ScanState *node, Source *input, int first, int ncolumns,
					   List *expressions, Hazard hazard)
{
	ComputedSource *self = palloc0(sizeof(ComputedSource));

	self->source.ops = &computed_ops;
	self->input = input;
	self->ncolumns = ncolumns;
	self->context = node->ps.ps_ExprContext;
	self->results = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel key values", ALLOCSET_DEFAULT_SIZES);
	self->hazard = hazard;
	self->slice_rows = 1;
	self->computed = palloc(list_length(expressions) * sizeof(Computed));
	for (int e = 0; e < list_length(expressions); e++)
	{
		Computed *computed = &self->computed[e];

		computed->state = list_nth(expressions, e);
		computed->loader = row_loader_for_expression(
			node->ss_ScanTupleSlot, computed->state->expr, first, ncolumns);
		get_typlenbyval(exprType((Node *) computed->state->expr),
						&computed->length, &computed->by_value);
		if (computed->length < 0)
			self->toastable =
				add_toastable_columns(self->toastable, computed->loader);
	}
	return &self->source;
}
