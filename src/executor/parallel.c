/*
 * parallel.c
 *	  The node's part in setting up and ending a parallel query.
 *
 * Our chunk of the query's shared memory holds a SharedNode and then the
 * SharedBuild; broadcast.c has the protocol.  A node that gets no chunk, or
 * one without shared memory behind it, runs alone.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "storage/dsm.h"

#include "executor/demand.h"
#include "executor/state.h"

typedef struct StatsSlot
{
	int plan_node_id;
	JoinStats stats;
} StatsSlot;

/*
 * Only a parallel-aware node gets shared memory, so it also keeps a slot for
 * each of our other nodes below it, which a worker may run as a whole.
 */
typedef struct SharedNode
{
	dsm_handle segment; /* that this is in, which core does not tell a worker */
	bool drained;
	slock_t mutex; /* guards the slots' stats */
	int nslots;
	StatsSlot slots[FLEXIBLE_ARRAY_MEMBER];
} SharedNode;

struct WorkerStats
{
	SharedNode *shared;
	List *nodes;		  /* HashrelStates that may have a slot */
	dsm_segment *segment; /* in the leader, until it is detached */
	MemoryContextCallback executor_gone;
};

static bool
find_unaware_nodes(PlanState *node, void *nodes)
{
	if (plan_is_hashrel(node->plan))
	{
		if (node->plan->parallel_aware)
			return false;
		*(List **) nodes = list_append_unique_ptr(*(List **) nodes, node);
	}
	return planstate_tree_walker(node, find_unaware_nodes, nodes);
}

static List *
nodes_to_report(CustomScanState *node)
{
	List *nodes = list_make1(node);

	planstate_tree_walker(&node->ss.ps, find_unaware_nodes, &nodes);
	return nodes;
}

static Size
shared_node_size(int nslots)
{
	return MAXALIGN(offsetof(SharedNode, slots) + nslots * sizeof(StatsSlot));
}

/* Add our nodes' statistics to the slots, or the slots' to our nodes. */
static void
exchange_stats(WorkerStats *exchange, bool to_slots)
{
	SharedNode *shared = exchange->shared;
	ListCell *cell;

	foreach(cell, exchange->nodes)
	{
		HashrelState *state = lfirst(cell);

		for (int s = 0; s < shared->nslots; s++)
		{
			JoinStats *slot = &shared->slots[s].stats;

			if (shared->slots[s].plan_node_id !=
				state->node.ss.ps.plan->plan_node_id)
				continue;
			SpinLockAcquire(&shared->mutex);
			stats_merge(to_slots ? slot : &state->stats,
						to_slots ? &state->stats : slot);
			SpinLockRelease(&shared->mutex);
		}
	}
}

/* The leader's Shutdown comes before the workers have finished; this, after. */
static void
gather_stats(dsm_segment *segment, Datum arg)
{
	WorkerStats *exchange = (WorkerStats *) DatumGetPointer(arg);

	exchange_stats(exchange, false);
	exchange->segment = NULL;
}

/* After an error, the segment may outlive the nodes. */
static void
cancel_gathering(void *arg)
{
	WorkerStats *exchange = arg;

	if (exchange->segment != NULL)
		cancel_on_dsm_detach(exchange->segment, gather_stats,
							 PointerGetDatum(exchange));
}

static void
attach_to_chunk(HashrelState *state, SharedNode *shared)
{
	EState *estate = state->node.ss.ps.state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

	state->worker_stats = palloc0(sizeof(WorkerStats));
	state->worker_stats->shared = shared;
	state->worker_stats->nodes = nodes_to_report(&state->node);
	state->shared =
		(SharedBuild *) ((char *) shared + shared_node_size(shared->nslots));

	/* Core clears this again between calls. */
	state->dsa = estate->es_query_dsa;
	MemoryContextSwitchTo(caller);
}

Size
parallel_estimate(CustomScanState *node, ParallelContext *context)
{
	HashrelState *state = (HashrelState *) node;

	return shared_node_size(list_length(nodes_to_report(node))) +
		   shared_build_size(state->memory_limit, expected_bytes(state));
}

void
parallel_initialize(CustomScanState *node, ParallelContext *context,
					void *coordinate)
{
	HashrelState *state = (HashrelState *) node;
	SharedNode *shared = coordinate;
	WorkerStats *exchange;

	if (context->seg == NULL)
		return;
	shared->segment = dsm_segment_handle(context->seg);
	shared->drained = node_is_drained(&node->ss.ps);
	SpinLockInit(&shared->mutex);
	shared->nslots = list_length(nodes_to_report(node));
	attach_to_chunk(state, shared);
	shared_build_init(state->shared, state->memory_limit, expected_bytes(state),
					  context->nworkers + 1, context->seg);

	exchange = state->worker_stats;
	for (int s = 0; s < shared->nslots; s++)
		shared->slots[s] = (StatsSlot){
			((PlanState *) list_nth(exchange->nodes, s))->plan->plan_node_id};
	if (node->ss.ps.instrument == NULL)
		return;
	exchange->executor_gone =
		(MemoryContextCallback){cancel_gathering, exchange};
	MemoryContextRegisterResetCallback(node->ss.ps.state->es_query_cxt,
									   &exchange->executor_gone);
	on_dsm_detach(context->seg, gather_stats, PointerGetDatum(exchange));
	exchange->segment = context->seg;
}

/* The workers of the last run have finished, and the next are not launched. */
void
parallel_reinitialize(CustomScanState *node, ParallelContext *context,
					  void *coordinate)
{
	HashrelState *state = (HashrelState *) node;

	if (state->shared == NULL)
		return;
	pipeline_discard(state);
	shared_build_reset(state->shared, state->dsa);
}

void
parallel_attach_worker(CustomScanState *node, shm_toc *toc, void *coordinate)
{
	HashrelState *state = (HashrelState *) node;
	SharedNode *shared = coordinate;

	attach_to_chunk(state, shared);
	state->drained_in_leader = shared->drained;

	/* Files are deleted when the last process that may use them detaches. */
	SharedFileSetAttach(&state->shared->fileset,
						dsm_find_mapping(shared->segment));
}

/*
 * The shared memory is about to go.  A serial node gets this call too, after
 * every FETCH from some cursors, and must carry on.
 */
void
parallel_shutdown(CustomScanState *node)
{
	HashrelState *state = (HashrelState *) node;

	if (state->shared == NULL)
		return;
	state->next_row = state->nrows = 0;
	pipeline_discard(state);
	if (IsParallelWorker() && node->ss.ps.instrument != NULL)
		exchange_stats(state->worker_stats, true);
	state->shared = NULL;
	state->dsa = NULL;
}
