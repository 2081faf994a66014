/*
 * deform.h
 *	  Reading one attribute of many heap tuples.
 */
#ifndef HASHREL_DEFORM_H
#define HASHREL_DEFORM_H

#include "batch/vector.h"

typedef struct AttributeShape
{
	int16 length;
	bool by_value;
	uint8 align_mask;
	int32 offset; /* if nothing before it is NULL; -1 if it varies even so */
	int32 previous_end; /* likewise, before any padding */
} AttributeShape;

typedef struct TupleBatch
{
	TupleDesc descriptor;
	AttributeShape *attributes;
	int nfixed; /* leading attributes of fixed width */

	/* The caller fills this in, then calls tuple_batch_begin(). */
	HeapTupleHeader tuples[BATCH_ROWS];

	const char *data[BATCH_ROWS];
	uint16 intact[BATCH_ROWS]; /* leading attributes stored and not NULL */
	int least_intact;

	/* How far each tuple has been walked, and what was found on the way. */
	uint16 walked[BATCH_ROWS];
	uint16 walked_bytes[BATCH_ROWS];
	uint16 (*offsets)[BATCH_ROWS]; /* by attribute, then row */
} TupleBatch;

extern TupleBatch *tuple_batch_create(TupleDesc descriptor);
extern void tuple_batch_begin(TupleBatch *batch, int count);
extern void tuple_batch_read(TupleBatch *batch, int attribute,
							 const RowIndex *rows, int count, Vector *result);
extern int tuple_batch_distance(const TupleBatch *batch, int attribute);

#endif
