/*
 * output.c
 *	  Putting a result together from the kernels' values and core's.
 */
#include "postgres.h"

#include "expr/kernels/kernels.h"
#include "expr/output.h"

/* Is the settled row i true (RESULT_TRUTH), or else not NULL? */
bool
output_holds(const Output *output, int i)
{
	bool must_be_true = output->form == RESULT_TRUTH;

	if (flagged(output->values->unsettled, i))
		return !output->settled->isnull[i] &&
			   (!must_be_true || DatumGetBool(output->settled->values[i]));
	return !flagged(output->values->isnull, i) &&
		   (!must_be_true || output->values->bools[i]);
}

/* Which rows are NULL, now that core has had its say. */
static const bool *
final_nulls(const Output *output, Frame *frame)
{
	const Values *values = output->values;
	bool *isnull;

	if (values->unsettled == NULL)
		return values->isnull;
	isnull = frame_array(frame, bool);
	for (int i = 0; i < frame->count; i++)
		isnull[i] = flagged(values->unsettled, i) ? output->settled->isnull[i]
												  : flagged(values->isnull, i);
	return flags_if_any(isnull, frame->count);
}

static void
finish_vector(Output *output, Frame *frame)
{
	const Values *values = output->values;
	const bool *isnull = final_nulls(output, frame);
	Vector *vector = output->settled;

	if (values->vector != NULL && values->vector->type == output->type)
	{
		output->vector = values->vector;
		return;
	}

	Assert(values->lane == LANE_DATUM);
	if (vector == NULL)
	{
		vector = scratch_alloc(&frame->program->scratch, sizeof(Vector));
		memcpy(vector->values, values->datums, frame->count * sizeof(Datum));
	}
	else
		for (int i = 0; i < frame->count; i++)
			if (!values->unsettled[i])
				vector->values[i] = values->datums[i];
	vector->has_nulls = isnull != NULL;
	if (isnull != NULL)
		memcpy(vector->isnull, isnull, frame->count);
	else
		vector_clear_nulls(vector, frame->count);
	vector->type = VECTOR_DATUM;
	if (output->type != VECTOR_DATUM)
		vector_narrow(vector, frame->count, output->type);
	output->vector = vector;
}

static void
finish_truth(Output *output, Frame *frame)
{
	const Values *values = output->values;
	bool *truth;

	output->truth = flags_and_not(frame, values->bools, values->isnull);
	if (values->unsettled == NULL)
		return;
	truth = frame_array(frame, bool);
	for (int i = 0; i < frame->count; i++)
		truth[i] = output_holds(output, i);
	output->truth = truth;
}

static VECTORIZED void
zero_longs(const int64 *in, const bool *flags, int count, int64 *restrict out)
{
	for (int i = 0; i < count; i++)
		out[i] = in[i] & ((int64) ((const uint8 *) flags)[i] - 1);
}

/* The rows that core evaluated are misfits, unless it evaluated them all. */
static void
finish_decimals(Output *output, Frame *frame)
{
	const bool *isnull = final_nulls(output, frame);
	Values values = *output->values;
	Decimals *decimals = &output->decimals;
	const bool *zeroed;

	if (output->op == NULL)
	{
		values = (Values){
			LANE_DECIMAL, {frame_array(frame, int64)}, .isnull = isnull};
		decode_numerics(
			frame,
			&(Values){LANE_DATUM, {output->settled->values}, .isnull = isnull},
			&values);
	}
	else if (!output->ran_op)
	{
		/* Kernels rest because the values would not fit, so do not try. */
		values.lane = LANE_DECIMAL;
		values_unsettle_all(frame, &values);
	}
	*decimals = (Decimals){
		.scale = values.scale,
		.bits = values.bits,
		.display_scales = values.display_scales,
		.isnull = isnull,
		.is_misfit = flags_if_any(
			flags_and_not(frame, values.unsettled, isnull), frame->count)};
	if (decimals->is_misfit != NULL)
		decimals->misfits = output->settled->values;

	zeroed = flags_or(frame, isnull, decimals->is_misfit);
	if (values.lane == LANE_WIDE)
	{
		WideInt *wides = frame_array(frame, WideInt);

		for (int i = 0; i < frame->count; i++)
			wides[i] = flagged(zeroed, i) ? 0 : values.wides[i];
		decimals->wide = wides;
	}
	else if (zeroed != NULL)
	{
		int64 *longs = frame_array(frame, int64);

		zero_longs(values.longs, zeroed, frame->count, longs);
		decimals->narrow = longs;
	}
	else
		decimals->narrow = values.longs;
}

/*
 * Put the result in the form that was asked for.  All the frame's rows must
 * have been settled.
 */
void
output_finish(Output *output, Frame *frame)
{
	if (output->form == RESULT_DECIMALS)
		finish_decimals(output, frame);
	else if (output->form == RESULT_TRUTH)
		finish_truth(output, frame);
	else
		finish_vector(output, frame);
}
