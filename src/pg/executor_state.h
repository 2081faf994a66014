/*
 * executor_state.h
 *	  What we read or change of the executor's own state; see docs/porting.md.
 */
#ifndef HASHREL_EXECUTOR_STATE_H
#define HASHREL_EXECUTOR_STATE_H

#include "executor/executor.h"
#include "executor/nodeAgg.h"

/* Make a scan return its table's tuples as they are. */
static inline void
scan_skip_projection(ScanState *scan)
{
	scan->ps.ps_ProjInfo = NULL;
}

/* Make a scan return its rows untested. */
static inline void
scan_skip_conditions(ScanState *scan)
{
	scan->ps.qual = NULL;
}

/*
 * Show the next row in the scan slot, if the CTE has stored it.  It is no copy.
 */
static inline bool
cte_scan_fetch_stored(CteScanState *scan)
{
	Tuplestorestate *store = scan->leader->cte_table;

	tuplestore_select_read_pointer(store, scan->readptr);
	return !tuplestore_ateof(store) &&
		   tuplestore_gettupleslot(store, true, false,
								   scan->ss.ss_ScanTupleSlot);
}

/*
 * Have core put the next row in the scan slot, without counting it for EXPLAIN.
 */
static inline bool
cte_scan_fetch(CteScanState *scan)
{
	TupleTableSlot *slot = scan->ss.ps.ExecProcNodeReal(&scan->ss.ps);

	return !TupIsNull(slot);
}

/*
 * The number of the child that an Append would turn to next, or -1.  Core
 * prunes the children, and shares them among workers.
 */
static inline int
append_choose_child(AppendState *append)
{
	Assert(append->as_nasyncplans == 0);
	return append->as_nplans > 0 && append->choose_next_subplan(append)
			   ? append->as_whichplan
			   : -1;
}

/* An AggState with just what the functions of fmgr.h look at. */
static inline AggState *
mock_agg_state(PlanState *node, Aggref *aggref)
{
	AggState *caller = makeNode(AggState);

	caller->ss.ps.state = node->state;
	caller->tmpcontext = CreateExprContext(node->state);
	caller->curpertrans = palloc0(sizeof(AggStatePerTransData));
	caller->curpertrans->aggref = aggref;
	return caller;
}

/* Say where the functions that are called next must keep their states. */
static inline void
mock_agg_state_enter(AggState *caller, ExprContext *memory)
{
	caller->curaggcontext = memory;
}

#endif
