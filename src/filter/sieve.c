/*
 * sieve.c
 *	  Applying a list of conditions, and runtime filters, to a batch.
 *
 * Simple conditions and runtime filters are "steps", which run over the whole
 * batch and cannot fail.  The "rest" goes through the expression interpreter,
 * in the plan's order, for the rows that pass every step.  So an expression
 * sees no row that it would not have seen in core.
 *
 * Steps are timed by a crude model and counted as they run.  Now and then
 * they are sorted by what they cost for each row they remove, and a filter
 * that removes little is rested.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "base/infallible.h"
#include "batch/row_loader.h"
#include "expr/condition.h"
#include "filter/sieve.h"

#define ROWS_BETWEEN_REVIEWS 8192

/* A filter that passes more than this is rested, twice as long each time. */
#define USELESS_PASS_RATE 0.8
#define LONGEST_REST 128

/* Rough nanoseconds a row. */
#define COST_PER_ATTRIBUTE_WALKED 1.5
#define COST_PER_LONG_KEY 2.5
#define COST_PER_BYTE_KEY 10.0

typedef struct Step
{
	Condition *condition;  /* either this ... */
	RuntimeFilter *filter; /* ... or this */
	const int *columns;
	Vector *keys;

	int position; /* at first */
	double cost;
	double seen; /* recently */
	double passed;
	int resting; /* reviews until it runs again */
	int next_rest;
} Step;

struct Sieve
{
	Source *source;
	ExprContext *context;
	List *steps;
	int nconditions;

	int rows_until_review;
	SieveCounts counts;

	ExprState *rest;
	RowLoader *loader;
	bool rest_can_fail;
	bool rest_is_volatile;
};

static Step *
add_step(Sieve *sieve, double cost, const int *columns, int ncolumns)
{
	Step *step = palloc0(sizeof(Step));
	int distance = 0;

	for (int c = 0; c < ncolumns && sieve->source->ops->distance != NULL; c++)
		distance = Max(distance,
					   sieve->source->ops->distance(sieve->source, columns[c]));
	step->cost = cost + distance * COST_PER_ATTRIBUTE_WALKED;
	step->columns = columns;
	step->position = list_length(sieve->steps);
	step->next_rest = 2;
	sieve->steps = lappend(sieve->steps, step);
	return step;
}

/* Make steps of the conditions that allow it, and return the others. */
static List *
take_conditions(Sieve *sieve, List *quals)
{
	List *rest = NIL;
	ListCell *cell;

	foreach(cell, quals)
	{
		Condition *condition = NULL;

		/* An operand that might fail must not overtake what guards it. */
		if (rest == NIL || (!sieve->rest_is_volatile &&
							expression_is_infallible(lfirst(cell))))
			condition = condition_compile(lfirst(cell));
		if (condition == NULL)
		{
			rest = lappend(rest, lfirst(cell));
			continue;
		}
		add_step(sieve, condition->cost, condition->columns,
				 condition->ncolumns)
			->condition = condition;
		sieve->nconditions++;
	}
	return rest;
}

/* "compiled" is the node's own ExprState for all of "quals". */
Sieve *
sieve_create(PlanState *node, Source *source, List *quals, ExprState *compiled)
{
	Sieve *sieve = palloc0(sizeof(Sieve));
	List *rest;

	sieve->source = source;
	sieve->context = node->ps_ExprContext;
	sieve->rest_is_volatile = contain_volatile_functions((Node *) quals);
	sieve->rows_until_review = ROWS_BETWEEN_REVIEWS;

	rest = take_conditions(sieve, quals);
	if (rest == NIL)
		return sieve;
	sieve->rest_can_fail = !expression_is_infallible((Node *) rest);

	/* A subplan is tied to the ExprState that the node began with. */
	if (sieve->nconditions == 0 || contain_subplans((Node *) rest))
	{
		rest = quals;
		sieve->rest = compiled;
	}
	else
		sieve->rest = ExecInitQual(rest, NULL);

	if (source->ops->row_slot == NULL)
	{
		TupleTableSlot *slot = ((ScanState *) node)->ss_ScanTupleSlot;

		sieve->loader = row_loader_for_expression(
			slot, rest, 0, slot->tts_tupleDescriptor->natts);
	}
	return sieve;
}

void
sieve_add_filter(Sieve *sieve, RuntimeFilter *filter, const int *columns)
{
	const KeySet *keys = filter->keys;
	double cost =
		keys->coding == CODING_HASHED ? COST_PER_BYTE_KEY : COST_PER_LONG_KEY;
	Step *step = add_step(sieve, cost * keys->count, columns, keys->count);

	step->filter = filter;
	step->keys = palloc(keys->count * sizeof(Vector));
}

bool
sieve_is_empty(const Sieve *sieve)
{
	return sieve->steps == NIL && sieve->rest == NULL;
}

/* What could come of testing the rest on a row ahead of its turn. */
Hazard
sieve_hazard(const Sieve *sieve)
{
	if (sieve->rest_is_volatile)
		return HAZARD_VOLATILE;
	return sieve->rest_can_fail ? HAZARD_ERROR : HAZARD_NONE;
}

static double
cost_per_row_removed(const Step *step)
{
	return step->cost * (step->seen + 2) / (step->seen - step->passed + 1);
}

static int
compare_steps(const ListCell *a, const ListCell *b)
{
	double first = cost_per_row_removed(lfirst(a));
	double second = cost_per_row_removed(lfirst(b));

	return (first > second) - (first < second);
}

static void
review_steps(Sieve *sieve)
{
	bool may_reorder = true;
	ListCell *cell;

	foreach(cell, sieve->steps)
	{
		Step *step = lfirst(cell);

		/* Its operand may still fail, if a row gets that far. */
		if (step->condition != NULL && !step->condition->ready)
			may_reorder = false;

		if (step->resting > 0)
			step->resting--;
		else if (step->filter != NULL &&
				 step->passed > step->seen * USELESS_PASS_RATE)
		{
			step->resting = step->next_rest;
			step->next_rest = Min(step->next_rest * 2, LONGEST_REST);
		}
		if (step->resting == 0)
		{
			step->seen /= 4;
			step->passed /= 4;
		}
	}
	if (may_reorder)
		list_sort(sieve->steps, compare_steps);
	sieve->rows_until_review = ROWS_BETWEEN_REVIEWS;
}

static int
run_filter(Sieve *sieve, Step *step, RowIndex *rows, int count)
{
	RuntimeFilter *filter = step->filter;
	RowIndex positions[BATCH_ROWS];
	int kept;

	source_read_columns(sieve->source, step->columns, filter->keys->count, rows,
						count, step->keys);
	kept = relation_filter(filter->view, step->keys, count, positions);
	for (int i = 0; i < kept; i++)
		rows[i] = rows[positions[i]];
	*filter->rows_removed += count - kept;
	return kept;
}

/* Narrow "rows" to those that pass all steps. */
int
sieve_run_steps(Sieve *sieve, RowIndex *rows, int count)
{
	int conditions_left = sieve->nconditions;

	if (sieve->rows_until_review <= 0)
		review_steps(sieve);
	sieve->rows_until_review -= count;

	for (int s = 0; s < list_length(sieve->steps) && count > 0; s++)
	{
		Step *step = list_nth(sieve->steps, s);
		int kept;

		if (step->condition != NULL)
		{
			kept = condition_run(step->condition, sieve->source, sieve->context,
								 rows, count);
			sieve->counts.rejected += count - kept;
			conditions_left--;
		}
		else if (step->filter->view != NULL && step->resting == 0)
		{
			kept = run_filter(sieve, step, rows, count);
			if (conditions_left == 0 && sieve->rest == NULL)
				sieve->counts.qualified_but_filtered += count - kept;
		}
		else
			continue;
		step->seen += count;
		step->passed += kept;
		count = kept;
	}
	return count;
}

/* Get ready to test the rest on "rows", which have passed the steps. */
void
sieve_begin_rest(Sieve *sieve, const RowIndex *rows, int count)
{
	if (sieve->loader != NULL && count > 0)
		row_loader_read(sieve->loader, sieve->source, rows, count);
}

/* Test the i'th of those rows. */
bool
sieve_test_rest(Sieve *sieve, const RowIndex *rows, int i)
{
	Source *source = sieve->source;
	bool passes;

	CHECK_FOR_INTERRUPTS();
	sieve->context->ecxt_scantuple =
		sieve->loader != NULL ? row_loader_store(sieve->loader, i)
							  : source->ops->row_slot(source, rows[i]);
	passes = ExecQualAndReset(sieve->rest, sieve->context);
	sieve->counts.rejected += !passes;
	return passes;
}

/* Narrow "rows" to those that pass the steps and the rest. */
int
sieve_run(Sieve *sieve, RowIndex *rows, int count)
{
	int kept = 0;

	count = sieve_run_steps(sieve, rows, count);
	if (sieve->rest == NULL)
		return count;
	sieve_begin_rest(sieve, rows, count);
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += sieve_test_rest(sieve, rows, i);
	}
	return kept;
}

/* The counts since the last call. */
SieveCounts
sieve_take_counts(Sieve *sieve)
{
	SieveCounts counts = sieve->counts;

	sieve->counts = (SieveCounts){0};
	return counts;
}

static int
compare_plan_order(const ListCell *a, const ListCell *b)
{
	return ((Step *) lfirst(a))->position - ((Step *) lfirst(b))->position;
}

/* Parameters may have changed, and operands may fail anew. */
void
sieve_reset(Sieve *sieve)
{
	bool forgot = false;
	ListCell *cell;

	foreach(cell, sieve->steps)
	{
		Step *step = lfirst(cell);

		if (step->condition != NULL)
			forgot |= condition_forget_operand(step->condition);
	}
	if (forgot)
		list_sort(sieve->steps, compare_plan_order);
}
