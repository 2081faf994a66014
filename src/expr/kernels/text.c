/*
 * text.c
 *	  Equality of strings and other bytes, and LIKE.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"

#include "expr/kernels/kernels.h"
#include "expr/kernels/like.h"
#include "rules/infallible.h"

/* Rough nanoseconds a row. */
#define COST_OF_EQUALITY 4
#define COST_OF_LIKE 15

/*
 * A toasted value's length is known without fetching it, unless it is padded.
 */
static bool
any_bytes_equal(KeyForm a_form, Datum a, KeyForm b_form, Datum b)
{
	KeyBytes a_bytes;
	KeyBytes b_bytes;
	bool equal;

	if (a_form == FORM_VARLENA && b_form == FORM_VARLENA &&
		toast_raw_datum_size(a) != toast_raw_datum_size(b))
		return false;
	CHECK_FOR_INTERRUPTS();
	a_bytes = key_bytes(a_form, a);
	b_bytes = key_bytes(b_form, b);
	equal = key_bytes_equal(a_bytes, b_bytes);
	key_bytes_release(a_bytes);
	key_bytes_release(b_bytes);
	return equal;
}

static void
equal_columns(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const bool *absent = values_absent(frame, result);

	for (int i = 0; i < frame->count; i++)
		result->bools[i] = !flagged(absent, i) &&
						   any_bytes_equal(op->form, args[0]->datums[i],
										   op->variant, args[1]->datums[i]);
}

/*
 * Most strings have a one-byte header, which tells their length, and most that
 * differ do so in their length or their first byte.  A first loop, which has
 * nothing to mispredict, rules those out.
 */
static void
equal_to_single(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const KeyForm form = op->form;
	const Datum *in = args[0]->datums;
	const Datum single = args[1]->datums[0];
	const KeyBytes wanted = key_bytes(op->variant, single);
	const bool *absent = values_absent(frame, result);
	const int count = frame->count;
	bool *out = result->bools;
	RowIndex *candidates = frame_array(frame, RowIndex);
	int ncandidates = 0;

	memset(out, false, count);
	if ((form == FORM_VARLENA || form == FORM_BPCHAR) && wanted.length > 0)
	{
		const uint32 slack = form == FORM_BPCHAR ? VARATT_SHORT_MAX : 0;
		const uint32 size = wanted.length + VARHDRSZ_SHORT;
		const char first = wanted.data[0];

		for (int i = 0; i < count; i++)
		{
			const char *value = DatumGetPointer(in[i]);

			if (flagged(absent, i))
				continue;
			candidates[ncandidates] = i;
			if (likely(VARATT_IS_1B(value) &&
					   VARSIZE_1B(value) > VARHDRSZ_SHORT))
				ncandidates +=
					(VARSIZE_1B(value) - size <= slack) & (value[1] == first);
			else
				ncandidates++;
		}
	}
	else
		for (int i = 0; i < count; i++)
		{
			candidates[ncandidates] = i;
			ncandidates += !flagged(absent, i);
		}

	for (int c = 0; c < ncandidates; c++)
	{
		int i = candidates[c];

		if (form == FORM_VARLENA && unlikely(datum_is_toasted(in[i])))
			out[i] = any_bytes_equal(form, in[i], op->variant, single);
		else
		{
			KeyBytes value = key_bytes(form, in[i]);

			out[i] = key_bytes_equal(value, wanted);
			key_bytes_release(value);
		}
	}
	key_bytes_release(wanted);
}

/*
 * Test two LANE_DATUM ops of byte forms for equality, whatever the strategy of
 * "equality".  For "<>" the caller negates the result.
 */
Op *
op_bytes_equal(Program *program, Comparison equality, Op *a, Op *b)
{
	if (a->is_uniform && !b->is_uniform)
		return op_bytes_equal(
			program,
			(Comparison){equality.strategy, equality.right, equality.left}, b,
			a);
	Assert(a->lane == LANE_DATUM && b->lane == LANE_DATUM);
	return program_add(program, &(Op){.kernel = b->is_uniform ? equal_to_single
															  : equal_columns,
									  .lane = LANE_BOOL,
									  ARGS(a, b),
									  .form = equality.left->form,
									  .variant = equality.right->form,
									  .is_strict = true,
									  .takes_singles = true,
									  .is_lazy = !b->is_uniform,
									  .cost = COST_OF_EQUALITY});
}

/* LIKE sees the padding of a char(n). */
static void
match_like(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const bool *absent = values_absent(frame, result);

	for (int i = 0; i < frame->count; i++)
	{
		KeyBytes value;

		result->bools[i] = false;
		if (flagged(absent, i))
			continue;
		CHECK_FOR_INTERRUPTS();
		value = key_bytes(FORM_VARLENA, args[0]->datums[i]);
		result->bools[i] = like_matches(op->state, value);
		key_bytes_release(value);
	}
}

/* Ops for [NOT] LIKE with a constant that like_compile() takes; else NULL. */
Op *
compile_like(const Call *call)
{
	const char *text =
		list_length(call->args) == 2
			? constant_like_pattern(call->function, call->collation,
									lsecond(call->args))
			: NULL;
	LikePattern *pattern = text != NULL ? like_compile(text) : NULL;
	Op *op;

	if (pattern == NULL)
		return NULL;
	op = program_add(call->program, &(Op){.kernel = match_like,
										  .lane = LANE_BOOL,
										  ARGS(call->ops[0]),
										  .expr = lsecond(call->args),
										  .is_strict = true,
										  .is_lazy = true,
										  .cost = COST_OF_LIKE,
										  .state = pattern});
	if (call->function == F_TEXTNLIKE || call->function == F_BPCHARNLIKE)
		return op_not(call->program, op);
	return op;
}
