/*
 * logic.c
 *	  Three-valued logic, and the expressions that skip some of their arguments.
 *
 * AND, OR, CASE and COALESCE keep track of the rows that are still undecided,
 * and evaluate each argument for those.  A row that an argument leaves
 * unsettled is decided too: it is unsettled in the result.
 */
#include "postgres.h"

#include "expr/kernels/kernels.h"

/* Each argument may take some arrays of scratch memory. */
#define MAX_LIST_ARGS 256

/* An argument's values for some rows of the frame. */
typedef struct Part
{
	const Values *values;
	int count;
	const RowIndex *positions; /* of the rows, in the frame */
	const RowIndex *lanes;	   /* of the rows, in "values" */
} Part;

static VECTORIZED void
invert(const bool *flags, int count, bool *restrict result)
{
	for (int i = 0; i < count; i++)
		((uint8 *) result)[i] = ((const uint8 *) flags)[i] ^ 1;
}

static const bool *
flags_not(Frame *frame, const bool *flags)
{
	bool *result;

	if (flags == NULL)
		return frame_flags(frame, true);
	result = frame_array(frame, bool);
	invert(flags, frame->count, result);
	return result;
}

static void
negate(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	invert(args[0]->bools, frame->count, result->bools);
}

/* NOT of a LANE_BOOL op.  NULL stays NULL. */
Op *
op_not(Program *program, Op *arg)
{
	return program_add(program, &(Op){.kernel = negate,
									  .lane = LANE_BOOL,
									  ARGS(arg),
									  .is_strict = true});
}

static void
test_null(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *arg = op_evaluate(op->args[0], frame);

	result->bools = arg->isnull != NULL ? unconstify(bool *, arg->isnull)
										: frame_flags(frame, false);
	result->unsettled = arg->unsettled;
}

/* IS NULL of an op in any lane.  The result is never NULL. */
Op *
op_is_null(Program *program, Op *arg)
{
	return program_add(
		program, &(Op){.kernel = test_null, .lane = LANE_BOOL, ARGS(arg)});
}

static void
test_true(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *arg = op_evaluate(op->args[0], frame);

	result->bools =
		unconstify(bool *, flags_and_not(frame, arg->bools, arg->isnull));
	result->unsettled = arg->unsettled;
}

/* IS TRUE of a LANE_BOOL op.  The result is never NULL. */
Op *
op_is_true(Program *program, Op *arg)
{
	return program_add(
		program, &(Op){.kernel = test_true, .lane = LANE_BOOL, ARGS(arg)});
}

/*
 * Evaluate an op for the rows that are "wanted".  If they are most of the
 * frame, it is cheaper to do the others too than to pick these out.  The count
 * is zero if there are none.
 */
static Part
evaluate_part(Op *op, Frame *frame, const bool *wanted)
{
	Program *program = frame->program;
	RowIndex *positions = frame_array(frame, RowIndex);
	Part part = {NULL, flags_select(wanted, frame->count, positions), positions,
				 positions};
	RowsWanted rows_wanted = program->rows_wanted;

	if (part.count == 0)
		return part;
	if (!op_is_known(op, frame) && !op->is_uniform &&
		(op->is_lazy || part.count < frame->count * 3 / 4))
	{
		frame = frame_narrow(frame, positions, part.count);
		part.lanes = all_rows;
	}
	if (rows_wanted == WANTED_SOME)
		program->rows_wanted = WANTED_NONE;
	part.values = op_evaluate(op, frame);
	program->rows_wanted = rows_wanted;
	return part;
}

/* Flags of a part's values, for the whole frame.  The other rows get false. */
static const bool *
spread_flags(Frame *frame, const Part *part, const bool *wanted,
			 const bool *flags)
{
	bool *result;

	if (flags == NULL)
		return NULL;
	if (part->lanes == part->positions)
		return flags_and_not(frame, flags, flags_not(frame, wanted));
	result = frame_flags(frame, false);
	copy_lanes(sizeof(bool), result, part->positions, flags, part->lanes,
			   part->count);
	return result;
}

/* Evaluate a condition for the "wanted" rows, or all; the others are false. */
static bool
evaluate_condition(Op *op, Frame *frame, const bool *wanted, Values *result)
{
	Part part;

	Assert(op->lane == LANE_BOOL);
	if (wanted == NULL)
	{
		*result = *op_evaluate(op, frame);
		return true;
	}
	part = evaluate_part(op, frame, wanted);
	if (part.count == 0)
		return false;
	result->bools = unconstify(
		bool *, spread_flags(frame, &part, wanted, part.values->bools));
	result->isnull = spread_flags(frame, &part, wanted, part.values->isnull);
	result->unsettled =
		spread_flags(frame, &part, wanted, part.values->unsettled);
	return true;
}

/* False decides an AND, and true an OR.  A NULL decides neither. */
static void
and_or(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const bool is_or = op->variant == OR_EXPR;
	const bool *undecided = NULL; /* at first, all */
	const bool *isnull = NULL;
	Values arg;

	for (int n = 0; n < op->nargs &&
					evaluate_condition(op->args[n], frame, undecided, &arg);
		 n++)
	{
		const bool *goes_on = flags_or(
			frame, is_or ? flags_not(frame, arg.bools) : arg.bools, arg.isnull);

		if (is_or && undecided != NULL)
			goes_on =
				flags_and_not(frame, goes_on, flags_not(frame, undecided));
		undecided = flags_and_not(frame, goes_on, arg.unsettled);
		isnull = flags_or(frame, isnull, arg.isnull);
		result->unsettled = flags_or(frame, result->unsettled, arg.unsettled);
	}

	Assert(undecided != NULL);
	result->bools =
		unconstify(bool *, is_or ? flags_not(frame, undecided) : undecided);
	result->unsettled = flags_if_any(result->unsettled, frame->count);
	if (isnull != NULL)
		result->isnull =
			flags_and_not(frame, isnull, flags_not(frame, undecided));
}

static Op *
add_with_list(Program *program, Op wanted, List *args)
{
	if (list_length(args) > MAX_LIST_ARGS)
		return NULL;
	wanted.nargs = list_length(args);
	wanted.args = palloc(wanted.nargs * sizeof(Op *));
	for (int n = 0; n < wanted.nargs; n++)
		wanted.args[n] = list_nth(args, n);
	wanted.cost = wanted.nargs;
	return program_add(program, &wanted);
}

/* There must be at least one argument. */
Op *
op_and_or(Program *program, BoolExprType type, List *args)
{
	Assert(args != NIL && type != NOT_EXPR);
	return add_with_list(
		program, (Op){.kernel = and_or, .lane = LANE_BOOL, .variant = type},
		args);
}

/* A stand-in for the frame in which a part was evaluated, to size arrays by. */
static Frame
frame_of_part(const Frame *frame, const Part *part)
{
	Frame own = *frame;

	if (part->lanes != part->positions)
		own.count = part->count;
	return own;
}

/* Bring the parts' decimals to one scale and width, which "result" takes. */
static void
unify_decimals(Frame *frame, Part *parts, int nparts, Values *result)
{
	Values *rescaled =
		scratch_alloc(&frame->program->scratch, nparts * sizeof(Values));
	bool mixed = false;
	const uint8 *whole_scale;
	uint8 *display_scales;

	for (int p = 0; p < nparts; p++)
		result->scale = Max(result->scale, parts[p].values->scale);
	for (int p = 0; p < nparts; p++)
	{
		Frame own = frame_of_part(frame, &parts[p]);

		rescaled[p] = rescale_decimals(&own, parts[p].values, result->scale);
		parts[p].values = &rescaled[p];
		result->lane = Max(result->lane, rescaled[p].lane);
		result->bits = Max(result->bits, rescaled[p].bits);
		mixed |= rescaled[p].display_scales != NULL;
	}
	for (int p = 0; p < nparts && result->lane == LANE_WIDE; p++)
	{
		Frame own = frame_of_part(frame, &parts[p]);

		widen_decimals(&own, &rescaled[p]);
	}
	if (!mixed)
		return;

	whole_scale =
		memset(frame_array(frame, uint8), result->scale, frame->count);
	result->display_scales = display_scales =
		memcpy(frame_array(frame, uint8), whole_scale, frame->count);
	for (int p = 0; p < nparts; p++)
		copy_lanes(sizeof(uint8), display_scales, parts[p].positions,
				   rescaled[p].display_scales != NULL
					   ? rescaled[p].display_scales
					   : whole_scale,
				   parts[p].lanes, parts[p].count);
}

/*
 * Put the parts together.  Where they overlap the later one counts, and rows
 * that are in none are NULL.
 */
static void
merge_parts(Frame *frame, Part *parts, int nparts, Values *result)
{
	static const bool none[BATCH_ROWS] = {false};
	bool *isnull = frame_flags(frame, true);
	Size width;

	if (result->lane == LANE_DECIMAL)
		unify_decimals(frame, parts, nparts, result);
	width = lane_width(result->lane);
	result->data =
		memset(scratch_alloc(&frame->program->scratch, width * frame->count), 0,
			   width * frame->count);
	for (const Part *part = parts; part < parts + nparts; part++)
	{
		const Values *values = part->values;

		copy_lanes((int) width, result->data, part->positions, values->data,
				   part->lanes, part->count);
		copy_lanes(sizeof(bool), isnull, part->positions,
				   values->isnull != NULL ? values->isnull : none, part->lanes,
				   part->count);
		if (values->unsettled != NULL)
		{
			bool *unsettled = frame_flags(frame, false);

			copy_lanes(sizeof(bool), unsettled, part->positions,
					   values->unsettled, part->lanes, part->count);
			result->unsettled = flags_or(frame, result->unsettled, unsettled);
		}
	}
	result->isnull = flags_if_any(isnull, frame->count);
	result->unsettled = flags_if_any(result->unsettled, frame->count);
}

static Part *
allocate_parts(Frame *frame, int count)
{
	return scratch_alloc(&frame->program->scratch, count * sizeof(Part));
}

static void
choose_case(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	Part *parts = allocate_parts(frame, op->nargs / 2 + 1);
	const bool *undecided = NULL; /* at first, all */
	const bool *chosen = NULL;
	int nparts = 0;
	Values when;

	for (int n = 0; n + 1 < op->nargs &&
					evaluate_condition(op->args[n], frame, undecided, &when);
		 n += 2)
	{
		const bool *leaving;

		chosen = flags_and_not(frame, when.bools, values_absent(frame, &when));
		leaving = flags_or(frame, chosen, when.unsettled);
		undecided = undecided == NULL
						? flags_not(frame, leaving)
						: flags_and_not(frame, undecided, leaving);
		result->unsettled = flags_or(frame, result->unsettled, when.unsettled);
		parts[nparts] = evaluate_part(op->args[n + 1], frame, chosen);
		nparts += parts[nparts].count > 0;
	}
	if (op->nargs % 2 == 1)
	{
		parts[nparts] =
			evaluate_part(op->args[op->nargs - 1], frame, undecided);
		nparts += parts[nparts].count > 0;
	}

	/* An aggregate's FILTER often needs only to add NULLs to shared values. */
	if (op->nargs == 2 && nparts == 1 && parts[0].lanes == parts[0].positions &&
		parts[0].values->unsettled == NULL && result->unsettled == NULL)
	{
		*result = *parts[0].values;
		result->isnull = flags_or(frame, result->isnull, undecided);
		result->vector = NULL;
	}
	else
		merge_parts(frame, parts, nparts, result);
}

/* "args" are pairs of a condition and a value, and then perhaps the ELSE. */
Op *
op_case(Program *program, Lane lane, List *args)
{
	Assert(list_length(args) >= 2 && lane != LANE_ANY);
	return add_with_list(program, (Op){.kernel = choose_case, .lane = lane},
						 args);
}

static void
choose_not_null(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	Part *parts = allocate_parts(frame, op->nargs);
	const Values *first = op_evaluate(op->args[0], frame);
	const bool *undecided =
		flags_and_not(frame, first->isnull, first->unsettled);
	int nparts = 1;

	if (undecided == NULL)
	{
		*result = *first;
		return;
	}
	parts[0] = (Part){first, frame->count, all_rows, all_rows};
	for (int n = 1; n < op->nargs && undecided != NULL; n++)
	{
		Part *part = &parts[nparts];

		*part = evaluate_part(op->args[n], frame, undecided);
		if (part->count == 0)
			break;
		undecided = flags_and_not(
			frame, spread_flags(frame, part, undecided, part->values->isnull),
			spread_flags(frame, part, undecided, part->values->unsettled));
		nparts++;
	}
	merge_parts(frame, parts, nparts, result);
}

/* COALESCE of at least one op.  All must be in "lane". */
Op *
op_coalesce(Program *program, Lane lane, List *args)
{
	Assert(args != NIL && lane != LANE_ANY);
	return add_with_list(program, (Op){.kernel = choose_not_null, .lane = lane},
						 args);
}
