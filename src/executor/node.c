/*
 * node.c
 *	  The node's life cycle, and handing its rows to a parent one by one.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"

#include "base/infallible.h"
#include "executor/demand.h"
#include "executor/node.h"
#include "executor/state.h"
#include "join/nulls/partial_match.h"
#include "scan/lookahead.h"
#include "scan/stand_in.h"

/* We may never call the function, but a user who may not must be refused. */
static void
check_execute_permission(Oid opno)
{
	Oid function = get_opcode(opno);
	AclResult result = object_aclcheck(ProcedureRelationId, function,
									   GetUserId(), ACL_EXECUTE);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, OBJECT_FUNCTION, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

static void
prepare_output(HashrelState *state)
{
	ScanState *node = &state->node.ss;
	Plan *plan = node->ps.plan;
	int *columns = plain_columns(plan->targetlist, count_child_columns(state));
	bool drained = state->drained_in_leader || node_is_drained(&node->ps);

	state->output = pipeline_create(
		state, NULL, FUSED_CALLED_BY_CORE | (drained ? FUSED_DRAINED : 0));
	state->projects = columns == NULL;
	if (state->projects)
		state->loader = row_loader_for_expression(
			node->ss_ScanTupleSlot,
			list_make2(plan->targetlist, state->desc->placeholders), 0,
			count_child_columns(state));
	else
		state->loader = row_loader_create(node->ps.ps_ResultTupleSlot, columns,
										  list_length(plan->targetlist));
}

static pg_noinline bool
fetch_batch(HashrelState *state)
{
	MemoryContext caller =
		MemoryContextSwitchTo(state->node.ss.ps.state->es_query_cxt);

	if (state->output == NULL)
		prepare_output(state);
	state->next_row = 0;
	state->nrows = source_next(state->output);
	if (state->nrows > 0)
		row_loader_read(state->loader, state->output, all_rows, state->nrows);
	MemoryContextSwitchTo(caller);
	return state->nrows > 0;
}

/* Placeholders are computed last, from columns that may be null-extended. */
static pg_noinline TupleTableSlot *
project_row(HashrelState *state)
{
	PlanState *node = &state->node.ss.ps;
	ExprContext *context = node->ps_ExprContext;
	TupleTableSlot *slot = row_loader_store(state->loader, state->next_row++);
	int column = count_child_columns(state);
	ListCell *cell;

	ResetExprContext(context);
	context->ecxt_scantuple = slot;
	foreach(cell, state->placeholders)
	{
		ExprState *placeholder = lfirst(cell);
		Datum value = ExecEvalExprSwitchContext(placeholder, context,
												&slot->tts_isnull[column]);

		/* It may be used more than once. */
		slot->tts_values[column] = MakeExpandedObjectReadOnly(
			value, slot->tts_isnull[column],
			TupleDescAttr(slot->tts_tupleDescriptor, column)->attlen);
		column++;
	}
	return ExecProject(node->ps_ProjInfo);
}

static TupleTableSlot *
node_exec(CustomScanState *node)
{
	HashrelState *state = (HashrelState *) node;
	TupleTableSlot *slot = node->ss.ps.ps_ResultTupleSlot;

	CHECK_FOR_INTERRUPTS();
	if (unlikely(state->next_row == state->nrows) && !fetch_batch(state))
		return NULL;
	lookahead_step();
	if (state->projects)
		return project_row(state);

	/* Unless the parent has done something to the slot, just overwrite it. */
	if (unlikely(slot->tts_flags & (TTS_FLAG_EMPTY | TTS_FLAG_SHOULDFREE)))
		ExecStoreVirtualTuple(ExecClearTuple(slot));
	return row_loader_store(state->loader, state->next_row++);
}

/* Expressions are compiled now, since they may hold subplans. */
static void
compile_expressions(HashrelState *state)
{
	PlanState *node = &state->node.ss.ps;
	ListCell *cell;

	foreach(cell, state->desc->keys)
	{
		KeyDesc *key = lfirst(cell);

		check_execute_permission(key->opno);
		for (int side = 0; side < NUM_SIDES; side++)
			if (!IsA(strip_relabel(key->expr[side]), Var))
				state->key_expressions[side] =
					lappend(state->key_expressions[side],
							ExecInitExpr(key->expr[side], node));
	}
	state->join_qual = ExecInitQual(state->desc->join_quals, node);
	node->qual = ExecInitQual(state->desc->output_quals, node);
	state->placeholders = ExecInitExprList(state->desc->placeholders, node);

	/* Core leaves out a projection that only copies the scan tuple. */
	if (node->ps_ProjInfo == NULL && state->placeholders != NIL)
		ExecAssignProjectionInfo(
			node, state->node.ss.ss_ScanTupleSlot->tts_tupleDescriptor);
}

static void
node_begin(CustomScanState *node, EState *estate, int eflags)
{
	HashrelState *state = (HashrelState *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	state->desc = join_desc_load(plan);
	for (int side = 0; side < NUM_SIDES; side++)
	{
		Plan *child = list_nth(plan->custom_plans, side);

		/* A rescan reuses the relation, so its input need not rewind. */
		state->children[side] = ExecInitNode(
			child, estate, side == BUILD ? eflags & ~EXEC_FLAG_REWIND : eflags);
		state->ncolumns[side] = list_length(child->targetlist);
		node->custom_ps = lappend(node->custom_ps, state->children[side]);
	}
	compile_expressions(state);
	ExecStoreAllNullTuple(node->ss.ss_ScanTupleSlot);

	state->memory_limit = get_hash_memory_limit();
	if (needs_partial_matching(state->desc->kind,
							   list_length(state->desc->keys)))
		state->memory_limit = EXACT_MATCH_MEMORY(state->memory_limit);

	/* ExecCustomScan() would add a call for each row and nothing else. */
	node->ss.ps.ExecProcNode = (ExecProcNodeMtd) node_exec;
}

/* Under Gather this may come at any time, so it leaves shared state alone. */
static void
node_rescan(CustomScanState *node)
{
	HashrelState *state = (HashrelState *) node;
	PlanState *stream = state->children[STREAM];

	if (node->ss.ps.chgParam != NULL)
	{
		UpdateChangedParamSet(stream, node->ss.ps.chgParam);
		UpdateChangedParamSet(state->children[BUILD], node->ss.ps.chgParam);
	}
	if (stream->chgParam == NULL)
		ExecReScan(stream);

	state->next_row = state->nrows = 0;
	if (state->output != NULL)
		source_reset(state->output);
	pipeline_rescan(state);
}

static void
node_end(CustomScanState *node)
{
	HashrelState *state = (HashrelState *) node;

	pipeline_discard(state);
	ExecEndNode(state->children[STREAM]);
	ExecEndNode(state->children[BUILD]);
}

static const CustomExecMethods exec_methods = {
	.CustomName = NODE_NAME,
	.BeginCustomScan = node_begin,
	.ExecCustomScan = node_exec,
	.EndCustomScan = node_end,
	.ReScanCustomScan = node_rescan,
	.EstimateDSMCustomScan = parallel_estimate,
	.InitializeDSMCustomScan = parallel_initialize,
	.ReInitializeDSMCustomScan = parallel_reinitialize,
	.InitializeWorkerCustomScan = parallel_attach_worker,
	.ShutdownCustomScan = parallel_shutdown,
	.ExplainCustomScan = explain_node};

static Node *
node_create_state(CustomScan *plan)
{
	HashrelState *state =
		(HashrelState *) newNode(sizeof(HashrelState), T_CustomScanState);

	state->node.methods = &exec_methods;
	return (Node *) state;
}

const CustomScanMethods node_plan_methods = {NODE_NAME, node_create_state};

void
node_register(void)
{
	RegisterCustomScanMethods(&node_plan_methods);
}
