/*
 * vector.h
 *	  One column of a batch of rows.
 */
#ifndef HASHREL_VECTOR_H
#define HASHREL_VECTOR_H

#include "access/htup_details.h"

/* A batch holds at least the rows of one heap page. */
#define BATCH_ROWS Max(256, MaxHeapTuplesPerPage)

/* The position of a row in its batch.  An array of them is a selection. */
typedef uint16 RowIndex;

typedef struct Vector
{
	bool has_nulls; /* false promises that isnull[] is all false */
	bool isnull[BATCH_ROWS];
	Datum values[BATCH_ROWS];
} Vector;

/* The selection 0, 1, 2 ... */
extern RowIndex all_rows[BATCH_ROWS];

extern void vector_initialize(void);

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
	memset(vector->isnull, false, count);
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

#endif
