/*
 * sieve.c
 *	  Applying a list of conditions, and runtime filters, to a batch.
 *
 * Runtime filters, and the conditions that have kernels, are "steps".  They run
 * over the whole batch, each on the rows that the one before has passed, and
 * raise no error.  The "rest" of the conditions go through core's interpreter,
 * in the plan's order, for the rows that pass every step.  A row that a step
 * leaves unsettled skips the other steps, and core tests all the conditions on
 * it.  So nothing that can fail sees a row that it would not see in core.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "batch/row_loader.h"
#include "expr/calls/quick_call.h"
#include "filter/code_memo.h"
#include "filter/sieve.h"
#include "filter/steps.h"
#include "rules/effects.h"
#include "rules/infallible.h"

#define ROWS_BETWEEN_REVIEWS 8192

/* Rough nanoseconds a row, for a runtime filter. */
#define COST_PER_LONG_KEY 2.5
#define COST_PER_BYTE_KEY 10.0

/* Conditions for core's interpreter. */
typedef struct Interpreted
{
	List *conditions;
	ExprState *state;
	RowLoader *loader; /* made on first use, unless the source has a slot */
} Interpreted;

struct Sieve
{
	PlanState *node;
	Source *source;
	Effects effects;
	SieveCounts counts;

	Program *program;
	List *steps;
	int nconditions; /* among the steps */
	int rows_until_review;

	Interpreted all;
	Interpreted rest;

	/* From the latest sieve_run_steps(). */
	bool has_unsettled;
	bool *unsettled; /* by row of the batch; made on first use */
	RowLoader *loader;
};

static Step *
add_step(Sieve *sieve, double cost)
{
	Step *step = palloc0(sizeof(Step));

	step->cost = cost;
	step->position = list_length(sieve->steps);
	sieve->steps = lappend(sieve->steps, step);
	return step;
}

/* EXPLAIN counts a subplan's calls, and so would tell of rows that it hides. */
static bool
may_overtake_rest(const Sieve *sieve, Node *condition)
{
	return sieve->rest.conditions == NIL ||
		   (sieve->effects != EFFECTS_VOLATILE &&
			!contain_subplans((Node *) sieve->rest.conditions) &&
			expression_is_infallible(condition) &&
			expression_is_leakproof(condition));
}

static void
add_condition(Sieve *sieve, Node *condition)
{
	Op *op =
		may_overtake_rest(sieve, condition)
			? program_compile(sieve->program, (Expr *) condition, LANE_BOOL)
			: NULL;
	Effects effects;

	if (op != NULL)
	{
		Step *step = add_step(sieve, op->cost);

		step->condition = (Expr *) condition;
		step->op = op;
		if (!bms_get_singleton_member(
				expression_columns(condition, 0, MaxTupleAttributeNumber),
				&step->column))
			step->column = -1;
		step->uses_codes =
			step->column >= 0 && condition_gains_from_codes(step->condition);
		sieve->nconditions++;
		effects = condition_can_fail_midway(condition) ? EFFECTS_MAY_FAIL
													   : EFFECTS_NONE;
	}
	else
	{
		sieve->rest.conditions = lappend(sieve->rest.conditions, condition);
		effects = expression_effects(
			condition, sieve->node->state->es_plannedstmt->subplans, NULL);
	}
	sieve->effects = Max(sieve->effects, effects);
}

/*
 * "compiled" is the node's own ExprState for all the conditions.  Call this
 * while the node is being initialized.
 */
Sieve *
sieve_create(PlanState *node, Source *source, List *conditions,
			 ExprState *compiled)
{
	Sieve *sieve = palloc0(sizeof(Sieve));
	ListCell *cell;

	sieve->node = node;
	sieve->source = source;
	sieve->program = program_create(node, source, 0);
	sieve->rows_until_review = ROWS_BETWEEN_REVIEWS;
	sieve->all = (Interpreted){conditions, compiled};
	foreach(cell, conditions)
		add_condition(sieve, lfirst(cell));
	if (sieve->rest.conditions == NIL)
		return sieve;

	/* A subplan is tied to the ExprState that the node began with. */
	if (contain_subplans((Node *) sieve->rest.conditions))
		sieve->rest = sieve->all;
	else
		sieve->rest.state = ExecInitQual(sieve->rest.conditions, NULL);
	speed_up_calls(sieve->rest.state);
	return sieve;
}

/* "columns" are the source's, one for each of the runtime filter's keys. */
void
sieve_add_filter(Sieve *sieve, RuntimeFilter *filter, const int *columns)
{
	const KeySet *keys = filter->keys;
	double cost = 0;
	Step *step;

	Assert(sieve->effects != EFFECTS_VOLATILE);
	if (filter->threshold != NULL)
		cost =
			program_column_cost(sieve->program, columns[0]) + COST_PER_LONG_KEY;
	for (int k = 0; keys != NULL && k < keys->count; k++)
		cost += program_column_cost(sieve->program, columns[k]) +
				(keys->word_kind == WORD_HASHED ? COST_PER_BYTE_KEY
												: COST_PER_LONG_KEY);
	step = add_step(sieve, cost);
	step->filter = filter;
	step->columns = columns;
}

/* Does every row pass untested? */
bool
sieve_is_empty(const Sieve *sieve)
{
	return sieve->steps == NIL && sieve->rest.state == NULL;
}

/* What could come of testing the rest on a row ahead of its turn. */
Effects
sieve_effects(const Sieve *sieve)
{
	return sieve->effects;
}

static void
mark_unsettled(Sieve *sieve, const RowIndex *rows, int count, const bool *flags)
{
	if (sieve->unsettled == NULL)
		sieve->unsettled =
			MemoryContextAlloc(GetMemoryChunkContext(sieve), BATCH_ROWS);
	if (!sieve->has_unsettled)
		memset(sieve->unsettled, false, BATCH_ROWS);
	sieve->has_unsettled = true;
	for (int i = 0; i < count; i++)
		sieve->unsettled[rows[i]] = flags[i];
}

/* These two store the positions of the rows that pass, and count them. */
static int
run_condition(Sieve *sieve, Step *step, Frame *frame, RowIndex *positions)
{
	int kept = step->uses_codes ? select_by_codes(step, frame, positions) : -1;
	const Values *values;

	if (kept >= 0)
	{
		sieve->counts.rejected += frame->count - kept;
		return kept;
	}
	values = op_evaluate(step->op, frame);
	kept = flags_select(
		flags_and_not(frame, values->bools, values_absent(frame, values)),
		frame->count, positions);

	sieve->counts.rejected += frame->count - kept;
	if (flags_if_any(values->unsettled, frame->count) == NULL)
		return kept;
	mark_unsettled(sieve, frame->rows, frame->count, values->unsettled);
	for (int i = 0; i < frame->count; i++)
		sieve->counts.rejected -= values->unsettled[i];
	return kept;
}

/*
 * A later condition may reject a row for far less than it costs to fetch a
 * toasted key.  Make such keys NULL, and return flags for their rows, if any.
 */
static bool *
hide_toasted_keys(const KeySet *set, Vector *keys, Frame *frame)
{
	bool *toasted = NULL;

	for (int k = 0; k < set->count; k++)
	{
		KeyForm form = set->keys[k].form[STREAM];

		for (int i = 0;
			 i < frame->count && (form == FORM_VARLENA || form == FORM_BPCHAR);
			 i++)
			if (!keys[k].isnull[i] &&
				unlikely(datum_is_toasted(keys[k].values[i])))
			{
				if (toasted == NULL)
					toasted = frame_flags(frame, false);
				toasted[i] = keys[k].isnull[i] = keys[k].has_nulls = true;
			}
	}
	return toasted;
}

static int
run_filter(Sieve *sieve, const Step *step, Frame *frame, RowIndex *positions)
{
	RuntimeFilter *filter = step->filter;
	Vector *keys = palloc(filter->keys->count * sizeof(Vector));
	bool *untested;
	int kept;

	source_read_columns(sieve->source, step->columns, filter->keys->count,
						frame->rows, frame->count, keys);
	untested = hide_toasted_keys(filter->keys, keys, frame);
	kept = relation_filter(filter->view, keys, frame->count, positions);
	pfree(keys);
	if (untested != NULL)
	{
		for (int i = 0; i < kept; i++)
			untested[positions[i]] = true;
		kept = flags_select(untested, frame->count, positions);
	}
	*filter->rows_removed += frame->count - kept;
	return kept;
}

static int
run_threshold(Sieve *sieve, const Step *step, Frame *frame, RowIndex *positions)
{
	const Threshold *threshold = step->filter->threshold;
	Vector values;
	int kept;

	source_read(sieve->source, step->columns[0], frame->rows, frame->count,
				&values);
	kept = order_select_up_to(threshold->key, threshold->last_word, &values,
							  frame->count, positions);
	*step->filter->rows_removed += frame->count - kept;
	return kept;
}

static bool
filter_is_ready(const RuntimeFilter *filter)
{
	return filter->threshold != NULL ? filter->threshold->key != NULL
									 : filter->view != NULL;
}

/* Returns a frame of the rows that pass every step, or NULL if none does. */
static Frame *
run_steps(Sieve *sieve, Frame *frame)
{
	int conditions_left = sieve->nconditions;
	ListCell *cell;

	foreach(cell, sieve->steps)
	{
		Step *step = lfirst(cell);
		RowIndex *positions = frame_array(frame, RowIndex);
		int kept;

		if (step->op != NULL)
		{
			kept = run_condition(sieve, step, frame, positions);
			conditions_left--;
		}
		else if (filter_is_ready(step->filter) && step->paused == 0)
		{
			kept = step->filter->threshold != NULL
					   ? run_threshold(sieve, step, frame, positions)
					   : run_filter(sieve, step, frame, positions);
			if (conditions_left == 0 && sieve->rest.state == NULL)
				sieve->counts.qualified_but_filtered += frame->count - kept;
		}
		else
			continue;
		step->seen += frame->count;
		step->passed += kept;
		if (kept == 0)
			return NULL;
		frame = frame_narrow(frame, positions, kept);
	}
	return frame;
}

static int
sift(Sieve *sieve, RowIndex *rows, int count, RowsWanted rows_wanted)
{
	Program *program = sieve->program;
	const Frame *passed;
	int npassed;
	int kept = 0;

	sieve->has_unsettled = false;
	if (sieve->steps == NIL || count == 0)
		return count;
	if (sieve->rows_until_review <= 0)
	{
		steps_review(sieve->steps, program->nready == program->noperands);
		sieve->rows_until_review = ROWS_BETWEEN_REVIEWS;
	}
	sieve->rows_until_review -= count;

	/* Sources have faster ways to read all of a batch. */
	passed = run_steps(
		sieve,
		program_begin(program, rows[count - 1] == count - 1 ? all_rows : rows,
					  count, rows_wanted));
	npassed = passed != NULL ? passed->count : 0;
	if (!sieve->has_unsettled)
	{
		if (npassed > 0 && npassed < count)
			memcpy(rows, passed->rows, npassed * sizeof(RowIndex));
		kept = npassed;
	}
	else
		for (int i = 0, p = 0; i < count; i++)
		{
			bool passes = p < npassed && passed->rows[p] == rows[i];

			p += passes;
			if (passes || sieve->unsettled[rows[i]])
				rows[kept++] = rows[i];
		}
	program_end(program);
	return kept;
}

/* Narrow the ascending "rows" to those that no step rejects. */
int
sieve_run_steps(Sieve *sieve, RowIndex *rows, int count)
{
	return sift(sieve, rows, count, WANTED_SOME);
}

/* Get ready to test those rows.  Returns false if they have all passed. */
bool
sieve_begin_rest(Sieve *sieve, const RowIndex *rows, int count)
{
	Interpreted *needed = sieve->has_unsettled ? &sieve->all : &sieve->rest;

	if (needed->state == NULL || count == 0)
		return false;
	if (sieve->source->ops->row_slot != NULL)
		return true;
	if (needed->loader == NULL)
	{
		TupleTableSlot *slot = ((ScanState *) sieve->node)->ss_ScanTupleSlot;
		MemoryContext caller =
			MemoryContextSwitchTo(GetMemoryChunkContext(sieve));

		needed->loader = row_loader_for_expression(
			slot, needed->conditions, 0, slot->tts_tupleDescriptor->natts);
		MemoryContextSwitchTo(caller);
	}
	/* Core empties a scan's slot when it rescans the node. */
	if (TTS_EMPTY(needed->loader->slot))
		ExecStoreAllNullTuple(needed->loader->slot);
	sieve->loader = needed->loader;
	row_loader_read(sieve->loader, sieve->source, rows, count);
	return true;
}

/* Does the i'th of those rows pass? */
bool
sieve_test_rest(Sieve *sieve, const RowIndex *rows, int i)
{
	Source *source = sieve->source;
	ExprContext *context = sieve->node->ps_ExprContext;
	ExprState *state = sieve->has_unsettled && sieve->unsettled[rows[i]]
						   ? sieve->all.state
						   : sieve->rest.state;
	bool passes;

	if (state == NULL)
		return true;
	CHECK_FOR_INTERRUPTS();
	context->ecxt_scantuple = sieve->loader != NULL
								  ? row_loader_store(sieve->loader, i)
								  : source->ops->row_slot(source, rows[i]);
	passes = ExecQualAndReset(state, context);
	sieve->counts.rejected += !passes;
	return passes;
}

/*
 * Narrow the ascending "rows" to those that pass.  If the sieve has effects,
 * they must all be wanted.
 */
int
sieve_run(Sieve *sieve, RowIndex *rows, int count)
{
	int kept = 0;

	/* For one row, core's interpreter is the quicker. */
	if (count == 1 && sieve->nconditions > 0 &&
		sieve->nconditions == list_length(sieve->steps))
		mark_unsettled(sieve, rows, 1, &(bool){true});
	else
		count = sift(sieve, rows, count, WANTED_ALL);

	if (!sieve_begin_rest(sieve, rows, count))
		return count;
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += sieve_test_rest(sieve, rows, i);
	}
	return kept;
}

/*
 * Can none of "nrows" rows pass, whose extremes the source shows?  If so, they
 * count as removed.  See extremes.c.
 */
bool
sieve_rejects_extremes(Sieve *sieve, ExtremesTest has_extremes, void *context,
					   int64 nrows)
{
	const Step *step = find_rejecting_step(sieve->program, sieve->steps,
										   has_extremes, context);

	if (step != NULL && step->filter != NULL)
	{
		*step->filter->rows_removed += nrows;
		if (sieve->all.conditions == NIL)
			sieve->counts.qualified_but_filtered += (double) nrows;
	}
	else if (step != NULL)
		sieve->counts.rejected += (double) nrows;
	return step != NULL;
}

/* The counts since the last call. */
SieveCounts
sieve_take_counts(Sieve *sieve)
{
	SieveCounts counts = sieve->counts;

	sieve->counts = (SieveCounts){0};
	return counts;
}

/* Before a rescan.  Parameters may have changed, and operands may fail anew. */
void
sieve_reset(Sieve *sieve)
{
	program_reset(sieve->program);
	if (sieve->program->noperands > 0)
		steps_restore_order(sieve->steps);
}

/* The first condition for which a sieve would need core, or NULL. */
Node *
first_interpreted_condition(PlanState *node, Source *source, List *conditions)
{
	Sieve sieve = {node, source, .program = program_create(node, source, 0)};

	for (int c = 0; c < list_length(conditions) && sieve.rest.conditions == NIL;
		 c++)
		add_condition(&sieve, list_nth(conditions, c));
	return sieve.rest.conditions != NIL ? linitial(sieve.rest.conditions)
										: NULL;
}
