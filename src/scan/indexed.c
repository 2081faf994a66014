/*
 * indexed.c
 *	  An index scan or a bitmap scan of a heap table as a source.
 *
 * Core runs the scan and tests its conditions.  But its projection would take
 * every row apart, though a join may want most columns of only a few.  So we
 * switch the projection off, and collect the tuples as they are.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "executor/executor.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/executor_state.h"
#include "scan/heap_batch.h"
#include "scan/scan.h"

/* With fewer rows, setting up a batch costs more than it saves. */
#define MIN_EXPECTED_ROWS 500

/* A wider tuple takes longer to copy than to take apart. */
#define MAX_TUPLE_BYTES 400

/* The copies of a batch should stay in the processor's nearest cache. */
#define INDEXED_BATCH_ROWS 256

typedef struct IndexedSource
{
	Source source;
	ScanState *node;
	bool exhausted;
	TupleTableSlot *slot; /* if set, this is the batch */
	MemoryContext memory; /* NULL unless "batch" is allocated */
	HeapBatch *batch;
} IndexedSource;

/* The attribute behind one of our columns, counting from zero. */
static int
attribute_of(const IndexedSource *self, int column)
{
	List *targetlist = self->node->ps.plan->targetlist;
	Expr *output = list_nth_node(TargetEntry, targetlist, column)->expr;

	return castNode(Var, output)->varattno - 1;
}

static void
allocate_batch(IndexedSource *self)
{
	Bitmapset *attributes = NULL;
	MemoryContext caller;

	self->memory =
		AllocSetContextCreate(GetMemoryChunkContext(self),
							  "hashrel indexed scan", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(self->memory);
	for (int c = 0; c < list_length(self->node->ps.plan->targetlist); c++)
		attributes = bms_add_member(attributes, attribute_of(self, c));
	self->batch =
		heap_batch_create(RelationGetDescr(self->node->ss_currentRelation),
						  attributes, INDEXED_BATCH_ROWS, PINS_NONE);
	MemoryContextSwitchTo(caller);
}

/* Returns NULL at the end. */
static inline TupleTableSlot *
next_row(IndexedSource *self)
{
	TupleTableSlot *slot =
		self->exhausted ? NULL : ExecProcNode(&self->node->ps);

	self->exhausted = TupIsNull(slot);
	Assert(self->exhausted || slot == self->node->ss_ScanTupleSlot);
	return self->exhausted ? NULL : slot;
}

static int
indexed_next(Source *source, Demand demand)
{
	IndexedSource *self = (IndexedSource *) source;
	TupleTableSlot *slot = next_row(self);

	/* An Append may have thousands of these sources, and uses one at a time. */
	if (slot == NULL && self->memory != NULL)
	{
		MemoryContextDelete(self->memory);
		self->memory = NULL;
	}
	self->slot = slot;
	if (slot == NULL || demand == DEMAND_NEXT_ROW)
		return slot != NULL;

	self->slot = NULL;
	if (self->memory == NULL)
		allocate_batch(self);
	heap_batch_clear(self->batch);
	do
		heap_batch_add_copy(self->batch,
							ExecFetchSlotHeapTuple(slot, false, NULL));
	while (heap_batch_has_room(self->batch) && (slot = next_row(self)) != NULL);
	return self->batch->tuples->count;
}

static void
indexed_read(Source *source, int column, const RowIndex *rows, int count,
			 Vector *result)
{
	IndexedSource *self = (IndexedSource *) source;
	int attribute = attribute_of(self, column);

	if (self->slot != NULL)
	{
		bool isnull;
		Datum value = slot_getattr(self->slot, attribute + 1, &isnull);

		vector_fill(result, count, value, isnull);
	}
	else
		tuple_batch_read(self->batch->tuples, attribute, rows, count, result);
}

static void
indexed_reset(Source *source)
{
	((IndexedSource *) source)->exhausted = false;
}

static const SourceOps indexed_ops = {
	.next = indexed_next, .read = indexed_read, .reset = indexed_reset};

/*
 * Is this an index or bitmap scan of a heap table that returns plain columns,
 * and for which any_node.c would be slower?
 */
bool
indexed_source_suits(const PlanState *node)
{
	Relation table;
	ListCell *cell;

	/* A recheck returns rows in other slots; an empty list may fetch none. */
	if ((!IsA(node, IndexScanState) && !IsA(node, BitmapHeapScanState)) ||
		node->state->es_epq_active != NULL || node->plan->targetlist == NIL ||
		node->plan->plan_rows < MIN_EXPECTED_ROWS)
		return false;
	foreach(cell, node->plan->targetlist)
	{
		const Var *var = (Var *) lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(var, Var) || var->varattno < 1)
			return false;
	}
	table = ((const ScanState *) node)->ss_currentRelation;
	return table->rd_tableam == GetHeapamTableAmRoutine() &&
		   (double) table->rd_rel->relpages * BLCKSZ <=
			   (double) table->rd_rel->reltuples * MAX_TUPLE_BYTES;
}

/*
 * The node must pass indexed_source_suits().  Its projection is switched off,
 * so from now on only the result may call it.
 */
Source *
indexed_source_create(ScanState *node)
{
	IndexedSource *self = palloc0(sizeof(IndexedSource));

	self->source.ops = &indexed_ops;
	self->node = node;
	scan_skip_projection(node);
	return &self->source;
}
