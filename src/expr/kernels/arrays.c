/*
 * arrays.c
 *	  A value against the elements of an array that differs from row to row.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "expr/kernels/kernels.h"
#include "keys/key.h"

/* Rough nanoseconds a row. */
#define COST_OF_SEARCH 20

/* Returns false if the array has NULLs, which core must deal with. */
static bool
search_array(const Op *op, Datum value, const ArrayType *array, bool *found)
{
	const ColumnType *type = op->state;
	const char *element = ARR_DATA_PTR(array);

	*found = false;
	if (ARR_HASNULL(array))
		return false;
	for (const char *end = (const char *) array + VARSIZE(array);
		 element < end && !*found;)
	{
		Datum other = type->by_value ? load_datum(element, type->length)
									 : PointerGetDatum(element);

		*found = form_is_long(op->form)
					 ? datum_to_long(op->form, value) ==
						   datum_to_long(op->variant, other)
					 : bytes_are_equal(op->form, value, op->variant, other);
		element += att_align_nominal(
			att_addlength_pointer(0, type->length, element), type->align);
	}
	return true;
}

/* A NULL value is unsettled too: the result is false if the array is empty. */
static void
search_arrays(Op *op, Frame *frame, const Values *const *unused, Values *result)
{
	const Values *values = op_evaluate(op->args[0], frame);
	const Values *arrays = op_evaluate(op->args[1], frame);
	const bool *no_value = values_absent(frame, values);
	const bool *no_array = values_absent(frame, arrays);
	bool *unsettled = frame_flags(frame, false);

	result->bools = frame_flags(frame, false);
	result->isnull = arrays->isnull;
	for (int i = 0; i < frame->count; i++)
	{
		ArrayType *array;

		unsettled[i] = flagged(no_value, i) || flagged(arrays->unsettled, i);
		if (unsettled[i] || flagged(no_array, i) ||
			(unsettled[i] = datum_is_toasted(arrays->datums[i])))
			continue;
		array = DatumGetArrayTypeP(arrays->datums[i]);
		unsettled[i] =
			!search_array(op, values->datums[i], array, &result->bools[i]);
		if (PointerGetDatum(array) != arrays->datums[i])
			pfree(array);
	}
	result->unsettled = flags_if_any(unsettled, frame->count);
}

/*
 * The op for "= ANY" with the call's arguments, whatever its strategy; or NULL.
 */
Op *
op_in_array(const Call *call, Comparison equality)
{
	Oid element = get_base_element_type(exprType(lsecond(call->args)));
	ColumnType *type = palloc(sizeof(ColumnType));

	if (equality.left->form == FORM_OPAQUE || comparison_mixes_units(equality))
		return NULL;
	get_typlenbyvalalign(element, &type->length, &type->by_value, &type->align);
	return program_add(call->program,
					   &(Op){.kernel = search_arrays,
							 .lane = LANE_BOOL,
							 ARGS(call_arg(call, 0, LANE_DATUM), call->ops[1]),
							 .form = equality.left->form,
							 .variant = equality.right->form,
							 .is_lazy = true,
							 .cost = COST_OF_SEARCH,
							 .state = type});
}
