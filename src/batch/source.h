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

typedef struct Source Source;
typedef struct RuntimeFilter RuntimeFilter; /* see filter/runtime_filter.h */

typedef struct SourceOps
{
	/* Move to the next batch and return its size.  Zero is final. */
	int (*next)(Source *source);

	/*
	 * Put a column of rows[i] in element i of "result".  The rows may come in
	 * any order, and repeat.  Values stay valid until the next batch.
	 */
	void (*read)(Source *source, int column, const RowIndex *rows, int count,
				 Vector *result);

	/* The rest are optional. */

	/* Start over.  Plan nodes underneath are rescanned by their parent. */
	void (*reset)(Source *source);

	/*
	 * Rows whose "columns" fail the filter are of no use to the caller.
	 * Returns whether any might be dropped.
	 */
	bool (*push_filter)(Source *source, RuntimeFilter *filter,
						const int *columns, int ncolumns);

	/* Present a row to expressions, if there is a better way than read(). */
	TupleTableSlot *(*row_slot)(Source *source, RowIndex row);

	/* How many attributes must be stepped over to reach a column. */
	int (*distance)(Source *source, int column);
} SourceOps;

struct Source
{
	const SourceOps *ops;
};

static inline int
source_next(Source *source)
{
	return source->ops->next(source);
}

static inline void
source_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	source->ops->read(source, column, rows, count, result);
}

/* Read a column of the rows map[rows[i]]. */
static inline void
source_read_mapped(Source *source, int column, const RowIndex *map,
				   const RowIndex *rows, int count, Vector *result)
{
	RowIndex mapped[BATCH_ROWS];

	if (rows == all_rows)
		rows = map;
	else if (map != all_rows)
	{
		for (int i = 0; i < count; i++)
			mapped[i] = map[rows[i]];
		rows = mapped;
	}
	source_read(source, column, rows, count, result);
}

static inline void
source_read_columns(Source *source, const int *columns, int ncolumns,
					const RowIndex *rows, int count, Vector *results)
{
	for (int c = 0; c < ncolumns; c++)
		source_read(source, columns[c], rows, count, &results[c]);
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

/*
 * Makes the source for a plan node.  "drained" promises that all of its rows
 * will be fetched; see executor/demand.c.
 */
typedef Source *(*SourceFactory)(PlanState *node, bool drained);

/* append.c, heap.c and plan.c.  The first two return NULL if they cannot. */
extern Source *append_source_create(AppendState *node, bool drained,
									SourceFactory factory);
extern Source *heap_source_create(SeqScanState *scan, bool drained);
extern Source *plan_source_create(PlanState *node, bool drained);

#endif
