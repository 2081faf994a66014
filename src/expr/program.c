/*
 * program.c
 *	  Building a graph of ops, and evaluating it.
 *
 * An op remembers its results for the frame in which it was last evaluated.
 * That frame and any narrower one use them again.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "expr/program.h"

/* Beyond this, expressions are left to core.  It bounds time and memory. */
#define MAX_OPS 1000

#define COST_PER_ATTRIBUTE 1.5

/* A Var of any varno stands for column varattno - 1 - first_column. */
Program *
program_create(PlanState *node, Source *source, int first_column)
{
	Program *program = palloc0(sizeof(Program));

	program->node = node;
	program->source = source;
	program->first_column = first_column;
	program->epoch = 1;
	program->single = (Frame){.program = program, .count = 1};
	program->scratch.workspace = workspace_of(node->state);
	return program;
}

/* Rough nanoseconds a row, to read a column. */
double
program_column_cost(const Program *program, int column)
{
	Source *source = program->source;
	int walked = source->ops->distance != NULL
					 ? source->ops->distance(source, column)
					 : 0;

	return (1 + walked) * COST_PER_ATTRIBUTE;
}

static bool
same_op(const Op *a, const Op *b)
{
	if (a->kernel != b->kernel || a->lane != b->lane || a->nargs != b->nargs ||
		a->variant != b->variant || a->form != b->form || a->low != b->low ||
		a->high != b->high)
		return false;
	for (int n = 0; n < a->nargs; n++)
		if (a->args[n] != b->args[n])
			return false;
	return equal(a->expr, b->expr);
}

/*
 * Returns the program's op that is like "wanted", whose cost is its own only.
 * Returns NULL if there are too many ops, or if one of the arguments is NULL,
 * so that callers need not check at each step.
 */
Op *
program_add(Program *program, const Op *wanted)
{
	ListCell *cell;
	Op *op;

	Assert(!wanted->is_strict || wanted->nargs <= MAX_STRICT_ARGS);
	for (int n = 0; n < wanted->nargs; n++)
		if (wanted->args[n] == NULL)
			return NULL;
	foreach(cell, program->ops)
		if (same_op(lfirst(cell), wanted))
			return lfirst(cell);
	if (list_length(program->ops) >= MAX_OPS)
		return NULL;

	op = palloc(sizeof(Op) + wanted->nargs * sizeof(Op *));
	*op = *wanted;
	op->args = (Op **) (op + 1);
	op->is_uniform |= op->nargs > 0;
	for (int n = 0; n < op->nargs; n++)
	{
		Op *arg = op->args[n] = wanted->args[n];

		op->is_uniform &= arg->is_uniform;
		op->is_lazy |= arg->is_lazy;
		op->cost += arg->is_uniform ? 0 : arg->cost;
	}
	program->ops = lappend(program->ops, op);
	return op;
}

/* Returns a frame of "rows".  Earlier frames and their values are gone. */
Frame *
program_begin(Program *program, const RowIndex *rows, int count,
			  RowsWanted rows_wanted)
{
	Frame *frame;

	Assert(count > 0 && count <= BATCH_ROWS);
	program_end(program);
	program->rows_wanted = rows_wanted;
	program->single.id = ++program->last_frame_id;
	frame = scratch_alloc(&program->scratch, sizeof(Frame));
	*frame = (Frame){program, ++program->last_frame_id, count, rows};
	return frame;
}

/* Give up the memory of all frames and values. */
void
program_end(Program *program)
{
	scratch_release(&program->scratch);
	if (program->batch_memory != NULL)
		MemoryContextReset(program->batch_memory);
}

/* As program_end(), and forget the operands: parameters may have changed. */
void
program_reset(Program *program)
{
	program_end(program);
	program->epoch++;
	program->nready = 0;
	if (program->epoch_memory != NULL)
		MemoryContextReset(program->epoch_memory);
}

/* For what lasts until program_end(). */
MemoryContext
program_batch_memory(Program *program)
{
	if (program->batch_memory == NULL)
		program->batch_memory = AllocSetContextCreate(
			GetMemoryChunkContext(program), "hashrel batch values",
			ALLOCSET_DEFAULT_SIZES);
	return program->batch_memory;
}

/* For what lasts until program_reset(). */
MemoryContext
program_epoch_memory(Program *program)
{
	if (program->epoch_memory == NULL)
		program->epoch_memory =
			AllocSetContextCreate(GetMemoryChunkContext(program),
								  "hashrel operands", ALLOCSET_SMALL_SIZES);
	return program->epoch_memory;
}

/* The rows at some ascending positions, which must last as the frame does. */
Frame *
frame_narrow(Frame *frame, const RowIndex *positions, int count)
{
	Program *program = frame->program;
	Frame *narrow;

	Assert(count > 0 && count <= frame->count);
	if (count == frame->count)
		return frame;
	narrow = scratch_alloc(&program->scratch, sizeof(Frame));
	*narrow = (Frame){
		program, ++program->last_frame_id, count, positions, frame, positions};
	if (frame->rows != all_rows)
	{
		RowIndex *rows = frame_array(narrow, RowIndex);

		copy_lanes(sizeof(RowIndex), rows, NULL, frame->rows, positions, count);
		narrow->rows = rows;
	}
	return narrow;
}

/* Has the op been evaluated for this frame, or for a wider one? */
bool
op_is_known(const Op *op, const Frame *frame)
{
	while (frame != NULL && frame->id > op->frame_id)
		frame = frame->parent;
	return frame != NULL && frame->id == op->frame_id;
}

static const Values *
recall(const Op *op, Frame *frame)
{
	const RowIndex *positions = frame->positions;

	if (frame->id == op->frame_id)
		return op->values;
	for (Frame *wider = frame->parent; wider->id != op->frame_id;
		 wider = wider->parent)
	{
		RowIndex *composed = frame_array(frame, RowIndex);

		copy_lanes(sizeof(RowIndex), composed, NULL, wider->positions,
				   positions, frame->count);
		positions = composed;
	}
	return values_gather(frame, op->values, positions);
}

/*
 * Even where one argument is NULL, core evaluates the others, which may fail.
 */
static void
run_strict(Op *op, Frame *frame, Values *result)
{
	const Values *args[MAX_STRICT_ARGS];
	Size bytes = (Size) frame->count * lane_width(op->lane);
	bool has_values = true;

	for (int n = 0; n < op->nargs; n++)
	{
		bool single = op->takes_singles && op->args[n]->is_uniform;
		const Values *arg = args[n] =
			op_evaluate(op->args[n], single ? &frame->program->single : frame);

		if (single)
		{
			if (!flagged(arg->isnull, 0) && !flagged(arg->unsettled, 0))
				continue;
			has_values = false;
			arg = values_repeat(frame, arg);
		}
		result->isnull = flags_or(frame, result->isnull, arg->isnull);
		result->unsettled = flags_or(frame, result->unsettled, arg->unsettled);
	}

	result->data = scratch_alloc(&frame->program->scratch, bytes);
	if (has_values)
		op->kernel(op, frame, args, result);
	else
		memset(result->data, 0, bytes);
}

/* The op's values for the frame's rows.  They last until program_end(). */
const Values *
op_evaluate(Op *op, Frame *frame)
{
	Program *program = frame->program;
	Values *result;

	if (op->is_uniform && frame != &program->single)
		return values_repeat(frame, op_evaluate(op, &program->single));
	if (op_is_known(op, frame))
		return recall(op, frame);

	result = scratch_alloc(&program->scratch, sizeof(Values));
	*result = (Values){.lane = op->lane};
	if (op->is_strict)
		run_strict(op, frame, result);
	else
		op->kernel(op, frame, NULL, result);
	Assert(result->lane == op->lane ||
		   (result->lane == LANE_WIDE && op->lane == LANE_DECIMAL));

	op->frame_id = frame->id;
	op->values = result;
	return result;
}
