/*
 * agg_cost.c
 *	  What a batch aggregate costs, in the planner's units.
 *
 * The figures are multiples of cpu_operator_cost, of which core charges one for
 * each key and each aggregate of a row, and four for each group.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "agg/accumulator.h"
#include "agg/group_keys.h"
#include "base/settings.h"
#include "base/types.h"
#include "planner/agg/candidate.h"
#include "planner/common/input_cost.h"

/* For each row. */
#define LONG_KEY_OPS 0.2
#define BYTES_KEY_OPS 0.4
#define OPAQUE_KEY_OPS 1.0
#define KERNEL_OPS 0.15
#define TRANSITION_OPS 1.3
#define DISTINCT_OPS 0.8 /* core charges nothing for its sorts ... */
#define ORDERED_OPS 2.0	 /* ... so this is only for the group's keys in ours */

/* For each group that is begun, merged, or written to a bucket and read. */
#define GROUP_OPS 0.8
#define BUCKET_OPS 0.8

/* For each state of type "internal" in such a group. */
#define SERIALIZE_OPS 25

/* A page of buckets is written and read, at the price of a page of a sort. */
#define PAGE_COST (1.5 * seq_page_cost + 0.5 * random_page_cost)

/* For each value of a finished group. */
#define FINISH_OPS 0.5

/*
 * For each execution.  An input that costs more than this makes it negligible.
 */
#define SETUP_OPS 1500
#define SHARED_SETUP_OPS 4000
#define NEGLIGIBLE_SETUP_OPS 2000000

/* An aggregate's state, roughly. */
#define KERNEL_STATE_BYTES 16
#define TRANSITION_STATE_BYTES 100
#define INTERNAL_STATE_BYTES 400

/* What core takes a numeric or a string of unknown length to need. */
#define MAX_AGGREGATE_WIDTH 32

static double
key_ops(const KeySpec *key)
{
	switch (key_class(key->equality, key->collation))
	{
		case KEY_INTEGER:
		case KEY_FLOAT:
			return LONG_KEY_OPS;
		case KEY_BYTES:
			return BYTES_KEY_OPS;
		default:
			return OPAQUE_KEY_OPS;
	}
}

/*
 * Core takes an expression to have as many values as its columns, although the
 * point of grouping by one is usually that it has far fewer.  Its plan for many
 * groups is slow for few, and ours is not the other way round.  So we go half
 * way to what core assumes when it knows nothing.
 */
static double
discount_for_expressions(const AggCandidate *candidate, double groups)
{
	ListCell *cell;

	foreach(cell, candidate->key_exprs)
		if (!IsA(strip_relabel(lfirst(cell)), Var) &&
			groups > DEFAULT_NUM_DISTINCT)
			return sqrt(DEFAULT_NUM_DISTINCT / groups);
	return 1;
}

static void
estimate_groups(AggCandidate *candidate)
{
	const Path *rival = linitial(candidate->output->pathlist);
	double input_rows = candidate->input->cheapest_total_path->rows;
	double groups = rival->rows;

	candidate->rows = rival->rows;
	if (candidate->desc.nkeys == 0)
		groups = 1;
	else if (candidate->having != NIL || candidate->desc.has_grouping_sets)
		groups = estimate_num_groups(candidate->root, candidate->key_exprs,
									 input_rows, NULL, NULL);
	candidate->desc.expected_groups = (int) Min(groups, PG_INT32_MAX);
	candidate->discount = discount_for_expressions(candidate, groups);
	candidate->groups = groups * candidate->discount;
}

static void
measure_aggregate(AggCandidate *candidate, Aggref *aggref, List **arguments)
{
	bool has_kernel = aggregate_traits(aggref).has_kernel;
	ListCell *cell;

	candidate->per_row +=
		(has_kernel ? KERNEL_OPS : TRANSITION_OPS) * cpu_operator_cost;
	if (aggregate_traits(aggref).needs_sort)
		candidate->per_row +=
			ORDERED_OPS * cpu_operator_cost / candidate->nordered;
	else if (aggref->aggdistinct != NIL)
		candidate->per_row += DISTINCT_OPS * cpu_operator_cost;
	if (has_kernel || aggregate_traits(aggref).needs_sort)
		candidate->group_bytes += KERNEL_STATE_BYTES;
	else if (aggref->aggtranstype != INTERNALOID)
		candidate->group_bytes += TRANSITION_STATE_BYTES;
	else
	{
		candidate->group_bytes += INTERNAL_STATE_BYTES;
		if (candidate->can_merge)
			candidate->per_bucketed_group += SERIALIZE_OPS * cpu_operator_cost;
	}
	foreach(cell, aggref->args)
		*arguments = list_append_unique(*arguments,
										lfirst_node(TargetEntry, cell)->expr);
	if (aggref->aggfilter != NULL)
		*arguments = list_append_unique(*arguments, aggref->aggfilter);
}

/* Work out what does not depend on the choice of input path. */
void
agg_cost_measure(AggCandidate *candidate)
{
	const AggDesc *desc = &candidate->desc;
	List *arguments = NIL;
	QualCost cost;
	ListCell *cell;

	estimate_groups(candidate);
	candidate->per_bucketed_group =
		(BUCKET_OPS + GROUP_OPS) * cpu_operator_cost;
	for (int k = 0; k < desc->nkeys; k++)
	{
		Node *key = list_nth(candidate->key_exprs, k);

		candidate->per_row += key_ops(&desc->keys[k]) * cpu_operator_cost;
		candidate->group_bytes +=
			(double) sizeof(uint64) +
			get_typavgwidth(exprType(key), exprTypmod(key));
	}

	/*
	 * A group may keep further columns of the input, which depend on the keys.
	 * The target's width alone would count those that nothing reads.
	 */
	candidate->group_bytes =
		Max(candidate->group_bytes,
			Min(candidate->input_target->width,
				candidate->target->width -
					list_length(desc->aggregates) * MAX_AGGREGATE_WIDTH));
	foreach(cell, desc->aggregates)
		measure_aggregate(candidate, lfirst(cell), &arguments);
	cost_qual_eval(&cost, arguments, candidate->root);
	candidate->per_row += cost_in_batches(cost.per_tuple);

	cost_qual_eval(&cost, candidate->having, candidate->root);
	candidate->startup = cost.startup + candidate->target->cost.startup;
	candidate->per_group = cost.per_tuple + list_length(desc->aggregates) *
												FINISH_OPS * cpu_operator_cost;
}

/* Passing "count" groups through buckets, on disk if they outgrow memory. */
static Cost
cost_of_buckets(const AggCandidate *candidate, double count, bool on_disk)
{
	return count * candidate->per_bucketed_group +
		   (on_disk ? count * candidate->group_bytes / BLCKSZ * PAGE_COST : 0);
}

/* Set the rows and costs of a path whose parallel_workers is set. */
void
agg_cost_path(Path *path, const AggCandidate *candidate, const Path *input)
{
	double divisor = parallel_divisor(path->parallel_workers);
	double met = Min(candidate->groups, input->rows); /* by one participant */
	double finished = candidate->groups / divisor;
	double rows = candidate->rows / divisor * candidate->discount;
	int nsets = list_length(candidate->desc.sets);
	Cost input_cost = cost_of_input(candidate->root, input);
	Cost startup = input_cost + candidate->startup +
				   input->rows * candidate->per_row +
				   met * GROUP_OPS * cpu_operator_cost;

	if (input_cost < NEGLIGIBLE_SETUP_OPS * cpu_operator_cost)
		startup += (path->parallel_workers > 0 ? SHARED_SETUP_OPS : SETUP_OPS) *
				   cpu_operator_cost;
	if (nsets > 1)
		startup += met * nsets * GROUP_OPS * cpu_operator_cost;

	/* A group is flushed once if its rows are clustered, and else for each. */
	if (met * candidate->group_bytes > (double) get_hash_memory_limit())
		startup += cost_of_buckets(candidate, sqrt(met * input->rows), true);
	else if (path->parallel_workers > 0)
		startup += cost_of_buckets(candidate, met, false);

	path->rows = clamp_row_est(candidate->rows / divisor);
	path->startup_cost = startup;
	path->total_cost =
		startup + finished * candidate->per_group +
		rows *
			(EMIT_OPS * cpu_operator_cost +
			 (candidate->is_distinct ? 0 : candidate->target->cost.per_tuple));
}
