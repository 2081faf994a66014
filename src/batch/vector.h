/*
 * vector.h
 *	  One column of a batch of rows.
 *
 * Most code wants Datums.  A loop that the compiler is to turn into vector
 * instructions wants the values side by side in their own width, and asks for
 * that with source_read_typed().
 */
#ifndef HASHREL_VECTOR_H
#define HASHREL_VECTOR_H

#include "access/htup_details.h"

#define BATCH_ROWS 1024

/* The position of a row in its batch.  An array of them is a selection. */
typedef uint16 RowIndex;

/* Which member of a Vector's union holds the values. */
typedef enum VectorType
{
	VECTOR_DATUM,
	VECTOR_INT16,
	VECTOR_INT32,  /* also the bits of a float4 */
	VECTOR_INT64,  /* also the bits of a float8 */
	VECTOR_DECIMAL /* numerics in int64s, as in expr/decimal.h; see
					  source_read_numerics() */
} VectorType;

/* The value of a NULL is arbitrary. */
typedef struct Vector
{
	VectorType type;
	VectorType wanted; /* what a source may deliver in place of Datums */
	bool has_nulls;	   /* false promises that isnull[] is all false */
	uint8 scale; /* of a VECTOR_DECIMAL, and the display scale of each value */
	uint8 bits;
	bool isnull[BATCH_ROWS];
	union
	{
		Datum values[BATCH_ROWS];
		int16 int16s[BATCH_ROWS];
		int32 int32s[BATCH_ROWS];
		int64 int64s[BATCH_ROWS];
	};
} Vector;

/* The selection 0, 1, 2 ... */
extern RowIndex all_rows[BATCH_ROWS];

extern void vector_initialize(void);
extern void vector_narrow(Vector *vector, int count, VectorType type);

static inline void
vector_fill(Vector *vector, int count, Datum value, bool isnull)
{
	vector->has_nulls = isnull;
	for (int i = 0; i < count; i++)
	{
		vector->values[i] = value;
		vector->isnull[i] = isnull;
	}
}

static inline void
vector_fill_nulls(Vector *vector, int count)
{
	vector_fill(vector, count, (Datum) 0, true);
}

static inline void
vector_clear_nulls(Vector *vector, int count)
{
	vector->has_nulls = false;
	memset(vector->isnull, false, (RowIndex) count);
}

/* Load a by-value datum from an address that need not be aligned. */
static pg_attribute_always_inline Datum
load_datum(const char *address, int length)
{
	int16 half;
	int32 word;
	Datum whole;

	switch (length)
	{
		case sizeof(char):
			return CharGetDatum(*address);
		case sizeof(int16):
			memcpy(&half, address, sizeof(half));
			return Int16GetDatum(half);
		case sizeof(int32):
			memcpy(&word, address, sizeof(word));
			return Int32GetDatum(word);
		default:
			memcpy(&whole, address, sizeof(whole));
			return whole;
	}
}
/* Element i of "result" gets element rows[i] of a vector of Datums. */
static inline void
vector_gather(const Vector *vector, const RowIndex *rows, int count,
			  Vector *result)
{
	bool has_nulls = false;

	for (int i = 0; i < count; i++)
	{
		result->values[i] = vector->values[rows[i]];
		has_nulls |= result->isnull[i] = vector->isnull[rows[i]];
	}
	result->has_nulls = has_nulls;
}

#endif
