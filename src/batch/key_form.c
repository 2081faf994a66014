/*
 * key_form.c
 *	  How the values of an equality reduce to a word or to bytes.
 */
#include "postgres.h"

#include <math.h>

#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "batch/key_form.h"

#define FORMS(left, right) ((OperandForms){FORM_##left, FORM_##right})

static OperandForms
if_deterministic(Oid collation, OperandForms forms)
{
	if (OidIsValid(collation) && get_collation_isdeterministic(collation))
		return forms;
	return FORMS(OPAQUE, OPAQUE);
}

/*
 * Going by the function rather than the type admits domains and varchar, and
 * keeps out a user's own "=" on a built-in type.
 */
OperandForms
equality_forms(Oid function, Oid collation)
{
	switch (function)
	{
		case F_BOOLEQ:
		case F_CHAREQ:
			return FORMS(CHAR, CHAR);
		case F_INT2EQ:
			return FORMS(INT16, INT16);
		case F_INT24EQ:
			return FORMS(INT16, INT32);
		case F_INT28EQ:
			return FORMS(INT16, INT64);
		case F_INT42EQ:
			return FORMS(INT32, INT16);
		case F_INT4EQ:
		case F_DATE_EQ:
		case F_OIDEQ:
		case F_ENUM_EQ:
		case F_XIDEQ:
			return FORMS(INT32, INT32);
		case F_INT48EQ:
			return FORMS(INT32, INT64);
		case F_INT82EQ:
			return FORMS(INT64, INT16);
		case F_INT84EQ:
			return FORMS(INT64, INT32);
		case F_INT8EQ:
		case F_TIME_EQ:
		case F_TIMESTAMP_EQ:
		case F_TIMESTAMPTZ_EQ:
		case F_XID8EQ:
		case F_PG_LSN_EQ:
			return FORMS(INT64, INT64);
		case F_FLOAT4EQ:
			return FORMS(FLOAT4, FLOAT4);
		case F_FLOAT48EQ:
			return FORMS(FLOAT4, FLOAT8);
		case F_FLOAT84EQ:
			return FORMS(FLOAT8, FLOAT4);
		case F_FLOAT8EQ:
			return FORMS(FLOAT8, FLOAT8);
		case F_BYTEAEQ:
			return FORMS(VARLENA, VARLENA);
		case F_UUID_EQ:
			return FORMS(UUID, UUID);
		case F_TEXTEQ:
			return if_deterministic(collation, FORMS(VARLENA, VARLENA));
		case F_BPCHAREQ:
			return if_deterministic(collation, FORMS(BPCHAR, BPCHAR));
		case F_NAMEEQ:
			return if_deterministic(collation, FORMS(NAME, NAME));
		case F_NAMEEQTEXT:
			return if_deterministic(collation, FORMS(NAME, VARLENA));
		case F_TEXTEQNAME:
			return if_deterministic(collation, FORMS(VARLENA, NAME));
		default:
			return FORMS(OPAQUE, OPAQUE);
	}
}

/* SQL has one zero and one NaN. */
static inline int64
float_to_long(float8 value)
{
	int64 bits;

	if (value == 0)
		return 0;
	if (isnan(value))
		return PG_INT64_MAX;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static pg_attribute_always_inline void
convert_to_longs(KeyForm form, const Vector *vector, const RowIndex *rows,
				 int count, int64 *longs)
{
	for (int i = 0; i < count; i++)
	{
		Datum value = vector->values[rows[i]];

		if (!FLOAT8PASSBYVAL && vector->isnull[rows[i]])
			longs[i] = 0;
		else if (form == FORM_CHAR)
			longs[i] = (uint8) DatumGetChar(value);
		else if (form == FORM_INT16)
			longs[i] = DatumGetInt16(value);
		else if (form == FORM_INT32)
			longs[i] = DatumGetInt32(value);
		else if (form == FORM_INT64)
			longs[i] = DatumGetInt64(value);
		else if (form == FORM_FLOAT4)
			longs[i] = float_to_long(DatumGetFloat4(value));
		else
			longs[i] = float_to_long(DatumGetFloat8(value));
	}
}

/* longs[i] is the value of rows[i], and arbitrary where that is NULL. */
void
form_to_longs(KeyForm form, const Vector *vector, const RowIndex *rows,
			  int count, int64 *longs)
{
	Assert(form_is_long(form));
	if (form == FORM_INT32)
		convert_to_longs(FORM_INT32, vector, rows, count, longs);
	else if (form == FORM_INT64)
		convert_to_longs(FORM_INT64, vector, rows, count, longs);
	else
		convert_to_longs(form, vector, rows, count, longs);
}

/* The inverse of form_to_longs().  A value too wide for the form wraps. */
Datum
integer_to_datum(KeyForm form, int64 value)
{
	Assert(form_is_integer(form));
	if (form == FORM_CHAR)
		return CharGetDatum((char) value);
	if (form == FORM_INT16)
		return Int16GetDatum((int16) value);
	if (form == FORM_INT32)
		return Int32GetDatum((int32) value);
	return Int64GetDatum(value);
}
