/*
 * computed.c
 *	  A source with the results of expressions as further columns.
 *
 * It turns a join's key expressions into plain columns.  The input's batch is
 * evaluated a stretch at a time: all of it if possible, but no more than fits
 * in memory, and no row that might fail before that row is wanted.  A stretch
 * is handed on whole, or row by row if the consumer cannot work ahead.
 */
#include "postgres.h"

#include "expr/computed.h"

typedef struct ComputedSource
{
	Source source;
	Source *input;
	int ncolumns; /* of the input */
	Evaluator *evaluator;
	List *results; /* the evaluator's result for each further column */
	Effects effects;

	/* Our batch is within the stretch, which is within the input's batch. */
	int input_rows;
	int stretch_start;
	int stretch_end;
	int batch_start;
	int batch_end;
	bool is_pending; /* the stretch is one row, to be evaluated if it is read */
	bool are_read;	 /* a join with nothing built reads no keys */
} ComputedSource;

static int
evaluate_stretch(ComputedSource *self, Demand demand)
{
	const RowIndex *rows = all_rows + self->stretch_start;
	int count = self->input_rows - self->stretch_start;

	self->is_pending = false;
	if (self->results == NIL)
		return count;
	if (self->are_read &&
		!needs_single_rows(Max(self->effects, EFFECTS_MAY_FAIL), demand))
		return evaluator_run(self->evaluator, rows, count);
	count = evaluator_run_ahead(self->evaluator, rows, count);
	self->is_pending = count == 0;
	return Max(count, 1);
}

static int
computed_next(Source *source, Demand demand)
{
	ComputedSource *self = (ComputedSource *) source;

	if (self->batch_end == self->input_rows)
	{
		self->input_rows = source_next(self->input, demand);
		self->batch_end = self->stretch_end = 0;
		if (self->input_rows == 0)
		{
			evaluator_reset(self->evaluator);
			return 0;
		}
	}
	self->batch_start = self->batch_end;
	if (self->batch_start == self->stretch_end)
	{
		self->stretch_start = self->stretch_end;
		self->stretch_end += evaluate_stretch(self, demand);
	}
	self->batch_end = needs_single_rows(self->effects, demand)
						  ? self->batch_start + 1
						  : self->stretch_end;
	Assert(self->batch_end <= self->input_rows);
	return self->batch_end - self->batch_start;
}

static void
computed_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	ComputedSource *self = (ComputedSource *) source;
	const int offset = self->batch_start - self->stretch_start;
	const Vector *computed;

	if (column < self->ncolumns)
	{
		source_pass_read(self->input, column, all_rows + self->batch_start,
						 rows, count, result);
		return;
	}

	if (self->is_pending)
		evaluator_run(self->evaluator, all_rows + self->stretch_start, 1);
	self->is_pending = false;
	self->are_read = true;
	computed = evaluator_vector(
		self->evaluator, list_nth_int(self->results, column - self->ncolumns));
	vector_clear_nulls(result, count);
	for (int i = 0; i < count; i++)
		result->values[i] = computed->values[offset + rows[i]];
	for (int i = 0; i < count && computed->has_nulls; i++)
		result->has_nulls |= result->isnull[i] =
			computed->isnull[offset + rows[i]];
}

static void
computed_reset(Source *source)
{
	ComputedSource *self = (ComputedSource *) source;

	self->input_rows = self->batch_end = 0;
	self->are_read = false;
	evaluator_reset(self->evaluator);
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

/*
 * The columns are the input's first "ncolumns", and then "results", which are
 * RESULT_DATUMS of an evaluator over the input.  "effects" are those of what
 * the consumer does with a row.
 */
Source *
computed_source_create(Source *input, int ncolumns, Evaluator *evaluator,
					   List *results, Effects effects)
{
	ComputedSource *self = palloc0(sizeof(ComputedSource));

	self->source.ops = &computed_ops;
	self->input = input;
	self->ncolumns = ncolumns;
	self->evaluator = evaluator;
	self->results = results;
	self->effects = effects;
	return &self->source;
}
