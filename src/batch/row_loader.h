/*
 * row_loader.h
 *	  Presenting the rows of a batch, one by one, in a virtual slot.
 */
#ifndef HASHREL_ROW_LOADER_H
#define HASHREL_ROW_LOADER_H

#include "batch/source.h"

typedef struct LoadedColumn
{
	int source_column;
	int slot_column;

} LoadedColumn;

typedef struct RowLoader
{
	TupleTableSlot *slot;
	/* The rows that were read, a column after the other. */
	int capacity; /* of each column */
	Datum *values;
	bool *isnull;

	int ncolumns;
	LoadedColumn columns[FLEXIBLE_ARRAY_MEMBER];
} RowLoader;

extern Bitmapset *expression_columns(const void *expression, int first,
									 int count);
extern RowLoader *row_loader_create(TupleTableSlot *slot, const int *columns,
									int ncolumns);
extern RowLoader *row_loader_for_columns(TupleTableSlot *slot,
										 const Bitmapset *columns, int first);
extern RowLoader *row_loader_for_expression(TupleTableSlot *slot,
											const void *expression, int first,
											int count);
extern void row_loader_load(const RowLoader *loader, Source *source,
							RowIndex row);
extern void row_loader_read(RowLoader *loader, Source *source,
							const RowIndex *rows, int count);

/* Fill the slot with the i'th of the rows that were read. */
static inline TupleTableSlot *
row_loader_store(const RowLoader *loader, int i)
{
	TupleTableSlot *slot = loader->slot;
	Datum *values = slot->tts_values;
	bool *isnull = slot->tts_isnull;
	const int capacity = loader->capacity;
	const int ncolumns = loader->ncolumns;

	Assert(i < capacity || ncolumns == 0);
	for (int c = 0; c < ncolumns; c++, i += capacity)
	{
		int position = loader->columns[c].slot_column;

		values[position] = loader->values[i];
		isnull[position] = loader->isnull[i];
	}
	return slot;
}

#endif
