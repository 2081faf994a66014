/*
 * node.c
 *	  A node's life cycle, and handing its rows to core one by one.
 *
 * node.h describes the division of work between this file and a NodeType.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/expandeddatum.h"

#include "executor/parallel.h"
#include "expr/calls/quick_call.h"
#include "plan/registry.h"
#include "rules/demand.h"
#include "scan/lookahead.h"
#include "scan/stand_in.h"

#define WARM_UP_BYTES ((Size) 2 * 1024 * 1024)

static const NodeType *types[NODE_NOT_OURS + 1];

/*
 * If the target list does nothing but pick from the source's columns, return
 * which, counting from zero.  Else return NULL.
 */
static int *
picked_columns(const BatchNode *node)
{
	List *targetlist = node->css.ss.ps.plan->targetlist;
	int *columns = palloc(list_length(targetlist) * sizeof(int));

	for (int c = 0; c < list_length(targetlist); c++)
	{
		Var *var = (Var *) list_nth_node(TargetEntry, targetlist, c)->expr;

		if (!IsA(var, Var) || var->varattno > node->ncolumns)
			return NULL;
		Assert(var->varattno > 0);
		columns[c] = var->varattno - 1;
	}
	return columns;
}

/*
 * Set up the handing of rows to core.  This waits for the first fetch, since a
 * node in its parent's pipeline never needs it.
 */
static void
prepare_output(BatchNode *node)
{
	ScanState *scan = &node->css.ss;
	List *used = list_make1(scan->ps.plan->targetlist);
	int *columns = picked_columns(node);
	ListCell *cell;

	foreach(cell, node->placeholders)
		used = lappend(used, ((ExprState *) lfirst(cell))->expr);
	node->demand =
		node->leader_wants_all
			? DEMAND_ALL_ROWS
			: demand_on_node(scan->ps.state, scan->ps.plan->plan_node_id);
	node->projects = columns == NULL;
	if (node->projects)
		speed_up_calls(&scan->ps.ps_ProjInfo->pi_state);
	if (node->projects)
		node->loader = row_loader_for_expression(scan->ss_ScanTupleSlot, used,
												 0, node->ncolumns);
	else
		node->loader = row_loader_create(
			scan->ps.ps_ResultTupleSlot, columns,
			node->tuples != NULL ? 0 : list_length(scan->ps.plan->targetlist));
}

static pg_noinline bool
fetch_batch(BatchNode *node)
{
	MemoryContext caller =
		MemoryContextSwitchTo(node->css.ss.ps.state->es_query_cxt);

	if (node->loader == NULL)
		prepare_output(node);
	node->next_row = 0;
	node->nrows = source_next(node->rows, node->demand);
	if (node->nrows > 0)
		row_loader_read(node->loader, node->rows, all_rows, node->nrows);
	MemoryContextSwitchTo(caller);
	return node->nrows > 0;
}

/* Placeholders are computed last, from columns that may be null-extended. */
static pg_noinline TupleTableSlot *
project_row(BatchNode *node)
{
	ExprContext *context = node->css.ss.ps.ps_ExprContext;
	TupleTableSlot *slot = row_loader_store(node->loader, node->next_row++);
	int column = node->ncolumns;
	ListCell *cell;

	ResetExprContext(context);
	context->ecxt_scantuple = slot;
	foreach(cell, node->placeholders)
	{
		Datum value = ExecEvalExprSwitchContext(lfirst(cell), context,
												&slot->tts_isnull[column]);

		/* The projection may use the value more than once. */
		slot->tts_values[column] = MakeExpandedObjectReadOnly(
			value, slot->tts_isnull[column],
			TupleDescAttr(slot->tts_tupleDescriptor, column)->attlen);
		column++;
	}
	return ExecProject(node->css.ss.ps.ps_ProjInfo);
}

static TupleTableSlot *
node_exec(CustomScanState *css)
{
	BatchNode *node = (BatchNode *) css;
	TupleTableSlot *slot = css->ss.ps.ps_ResultTupleSlot;

	CHECK_FOR_INTERRUPTS();
	if (unlikely(node->next_row == node->nrows) && !fetch_batch(node))
		return NULL;
	lookahead_step();
	if (node->projects)
		return project_row(node);

	/* Unless the parent has done something to the slot, just overwrite it. */
	if (unlikely(slot->tts_flags & (TTS_FLAG_EMPTY | TTS_FLAG_SHOULDFREE)))
		ExecStoreVirtualTuple(ExecClearTuple(slot));
	return row_loader_store(node->loader, node->next_row++);
}

/* As core's scan does where it has nothing to project. */
static TupleTableSlot *
pass_tuple(PlanState *ps)
{
	BatchNode *node = (BatchNode *) ps;
	TupleTableSlot *scanned;

	CHECK_FOR_INTERRUPTS();
	if (unlikely(node->next_row == node->nrows) && !fetch_batch(node))
		return ExecClearTuple(ps->ps_ResultTupleSlot);
	lookahead_step();
	scanned = stand_in_row_slot(node->tuples, node->next_row++);
	return ExecStoreHeapTuple(ExecFetchSlotHeapTuple(scanned, false, NULL),
							  ps->ps_ResultTupleSlot, false);
}

static void
init_children(BatchNode *node, EState *estate, int eflags)
{
	PlanState *ps = &node->css.ss.ps;
	ListCell *cell;

	node->children = plan_children(ps->plan);
	foreach(cell, node->children)
	{
		/*
		 * A child that is read in full first need not support rewinds: a
		 * rescan reuses what we made of its rows.
		 */
		bool is_read_first =
			plan_reading(ps->plan, foreach_current_index(cell)) == READS_FIRST;

		lfirst(cell) =
			ExecInitNode(lfirst(cell), estate,
						 is_read_first ? eflags & ~EXEC_FLAG_REWIND : eflags);
	}
	if (ps->plan->lefttree == NULL)
		node->css.custom_ps = node->children;
	else
		ps->lefttree = linitial(node->children);
	if (ps->plan->righttree != NULL)
		ps->righttree = lsecond(node->children);
}

/*
 * Our batches take a few hundred kilobytes.  glibc gives that much back to the
 * kernel when a query ends and faults it in again for the next, which takes
 * several times as long as a small join.  It stops doing so once it has seen a
 * larger block freed, as it does after any sizable sort, so show it one.
 */
static void
warm_up_allocator(void)
{
	static bool done;

	if (!done)
		pfree(palloc(WARM_UP_BYTES));
	done = true;
}

static void
node_begin(CustomScanState *css, EState *estate, int eflags)
{
	BatchNode *node = (BatchNode *) css;
	PlanState *ps = &css->ss.ps;
	NodeRows made;

	Assert(!(eflags & (EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK)));
	warm_up_allocator();
	node->may_rewind = (eflags & EXEC_FLAG_REWIND) != 0;
	init_children(node, estate, eflags);
	ExecStoreAllNullTuple(css->ss.ss_ScanTupleSlot);
	made = node->type->begin(node);

	Assert(ps->plan->qual == NIL || ps->plan->qual == made.conditions);
	if (ps->plan->qual == NIL)
		ps->qual = ExecInitQual(made.conditions, ps);
	node->ncolumns = made.ncolumns;
	node->rows = stand_in_create(ps, made.source, made.conditions, false);
	node->placeholders = ExecInitExprList(made.placeholders, ps);

	/* Core leaves out a projection that only copies the scan tuple. */
	if (ps->ps_ProjInfo == NULL && node->placeholders != NIL)
		ExecAssignProjectionInfo(ps,
								 css->ss.ss_ScanTupleSlot->tts_tupleDescriptor);

	/* ExecCustomScan() would add a call for each row and nothing else. */
	ps->ExecProcNode = (ExecProcNodeMtd) node_exec;
	if (made.are_tuples)
	{
		node->tuples = made.source;
		ExecInitResultSlot(ps, &TTSOpsHeapTuple);
		ps->ExecProcNode = pass_tuple;
	}
}

static void
node_rescan(CustomScanState *css)
{
	BatchNode *node = (BatchNode *) css;
	ListCell *cell;

	/* Core does this only for a node's lefttree and righttree. */
	foreach(cell, css->custom_ps)
		if (css->ss.ps.chgParam != NULL)
			UpdateChangedParamSet(lfirst(cell), css->ss.ps.chgParam);
	node->next_row = node->nrows = 0;
	source_reset(node->rows);
	node->type->rescan(node);
}

static void
node_end(CustomScanState *css)
{
	BatchNode *node = (BatchNode *) css;
	Counts counts = {0};
	ListCell *cell;

	if (node->type->discard != NULL)
		node->type->discard(node);
	if (node->type->count != NULL)
		node->type->count(node, &counts);
	counters_add(&counts, node->loader != NULL);
	foreach(cell, node->child_sources)
		source_reset(lfirst(cell));
	foreach(cell, node->children)
		ExecEndNode(lfirst(cell));
}

static void
node_explain(CustomScanState *css, List *ancestors, struct ExplainState *es)
{
	BatchNode *node = (BatchNode *) css;

	if (node->type->explain != NULL)
		node->type->explain(node, ancestors, es);
	explain_pages(node->pages, es);
}

static const CustomExecMethods exec_methods = {
	.CustomName = "hashrel",
	.BeginCustomScan = node_begin,
	.ExecCustomScan = node_exec,
	.EndCustomScan = node_end,
	.ReScanCustomScan = node_rescan,
	.EstimateDSMCustomScan = parallel_estimate,
	.InitializeDSMCustomScan = parallel_initialize,
	.ReInitializeDSMCustomScan = parallel_reinitialize,
	.InitializeWorkerCustomScan = parallel_attach_worker,
	.ShutdownCustomScan = parallel_shutdown,
	.ExplainCustomScan = node_explain};

static Node *
create_state(CustomScan *plan)
{
	const NodeType *type = plan_node_type(&plan->scan.plan);
	BatchNode *node =
		(BatchNode *) newNode(type->state_size, T_CustomScanState);

	Assert(type->stats_size <= MAX_NODE_STATS_BYTES);
	node->css.methods = &exec_methods;
	node->type = type;
	node->stats = palloc0(type->stats_size);
	return (Node *) node;
}

/* Call this once for each type, when the library is loaded. */
void
node_type_register(const NodeType *type)
{
	types[type->kind] = type;
	registry_add(type->kind, create_state);
}

/* Returns NULL for a node that does not work in batches. */
const NodeType *
plan_node_type(const Plan *plan)
{
	return types[plan_kind(plan)];
}
