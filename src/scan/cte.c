/*
 * cte.c
 *	  A CteScan as a source.
 *
 * Rows that the CTE has already stored can be read ahead at any time.  Further
 * ones come from core's node, which runs the CTE and stores them for the other
 * scans.  Either way they are collected whole, and taken apart on demand.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "utils/memutils.h"

#include "batch/row_loader.h"
#include "pg/executor_state.h"
#include "rules/effects.h"
#include "scan/deform.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

/* With fewer rows, setting up a batch costs more than it saves. */
#define MIN_EXPECTED_ROWS 200

/* A batch ends with the tuple that takes it past this size. */
#define MAX_BATCH_BYTES 32768

typedef struct CteSource
{
	Source source;
	CteScanState *node;
	bool exhausted;

	MemoryContext copies; /* NULL until the first batch */
	TupleBatch *tuples;
	MinimalTuple *rows;

	bool has_long_row; /* too long for "tuples", whose offsets have 16 bits */
} CteSource;

static void
allocate_batch(CteSource *self)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(self));
	const Plan *plan = self->node->ss.ps.plan;
	TupleDesc columns = self->node->ss.ss_ScanTupleSlot->tts_tupleDescriptor;

	self->copies = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel CTE rows", ALLOCSET_DEFAULT_SIZES);
	self->tuples = tuple_batch_create(
		columns,
		expression_columns(list_make2(plan->targetlist, plan->qual), 0,
						   columns->natts),
		BATCH_ROWS);
	self->rows = palloc(self->tuples->capacity * sizeof(MinimalTuple));
	MemoryContextSwitchTo(caller);
}

/*
 * Put the next row in the scan slot.  "may_run" allows running the CTE for it.
 */
static bool
fetch_row(CteSource *self, bool may_run)
{
	if (self->exhausted || cte_scan_fetch_stored(self->node))
		return !self->exhausted;
	if (may_run)
		self->exhausted = !cte_scan_fetch(self->node);
	return may_run && !self->exhausted;
}

static int
cte_next(Source *source, Demand demand)
{
	CteSource *self = (CteSource *) source;
	TupleTableSlot *slot = self->node->ss.ss_ScanTupleSlot;
	Size bytes = 0;
	int count = 0;

	if (self->copies == NULL)
		allocate_batch(self);
	ExecClearTuple(slot);
	self->has_long_row = false;
	MemoryContextReset(self->copies);
	tuple_batch_clear(self->tuples);
	while (count < self->tuples->capacity && bytes < MAX_BATCH_BYTES &&
		   fetch_row(self, count == 0 || demand == DEMAND_ALL_ROWS))
	{
		MemoryContext caller = MemoryContextSwitchTo(self->copies);
		MinimalTuple row = ExecCopySlotMinimalTuple(slot);

		MemoryContextSwitchTo(caller);
		self->has_long_row = row->t_len > MAX_BATCH_BYTES;
		self->rows[count] = row;
		self->tuples->tuples[count++] =
			(HeapTupleHeader) ((char *) row - MINIMAL_TUPLE_OFFSET);
		bytes += row->t_len;
	}
	tuple_batch_extend(self->tuples, count);
	return count;
}

static TupleTableSlot *
cte_row_slot(Source *source, RowIndex row)
{
	CteSource *self = (CteSource *) source;

	return ExecStoreMinimalTuple(self->rows[row],
								 self->node->ss.ss_ScanTupleSlot, false);
}

static void
cte_read(Source *source, int column, const RowIndex *rows, int count,
		 Vector *result)
{
	CteSource *self = (CteSource *) source;

	if (!self->has_long_row)
	{
		tuple_batch_read(self->tuples, column, rows, count, result);
		return;
	}
	result->has_nulls = true;
	for (int i = 0; i < count; i++)
		result->values[i] = slot_getattr(cte_row_slot(source, rows[i]),
										 column + 1, &result->isnull[i]);
}

static void
cte_reset(Source *source)
{
	((CteSource *) source)->exhausted = false;
}

static const SourceOps cte_ops = {.next = cte_next,
								  .read = cte_read,
								  .reset = cte_reset,
								  .row_slot = cte_row_slot};

/* Is this a CteScan for which any_node.c would be slower? */
bool
cte_source_suits(const PlanState *node)
{
	/* A recheck may give the scan one row, in another slot. */
	return IsA(node, CteScanState) && node->state->es_epq_active == NULL &&
		   ((const CteScanState *) node)->cteplanstate->plan->plan_rows >=
			   MIN_EXPECTED_ROWS &&
		   outputs_suit_batches(node->plan->targetlist) &&
		   outputs_suit_batches(node->plan->qual);
}

/*
 * The node must pass cte_source_suits().  From now on only the result may call
 * it.
 */
Source *
cte_source_create(CteScanState *node)
{
	CteSource *self = palloc0(sizeof(CteSource));
	const Plan *plan = node->ss.ps.plan;
	Source *rows;

	self->source.ops = &cte_ops;
	self->node = node;
	rows = stand_in_create(&node->ss.ps, &self->source, plan->qual, true);
	scan_skip_conditions(&node->ss);
	scan_skip_projection(&node->ss);
	return stand_in_bypass(rows, plan->targetlist);
}
