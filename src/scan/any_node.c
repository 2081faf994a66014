/*
 * any_node.c
 *	  Any plan node as a source, through ExecProcNode().
 *
 * Usually a batch is the one row in the node's slot.  If the node will be
 * drained anyway, rows are copied into larger batches so that their probes
 * overlap.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "batch/source.h"

/* A batch ends once its copied values take this much. */
#define MAX_BATCH_BYTES 16384

typedef struct PlanSource
{
	Source source;
	PlanState *node;
	TupleTableSlot *slot; /* one row at a time */

	/* reading ahead */
	TupleDesc descriptor;
	Vector *columns;
	MemoryContext copies;
	int batch_rows;
	bool exhausted;
} PlanSource;

static int
single_next(Source *source)
{
	PlanSource *plan = (PlanSource *) source;

	plan->slot = ExecProcNode(plan->node);
	return TupIsNull(plan->slot) ? 0 : 1;
}

static void
single_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	bool isnull;
	Datum value =
		slot_getattr(((PlanSource *) source)->slot, column + 1, &isnull);

	vector_fill(result, count, value, isnull);
}

/* Returns the number of bytes copied. */
static Size
copy_row(PlanSource *plan, TupleTableSlot *slot, int row)
{
	Size bytes = 0;

	slot_getsomeattrs(slot, plan->descriptor->natts);
	for (int c = 0; c < plan->descriptor->natts; c++)
	{
		Form_pg_attribute attribute = TupleDescAttr(plan->descriptor, c);
		Datum value = slot->tts_values[c];

		if (!attribute->attbyval && !slot->tts_isnull[c])
		{
			MemoryContext caller = MemoryContextSwitchTo(plan->copies);

			value = datumCopy(value, false, attribute->attlen);
			bytes += datumGetSize(value, false, attribute->attlen);
			MemoryContextSwitchTo(caller);
		}
		plan->columns[c].values[row] = value;
		plan->columns[c].isnull[row] = slot->tts_isnull[c];
	}
	return bytes;
}

static int
ahead_next(Source *source)
{
	PlanSource *plan = (PlanSource *) source;
	Size bytes = 0;
	int count = 0;

	MemoryContextReset(plan->copies);
	while (count < plan->batch_rows && bytes < MAX_BATCH_BYTES &&
		   !plan->exhausted)
	{
		TupleTableSlot *slot = ExecProcNode(plan->node);

		if (TupIsNull(slot))
			plan->exhausted = true;
		else
			bytes += copy_row(plan, slot, count++);
	}

	/* Start small: a join may want only to know whether there is a row. */
	plan->batch_rows = Min(plan->batch_rows * 4, BATCH_ROWS);
	return count;
}

static void
ahead_read(Source *source, int column, const RowIndex *rows, int count,
		   Vector *result)
{
	const Vector *copied = &((PlanSource *) source)->columns[column];
	bool has_nulls = false;

	for (int i = 0; i < count; i++)
	{
		result->values[i] = copied->values[rows[i]];
		result->isnull[i] = copied->isnull[rows[i]];
		has_nulls |= copied->isnull[rows[i]];
	}
	result->has_nulls = has_nulls;
}

static void
ahead_reset(Source *source)
{
	PlanSource *plan = (PlanSource *) source;

	plan->batch_rows = 1;
	plan->exhausted = false;
}

static const SourceOps single_ops = {.next = single_next, .read = single_read};
static const SourceOps ahead_ops = {
	.next = ahead_next, .read = ahead_read, .reset = ahead_reset};

Source *
plan_source_create(PlanState *node, bool drained)
{
	PlanSource *plan = palloc0(sizeof(PlanSource));

	plan->source.ops = drained ? &ahead_ops : &single_ops;
	plan->node = node;
	if (drained)
	{
		plan->descriptor = ExecGetResultType(node);
		plan->columns = palloc(plan->descriptor->natts * sizeof(Vector));
		plan->copies = AllocSetContextCreate(
			CurrentMemoryContext, "hashrel read-ahead", ALLOCSET_DEFAULT_SIZES);
		ahead_reset(&plan->source);
	}
	return &plan->source;
}
