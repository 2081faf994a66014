/*
 * join_node.c
 *	  The BroadcastHashJoin, as a NodeType and a source.
 *
 * The join itself is in join/.  Here we decide when a rescan can reuse the
 * relation, when another round begins, and where the runtime filters of joins
 * above may go.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "executor/join_node.h"
#include "join/nulls/partial_match.h"
#include "pg/plan_walk.h"
#include "rules/demand.h"

static void
join_discard(BatchNode *node)
{
	JoinNode *join = (JoinNode *) node;

	if (join->partial_match != NULL)
		partial_match_discard(join->partial_match);
	joiner_discard(join->joiner);
}

static bool
can_reuse_relation(const JoinNode *join)
{
	return !join->build_params_changed && join->node.shared == NULL &&
		   joiner_has_reusable_relation(join->joiner) &&
		   (join->rounds == NULL ||
			(join->rounds->nrounds == 0 && !join->rounds->has_more));
}

static void
begin_run(JoinNode *join)
{
	BatchNode *node = &join->node;
	int64 epoch = filters_epoch(join->build_filters);

	if (join->has_run &&
		(epoch != join->filters_epoch || !can_reuse_relation(join)))
	{
		join_discard(node);
		node_restart_child(node, BUILD, join->spec.input[BUILD].source);
	}
	if (!join->has_run)
		join->call = current_call.number;
	join->filters_epoch = epoch;
	join->build_params_changed = false;
	join->running = join->has_run = true;
	if (join->desc->replaces_loop)
		joiner_start(join->joiner, NULL, NULL);
	else
		joiner_start(join->joiner, node->shared, node->dsa);
}

static void
begin_next_round(JoinNode *join)
{
	node_restart_child(&join->node, STREAM, join->spec.input[STREAM].source);
	joiner_discard(join->joiner);
	rounds_advance(join->rounds);
	joiner_start(join->joiner, NULL, NULL);
}

static int
join_next(Source *source, Demand demand)
{
	JoinNode *join = NODE_OF(JoinNode, source);
	int count;

	if (!join->running)
		begin_run(join);
	if (join->rounds != NULL)
		join->rounds->demand = demand;
	if (join->desc->has_volatile)
		demand = DEMAND_NEXT_ROW;
	while ((count = source_next(join->joined, demand)) == 0 &&
		   join->rounds != NULL && join->rounds->has_more)
		begin_next_round(join);
	if (join->residual != NULL)
		InstrCountFiltered2(join, sieve_take_counts(join->residual).rejected);
	return count;
}

static void
join_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	JoinNode *join = NODE_OF(JoinNode, source);

	if (join->partial_match != NULL && column >= join->ncolumns[STREAM])
		vector_fill_nulls(result, count);
	else
		source_pass_read(join->joined, column, all_rows, rows, count, result);
}

static Origin
join_trace(Source *source, int column, const RowIndex *rows, int count,
		   uint32 *numbers)
{
	return source_trace(NODE_OF(JoinNode, source)->joined, column, all_rows,
						rows, count, numbers);
}

/*
 * A filter from above passes to the side that has all its columns, if a row
 * dropped there can only remove output rows that the filter would reject.
 */
static bool
join_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				 int ncolumns)
{
	JoinNode *join = NODE_OF(JoinNode, source);
	const JoinDesc *desc = join->desc;
	Side side = columns[0] < join->ncolumns[STREAM] ? STREAM : BUILD;
	int *side_columns = palloc(ncolumns * sizeof(int));

	if (desc->kind != KIND_INNER &&
		desc->kind != (side == STREAM ? KIND_SEMI : KIND_RIGHT_SEMI))
		return false;

	/* If the filter emptied one input, the other would not be read. */
	if ((filter->threshold != NULL && side == BUILD) ||
		desc->hides_rows[side] || desc->has_volatile ||
		(join->residual != NULL &&
		 sieve_effects(join->residual) == EFFECTS_VOLATILE))
		return false;
	for (int k = 0; k < ncolumns; k++)
	{
		side_columns[k] = columns[k] - first_column(join, side);
		if (side_columns[k] < 0 || side_columns[k] >= join->ncolumns[side])
			return false;
	}
	if (!source_push_filter(join->spec.input[side].source, filter, side_columns,
							ncolumns))
		return false;
	if (side == BUILD)
	{
		join->build_filters = lappend(join->build_filters, filter);
		filter->thins_a_build = true;
		join->spec.may_lend = false;
	}
	return true;
}

static const SourceOps join_ops = {.next = join_next,
								   .read = join_read,
								   .trace = join_trace,
								   .push_filter = join_push_filter};

/* The JoinNodes of this process that have the same build side. */
static List **
twins_of(const JoinNode *join)
{
	return (List **) &join->node.css.ss.ps.state
		->es_param_exec_vals[join->desc->twins_param]
		.value;
}

static const HashedRelation *
find_loan(void *owner)
{
	const JoinNode *join = owner;
	const HashedRelation *loan = NULL;
	ListCell *cell;

	foreach(cell, *twins_of(join))
	{
		const JoinNode *twin = lfirst(cell);

		/* Without workers, a parallel join builds anew for each rescan. */
		if (twin->node.shared == NULL &&
			twin->node.css.ss.ps.plan->parallel_aware)
			continue;

		/* A setting may have changed since an earlier FETCH. */
		if (loan == NULL &&
			(join->node.shared != NULL ? twin->node.shared != NULL
									   : twin->node.shared == NULL &&
											 twin->call == current_call.number))
			loan =
				joiner_find_loan(join->joiner, twin->joiner, twin->node.shared);
	}
	return loan;
}

static NodeRows
join_begin(BatchNode *node)
{
	JoinNode *join = (JoinNode *) node;

	join->source.ops = &join_ops;
	join->desc = join_desc_load((CustomScan *) node->css.ss.ps.plan);
	join_set_up(join);

	/* The plan that rechecks a locked row has copies of the parameters. */
	if (join->desc->broadcast > 0 &&
		node->css.ss.ps.state->es_epq_active == NULL)
	{
		*twins_of(join) = lappend(*twins_of(join), join);
		join->spec.find_loan = find_loan;
		join->spec.owner = join;
		join->spec.may_lend = true;
	}
	return (NodeRows){&join->source,
					  join->ncolumns[STREAM] + join->ncolumns[BUILD],
					  join->desc->output_quals, join->desc->placeholders};
}

/*
 * Do the build keys use a parameter that has changed?  Core's hash join need
 * not ask, since its build keys belong to its Hash child.
 */
static bool
build_keys_changed(const JoinNode *join)
{
	Bitmapset *changed = join->node.css.ss.ps.chgParam;
	ListCell *cell;

	foreach(cell, join->desc->keys)
	{
		Expr *key = ((KeyDesc *) lfirst(cell))->expr[BUILD];
		Bitmapset *used = exec_params_in(key);
		bool affected = contain_subplans((Node *) key)
							? changed != NULL
							: bms_overlap(used, changed);

		bms_free(used);
		if (affected)
			return true;
	}
	return false;
}

/* The build side is restarted, if need be, at the next fetch: begin_run(). */
static void
join_rescan(BatchNode *node)
{
	JoinNode *join = (JoinNode *) node;

	join->running = false;
	join->build_params_changed |=
		!node_child_is_unchanged(node, BUILD) || build_keys_changed(join);
	node_restart_child(node, STREAM, join->spec.input[STREAM].source);
	if (join->residual != NULL)
		sieve_reset(join->residual);
	if (join->partial_match != NULL)
		partial_match_discard(join->partial_match);
}

static Size
join_shared_size(BatchNode *node, int nparticipants)
{
	const JoinSpec *spec = &((JoinNode *) node)->spec;

	return shared_build_size(spec->memory_limit, spec->expected_bytes);
}

static void
join_shared_init(BatchNode *node, int nparticipants, dsm_segment *segment)
{
	const JoinSpec *spec = &((JoinNode *) node)->spec;

	shared_build_init(node->shared, spec->memory_limit, spec->expected_bytes,
					  nparticipants, segment);
	((SharedBuild *) node->shared)->parent_holds_rows =
		parent_holds_all_rows(&node->css.ss.ps);
}

static void
join_shared_reset(BatchNode *node)
{
	shared_build_reset(node->shared, node->dsa);
}

/* Files are deleted when the last process that may use them detaches. */
static void
join_shared_attach(BatchNode *node, dsm_segment *segment)
{
	SharedFileSetAttach(&shared_exchange(node->shared)->fileset, segment);
}

static void
join_merge_stats(void *total, const void *part)
{
	stats_merge(total, part);
}

static const NodeType join_type = {.kind = NODE_JOIN,
								   .state_size = sizeof(JoinNode),
								   .stats_size = sizeof(JoinStats),
								   .begin = join_begin,
								   .rescan = join_rescan,
								   .discard = join_discard,
								   .shared_size = join_shared_size,
								   .shared_init = join_shared_init,
								   .shared_reset = join_shared_reset,
								   .shared_attach = join_shared_attach,
								   .merge_stats = join_merge_stats,
								   .count = join_count,
								   .explain = join_explain};

/* Call this once, when the library is loaded. */
void
join_node_register(void)
{
	node_type_register(&join_type);
}
