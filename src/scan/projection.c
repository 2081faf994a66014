/*
 * projection.c
 *	  A bypassed node's target list, where that computes something.
 *
 * Plain columns are still read on demand.  The others are evaluated for every
 * row, as the node would have done, but a batch at a time.
 */
#include "postgres.h"

#include "base/types.h"
#include "expr/expr.h"
#include "scan/scan.h"

typedef struct ProjectedColumn
{
	int column; /* of the input, or -1 if it is ... */
	int result; /* ... the evaluator's */
} ProjectedColumn;

typedef struct Projection
{
	Source source;
	Source *input;
	Evaluator *evaluator;

	/* Our batch is a stretch of the input's. */
	int input_rows;
	int start;
	int end;
	ProjectedColumn outputs[FLEXIBLE_ARRAY_MEMBER];
} Projection;

static int
projection_next(Source *source, Demand demand)
{
	Projection *self = (Projection *) source;
	const RowIndex *rows;
	int count;

	if (self->end == self->input_rows)
	{
		self->end = 0;
		if ((self->input_rows = source_next(self->input, demand)) == 0)
		{
			/* The next partition can use the same memory. */
			evaluator_reset(self->evaluator);
			return 0;
		}
	}
	self->start = self->end;
	rows = all_rows + self->start;
	count = self->input_rows - self->start;
	if (demand == DEMAND_ALL_ROWS)
		count = evaluator_run(self->evaluator, rows, count);
	else if ((count = evaluator_run_ahead(self->evaluator, rows, count)) == 0)
		count = evaluator_run(self->evaluator, rows, 1);
	self->end += count;
	return count;
}

static void
projection_read(Source *source, int column, const RowIndex *rows, int count,
				Vector *result)
{
	Projection *self = (Projection *) source;
	ProjectedColumn output = self->outputs[column];

	if (output.column >= 0)
		source_pass_read(self->input, output.column, all_rows + self->start,
						 rows, count, result);
	else
		vector_gather(evaluator_vector(self->evaluator, output.result), rows,
					  count, result);
}

static void
projection_reset(Source *source)
{
	Projection *self = (Projection *) source;

	self->input_rows = self->end = 0;
	evaluator_reset(self->evaluator);
	source_reset(self->input);
}

static bool
projection_push_filter(Source *source, RuntimeFilter *filter,
					   const int *columns, int ncolumns)
{
	Projection *self = (Projection *) source;
	int *underlying = palloc(ncolumns * sizeof(int));

	for (int k = 0; k < ncolumns; k++)
		if ((underlying[k] = self->outputs[columns[k]].column) < 0)
			return false;
	return source_push_filter(self->input, filter, underlying, ncolumns);
}

static const SourceOps projection_ops = {.next = projection_next,
										 .read = projection_read,
										 .reset = projection_reset,
										 .push_filter = projection_push_filter};

/*
 * The node's target list over "input", which has the columns that its Vars
 * refer to.  Nothing in it may be volatile, a subplan or a system column.
 */
Source *
projection_source_create(PlanState *node, Source *input)
{
	List *targetlist = node->plan->targetlist;
	Projection *self =
		palloc0(offsetof(Projection, outputs) +
				list_length(targetlist) * sizeof(ProjectedColumn));

	self->source.ops = &projection_ops;
	self->input = input;
	self->evaluator = evaluator_create(node, input, 0);
	for (int c = 0; c < list_length(targetlist); c++)
	{
		Expr *expr = list_nth_node(TargetEntry, targetlist, c)->expr;
		Var *var = (Var *) strip_relabel(expr);

		if (IsA(var, Var))
			self->outputs[c] = (ProjectedColumn){var->varattno - 1};
		else
			self->outputs[c] =
				(ProjectedColumn){-1, evaluator_add(self->evaluator, expr,
													RESULT_DATUMS, NO_GUARD)};
	}
	return &self->source;
}
