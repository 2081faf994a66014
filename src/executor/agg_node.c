/*
 * agg_node.c
 *	  The BatchAggregate, as a NodeType and a source.
 *
 * The aggregation itself is in agg/.  Here we describe it, and decide when a
 * rescan can reuse its groups and which runtime filters may go to its input.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "utils/lsyscache.h"

#include "agg/accumulator.h"
#include "agg/top.h"
#include "base/privileges.h"
#include "compat.h"
#include "executor/agg_node.h"
#include "filter/whole_groups.h"
#include "pg/plan_walk.h"

static void
agg_discard(BatchNode *node)
{
	AggNode *agg = (AggNode *) node;

	aggregator_discard(agg->aggregator);
	agg->reusable = false;
}

/*
 * Rewind the last run's groups if they still hold, and else aggregate anew.
 * Without GROUP BY, core reads its input again at each rescan.  So do we, since
 * a volatile input would reveal it if we did not.
 */
static void
begin_run(AggNode *agg)
{
	BatchNode *node = &agg->node;
	int64 epoch = filters_epoch(agg->filters);

	agg->running = true;
	source_reset(agg->groups);
	if (agg->reusable && epoch == agg->filters_epoch &&
		aggregator_rewind(agg->aggregator))
		return;

	if (agg->has_run)
	{
		agg_discard(node);
		node_restart_children(node);
	}
	agg->has_run = true;
	agg->filters_epoch = epoch;
	aggregator_run(agg->aggregator, node->shared, node->dsa);
	agg->reusable = agg->spec.nkeys > 0 && !agg->spec.parallel;
}

static int
agg_next(Source *source, Demand demand)
{
	AggNode *agg = NODE_OF(AggNode, source);

	if (!agg->running)
		begin_run(agg);
	return source_next(agg->groups, demand);
}

static void
agg_read(Source *source, int column, const RowIndex *rows, int count,
		 Vector *result)
{
	source_pass_read(NODE_OF(AggNode, source)->groups, column, all_rows, rows,
					 count, result);
}

/*
 * Pass a filter to our input if all its columns are keys that are uniform in
 * each group.  It then rejects whole groups, and leaves the others intact.
 */
static bool
agg_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				int ncolumns)
{
	AggNode *agg = NODE_OF(AggNode, source);

	if (agg->desc->has_grouping_sets || agg->desc->top.count > 0 ||
		!filter_drops_whole_groups(filter, columns, agg->spec.keys,
								   agg->spec.nkeys))
		return false;
	if (agg->desc->refuses_filters ||
		!source_push_filter(agg->spec.input, filter, columns, ncolumns))
		return false;
	agg->filters = lappend(agg->filters, filter);
	filter->thins_a_build = true;
	return source_push_filter(agg->groups, filter, columns, ncolumns);
}

static const SourceOps agg_ops = {
	.next = agg_next, .read = agg_read, .push_filter = agg_push_filter};

/*
 * Set the node up to aggregate "input", and return the groups.  "columns" and
 * "kept" are as in an AggSpec.
 */
Source *
agg_node_set_up(AggNode *agg, const AggDesc *desc, Source *input,
				TupleDesc columns, Bitmapset *kept)
{
	BatchNode *node = &agg->node;
	Plan *plan = node->css.ss.ps.plan;

	for (int k = 0; k < desc->nkeys; k++)
		check_equality_permission(get_opcode(desc->keys[k].equality));
	agg->source.ops = &agg_ops;
	agg->desc = desc;
	agg->spec = (AggSpec){
		.node = &node->css.ss.ps,
		.input = input,
		.columns = columns,
		.kept = kept,
		.nkeys = desc->nkeys,
		.keys = desc->keys,
		.aggregates = desc->aggregates,
		.sets = desc->sets,
		.grouping_calls = desc->grouping_calls,
		.needs_input = desc->needs_input,
		.parallel = plan->parallel_aware,
		.collide_hashes = desc->collide_hashes,
		.is_implicit = node->type->kind == NODE_SET_OPERATION,
		.expected_rows = node_child(node, 0)->plan->plan_rows,
		.expected_groups = desc->expected_groups,
		.arena = arena_create(get_hash_memory_limit(),
							  &((AggStats *) node->stats)->peak_bytes),
		.stats = node->stats};
	agg->aggregator = aggregator_create(&agg->spec);
	agg->groups = aggregator_results(agg->aggregator);
	return &agg->source;
}

static NodeRows
agg_begin(BatchNode *node)
{
	AggNode *agg = (AggNode *) node;
	Plan *plan = node->css.ss.ps.plan;
	const AggDesc *desc = agg_desc_load((CustomScan *) plan);
	TupleDesc columns = ExecGetResultType(node_child(node, 0));
	TupleDesc outputs = node->css.ss.ss_ScanTupleSlot->tts_tupleDescriptor;

	agg_node_set_up(agg, desc, node_child_source(node, 0), columns,
					expression_columns(list_make2(plan->targetlist, plan->qual),
									   0, columns->natts));
	if (desc->top.count > 0)
		agg->groups = top_source_create(
			agg->groups, &desc->top, TupleDescAttr(outputs, desc->top.column),
			&agg->spec.stats->groups_cut);
	return (NodeRows){&agg->source, outputs->natts, plan->qual};
}

/* The input is restarted, if need be, at the next fetch: see begin_run(). */
static void
agg_rescan(BatchNode *node)
{
	AggNode *agg = (AggNode *) node;
	Bitmapset *changed = node->css.ss.ps.chgParam;

	agg->running = false;
	if (agg->reusable)
	{
		Bitmapset *used = exec_params_in(agg->desc->aggregates);

		agg->reusable =
			!agg->desc->always_restarts && !bms_overlap(used, changed);
		for (int n = 0; n < list_length(node->children); n++)
			agg->reusable &= node_child_is_unchanged(node, n);
		bms_free(used);
	}
}

static Size
agg_shared_size(BatchNode *node, int nparticipants)
{
	return shared_aggregation_size(((AggNode *) node)->aggregator,
								   nparticipants);
}

static void
agg_shared_init(BatchNode *node, int nparticipants, dsm_segment *segment)
{
	shared_aggregation_init(((AggNode *) node)->aggregator, node->shared,
							nparticipants, segment);
}

static void
agg_shared_reset(BatchNode *node)
{
	shared_aggregation_reset(node->shared, node->dsa);
}

static void
agg_shared_attach(BatchNode *node, dsm_segment *segment)
{
	shared_aggregation_attach(node->shared, segment);
}

static void
agg_merge_stats(void *total, const void *part)
{
	AggStats *sum = total;
	const AggStats *stats = part;

	sum->runs += stats->runs;
	sum->input_rows += stats->input_rows;
	sum->groups += stats->groups;
	sum->rows_by_origin += stats->rows_by_origin;
	sum->peak_bytes = Max(sum->peak_bytes, stats->peak_bytes);
	sum->disk_bytes += stats->disk_bytes;
	sum->spilled_buckets += stats->spilled_buckets;
	sum->groups_cut += stats->groups_cut;
}

const NodeType agg_type = {.kind = NODE_AGGREGATE,
						   .state_size = sizeof(AggNode),
						   .stats_size = sizeof(AggStats),
						   .begin = agg_begin,
						   .rescan = agg_rescan,
						   .discard = agg_discard,
						   .shared_size = agg_shared_size,
						   .shared_init = agg_shared_init,
						   .shared_reset = agg_shared_reset,
						   .shared_attach = agg_shared_attach,
						   .merge_stats = agg_merge_stats,
						   .count = agg_count,
						   .explain = agg_explain};

/* Call this once, when the library is loaded. */
void
agg_node_register(void)
{
	node_type_register(&agg_type);
}
