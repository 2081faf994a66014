/*
 * row_identity.c
 *	  A heap scan's ctid, tableoid and whole row as columns of its source.
 *
 * A statement that writes or locks rows carries these through its joins.  This
 * source adds them to those of a heap scan.  Like any column, they are made
 * only for the rows that something asks for.
 *
 * A whole row contains its out-of-line values, which may be huge.  So where
 * whole rows are read, the input's batch is passed on in slices that have few
 * rows with such values.
 */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/sysattr.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "base/types.h"
#include "scan/row_identity.h"

#define MAX_TOASTED_ROWS 4

/* Our columns follow any that a table can have. */
#define WHOLE_ROW_COLUMN MaxHeapAttributeNumber
#define CTID_COLUMN (WHOLE_ROW_COLUMN - SelfItemPointerAttributeNumber)
#define TABLEOID_COLUMN (WHOLE_ROW_COLUMN - TableOidAttributeNumber)

typedef struct RowIdentity
{
	Source source;
	Source *input;
	Relation table;

	/* Our batch is the rows [first, end) of the input's. */
	int first;
	int end;
	int input_rows;

	/* Allocated on first use in a batch, and indexed by its rows. */
	MemoryContext memory;
	ItemPointerData *tids;
	Datum *whole_rows; /* zero until it is made */
} RowIdentity;

static TupleTableSlot *
identity_row_slot(Source *source, RowIndex row)
{
	RowIdentity *self = (RowIdentity *) source;

	Assert(self->first + row < self->end);
	return self->input->ops->row_slot(self->input, self->first + row);
}

static void
forget_values(RowIdentity *self, bool for_good)
{
	if (self->memory != NULL && for_good)
	{
		MemoryContextDelete(self->memory);
		self->memory = NULL;
	}
	else if (self->memory != NULL)
		MemoryContextReset(self->memory);
	self->tids = NULL;
	self->whole_rows = NULL;
}

static int
identity_next(Source *source, Demand demand)
{
	RowIdentity *self = (RowIdentity *) source;

	self->first = 0;
	self->end = self->input_rows = source_next(self->input, demand);
	forget_values(self, self->input_rows == 0);
	return self->end;
}

static int
identity_next_slice(Source *source, Demand demand)
{
	RowIdentity *self = (RowIdentity *) source;
	int ntoasted = 0;

	self->first = self->end;
	if (self->first == self->input_rows)
		identity_next(source, demand);
	else
		forget_values(self, false);

	self->end = self->first;
	while (self->end < self->input_rows && ntoasted < MAX_TOASTED_ROWS)
	{
		TupleTableSlot *slot =
			self->input->ops->row_slot(self->input, self->end++);

		ntoasted +=
			HeapTupleHasExternal(ExecFetchSlotHeapTuple(slot, false, NULL));
	}
	return self->end - self->first;
}

static int
identity_top_up(Source *source, const RowIndex *rows, int count)
{
	RowIdentity *self = (RowIdentity *) source;

	Assert(self->first == 0 && self->whole_rows == NULL);
	self->end = self->input_rows =
		self->input->ops->top_up(self->input, rows, count);
	return self->end;
}

static Datum
tid_of_row(RowIdentity *self, RowIndex row)
{
	if (self->tids == NULL)
		self->tids = palloc(BATCH_ROWS * sizeof(ItemPointerData));
	self->tids[row] = identity_row_slot(&self->source, row)->tts_tid;
	return PointerGetDatum(&self->tids[row]);
}

/* The tuple itself will not do: it may lack columns that were added later. */
static Datum
whole_row(RowIdentity *self, RowIndex row)
{
	TupleDesc descriptor = RelationGetDescr(self->table);
	TupleTableSlot *slot;
	HeapTuple tuple;

	if (self->whole_rows == NULL)
		self->whole_rows = palloc0((self->end - self->first) * sizeof(Datum));
	if (self->whole_rows[row] != 0)
		return self->whole_rows[row];

	slot = identity_row_slot(&self->source, row);
	slot_getallattrs(slot);
	tuple = toast_build_flattened_tuple(descriptor, slot->tts_values,
										slot->tts_isnull);
	Assert(HeapTupleHeaderGetTypeId(tuple->t_data) ==
		   self->table->rd_rel->reltype);
	return self->whole_rows[row] = PointerGetDatum(tuple->t_data);
}

static void
identity_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	RowIdentity *self = (RowIdentity *) source;
	bool is_tid = column == CTID_COLUMN;
	MemoryContext caller;

	if (column < WHOLE_ROW_COLUMN)
	{
		source_pass_read(self->input, column, all_rows + self->first, rows,
						 count, result);
		return;
	}
	if (column == TABLEOID_COLUMN)
	{
		vector_fill(result, count,
					ObjectIdGetDatum(RelationGetRelid(self->table)), false);
		return;
	}

	Assert(is_tid || column == WHOLE_ROW_COLUMN);
	if (self->memory == NULL)
		self->memory = AllocSetContextCreate(GetMemoryChunkContext(self),
											 "hashrel row identity",
											 ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(self->memory);
	vector_clear_nulls(result, count);
	for (int i = 0; i < count; i++)
		result->values[i] =
			is_tid ? tid_of_row(self, rows[i]) : whole_row(self, rows[i]);
	MemoryContextSwitchTo(caller);
}

static void
identity_reset(Source *source)
{
	RowIdentity *self = (RowIdentity *) source;

	forget_values(self, true);
	self->first = self->end = self->input_rows = 0;
	source_reset(self->input);
}

static bool
identity_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
					 int ncolumns)
{
	return source_push_filter(((RowIdentity *) source)->input, filter, columns,
							  ncolumns);
}

static int
identity_distance(Source *source, int column)
{
	Source *input = ((RowIdentity *) source)->input;

	if (column >= WHOLE_ROW_COLUMN)
		return 0;
	return input->ops->distance(input, column);
}

static const SourceOps without_whole_row_ops = {.next = identity_next,
												.read = identity_read,
												.reset = identity_reset,
												.push_filter =
													identity_push_filter,
												.top_up = identity_top_up,
												.row_slot = identity_row_slot,
												.distance = identity_distance};

static const SourceOps with_whole_row_ops = {.next = identity_next_slice,
											 .read = identity_read,
											 .reset = identity_reset,
											 .push_filter =
												 identity_push_filter,
											 .row_slot = identity_row_slot,
											 .distance = identity_distance};

/*
 * Returns "heap" itself if *targetlist, the node's, has no ctid, tableoid or
 * whole row.  Otherwise *targetlist is replaced by a copy in which those have
 * our column numbers.
 */
Source *
row_identity_source_create(ScanState *node, Source *heap, List **targetlist)
{
	const SourceOps *ops = NULL;
	RowIdentity *self;

	for (int c = 0; c < list_length(*targetlist); c++)
	{
		Var *var = (Var *) strip_relabel(
			list_nth_node(TargetEntry, *targetlist, c)->expr);

		if (!IsA(var, Var) || var->varattno > 0)
			continue;
		if (ops == NULL)
		{
			*targetlist = copyObject(*targetlist);
			ops = &without_whole_row_ops;
		}
		if (var->varattno == InvalidAttrNumber)
			ops = &with_whole_row_ops;
		var = (Var *) strip_relabel(
			list_nth_node(TargetEntry, *targetlist, c)->expr);
		var->varattno = (AttrNumber) (WHOLE_ROW_COLUMN - var->varattno + 1);
	}
	if (ops == NULL)
		return heap;

	self = palloc0(sizeof(RowIdentity));
	self->source.ops = ops;
	self->input = heap;
	self->table = node->ss_currentRelation;
	return &self->source;
}
