/*
 * vector.c
 *	  One column of a batch of rows.
 */
#include "postgres.h"

#include "batch/vector.h"

RowIndex all_rows[BATCH_ROWS];

/* Fill in all_rows.  Call this once, when the library is loaded. */
void
vector_initialize(void)
{
	for (int i = 0; i < BATCH_ROWS; i++)
		all_rows[i] = i;
}

/* Turn the first "count" Datums of a vector into values of that type. */
void
vector_narrow(Vector *vector, int count, VectorType type)
{
	Assert(vector->type == VECTOR_DATUM);
	Assert(count <= BATCH_ROWS);
	vector->type = type;

	/* Go in the direction that overwrites only what has been read. */
	if (type == VECTOR_INT16)
		for (int i = 0; i < count; i++)
			vector->int16s[i] = DatumGetInt16(vector->values[i]);
	else if (type == VECTOR_INT32)
		for (int i = 0; i < count; i++)
			vector->int32s[i] = DatumGetInt32(vector->values[i]);
	else if (type == VECTOR_INT64 && !FLOAT8PASSBYVAL)
		for (int i = count - 1; i >= 0; i--)
			vector->int64s[i] =
				vector->isnull[i] ? 0 : DatumGetInt64(vector->values[i]);
}
