/*
 * stand_in.c
 *	  Standing in for a plan node whose rows are taken in batches.
 *
 * This does what ExecProcNode() and ExecScan() would have done for the node:
 * a pending rescan, its conditions, its choice of columns, and its counts and
 * times for EXPLAIN.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "filter/sieve.h"
#include "scan/stand_in.h"

typedef struct FusedSource
{
	Source source;
	PlanState *node;
	Source *input;
	const int *columns; /* the input's column for each of ours; NULL if alike */
	int flags;
	Sieve *sieve;
	bool row_at_a_time;

	/* Rows of the input's batch that have passed the sieve's batch steps. */
	RowIndex sifted[BATCH_ROWS];
	int nsifted;
	int ntested;
	const RowIndex *batch; /* ours: a stretch of "sifted", or all_rows */
} FusedSource;

/*
 * If a target list does nothing but pick from the first "max_columns"
 * columns, return which, counting from zero.  Else return NULL.
 */
int *
plain_columns(List *targetlist, int max_columns)
{
	int *columns = palloc(list_length(targetlist) * sizeof(int));

	for (int c = 0; c < list_length(targetlist); c++)
	{
		Var *var = (Var *) list_nth_node(TargetEntry, targetlist, c)->expr;

		if (!IsA(var, Var) || var->varattno < 1 || var->varattno > max_columns)
			return NULL;
		columns[c] = var->varattno - 1;
	}
	return columns;
}

static int
next_qualifying_batch(FusedSource *fused)
{
	for (;;)
	{
		int count;

		CHECK_FOR_INTERRUPTS();
		count = source_next(fused->input);
		fused->batch = all_rows;
		if (count == 0 || sieve_is_empty(fused->sieve))
			return count;
		fused->batch =
			memcpy(fused->sifted, all_rows, count * sizeof(RowIndex));
		count = sieve_run(fused->sieve, fused->sifted, count);
		if (count > 0)
			return count;
	}
}

static int
next_qualifying_row(FusedSource *fused)
{
	for (;;)
	{
		int count;

		while (fused->ntested < fused->nsifted)
		{
			fused->batch = &fused->sifted[fused->ntested];
			if (sieve_test_rest(fused->sieve, fused->sifted, fused->ntested++))
				return 1;
		}

		CHECK_FOR_INTERRUPTS();
		count = source_next(fused->input);
		if (count == 0)
			return 0;
		memcpy(fused->sifted, all_rows, count * sizeof(RowIndex));
		fused->nsifted = sieve_run_steps(fused->sieve, fused->sifted, count);
		fused->ntested = 0;
		sieve_begin_rest(fused->sieve, fused->sifted, fused->nsifted);
	}
}

static int
next_qualifying(FusedSource *fused)
{
	return fused->row_at_a_time ? next_qualifying_row(fused)
								: next_qualifying_batch(fused);
}

static int
fused_next(Source *source)
{
	FusedSource *fused = (FusedSource *) source;
	PlanState *node = fused->node;
	bool bypassed = !(fused->flags & FUSED_CALLED_BY_CORE);
	SieveCounts counts;
	int count;

	if (bypassed && node->chgParam != NULL)
		ExecReScan(node);
	if (node->instrument == NULL)
		return next_qualifying(fused);

	if (bypassed)
		InstrStartNode(node->instrument);
	count = next_qualifying(fused);
	counts = sieve_take_counts(fused->sieve);
	InstrCountFiltered1(node, counts.rejected);
	if (bypassed)
		InstrStopNode(node->instrument, count + counts.qualified_but_filtered);
	return count;
}

static int
input_column(const FusedSource *fused, int column)
{
	return fused->columns != NULL ? fused->columns[column] : column;
}

static void
fused_read(Source *source, int column, const RowIndex *rows, int count,
		   Vector *result)
{
	FusedSource *fused = (FusedSource *) source;

	source_read_mapped(fused->input, input_column(fused, column), fused->batch,
					   rows, count, result);
}

static void
fused_reset(Source *source)
{
	FusedSource *fused = (FusedSource *) source;

	fused->nsifted = fused->ntested = 0;
	sieve_reset(fused->sieve);
	source_reset(fused->input);
}

static bool
fused_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				  int ncolumns)
{
	FusedSource *fused = (FusedSource *) source;
	int *mapped = palloc(ncolumns * sizeof(int));

	for (int k = 0; k < ncolumns; k++)
		mapped[k] = input_column(fused, columns[k]);
	if (!(fused->flags & FUSED_TAKES_FILTERS))
		return source_push_filter(fused->input, filter, mapped, ncolumns);
	sieve_add_filter(fused->sieve, filter, mapped);
	return true;
}

static const SourceOps fused_ops = {.next = fused_next,
									.read = fused_read,
									.reset = fused_reset,
									.push_filter = fused_push_filter};

/* "quals" are what node->qual was compiled from, over the input's columns. */
Source *
fused_source_create(PlanState *node, Source *input, List *quals,
					const int *columns, int flags)
{
	FusedSource *fused = palloc0(sizeof(FusedSource));

	fused->source.ops = &fused_ops;
	fused->node = node;
	fused->input = input;
	fused->columns = columns;
	fused->flags = flags;
	fused->sieve = sieve_create(node, input, quals, node->qual);
	fused->row_at_a_time =
		sieve_needs_single_rows(fused->sieve, flags & FUSED_DRAINED);
	return &fused->source;
}
