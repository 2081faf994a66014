/*
 * evaluator.c
 *	  Running a program for several results, and having core settle the rest.
 *
 * A run has three phases.  The kernels evaluate each result that has an op.
 * Core's interpreter then evaluates the unsettled rows, in order.  Last, what
 * core found is merged into the form that the caller asked for.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "batch/row_loader.h"
#include "expr/calls/quick_call.h"
#include "expr/output.h"
#include "rules/effects.h"
#include "rules/infallible.h"

/* A run ends early once the values that core has made take this much. */
#define MAX_SETTLED_BYTES 131072

/* Kernels that leave most of a run's rows to core rest for so many runs. */
#define MIN_WASTED_ROWS 32
#define RUNS_OF_REST 30

struct Evaluator
{
	Program *program;
	List *outputs;
	bool can_fail;	 /* core's interpreter must not run ahead */
	bool needs_core; /* for every row */
	bool has_only_datums;
	int max_rows; /* for the next run; less if memory ended the last */

	/* What core's interpreter reads. */
	RowLoader *loader;
	ExprContext *context;
	bool is_interpreting; /* the last run was by interpret_row() */
};

/* An evaluator without results.  Call this while "node" is initialized. */
Evaluator *
evaluator_create(PlanState *node, Source *source, int first_column)
{
	Evaluator *evaluator = palloc0(sizeof(Evaluator));

	evaluator->program = program_create(node, source, first_column);
	evaluator->has_only_datums = true;
	evaluator->max_rows = BATCH_ROWS;
	return evaluator;
}

static VectorType
vector_type(const Output *output)
{
	if (output->form != RESULT_TYPED || !output->by_value)
		return VECTOR_DATUM;
	return output->length == sizeof(int16)	 ? VECTOR_INT16
		   : output->length == sizeof(int32) ? VECTOR_INT32
		   : output->length == sizeof(int64) ? VECTOR_INT64
											 : VECTOR_DATUM;
}

static Op *
compile_output(Program *program, const Output *output)
{
	const Output *guard = output->guard;
	Lane lane = output->form == RESULT_DECIMALS ? LANE_DECIMAL
				: output->form == RESULT_TRUTH	? LANE_BOOL
												: LANE_DATUM;
	Op *op;

	/* A bare column can be handed on just as it is read. */
	if (output->type != VECTOR_DATUM && guard == NULL && IsA(output->expr, Var))
		lane = LANE_ANY;
	op = program_compile(program, output->expr, lane);
	if (guard == NULL)
		return op;
	return program_guard(program, guard->op, guard->form == RESULT_TRUTH, op);
}

/*
 * Add a result and return its number.  All must be added before the first run;
 * expr.h explains "guard".
 */
int
evaluator_add(Evaluator *evaluator, Expr *expr, ResultForm form, int guard)
{
	PlanState *node = evaluator->program->node;
	Output *guard_output =
		guard != NO_GUARD ? list_nth(evaluator->outputs, guard) : NULL;
	Output *output;

	Assert(evaluator->loader == NULL);
	for (int n = 0; n < list_length(evaluator->outputs); n++)
	{
		output = list_nth(evaluator->outputs, n);
		if (output->form == form && output->guard == guard_output &&
			!output->is_volatile && equal(output->expr, expr))
			return n;
	}

	output = palloc0(sizeof(Output));
	output->expr = expr;
	output->form = form;
	output->guard = guard_output;
	get_typlenbyval(exprType((Node *) expr), &output->length,
					&output->by_value);
	output->type = vector_type(output);

	/* Without a parent, an expression is not compiled by the JIT. */
	output->state =
		ExecInitExpr(expr, contain_subplans((Node *) expr) ? node : NULL);
	output->op = compile_output(evaluator->program, output);
	output->is_volatile =
		output->op == NULL &&
		expression_is_volatile((Node *) expr,
							   node->state->es_plannedstmt->subplans);
	evaluator->can_fail |= !expression_is_infallible((Node *) expr);
	evaluator->needs_core |= output->op == NULL;
	evaluator->has_only_datums &= form == RESULT_DATUMS;
	evaluator->outputs = lappend(evaluator->outputs, output);
	return list_length(evaluator->outputs) - 1;
}

/* Collect a Var for each column, at the column's position in the list. */
static bool
collect_vars(Node *node, void *context)
{
	List **vars = context;

	if (node == NULL)
		return false;
	if (!IsA(node, Var))
		return expression_tree_walker(node, collect_vars, context);
	Assert(((Var *) node)->varattno > 0);
	while (list_length(*vars) < ((Var *) node)->varattno)
		*vars = lappend(*vars, NULL);
	lfirst(list_nth_cell(*vars, ((Var *) node)->varattno - 1)) = node;
	return false;
}

/*
 * Set up what core's interpreter reads.  Most queries never need it, so this is
 * not done when the node begins.
 */
static void
prepare_interpreter(Evaluator *evaluator)
{
	EState *estate = evaluator->program->node->state;
	int first_column = evaluator->program->first_column;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	List *vars = NIL;
	Bitmapset *columns = NULL;
	TupleDesc descriptor;
	TupleTableSlot *slot;
	ListCell *cell;

	foreach(cell, evaluator->outputs)
	{
		collect_vars((Node *) ((Output *) lfirst(cell))->expr, &vars);
		speed_up_calls(((Output *) lfirst(cell))->state);
	}
	descriptor = CreateTemplateTupleDesc(list_length(vars));
	for (int a = 0; a < descriptor->natts; a++)
	{
		const Var *var = list_nth(vars, a);

		TupleDescInitEntry(descriptor, (AttrNumber) (a + 1), NULL,
						   var != NULL ? var->vartype : INT4OID, -1, 0);
		if (var != NULL)
			columns = bms_add_member(columns, a - first_column);
	}
	slot = ExecStoreAllNullTuple(
		MakeSingleTupleTableSlot(descriptor, &TTSOpsVirtual));
	evaluator->loader = row_loader_for_columns(slot, columns, first_column);
	evaluator->context = CreateExprContext(estate);
	evaluator->context->ecxt_scantuple = slot;
	evaluator->context->ecxt_outertuple = slot;
	evaluator->context->ecxt_innertuple = slot;
	MemoryContextSwitchTo(caller);
}

/* Row i is in the slot.  Returns the number of bytes that its value takes. */
static Size
settle_output(Evaluator *evaluator, Output *output, int i)
{
	Vector *settled = output->settled;
	MemoryContext caller;

	settled->values[i] = (Datum) 0;
	settled->isnull[i] = true;
	if (output->guard == NULL || output_holds(output->guard, i))
		settled->values[i] = ExecEvalExprSwitchContext(
			output->state, evaluator->context, &settled->isnull[i]);
	if (output->by_value || settled->isnull[i])
		return 0;

	caller = MemoryContextSwitchTo(program_batch_memory(evaluator->program));
	settled->values[i] = datumCopy(settled->values[i], false, output->length);
	MemoryContextSwitchTo(caller);
	return datumGetSize(settled->values[i], false, output->length);
}

/* Returns the number of the frame's leading rows that are now settled. */
static int
settle(Evaluator *evaluator, Frame *frame, const bool *unsettled)
{
	Program *program = evaluator->program;
	RowIndex *positions = frame_array(frame, RowIndex);
	int count = flags_select(unsettled, frame->count, positions);
	const Frame *narrow = frame_narrow(frame, positions, count);
	Size bytes = 0;
	ListCell *cell;

	if (evaluator->loader == NULL)
		prepare_interpreter(evaluator);
	row_loader_read(evaluator->loader, program->source, narrow->rows, count);
	for (int n = 0; n < count; n++)
	{
		CHECK_FOR_INTERRUPTS();
		if (bytes > MAX_SETTLED_BYTES)
			return positions[n];
		row_loader_store(evaluator->loader, n);
		foreach(cell, evaluator->outputs)
		{
			Output *output = lfirst(cell);

			if (flagged(output->values->unsettled, positions[n]))
				bytes += settle_output(evaluator, output, positions[n]);
		}
		ResetExprContext(evaluator->context);
	}
	return frame->count;
}

static bool
is_mostly_unsettled(const Values *values, int count)
{
	int unsettled = 0;

	for (int i = 0; values->unsettled != NULL && i < count; i++)
		unsettled += values->unsettled[i];
	return unsettled > MIN_WASTED_ROWS && unsettled > count / 2;
}

/*
 * Run the kernels.  Returns the rows that any of them left unsettled, or NULL.
 */
static const bool *
run_kernels(Evaluator *evaluator, Frame *frame, bool all_wanted)
{
	Scratch *scratch = &evaluator->program->scratch;
	const bool *unsettled = NULL;
	ListCell *cell;

	foreach(cell, evaluator->outputs)
	{
		Output *output = lfirst(cell);

		output->ran_op = output->op != NULL && output->rest == 0;
		if (output->ran_op)
		{
			output->values = op_evaluate(output->op, frame);
			if (all_wanted && is_mostly_unsettled(output->values, frame->count))
				output->rest = RUNS_OF_REST;
		}
		else
		{
			Values *values = scratch_alloc(scratch, sizeof(Values));

			output->rest -= output->rest > 0;

			values->lane =
				output->form == RESULT_TRUTH ? LANE_BOOL : LANE_DATUM;
			values_unsettle_all(frame, values);
			output->values = values;
		}
		output->settled = output->values->unsettled != NULL
							  ? scratch_alloc(scratch, sizeof(Vector))
							  : NULL;
		unsettled = flags_or(frame, unsettled, output->values->unsettled);
	}
	return flags_if_any(unsettled, frame->count);
}

static int
run(Evaluator *evaluator, const RowIndex *rows, int count, bool all_wanted)
{
	Frame *frame =
		program_begin(evaluator->program, rows, Min(count, evaluator->max_rows),
					  all_wanted ? WANTED_ALL : WANTED_NONE);
	const bool *unsettled = run_kernels(evaluator, frame, all_wanted);
	int done = frame->count;
	ListCell *cell;

	evaluator->is_interpreting = false;
	if (unsettled != NULL && (all_wanted || !evaluator->can_fail))
		done = settle(evaluator, frame, unsettled);
	else if (unsettled != NULL)
		done = (int) ((const bool *) memchr(unsettled, true, done) - unsettled);

	/* The kernels' work on the other rows is lost, so take fewer next time. */
	if (done < frame->count)
		evaluator->max_rows = Max(done, 1);
	else if (done == evaluator->max_rows)
		evaluator->max_rows = Min(done * 2, BATCH_ROWS);
	if (done == 0)
		return 0;

	frame->count = done;
	foreach(cell, evaluator->outputs)
		output_finish(lfirst(cell), frame);
	return done;
}

/* Where rows come one at a time, a run would cost more than it saves. */
static void
interpret_row(Evaluator *evaluator, const RowIndex *row)
{
	Program *program = evaluator->program;
	MemoryContext caller;
	ListCell *cell;

	if (evaluator->loader == NULL)
		prepare_interpreter(evaluator);
	if (!evaluator->is_interpreting)
	{
		program_end(program);
		foreach(cell, evaluator->outputs)
		{
			Output *output = lfirst(cell);

			output->vector = output->settled =
				scratch_alloc(&program->scratch, sizeof(Vector));
			output->settled->type = VECTOR_DATUM;
		}
		evaluator->is_interpreting = true;
	}

	ResetExprContext(evaluator->context);
	row_loader_load(evaluator->loader, program->source, *row);
	caller = MemoryContextSwitchTo(evaluator->context->ecxt_per_tuple_memory);
	foreach(cell, evaluator->outputs)
	{
		Output *output = lfirst(cell);
		Vector *vector = output->settled;

		vector->isnull[0] = true;
		vector->values[0] = (Datum) 0;
		if (output->guard == NULL || !output->guard->settled->isnull[0])
			vector->values[0] = ExecEvalExpr(output->state, evaluator->context,
											 &vector->isnull[0]);
		vector->has_nulls = vector->isnull[0];
		if (output->length == -1 && !vector->has_nulls &&
			VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(vector->values[0])))
			vector->values[0] = datumCopy(vector->values[0], false, -1);
	}
	MemoryContextSwitchTo(caller);
}

/*
 * Evaluate rows that are all wanted, which may raise core's errors.  Returns
 * how many leading rows were done: at least one.
 */
int
evaluator_run(Evaluator *evaluator, const RowIndex *rows, int count)
{
	if (count == 1 && evaluator->has_only_datums)
	{
		interpret_row(evaluator, rows);
		return 1;
	}
	return run(evaluator, rows, count, true);
}

/*
 * Evaluate rows that may never be wanted, up to the first that might fail or
 * have an effect.  Returns how many were done, which may be zero.
 */
int
evaluator_run_ahead(Evaluator *evaluator, const RowIndex *rows, int count)
{
	return evaluator->needs_core && evaluator->can_fail
			   ? 0
			   : run(evaluator, rows, count, false);
}

static const Output *
find_output(const Evaluator *evaluator, int result, ResultForm form)
{
	const Output *output = list_nth(evaluator->outputs, result);

	Assert(output->form == form ||
		   (output->form == RESULT_TYPED && form == RESULT_DATUMS));
	return output;
}

/* A RESULT_DATUMS or RESULT_TYPED of the last run, valid until the next. */
const Vector *
evaluator_vector(const Evaluator *evaluator, int result)
{
	return find_output(evaluator, result, RESULT_DATUMS)->vector;
}

/* A RESULT_DECIMALS of the last run, valid until the next. */
const Decimals *
evaluator_decimals(const Evaluator *evaluator, int result)
{
	return &find_output(evaluator, result, RESULT_DECIMALS)->decimals;
}

/* A RESULT_TRUTH of the last run, valid until the next.  NULL is false. */
const bool *
evaluator_truth(const Evaluator *evaluator, int result)
{
	return find_output(evaluator, result, RESULT_TRUTH)->truth;
}

/* Call this for a rescan, or at the input's end.  The last results are gone. */
void
evaluator_reset(Evaluator *evaluator)
{
	evaluator->is_interpreting = false;
	program_reset(evaluator->program);
}
