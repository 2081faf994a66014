/*
 * any_node.c
 *	  Any plan node as a source, through ExecProcNode().
 *
 * We cannot tell what the node may do when it is asked for a row, so a batch
 * is the one row in its slot, unless all rows are going to be fetched.  Then
 * they are copied into larger batches.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "scan/scan.h"

/* A batch ends once it has this many values, or their copies this size. */
#define MAX_BATCH_VALUES 4096
#define MAX_BATCH_BYTES 32768

typedef struct AnyNodeSource
{
	Source source;
	PlanState *node;
	TupleTableSlot *slot; /* if set, this is the batch */
	bool exhausted;
	bool in_step;

	/* Otherwise the batch is here, row by row.  Allocated on first use. */
	TupleDesc descriptor;
	MemoryContext memory;
	MemoryContext copies;
	int capacity;
	NullableDatum *values;
} AnyNodeSource;

/* Returns the number of bytes copied. */
static Size
copy_row(AnyNodeSource *self, TupleTableSlot *slot, int row)
{
	const int ncolumns = self->descriptor->natts;
	NullableDatum *values = &self->values[row * ncolumns];
	Size bytes = 0;

	slot_getsomeattrs(slot, ncolumns);
	for (int c = 0; c < ncolumns; c++)
	{
		Form_pg_attribute attribute = TupleDescAttr(self->descriptor, c);

		values[c] = (NullableDatum){slot->tts_values[c], slot->tts_isnull[c]};
		if (!attribute->attbyval && !values[c].isnull)
		{
			MemoryContext caller = MemoryContextSwitchTo(self->copies);

			values[c].value =
				datumCopy(values[c].value, false, attribute->attlen);
			bytes += datumGetSize(values[c].value, false, attribute->attlen);
			MemoryContextSwitchTo(caller);
		}
	}
	return bytes;
}

static void
begin_batch(AnyNodeSource *self)
{
	int ncolumns = Max(self->descriptor->natts, 1);

	if (self->memory == NULL)
	{
		self->memory = AllocSetContextCreate(GetMemoryChunkContext(self),
											 "hashrel read-ahead",
											 ALLOCSET_START_SMALL_SIZES);
		self->copies = AllocSetContextCreate(self->memory, "hashrel row copies",
											 ALLOCSET_DEFAULT_SIZES);
		self->capacity = Min(MAX_BATCH_VALUES / ncolumns + 1, BATCH_ROWS);
		self->values = MemoryContextAlloc(
			self->memory, self->capacity * ncolumns * sizeof(NullableDatum));
	}
	MemoryContextReset(self->copies);
}

static int
read_ahead(AnyNodeSource *self)
{
	Size bytes = 0;
	int count = 0;

	do
	{
		TupleTableSlot *slot = ExecProcNode(self->node);

		self->exhausted = TupIsNull(slot);
		if (self->exhausted)
			break;
		if (count == 0)
			begin_batch(self);
		bytes += copy_row(self, slot, count++);
	} while (count < self->capacity && bytes < MAX_BATCH_BYTES);
	return count;
}

static int
any_node_next(Source *source, Demand demand)
{
	AnyNodeSource *self = (AnyNodeSource *) source;
	int count = 0;

	self->slot = NULL;
	if ((demand == DEMAND_NEXT_ROW || self->in_step) && !self->exhausted)
	{
		self->slot = ExecProcNode(self->node);
		self->exhausted = TupIsNull(self->slot);
		count = !self->exhausted;
	}
	else if (!self->exhausted)
		count = read_ahead(self);

	/* An Append may have thousands of these sources, and uses one at a time. */
	if (count == 0 && self->memory != NULL)
	{
		MemoryContextDelete(self->memory);
		self->memory = NULL;
	}
	return count;
}

static void
any_node_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	AnyNodeSource *self = (AnyNodeSource *) source;
	const int ncolumns = self->descriptor->natts;
	bool has_nulls = false;

	Assert(column < ncolumns);
	if (self->slot != NULL)
	{
		Datum value = slot_getattr(self->slot, column + 1, &has_nulls);

		vector_fill(result, count, value, has_nulls);
		return;
	}
	for (int i = 0; i < count; i++)
	{
		NullableDatum copy = self->values[rows[i] * ncolumns + column];

		result->values[i] = copy.value;
		result->isnull[i] = copy.isnull;
		has_nulls |= copy.isnull;
	}
	result->has_nulls = has_nulls;
}

static void
any_node_reset(Source *source)
{
	((AnyNodeSource *) source)->exhausted = false;
}

static const SourceOps any_node_ops = {
	.next = any_node_next, .read = any_node_read, .reset = any_node_reset};

/* With "in_step", the node is never asked for a row ahead of its turn. */
Source *
any_node_source_create(PlanState *node, bool in_step)
{
	AnyNodeSource *self = palloc0(sizeof(AnyNodeSource));

	self->source.ops = &any_node_ops;
	self->node = node;
	self->in_step = in_step;
	self->descriptor = ExecGetResultType(node);
	return &self->source;
}
