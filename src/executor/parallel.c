/*
 * parallel.c
 *	  A node's part in setting up and ending a parallel query.
 *
 * Our chunk of the query's shared memory holds a SharedNode, and then whatever
 * the node's type wants there.  A parallel-aware node may get no chunk, or one
 * without shared memory behind it; it then runs alone.
 *
 * Core has no way to collect a custom node's statistics from the workers.
 * Each worker adds its own to a slot in the chunk, and the leader reads the
 * slots when it detaches from the shared memory.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "storage/dsm.h"
#include "storage/spin.h"

#include "executor/parallel.h"
#include "rules/demand.h"

/* For a node of ours, or for a parallel scan that one reads. */
typedef struct NodeSlot
{
	int plan_node_id;
	AccessChoice choice;
	PageCounts pages;
	int64 stats[MAX_NODE_STATS_BYTES / sizeof(int64)];
} NodeSlot;

/*
 * Only a parallel-aware node gets shared memory, so it also keeps a slot for
 * each of our other nodes below it, which a worker may run as a whole.
 */
typedef struct SharedNode
{
	dsm_handle segment; /* holds this struct; core does not tell a worker */
	bool leader_wants_all;
	slock_t mutex; /* guards the slots' stats */
	int nslots;
	NodeSlot slots[FLEXIBLE_ARRAY_MEMBER];
} SharedNode;

struct StatsExchange
{
	SharedNode *shared;
	List *nodes;		  /* BatchNodes that may have a slot */
	dsm_segment *segment; /* in the leader, until it is detached */
	MemoryContextCallback executor_gone;
};

static bool
find_unaware_nodes(PlanState *node, void *nodes)
{
	const NodeType *type = plan_node_type(node->plan);

	if (type != NULL)
	{
		if (node->plan->parallel_aware)
			return false;
		*(List **) nodes = list_append_unique_ptr(*(List **) nodes, node);
	}
	return planstate_tree_walker(node, find_unaware_nodes, nodes);
}

static List *
nodes_to_report(BatchNode *node)
{
	List *nodes = list_make1(node);

	planstate_tree_walker(&node->css.ss.ps, find_unaware_nodes, &nodes);
	return nodes;
}

/*
 * The size of a SharedNode.  The type's part follows it and may hold 64-bit
 * atomics, for which MAXALIGN may be too little.
 */
static Size
shared_node_size(int nslots)
{
	return BUFFERALIGN(offsetof(SharedNode, slots) + nslots * sizeof(NodeSlot));
}

/*
 * Move our nodes' statistics to the slots, or add the slots' to our nodes.
 * What a worker has handed over is the leader's to count when the node ends.
 */
static void
exchange_stats(StatsExchange *exchange, bool to_slots)
{
	SharedNode *shared = exchange->shared;
	ListCell *cell;

	foreach(cell, exchange->nodes)
	{
		BatchNode *node = lfirst(cell);

		for (int s = 0; s < shared->nslots; s++)
		{
			void *slot = shared->slots[s].stats;
			PageCounts *pages = &shared->slots[s].pages;

			if (shared->slots[s].plan_node_id !=
				node->css.ss.ps.plan->plan_node_id)
				continue;
			SpinLockAcquire(&shared->mutex);
			if (node->type->merge_stats != NULL)
				node->type->merge_stats(to_slots ? slot : node->stats,
										to_slots ? node->stats : slot);
			page_counts_add(to_slots ? pages : &node->pages,
							to_slots ? node->pages : *pages);
			SpinLockRelease(&shared->mutex);
			if (!to_slots)
				continue;
			memset(node->stats, 0, node->type->stats_size);
			node->pages = (PageCounts){0};
		}
	}
}

/*
 * Collect the workers' statistics as the leader detaches from the segment.
 * ShutdownCustomScan would be too early: the workers may still be running.
 */
static void
gather_stats(dsm_segment *segment, Datum arg)
{
	StatsExchange *exchange = (StatsExchange *) DatumGetPointer(arg);

	exchange_stats(exchange, false);
	exchange->segment = NULL;
}

/* After an error, the segment may outlive the nodes. */
static void
cancel_gathering(void *arg)
{
	StatsExchange *exchange = arg;

	if (exchange->segment != NULL)
		cancel_on_dsm_detach(exchange->segment, gather_stats,
							 PointerGetDatum(exchange));
}

/*
 * If "scan", which "node" reads, is parallel aware, reserve a slot for it in
 * the node's shared memory.  Otherwise return NULL.
 */
SharedScan *
parallel_share_scan(BatchNode *node, const Plan *scan)
{
	SharedScan *shared;

	if (!scan->parallel_aware)
		return NULL;
	shared = palloc0(sizeof(SharedScan));
	shared->plan_node_id = scan->plan_node_id;

	node->shared_scans = lappend(node->shared_scans, shared);
	return shared;
}

static int
count_slots(BatchNode *node)
{
	return list_length(nodes_to_report(node)) + list_length(node->shared_scans);
}

static void
clear_choices(SharedNode *shared)
{
	for (int s = 0; s < shared->nslots; s++)
	{
		pg_atomic_init_u32(&shared->slots[s].choice.way, 0);
		pg_atomic_init_u32(&shared->slots[s].choice.reading, 0);
		pg_atomic_init_u32(&shared->slots[s].choice.next_stretch, 0);
	}
}

static void
attach_to_chunk(BatchNode *node, SharedNode *shared)
{
	EState *estate = node->css.ss.ps.state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	ListCell *cell;

	node->exchange = palloc0(sizeof(StatsExchange));
	node->exchange->shared = shared;
	node->exchange->nodes = nodes_to_report(node);
	node->shared = (char *) shared + shared_node_size(shared->nslots);

	/* A worker may have pruned other scans than the leader. */
	foreach(cell, node->shared_scans)
	{
		SharedScan *scan = lfirst(cell);

		for (int s = 0; s < shared->nslots && scan->choice == NULL; s++)
			if (shared->slots[s].plan_node_id == scan->plan_node_id)
				scan->choice = &shared->slots[s].choice;
	}

	/* Keep the area: core clears es_query_dsa between calls. */
	node->dsa = estate->es_query_dsa;
	MemoryContextSwitchTo(caller);
}

/* EstimateDSMCustomScan: room for a SharedNode and the type's own part. */
Size
parallel_estimate(CustomScanState *css, ParallelContext *context)
{
	BatchNode *node = (BatchNode *) css;
	Size size = shared_node_size(count_slots(node));

	if (node->type->shared_size != NULL)
		size += node->type->shared_size(node, context->nworkers + 1);
	return size;
}

/*
 * InitializeDSMCustomScan, in the leader.  Without a segment this does nothing,
 * and the node runs alone.
 */
void
parallel_initialize(CustomScanState *css, ParallelContext *context,
					void *coordinate)
{
	BatchNode *node = (BatchNode *) css;
	SharedNode *shared = coordinate;
	List *nodes = nodes_to_report(node);
	StatsExchange *exchange;
	ListCell *cell;

	if (context->seg == NULL)
		return;
	shared->segment = dsm_segment_handle(context->seg);
	shared->leader_wants_all =
		demand_on_node(css->ss.ps.state, css->ss.ps.plan->plan_node_id) ==
		DEMAND_ALL_ROWS;
	SpinLockInit(&shared->mutex);
	shared->nslots = 0;
	foreach(cell, nodes)
		shared->slots[shared->nslots++] =
			(NodeSlot){((PlanState *) lfirst(cell))->plan->plan_node_id};
	foreach(cell, node->shared_scans)
		shared->slots[shared->nslots++] =
			(NodeSlot){((SharedScan *) lfirst(cell))->plan_node_id};
	attach_to_chunk(node, shared);
	if (node->type->shared_init != NULL)
		node->type->shared_init(node, context->nworkers + 1, context->seg);

	exchange = node->exchange;
	clear_choices(shared);
	if (css->ss.ps.instrument == NULL)
		return;
	exchange->executor_gone =
		(MemoryContextCallback){cancel_gathering, exchange};
	MemoryContextRegisterResetCallback(css->ss.ps.state->es_query_cxt,
									   &exchange->executor_gone);
	on_dsm_detach(context->seg, gather_stats, PointerGetDatum(exchange));
	exchange->segment = context->seg;
}

/*
 * ReInitializeDSMCustomScan, in the leader.  The workers of the last run have
 * finished, and the next are not yet launched.
 */
void
parallel_reinitialize(CustomScanState *css, ParallelContext *context,
					  void *coordinate)
{
	BatchNode *node = (BatchNode *) css;

	if (node->shared == NULL)
		return;
	if (node->type->discard != NULL)
		node->type->discard(node);
	clear_choices(node->exchange->shared);
	if (node->type->shared_reset != NULL)
		node->type->shared_reset(node);
}

/* InitializeWorkerCustomScan: attach to what the leader has set up. */
void
parallel_attach_worker(CustomScanState *css, shm_toc *toc, void *coordinate)
{
	BatchNode *node = (BatchNode *) css;
	SharedNode *shared = coordinate;

	attach_to_chunk(node, shared);
	node->leader_wants_all = shared->leader_wants_all;
	if (node->type->shared_attach != NULL)
		node->type->shared_attach(node, dsm_find_mapping(shared->segment));
}

/*
 * The shared memory is about to go.  A serial node gets this call too, after
 * every FETCH from some cursors, and must carry on.
 */
void
parallel_shutdown(CustomScanState *css)
{
	BatchNode *node = (BatchNode *) css;
	ListCell *cell;

	if (node->shared == NULL)
		return;
	foreach(cell, node->shared_scans)
		((SharedScan *) lfirst(cell))->choice = NULL;
	node->next_row = node->nrows = 0;
	if (node->type->discard != NULL)
		node->type->discard(node);
	if (IsParallelWorker() && css->ss.ps.instrument != NULL)
		exchange_stats(node->exchange, true);
	node->shared = NULL;
	node->dsa = NULL;
}
