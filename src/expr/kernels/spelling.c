/*
 * spelling.c
 *	  Casts to and from text, which core does by I/O functions.
 *
 * Only the plainest spelling of a number is read here: digits, perhaps with a
 * minus sign and a decimal point.  Any other is left unsettled.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "base/numeric_layout.h"
#include "expr/kernels/kernels.h"
#include "keys/key_form.h"

#define MAX_DIGITS 18

/* Sets *scale to the number of decimals, or to -1 if there is no point. */
static bool
parse_number(Datum text, int64 *value, int *scale)
{
	KeyBytes bytes;
	bool is_negative;
	int64 digits = 0;

	if (datum_is_toasted(text))
		return false;
	bytes = key_bytes(FORM_VARLENA, text);
	is_negative = bytes.length > 0 && bytes.data[0] == '-';
	bytes.data += is_negative;
	bytes.length -= is_negative;
	if (bytes.length == 0 || bytes.length > MAX_DIGITS)
		return false;

	*scale = -1;
	for (uint32 n = 0; n < bytes.length; n++)
	{
		if (likely(bytes.data[n] >= '0' && bytes.data[n] <= '9'))
			digits = digits * 10 + (bytes.data[n] - '0');
		else if (bytes.data[n] == '.' && n > 0 && *scale < 0)
			*scale = (int) (bytes.length - n - 1);
		else
			return false;
	}
	*value = is_negative ? -digits : digits;
	return true;
}

static void
read_numbers(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const bool *absent = values_absent(frame, result);
	bool *flags = frame_array(frame, bool);
	MemoryContext caller =
		MemoryContextSwitchTo(program_batch_memory(frame->program));

	for (int i = 0; i < frame->count; i++)
	{
		int64 value = 0;
		int scale = 0;

		flags[i] = flagged(absent, i) ||
				   !parse_number(args[0]->datums[i], &value, &scale);
		if (op->lane == LANE_INT64)
		{
			result->longs[i] = value;
			flags[i] |= scale >= 0;
		}
		else
			result->datums[i] =
				decimal_to_datum(value, Max(scale, 0), Max(scale, 0));
	}
	MemoryContextSwitchTo(caller);
	values_unsettle(frame, result, flags);
}

static void
write_integers(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	const Size size = INTALIGN(VARHDRSZ + MAXINT8LEN + 1);
	char *text = scratch_alloc(&frame->program->scratch, frame->count * size);

	for (int i = 0; i < frame->count; i++, text += size)
	{
		SET_VARSIZE(text,
					VARHDRSZ + pg_lltoa(args[0]->longs[i], VARDATA(text)));
		result->datums[i] = PointerGetDatum(text);
	}
}

static void
write_by_output_function(Op *op, Frame *frame, const Values *const *args,
						 Values *result)
{
	const bool *absent = values_absent(frame, result);
	bool *too_large = frame_flags(frame, false);
	MemoryContext caller =
		MemoryContextSwitchTo(program_batch_memory(frame->program));

	for (int i = 0; i < frame->count; i++)
	{
		Datum value = args[0]->datums[i];

		result->datums[i] = (Datum) 0;
		if (flagged(absent, i))
			continue;

		/* A numeric of a few bytes can have a hundred thousand digits. */
		too_large[i] = op->low == F_NUMERIC_OUT &&
					   (datum_is_toasted(value) ||
						(numeric_word(key_bytes(FORM_VARLENA, value).data, 0) &
						 HEADER_FORMAT) != FORMAT_SHORT);
		if (!too_large[i])
			result->datums[i] = CStringGetTextDatum(OutputFunctionCall(
				((FunctionCallInfo) op->state)->flinfo, value));
	}
	MemoryContextSwitchTo(caller);
	values_unsettle(frame, result, too_large);
}

static bool
is_text(Oid type)
{
	return type == TEXTOID || type == VARCHAROID;
}

static bool
is_integer(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

/* "arg" is the op for the cast's argument. */
Op *
op_cast_by_spelling(Program *program, const CoerceViaIO *cast, Op *arg)
{
	Oid from = exprType((const Node *) cast->arg);
	Oid to = cast->resulttype;
	Op op = {.lane = LANE_DATUM, ARGS(arg), .is_strict = true, .cost = 10};

	if (is_integer(from) && is_text(to))
	{
		op.kernel = write_integers;
		op.args[0] =
			op_convert(program, arg, type_info(from)->form, LANE_INT64);
		return program_add(program, &op);
	}
	if (is_text(to) && (from == UUIDOID || from == NUMERICOID))
	{
		op.kernel = write_by_output_function;
		op.args[0] = op_convert(program, arg, FORM_OPAQUE, LANE_DATUM);
		op.low = from == UUIDOID ? F_UUID_OUT : F_NUMERIC_OUT;
		op.state = prepare_call((Oid) op.low, 1, InvalidOid, NULL);
		op.is_lazy = true;
		return program_add(program, &op);
	}
	if (!is_text(from) || !(is_integer(to) || to == NUMERICOID))
		return NULL;
	op.kernel = read_numbers;
	if (to == NUMERICOID)
		return program_add(program, &op);
	op.lane = LANE_INT64;
	return op_fit_form(program, program_add(program, &op), type_info(to)->form);
}
