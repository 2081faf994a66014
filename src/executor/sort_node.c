/*
 * sort_node.c
 *	  The BatchSort, as a NodeType and a source.
 *
 * The sorting itself is in sort/.  Here we describe it, let the participants of
 * a parallel sort wait for each other, and deal with rescans and filters.
 *
 * A participant that comes after the others have read all input skips it.
 * Nobody waits for one that has returned a row, since all leave the barrier
 * before they do.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "storage/barrier.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
#include "utils/wait_event.h"

#include "compat.h"
#include "executor/node.h"
#include "executor/row_nodes.h"
#include "filter/whole_groups.h"
#include "plan/sort_desc.h"
#include "sort/sorter.h"

/* What a row takes in memory besides its values, roughly. */
#define ROW_OVERHEAD 48

typedef struct SortNode
{
	BatchNode node;
	Source source;
	const SortDesc *desc;
	SortSpec spec;
	Sorter *sorter;
	Source *input;
	List *count_terms; /* ExprStates */

	bool running;
	bool has_run;
	bool reusable; /* as far as parameters go, the last run's rows hold */

	RuntimeFilter threshold;
	List *filters;		 /* those of joins above, that have gone to the input */
	List *group_filters; /* a GroupFilter for each */
	int64 filters_epoch; /* at the last run */
} SortNode;

/* The node's shared memory is a Barrier, and then this. */
static SharedSort *
shared_sort_of(const BatchNode *node)
{
	return node->shared == NULL ? NULL
								: (SharedSort *) ((char *) node->shared +
												  MAXALIGN(sizeof(Barrier)));
}

static void
sort_discard(BatchNode *node)
{
	SortNode *sort = (SortNode *) node;

	sorter_discard(sort->sorter);
	sort->reusable = false;
}

/*
 * The limit's count, or zero.  A limit that does not fit in memory saves
 * little.
 */
static int64
evaluate_count(const SortNode *sort)
{
	const PlanState *ps = &sort->node.css.ss.ps;
	int64 count = sort->desc->limit.count;
	ListCell *cell;

	foreach(cell, sort->count_terms)
	{
		ExprState *term = lfirst(cell);
		bool isnull;
		Datum datum =
			ExecEvalExprSwitchContext(term, ps->ps_ExprContext, &isnull);
		int64 value =
			isnull ? -1
				   : datum_to_long(
						 type_info(exprType((Node *) term->expr))->form, datum);

		if (value < 0 || pg_add_s64_overflow(count, value, &count))
			return 0;
	}
	if ((double) count * (ps->plan->plan_width + ROW_OVERHEAD) >
		(double) sort->spec.memory_limit)
		return 0;
	return Max(count, 0);
}

static void
read_input(SortNode *sort)
{
	int count;

	while ((count = source_next(sort->input, DEMAND_ALL_ROWS)) > 0)
	{
		const RowIndex *rows = all_rows;
		RowIndex passed[BATCH_ROWS];
		ListCell *cell;

		if (sort->group_filters != NIL)
			rows = memcpy(passed, all_rows, count * sizeof(RowIndex));
		foreach(cell, sort->group_filters)
			count = group_filter_run(lfirst(cell), sort->input, passed, count);
		sorter_add(sort->sorter, sort->input, rows, count);
	}
}

static void
sort_input(SortNode *sort)
{
	static uint32 wait_event;
	Barrier *barrier = sort->node.shared;
	bool is_in_time = barrier == NULL || BarrierAttach(barrier) == 0;

	sort->spec.limit.count = evaluate_count(sort);
	sorter_start(sort->sorter, shared_sort_of(&sort->node), sort->node.dsa);
	if (is_in_time)
		read_input(sort);
	sorter_end_input(sort->sorter);
	if (barrier == NULL)
		return;
	if (wait_event == 0)
		wait_event = WaitEventExtensionNew("HashrelSort");
	if (is_in_time)
		BarrierArriveAndWait(barrier, wait_event);
	BarrierDetach(barrier);
}

static void
begin_run(SortNode *sort)
{
	int64 epoch = filters_epoch(sort->filters);

	sort->running = true;
	if (sort->reusable && epoch == sort->filters_epoch)
	{
		sorter_rewind(sort->sorter);
		return;
	}
	if (sort->has_run)
	{
		sort_discard(&sort->node);
		node_restart_children(&sort->node);
	}
	sort->has_run = true;
	sort->filters_epoch = epoch;
	sort_input(sort);
	sort->reusable = sort->spec.may_rewind;
}

static int
sort_next(Source *source, Demand demand)
{
	SortNode *sort = NODE_OF(SortNode, source);

	if (!sort->running)
		begin_run(sort);
	return source_next(sorter_results(sort->sorter), demand);
}

static void
sort_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	source_pass_read(sorter_results(NODE_OF(SortNode, source)->sorter), column,
					 all_rows, rows, count, result);
}

/*
 * The filter may have come through a node that works on groups, so we apply it
 * exactly; see filter/whole_groups.c.  Participants might not agree on its
 * keys.
 */
static bool
sort_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				 int ncolumns)
{
	SortNode *sort = NODE_OF(SortNode, source);
	const SortDesc *desc = sort->desc;
	KeySpec *groups = palloc(desc->limit.ngroup_keys * sizeof(KeySpec));

	for (int k = 0; k < desc->limit.ngroup_keys; k++)
		groups[k] = (KeySpec){
			desc->keys[k].column,
			get_equality_op_for_ordering_op(desc->keys[k].ordering, NULL),
			desc->keys[k].collation};
	if (desc->refuses_filters || desc->sharing != SHARE_NOTHING ||
		filter->threshold != NULL || !filter_is_plain(filter) ||
		(desc->limit.npeer_keys > 0 &&
		 !filter_drops_whole_groups(filter, columns, groups,
									desc->limit.ngroup_keys)))
		return false;
	source_push_filter(sort->input, filter, columns, ncolumns);
	sort->filters = lappend(sort->filters, filter);
	sort->group_filters =
		lappend(sort->group_filters, group_filter_create(filter, columns));
	filter->thins_a_build = true;
	return true;
}

static const SourceOps sort_ops = {
	.next = sort_next, .read = sort_read, .push_filter = sort_push_filter};

static NodeRows
sort_begin(BatchNode *node)
{
	SortNode *sort = (SortNode *) node;
	const Plan *plan = node->css.ss.ps.plan;
	const SortDesc *desc = sort->desc =
		sort_desc_load((const CustomScan *) plan);
	TupleDesc columns = ExecGetResultType(node_child(node, 0));
	SortStats *stats = node->stats;

	/* The first rows of groups are kept as a hash table would keep them. */
	Size memory_limit = desc->limit.ngroup_keys > 0 ? get_hash_memory_limit()
													: (Size) work_mem * 1024;

	sort->source.ops = &sort_ops;
	sort->input = node_child_source(node, 0);
	sort->count_terms = ExecInitExprList(desc->count_terms, &node->css.ss.ps);
	sort->spec = (SortSpec){
		.columns = columns,
		.stored = bms_add_range(NULL, 0, columns->natts - 1),
		.nkeys = desc->nkeys,
		.keys = desc->keys,
		.limit = desc->limit,
		.sharing = desc->sharing,
		.nshared_keys = desc->nshared_keys,
		.may_rewind = node->may_rewind && desc->sharing == SHARE_NOTHING,
		.expected_bytes = plan->plan_rows * (plan->plan_width + ROW_OVERHEAD),
		.memory_limit = memory_limit,
		.arena = arena_create(memory_limit, &stats->peak_bytes),
		.rows_cut = &stats->rows_cut,
		.disk_bytes = &stats->disk_bytes};
	sort->sorter = sorter_create(&sort->spec);
	sort->threshold =
		(RuntimeFilter){.threshold = sorter_threshold(sort->sorter),
						.rows_removed = &stats->rows_filtered};
	if (desc->lends_threshold)
		source_push_filter(sort->input, &sort->threshold, &desc->keys[0].column,
						   1);
	return (NodeRows){&sort->source, columns->natts};
}

/* The input is restarted, if need be, at the next fetch: see begin_run(). */
static void
sort_rescan(BatchNode *node)
{
	SortNode *sort = (SortNode *) node;

	sort->running = false;
	sort->reusable &= node_child_is_unchanged(node, 0);
}

static Size
sort_shared_size(BatchNode *node, int nparticipants)
{
	return MAXALIGN(sizeof(Barrier)) +
		   shared_sort_size(&((SortNode *) node)->spec, nparticipants);
}

static void
sort_shared_init(BatchNode *node, int nparticipants, dsm_segment *segment)
{
	BarrierInit(node->shared, 0);
	shared_sort_init(shared_sort_of(node), &((SortNode *) node)->spec,
					 nparticipants, segment);
}

static void
sort_shared_reset(BatchNode *node)
{
	BarrierInit(node->shared, 0);
	shared_sort_reset(shared_sort_of(node), node->dsa);
}

static void
sort_shared_attach(BatchNode *node, dsm_segment *segment)
{
	shared_sort_attach(shared_sort_of(node), segment);
}

static void
sort_merge_stats(void *total, const void *part)
{
	SortStats *sum = total;
	const SortStats *stats = part;

	sum->rows_cut += stats->rows_cut;
	sum->rows_filtered += stats->rows_filtered;
	sum->peak_bytes = Max(sum->peak_bytes, stats->peak_bytes);
	sum->disk_bytes += stats->disk_bytes;
}

static void
sort_count(const BatchNode *node, Counts *counts)
{
	count_spill(counts, ((const SortStats *) node->stats)->disk_bytes);
}

/* In the words of core's Sort. */
static char *
describe_key(BatchNode *node, const OrderSpec *key, List *ancestors,
			 ExplainState *es)
{
	Oid type =
		TupleDescAttr(((SortNode *) node)->spec.columns, key->column)->atttypid;
	const TypeCacheEntry *usual =
		lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	char *text = describe_column(node, key->column, ancestors, es);
	bool descends;

	get_equality_op_for_ordering_op(key->ordering, &descends);
	if (OidIsValid(key->collation) && key->collation != get_typcollation(type))
		text = psprintf("%s COLLATE %s", text,
						quote_identifier(get_collation_name(key->collation)));
	if (key->ordering == usual->gt_opr)
		text = psprintf("%s DESC", text);
	else if (key->ordering != usual->lt_opr)
		text = psprintf("%s USING %s", text, get_opname(key->ordering));
	if (key->nulls_first != descends)
		text = psprintf("%s NULLS %s", text, descends ? "LAST" : "FIRST");
	return text;
}

static void
sort_explain(BatchNode *node, List *ancestors, ExplainState *es)
{
	const SortDesc *desc = ((SortNode *) node)->desc;
	const SortStats *stats = node->stats;
	List *keys = NIL;

	for (int k = 0; k < desc->nkeys; k++)
		keys = lappend(keys, describe_key(node, &desc->keys[k], ancestors, es));
	ExplainPropertyList("Sort Key", keys, es);
	if (desc->limit.ngroup_keys > 0 || desc->sharing == SHARE_GROUPS)
		ExplainPropertyList("Group Key",
							list_truncate(keys, Max(desc->limit.ngroup_keys,
													desc->nshared_keys)),
							es);
	if (!node_has_analysis(node, es))
		return;
	ExplainPropertyText("Sort Method",
						stats->disk_bytes > 0 ? "external merge"
						: stats->rows_cut + stats->rows_filtered > 0 ? "top-N"
																	 : "radix",
						es);
	explain_count("Rows Removed by Limit", NULL, (double) stats->rows_cut, es);
	explain_count("Rows Removed by Runtime Filter", NULL,
				  (double) stats->rows_filtered, es);
	explain_memory(stats->peak_bytes, stats->disk_bytes, es);
}

static const NodeType sort_type = {.kind = NODE_SORT,
								   .state_size = sizeof(SortNode),
								   .stats_size = sizeof(SortStats),
								   .begin = sort_begin,
								   .rescan = sort_rescan,
								   .discard = sort_discard,
								   .shared_size = sort_shared_size,
								   .shared_init = sort_shared_init,
								   .shared_reset = sort_shared_reset,
								   .shared_attach = sort_shared_attach,
								   .merge_stats = sort_merge_stats,
								   .count = sort_count,
								   .explain = sort_explain};

void
sort_node_register(void)
{
	node_type_register(&sort_type);
}
