/*
 * state.h
 *	  The node's run-time state, shared by the files of this folder.
 */
#ifndef HASHREL_STATE_H
#define HASHREL_STATE_H

#include "access/parallel.h"
#include "nodes/extensible.h"

#include "batch/row_loader.h"
#include "join/joiner.h"
#include "plan/join_desc.h"

typedef struct Pipeline Pipeline;
typedef struct WorkerStats WorkerStats;

typedef struct HashrelState
{
	CustomScanState node;

	/* The batch being returned a row at a time. */
	int next_row;
	int nrows;
	RowLoader *loader;
	Source *output;
	bool projects; /* else "loader" fills the result slot */

	JoinDesc *desc;
	PlanState *children[NUM_SIDES];
	int ncolumns[NUM_SIDES];
	List *key_expressions[NUM_SIDES]; /* ExprStates; none for a column */
	ExprState *join_qual;
	List *placeholders; /* ExprStates */
	Size memory_limit;
	JoinStats stats;

	Pipeline *pipeline; /* made when the first row is wanted */

	/* Set while there is a parallel context. */
	SharedBuild *shared;
	dsa_area *dsa;
	WorkerStats *worker_stats;
	bool drained_in_leader; /* which sees the plan above the Gather */
} HashrelState;

static inline int
first_column(const HashrelState *state, Side side)
{
	return side == BUILD ? state->ncolumns[STREAM] : 0;
}

static inline int
count_child_columns(const HashrelState *state)
{
	return state->ncolumns[STREAM] + state->ncolumns[BUILD];
}

static inline Size
expected_bytes(const HashrelState *state)
{
	return (Size) state->desc->expected_kb * 1024;
}

/* pipeline.c */
extern Source *pipeline_create(HashrelState *state, const int *columns,
							   int flags);
extern void pipeline_rescan(HashrelState *state);
extern void pipeline_discard(HashrelState *state);

/* parallel.c */
extern Size parallel_estimate(CustomScanState *node, ParallelContext *context);
extern void parallel_initialize(CustomScanState *node, ParallelContext *context,
								void *coordinate);
extern void parallel_reinitialize(CustomScanState *node,
								  ParallelContext *context, void *coordinate);
extern void parallel_attach_worker(CustomScanState *node, shm_toc *toc,
								   void *coordinate);
extern void parallel_shutdown(CustomScanState *node);

/* explain.c */
extern void explain_node(CustomScanState *node, List *ancestors,
						 ExplainState *es);

#endif
