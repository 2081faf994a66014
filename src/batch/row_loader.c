/*
 * row_loader.c
 *	  Presenting the rows of a batch, one by one, in a virtual slot.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "batch/row_loader.h"

static bool
collect_attributes(Node *node, void *found)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_walker(node, collect_attributes, found);
	*(List **) found = lappend_int(*(List **) found, ((Var *) node)->varattno);
	return false;
}

/*
 * The columns of a scan tuple that an expression uses, among "count"
 * columns from "first" on, and counting from there.
 */
Bitmapset *
expression_columns(const void *expression, int first, int count)
{
	List *attributes = NIL;
	Bitmapset *columns = NULL;
	ListCell *cell;

	collect_attributes(unconstify(void *, expression), &attributes);
	foreach(cell, attributes)
	{
		int column = lfirst_int(cell) - 1 - first;

		if (column >= 0 && column < count)
			columns = bms_add_member(columns, column);
	}
	return columns;
}

static RowLoader *
allocate_loader(TupleTableSlot *slot, int ncolumns)
{
	RowLoader *loader =
		palloc0(offsetof(RowLoader, columns) + ncolumns * sizeof(LoadedColumn));

	loader->slot = slot;
	loader->ncolumns = ncolumns;
	return loader;
}

/* Load source column columns[c] into column c of the slot. */
RowLoader *
row_loader_create(TupleTableSlot *slot, const int *columns, int ncolumns)
{
	RowLoader *loader = allocate_loader(slot, ncolumns);

	for (int c = 0; c < ncolumns; c++)
	{
		loader->columns[c].source_column = columns[c];
		loader->columns[c].slot_column = c;
	}
	return loader;
}

/* Load each source column c in "columns" into the slot's column first + c. */
RowLoader *
row_loader_for_columns(TupleTableSlot *slot, const Bitmapset *columns,
					   int first)
{
	RowLoader *loader = allocate_loader(slot, bms_num_members(columns));
	int column = -1;

	for (int c = 0; c < loader->ncolumns; c++)
	{
		column = bms_next_member(columns, column);
		loader->columns[c].source_column = column;
		loader->columns[c].slot_column = first + column;
	}
	return loader;
}

/* Load what an expression needs of the slot's "count" columns. */
RowLoader *
row_loader_for_expression(TupleTableSlot *slot, const void *expression,
						  int first, int count)
{
	return row_loader_for_columns(
		slot, expression_columns(expression, first, count), first);
}

/* A whole vector for each column would be megabytes for a wide, small table. */
static void
make_room(RowLoader *loader, int count)
{
	Size nvalues;

	if (loader->values != NULL)
		pfree(loader->values);

	/* An odd multiple of a cache line keeps the columns in different sets. */
	loader->capacity = pg_nextpower2_32(Max(count, 16)) + 8;
	nvalues = (Size) loader->capacity * loader->ncolumns;
	loader->values =
		MemoryContextAlloc(GetMemoryChunkContext(loader),
						   nvalues * (sizeof(Datum) + sizeof(bool)));
	loader->isnull = (bool *) (loader->values + nvalues);
}

/* Read "rows" of the source's batch, for row_loader_store(). */
void
row_loader_read(RowLoader *loader, Source *source, const RowIndex *rows,
				int count)
{
	Vector vector;

	if (count > loader->capacity)
		make_room(loader, count);
	for (int c = 0; c < loader->ncolumns && count > 0; c++)
	{
		source_read(source, loader->columns[c].source_column, rows, count,
					&vector);
		memcpy(&loader->values[c * loader->capacity], vector.values,
			   count * sizeof(Datum));
		memcpy(&loader->isnull[c * loader->capacity], vector.isnull, count);
	}
}

/* Fill the slot with one row of the source's batch. */
void
row_loader_load(const RowLoader *loader, Source *source, RowIndex row)
{
	Vector vector;

	for (int c = 0; c < loader->ncolumns; c++)
	{
		LoadedColumn column = loader->columns[c];

		source_read(source, column.source_column, &row, 1, &vector);
		loader->slot->tts_values[column.slot_column] = vector.values[0];
		loader->slot->tts_isnull[column.slot_column] = vector.isnull[0];
	}
}
