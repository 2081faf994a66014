/*
 * key_form.c
 *	  How the values of an equality reduce to a word or to bytes.
 */
#include "postgres.h"

#include "keys/key_form.h"

/* Both forms are FORM_OPAQUE unless "function" is an equality that we know. */
OperandForms
equality_forms(Oid function, Oid collation)
{
	Comparison comparison = comparison_info(function, collation);

	if (comparison.strategy != BTEqualStrategyNumber ||
		comparison_mixes_units(comparison))
		return (OperandForms){FORM_OPAQUE, FORM_OPAQUE};
	return (OperandForms){comparison.left->form, comparison.right->form};
}

static pg_attribute_always_inline void
convert_to_longs(KeyForm form, const Vector *vector, const RowIndex *rows,
				 int count, int64 *longs)
{
	for (int i = 0; i < count; i++)
		longs[i] = !FLOAT8PASSBYVAL && vector->isnull[rows[i]]
					   ? 0
					   : datum_to_long(form, vector->values[rows[i]]);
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
