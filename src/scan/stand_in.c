/*
 * stand_in.c
 *	  Standing in for a plan node whose rows are taken in batches.
 *
 * A node in a pipeline is not called through ExecProcNode().  This source does
 * what that call and ExecScan() would have done for it: a pending rescan, its
 * conditions, its choice of columns, and its counts and times for EXPLAIN.
 *
 * Where the conditions leave few rows of a batch, the input is asked to top it
 * up, so that the sources above still get full batches.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "base/types.h"
#include "filter/sieve.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

/* A batch with fewer rows than this is topped up. */
#define FULL_ENOUGH_ROWS (BATCH_ROWS / 4)

typedef struct StandIn
{
	Source source;
	PlanState *node;
	Source *input;
	Sieve *sieve;
	bool takes_filters; /* runtime filters run here, not in the input */
	bool bypassed;		/* core does not call the node */
	Expr **columns;		/* a Var or Const for each; NULL if as the input's */

	/* Our batch: all_rows, or a stretch of "passed". */
	const RowIndex *batch;

	/*
	 * Rows of the input's batch that have passed the sieve's batch steps.
	 * From "ntested" on, they have yet to meet its other conditions.
	 */
	int npassed;
	int ntested;
	int nread;		/* the size of the batch that those rows are from */
	int nuncounted; /* rejected rows of it that lie further on */
	RowIndex passed[BATCH_ROWS];
} StandIn;

/* Keep those of the input's rows [first, end) that pass, from "first" on. */
static int
sift(StandIn *self, int first, int end)
{
	RowIndex *rows = self->passed + first;

	memcpy(rows, all_rows + first, (end - first) * sizeof(RowIndex));
	return first + sieve_run(self->sieve, rows, end - first);
}

/*
 * "offered" rows have been sifted.  Those that passed are copied, so they must
 * be few.
 */
static int
top_up(StandIn *self, int count, int offered)
{
	while (count > 0 && count < FULL_ENOUGH_ROWS && count <= offered / 4)
	{
		int end = self->input->ops->top_up(self->input, self->passed, count);

		CHECK_FOR_INTERRUPTS();
		Assert(end >= count && end <= BATCH_ROWS);
		memcpy(self->passed, all_rows, count * sizeof(RowIndex));
		if (end == count)
			break;
		offered += end - count;
		count = sift(self, count, end);
	}
	return count;
}

static int
next_batch(StandIn *self, Demand demand)
{
	for (;;)
	{
		int count;

		CHECK_FOR_INTERRUPTS();
		count = source_next(self->input, demand);
		self->batch = all_rows;
		if (count == 0 || sieve_is_empty(self->sieve))
			return count;
		if (demand == DEMAND_ALL_ROWS && self->input->ops->top_up != NULL)
			count = top_up(self, sift(self, 0, count), count);
		else
			count = sift(self, 0, count);
		self->batch = self->passed;
		if (count > 0)
			return count;
	}
}

/* Returns whether one of the rows that await their test passes it. */
static bool
next_waiting_row(StandIn *self)
{
	while (self->ntested < self->npassed)
	{
		self->batch = &self->passed[self->ntested];
		if (sieve_test_rest(self->sieve, self->passed, self->ntested++))
			return true;
	}
	return false;
}

static int
next_qualifying(StandIn *self, Demand demand)
{
	while (!next_waiting_row(self))
	{
		int count;

		self->nread = 0;
		if (!needs_single_rows(sieve_effects(self->sieve), demand))
			return next_batch(self, demand);

		CHECK_FOR_INTERRUPTS();
		count = source_next(self->input, demand);
		if (count == 0)
			return 0;
		memcpy(self->passed, all_rows, count * sizeof(RowIndex));
		self->nread = count;
		count = sieve_run_steps(self->sieve, self->passed, count);
		self->npassed = self->ntested = 0;
		self->batch = self->passed;
		if (sieve_begin_rest(self->sieve, self->passed, count))
			self->npassed = count;
		else if (count > 0)
			return count;
	}
	return 1;
}

/*
 * How many of the rows that are rejected and not yet counted has core's scan
 * reached?  The others may be hidden ones, of which it would not have told.
 */
static int64
release_rejected(StandIn *self, int64 rejected)
{
	int ahead = 0;

	if (self->nread > 0 && self->ntested > 0)
		ahead = self->nread - 1 - self->passed[self->ntested - 1] -
				(self->npassed - self->ntested);
	rejected += self->nuncounted;
	self->nuncounted = (int) Min(ahead, rejected);
	return rejected - self->nuncounted;
}

static int
stand_in_next(Source *source, Demand demand)
{
	StandIn *self = (StandIn *) source;
	PlanState *node = self->node;
	SieveCounts counts;
	int count;

	check_stack_depth();
	if (self->bypassed && node->chgParam != NULL)
		ExecReScan(node);
	if (node->instrument == NULL)
		return next_qualifying(self, demand);

	if (self->bypassed)
		InstrStartNode(node->instrument);
	count = next_qualifying(self, demand);
	counts = sieve_take_counts(self->sieve);
	InstrCountFiltered1(node, release_rejected(self, counts.rejected));
	if (self->bypassed)
		InstrStopNode(node->instrument, count + counts.qualified_but_filtered);
	return count;
}

/* The input's column behind one of ours, or -1 for a constant. */
static int
input_column(const StandIn *self, int column)
{
	if (self->columns == NULL)
		return column;
	if (IsA(self->columns[column], Const))
		return -1;
	return castNode(Var, self->columns[column])->varattno - 1;
}

static void
stand_in_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	StandIn *self = (StandIn *) source;
	int underlying = input_column(self, column);

	if (underlying >= 0)
		source_pass_read(self->input, underlying, self->batch, rows, count,
						 result);
	else
	{
		const Const *constant = (const Const *) self->columns[column];

		vector_fill(result, count, constant->constvalue, constant->constisnull);
	}
}

static Origin
stand_in_trace(Source *source, int column, const RowIndex *rows, int count,
			   uint32 *numbers)
{
	StandIn *self = (StandIn *) source;
	int underlying = input_column(self, column);

	if (underlying < 0)
		return (Origin){0};
	return source_trace(self->input, underlying, self->batch, rows, count,
						numbers);
}

static void
stand_in_reset(Source *source)
{
	StandIn *self = (StandIn *) source;

	self->nread = self->nuncounted = 0;
	self->npassed = self->ntested = 0;
	sieve_reset(self->sieve);
	source_reset(self->input);
}

static bool
stand_in_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
					 int ncolumns)
{
	StandIn *self = (StandIn *) source;
	int *underlying = palloc(ncolumns * sizeof(int));

	for (int k = 0; k < ncolumns; k++)
		if ((underlying[k] = input_column(self, columns[k])) < 0)
			return false;
	if (!self->takes_filters)
		return sieve_effects(self->sieve) != EFFECTS_VOLATILE &&
			   source_push_filter(self->input, filter, underlying, ncolumns);
	/* A key that needs its type's own functions is of use only for lookups. */
	if (!filter_is_plain(filter))
		return source_push_filter(self->input, filter, underlying, ncolumns);
	source_push_filter(self->input, filter, underlying, ncolumns);
	sieve_add_filter(self->sieve, filter, underlying);
	return true;
}

static const SourceOps stand_in_ops = {.next = stand_in_next,
									   .read = stand_in_read,
									   .trace = stand_in_trace,
									   .reset = stand_in_reset,
									   .push_filter = stand_in_push_filter};

/*
 * Returns the rows of "input" that pass the node's "conditions", from which
 * node->qual was compiled.  Runtime filters are applied along with them if
 * "takes_filters" is set, and in any case handed on to the input.
 */
Source *
stand_in_create(PlanState *node, Source *input, List *conditions,
				bool takes_filters)
{
	StandIn *self = palloc(sizeof(StandIn));

	memset(self, 0, offsetof(StandIn, passed));
	self->source.ops = &stand_in_ops;
	self->node = node;
	self->input = input;
	self->takes_filters = takes_filters;
	self->sieve = sieve_create(node, input, conditions, node->qual);
	return &self->source;
}

static bool
computes_something(List *targetlist)
{
	ListCell *cell;

	foreach(cell, targetlist)
	{
		Expr *output = strip_relabel(lfirst_node(TargetEntry, cell)->expr);

		if (!IsA(output, Var) && !IsA(output, Const))
			return true;
	}
	return false;
}

/*
 * Say that a consumer will read the result instead of calling the stand-in's
 * node.  "targetlist" is the node's, or NIL to keep the input's columns.
 */
Source *
stand_in_bypass(Source *stand_in, List *targetlist)
{
	StandIn *self = (StandIn *) stand_in;

	Assert(stand_in->ops == &stand_in_ops && !self->bypassed);
	self->bypassed = true;
	if (computes_something(targetlist))
		return projection_source_create(self->node, stand_in);
	if (targetlist != NIL)
		self->columns = palloc(list_length(targetlist) * sizeof(Expr *));
	for (int c = 0; c < list_length(targetlist); c++)
		self->columns[c] =
			strip_relabel(list_nth_node(TargetEntry, targetlist, c)->expr);
	return stand_in;
}

/* The input's row behind one of the batch.  The input must have row_slot(). */
TupleTableSlot *
stand_in_row_slot(Source *stand_in, RowIndex row)
{
	StandIn *self = (StandIn *) stand_in;

	Assert(stand_in->ops == &stand_in_ops);
	return self->input->ops->row_slot(self->input, self->batch[row]);
}

/* What applies the stand-in's conditions and runtime filters. */
Sieve *
stand_in_sieve(Source *stand_in)
{
	Assert(stand_in->ops == &stand_in_ops);
	return ((StandIn *) stand_in)->sieve;
}
