/*
 * source.h
 *	  Rows, a batch at a time, with columns read on demand.
 *
 * A source says only how many rows its next batch has.  The consumer then
 * asks for the columns it needs, of the rows it still cares about.  A join is
 * itself a source and passes such requests on to its stream, so in a chain of
 * joins a column is fetched from the heap page only when, and for the rows
 * for which, something uses it.
 */
#ifndef HASHREL_SOURCE_H
#define HASHREL_SOURCE_H

#include "nodes/execnodes.h"

#include "batch/vector.h"
#include "rules/demand.h"

typedef struct Source Source;
typedef struct RuntimeFilter RuntimeFilter; /* see filter/runtime_filter.h */

/*
 * The stored rows that a column's values are taken from.  For as long as "id"
 * stays the same, so do the values of the row with a given number.
 */
typedef struct Origin
{
	uint64 id;
	uint32 nrows; /* above every number; zero if there is no such origin */
} Origin;

typedef struct SourceOps
{
	/* Move to the next batch and return its size.  Zero is final. */
	int (*next)(Source *source, Demand demand);

	/*
	 * Put a column of rows[i] in element i of "result".  The rows may come in
	 * any order, and repeat.  Values stay valid until the next batch.
	 */
	void (*read)(Source *source, int column, const RowIndex *rows, int count,
				 Vector *result);

	/* The rest are optional. */

	/*
	 * Start over, and let go of any buffer pins.  Plan nodes underneath are
	 * rescanned by their parent.  This is also called when the node ends.
	 */
	void (*reset)(Source *source);

	/*
	 * Rows whose "columns" fail the runtime filter are of no use to the
	 * caller.  Returns whether any might be dropped.  Called only before the
	 * first batch.
	 */
	bool (*push_filter)(Source *source, RuntimeFilter *filter,
						const int *columns, int ncolumns);

	/*
	 * Cut the batch down to the ascending "rows", which become its first
	 * rows, and add new ones.  Returns the new size: "count" if none fit.
	 */
	int (*top_up)(Source *source, const RowIndex *rows, int count);

	/* Present a row to expressions, if there is a better way than read(). */
	TupleTableSlot *(*row_slot)(Source *source, RowIndex row);

	/*
	 * Return a column's origin, and set numbers[i] to the row behind rows[i].
	 */
	Origin (*trace)(Source *source, int column, const RowIndex *rows, int count,
					uint32 *numbers);

	/* How many attributes must be stepped over to reach a column. */
	int (*distance)(Source *source, int column);
} SourceOps;

struct Source
{
	const SourceOps *ops;
};

static inline int
source_next(Source *source, Demand demand)
{
	int count = source->ops->next(source, demand);

	Assert(count >= 0 && count <= BATCH_ROWS);
	return count;
}

/*
 * For a read() that hands its request on to an input, whose rows are
 * map[rows[i]].  Unlike the functions below, it keeps the type asked for.
 */
static inline void
source_pass_read(Source *input, int column, const RowIndex *map,
				 const RowIndex *rows, int count, Vector *result)
{
	RowIndex mapped[BATCH_ROWS];

	Assert(count >= 0 && count <= BATCH_ROWS);
	if (rows == all_rows)
		rows = map;
	else if (map != all_rows)
	{
		for (int i = 0; i < count; i++)
			mapped[i] = map[rows[i]];
		rows = mapped;
	}
	input->ops->read(input, column, rows, count, result);
}

/* Read a column as values of "type", which must be the column's own width. */
static inline void
source_read_typed(Source *source, int column, const RowIndex *rows, int count,
				  VectorType type, Vector *result)
{
	Assert(count >= 0 && count <= BATCH_ROWS);
	result->type = VECTOR_DATUM;
	result->wanted = type;
	source->ops->read(source, column, rows, count, result);
	if (result->type != type)
		vector_narrow(result, count, type);
}

/* Read a column as Datums. */
static inline void
source_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	source_read_typed(source, column, rows, count, VECTOR_DATUM, result);
}

/*
 * Read numerics as a VECTOR_DECIMAL if the source has them so, and else as
 * Datums.
 */
static inline void
source_read_numerics(Source *source, int column, const RowIndex *rows,
					 int count, Vector *result)
{
	result->type = VECTOR_DATUM;
	result->wanted = VECTOR_DECIMAL;
	source->ops->read(source, column, rows, count, result);
}

/* Read a column of the rows map[rows[i]], as Datums. */
static inline void
source_read_mapped(Source *source, int column, const RowIndex *map,
				   const RowIndex *rows, int count, Vector *result)
{
	result->type = result->wanted = VECTOR_DATUM;
	source_pass_read(source, column, map, rows, count, result);
}

static inline void
source_read_columns(Source *source, const int *columns, int ncolumns,
					const RowIndex *rows, int count, Vector *results)
{
	for (int c = 0; c < ncolumns; c++)
		source_read(source, columns[c], rows, count, &results[c]);
}

/* Trace a column of the rows map[rows[i]] of the current batch. */
static inline Origin
source_trace(Source *source, int column, const RowIndex *map,
			 const RowIndex *rows, int count, uint32 *numbers)
{
	RowIndex mapped[BATCH_ROWS];

	if (source->ops->trace == NULL)
		return (Origin){0};
	if (rows == all_rows)
		rows = map;
	else if (map != all_rows)
	{
		for (int i = 0; i < count; i++)
			mapped[i] = map[rows[i]];
		rows = mapped;
	}
	return source->ops->trace(source, column, rows, count, numbers);
}

static inline void
source_reset(Source *source)
{
	if (source->ops->reset != NULL)
		source->ops->reset(source);
}

static inline bool
source_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				   int ncolumns)
{
	return source->ops->push_filter != NULL &&
		   source->ops->push_filter(source, filter, columns, ncolumns);
}

#endif
