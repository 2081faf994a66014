/*
 * deform.h
 *	  Reading one attribute of many heap tuples.
 */
#ifndef HASHREL_DEFORM_H
#define HASHREL_DEFORM_H

#include "nodes/bitmapset.h"

#include "batch/vector.h"

typedef struct AttributeShape
{
	int16 length;
	bool by_value;
	uint8 align_mask;
	int16 stop; /* its number among the attributes that are read, or -1 */

	/* Where the attribute before ends, if all so far are fixed and present. */
	int32 previous_end;
	NullableDatum missing; /* core takes long to look it up */
} AttributeShape;

typedef struct TupleBatch
{
	TupleDesc descriptor;
	AttributeShape *attributes; /* up to the last that is read */
	int nfixed;					/* leading attributes of fixed width */
	int nstops;
	AttrNumber *stop_attributes; /* counting from zero */
	int capacity;

	/* The caller appends to this, then calls tuple_batch_extend(). */
	HeapTupleHeader *tuples;
	int count;

	const char **data;
	bool has_gaps;		/* some tuple has a NULL, or lacks a new column */
	uint64 all_present; /* bit n: no tuple has a gap at attribute n */
	uint64 *present;	/* all_present of each tuple, if there are gaps */

	/* How many stops each tuple's walk has passed, and where they were. */
	uint16 *stops_passed;
	uint16 *offsets; /* by stop, then row; before any padding */
} TupleBatch;

extern TupleBatch *tuple_batch_create(TupleDesc descriptor,
									  const Bitmapset *attributes,
									  int max_rows);
extern void tuple_batch_clear(TupleBatch *batch);
extern void tuple_batch_extend(TupleBatch *batch, int count);
extern void tuple_batch_read(TupleBatch *batch, int attribute,
							 const RowIndex *rows, int count, Vector *result);
extern int attribute_distance(TupleDesc descriptor, int attribute);

#endif
