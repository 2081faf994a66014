/*
 * list.c
 *	  IN lists, and "= ANY" of an array that is the same for every row.
 *
 * The array's elements go into a small hash table of their own.  It is built
 * when the first row needs it, and again after a rescan unless it is constant.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/hash.h"
#include "expr/kernels/kernels.h"
#include "keys/key_form.h"

/* Up to this many integers are simply compared with each row. */
#define MAX_SHORT_LIST 8

typedef struct ValueList
{
	uint64 epoch; /* in which it was built */
	bool has_null;
	int count; /* not counting NULLs or repeats */
	int64 *integers;
	KeyBytes *strings;
	uint32 longest;

	int shift;	   /* takes a hash to a slot */
	uint32 mask;   /* the number of slots, less one */
	uint32 *slots; /* an element's number plus one, or zero */
} ValueList;

/* The slot that holds a value, or else the empty one where it belongs. */
static inline uint32 *
find_integer(const ValueList *list, int64 value)
{
	uint32 slot = hash_spread(value) >> list->shift;

	while (list->slots[slot] != 0 &&
		   list->integers[list->slots[slot] - 1] != value)
		slot = (slot + 1) & list->mask;
	return &list->slots[slot];
}

static inline uint32 *
find_string(const ValueList *list, KeyBytes value)
{
	uint32 slot =
		(hash_absorb_bytes(0, value.data, value.length) * HASH_ODD_2) >>
		list->shift;

	while (list->slots[slot] != 0 &&
		   !key_bytes_equal(list->strings[list->slots[slot] - 1], value))
		slot = (slot + 1) & list->mask;
	return &list->slots[slot];
}

static int64
element_to_long(KeyForm form, Datum value)
{
	return form == FORM_CHAR	? (uint8) DatumGetChar(value)
		   : form == FORM_INT16 ? DatumGetInt16(value)
		   : form == FORM_INT32 ? DatumGetInt32(value)
								: DatumGetInt64(value);
}

static void
add_element(ValueList *list, KeyForm form, Datum value)
{
	uint32 *slot;

	if (form_is_integer(form))
	{
		list->integers[list->count] = element_to_long(form, value);
		slot = find_integer(list, list->integers[list->count]);
	}
	else
	{
		list->strings[list->count] = key_bytes(form, value);
		list->longest = Max(list->longest, list->strings[list->count].length);
		slot = find_string(list, list->strings[list->count]);
	}
	if (*slot == 0)
		*slot = ++list->count;
}

static void
build_list(ValueList *list, KeyForm form, ArrayType *array)
{
	int16 length;
	bool by_value;
	char align;
	Datum *elements;
	bool *isnull;
	int count;
	int slot_bits;

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &align);
	deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, align,
					  &elements, &isnull, &count);

	/* A sparse table spares a short list nearly all collisions. */
	slot_bits = (int) pg_ceil_log2_32(Max(count * 2, 128));
	*list = (ValueList){.shift = 64 - slot_bits,
						.mask = (1U << slot_bits) - 1,
						.slots =
							palloc_extended(sizeof(uint32) << slot_bits,
											MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO)};
	if (form_is_integer(form))
		list->integers =
			palloc_extended(count * sizeof(int64), MCXT_ALLOC_HUGE);
	else
		list->strings =
			palloc_extended(count * sizeof(KeyBytes), MCXT_ALLOC_HUGE);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (isnull[i])
			list->has_null = true;
		else
			add_element(list, form, elements[i]);
	}
	pfree(elements);
	pfree(isnull);
}

static const ValueList *
current_list(Op *op, Program *program, Datum array)
{
	ValueList *list = op->state;
	bool is_constant = IsA(op->args[1]->expr, Const);

	if (list->epoch == 0 || (!is_constant && list->epoch != program->epoch))
	{
		MemoryContext caller =
			MemoryContextSwitchTo(is_constant ? GetMemoryChunkContext(list)
											  : program_epoch_memory(program));

		build_list(list, op->variant, DatumGetArrayTypeP(array));
		list->epoch = program->epoch;
		MemoryContextSwitchTo(caller);
	}
	return list;
}

static VECTORIZED void
search_integers(const ValueList *list, const int64 *in, int count,
				uint8 *restrict out)
{
	int64 few[MAX_SHORT_LIST];

	if (list->count > MAX_SHORT_LIST)
	{
		for (int i = 0; i < count; i++)
			out[i] = *find_integer(list, in[i]) != 0;
		return;
	}
	for (int n = 0; n < MAX_SHORT_LIST; n++)
		few[n] = list->integers[Min(n, list->count - 1)];
	for (int i = 0; i < count; i++)
		out[i] = (in[i] == few[0]) | (in[i] == few[1]) | (in[i] == few[2]) |
				 (in[i] == few[3]) | (in[i] == few[4]) | (in[i] == few[5]) |
				 (in[i] == few[6]) | (in[i] == few[7]);
}

static pg_attribute_always_inline void
search_strings(const ValueList *list, KeyForm form, const Datum *in,
			   const bool *absent, int count, bool *out)
{
	for (int i = 0; i < count; i++)
	{
		KeyBytes value;

		if (flagged(absent, i))
			continue;
		if (form == FORM_VARLENA && unlikely(datum_is_toasted(in[i])) &&
			toast_raw_datum_size(in[i]) - VARHDRSZ > list->longest)
			continue;
		value = key_bytes(form, in[i]);
		out[i] =
			value.length <= list->longest && *find_string(list, value) != 0;
		key_bytes_release(value);
	}
}

/* Nothing is in an empty list.  Otherwise a NULL on either side might be. */
static void
test_in_list(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Values *in = op_evaluate(op->args[0], frame);
	const Values *array = op_evaluate(op->args[1], &frame->program->single);
	const ValueList *list;

	if (array->unsettled != NULL)
	{
		values_unsettle_all(frame, result);
		return;
	}
	result->bools = frame_flags(frame, false);
	result->unsettled = in->unsettled;
	if (array->isnull != NULL)
	{
		result->isnull = frame_flags(frame, true);
		return;
	}

	list = current_list(op, frame->program, array->datums[0]);
	if (list->count > 0)
	{
		const bool *absent = values_absent(frame, in);

		if (form_is_integer(op->form))
			search_integers(list, in->longs, frame->count,
							(uint8 *) result->bools);
		else if (op->form == FORM_VARLENA)
			search_strings(list, FORM_VARLENA, in->datums, absent, frame->count,
						   result->bools);
		else
			search_strings(list, op->form, in->datums, absent, frame->count,
						   result->bools);
		result->isnull = in->isnull;
	}
	if (list->has_null)
		result->isnull = flags_or(
			frame, result->isnull,
			flags_and_not(frame, frame_flags(frame, true), result->bools));
}

/* "value = ANY (array)", if the array is an operand and the types allow. */
Op *
op_in_list(Program *program, Comparison equality, Op *value, Op *array)
{
	KeyForm form = equality.left->form;
	Op *op;

	if (!array->is_uniform || array->nargs > 0 ||
		comparison_mixes_units(equality) ||
		!(form_is_integer(form) || form_is_bytes(form)))
		return NULL;
	if (form_is_integer(form))
		value = op_convert(program, value, form, LANE_INT64);
	op = program_add(program, &(Op){.kernel = test_in_list,
									.lane = LANE_BOOL,
									ARGS(value, array),
									.form = form,
									.variant = equality.right->form,
									.cost = form_is_integer(form) ? 2 : 8});
	if (op != NULL && op->state == NULL)
		op->state = palloc0(sizeof(ValueList));
	return op;
}
