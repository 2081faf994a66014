/*
 * pipeline.c
 *	  Assembling the sources that a node's rows pass through.
 *
 *	  stream child -> key expressions -\
 *										joiner -> [partial match] -> filter
 *	  build child  -> key expressions -/
 *
 * A child that is a heap scan, an Append or another of our joins is not
 * called through ExecProcNode() but becomes part of the same pipeline.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "base/infallible.h"
#include "executor/state.h"
#include "expr/computed.h"
#include "join/nulls/partial_match.h"
#include "scan/stand_in.h"

/* As a source, it has the child columns of the node's scan tuple. */
struct Pipeline
{
	Source source;
	HashrelState *state;
	JoinSpec spec;
	Joiner *joiner;
	Sieve *residual;
	Source *partial_match;
	Source *joined; /* that, or else the joiner */

	bool running;
	bool has_run;
	bool build_params_changed;
	List *build_filters; /* other joins' filters that thin out our build side */
	int64 filters_epoch; /* the sum of their epochs when we last began */
};

static Source *
child_source(PlanState *node, bool drained)
{
	Source *source = NULL;

	check_stack_depth();

	/* A recheck of a locked row substitutes tuples within ExecScan(). */
	if (node->state->es_epq_active != NULL)
		return plan_source_create(node, false);

	if (IsA(node, SeqScanState))
		source = heap_source_create((SeqScanState *) node, drained);
	else if (IsA(node, AppendState))
		source =
			append_source_create((AppendState *) node, drained, child_source);
	else if (plan_is_hashrel(node->plan))
	{
		HashrelState *join = (HashrelState *) node;
		int *columns =
			plain_columns(node->plan->targetlist, count_child_columns(join));

		if (columns != NULL)
			source =
				pipeline_create(join, columns, drained ? FUSED_DRAINED : 0);
	}
	return source != NULL ? source : plan_source_create(node, drained);
}

static ColumnType
column_type(Expr *expr)
{
	ColumnType type;

	get_typlenbyvalalign(exprType((Node *) expr), &type.length, &type.by_value,
						 &type.align);
	return type;
}

/* Everything but the source.  Key expressions follow the child's columns. */
static JoinInput
describe_input(HashrelState *state, Side side)
{
	const JoinDesc *desc = state->desc;
	Plan *plan = state->node.ss.ps.plan;
	List *targetlist = state->children[side]->plan->targetlist;
	int first = first_column(state, side);
	int ncolumns = state->ncolumns[side];
	ColumnType *types =
		palloc((ncolumns + list_length(desc->keys)) * sizeof(ColumnType));
	int *key_columns = palloc(list_length(desc->keys) * sizeof(int));
	List *users = list_make1(desc->join_quals);

	for (int c = 0; c < ncolumns; c++)
		types[c] = column_type(list_nth_node(TargetEntry, targetlist, c)->expr);
	for (int k = 0; k < list_length(desc->keys); k++)
	{
		Expr *key =
			strip_relabel(((KeyDesc *) list_nth(desc->keys, k))->expr[side]);

		if (IsA(key, Var))
			key_columns[k] = ((Var *) key)->varattno - 1 - first;
		else
		{
			key_columns[k] = ncolumns;
			types[ncolumns++] = column_type(key);
		}
	}

	/* Above an anti join, the side that did not match is all NULLs. */
	if (!kind_is_anti(desc->kind) || kind_keeps_unmatched(desc->kind, side))
		users = list_make4(users, plan->targetlist, desc->output_quals,
						   desc->placeholders);
	return (JoinInput){NULL, ncolumns, types, key_columns,
					   expression_columns(users, first, state->ncolumns[side])};
}

static KeySet *
create_keys(const JoinDesc *desc)
{
	int count = list_length(desc->keys);
	Key *keys = palloc0(count * sizeof(Key));

	for (int k = 0; k < count; k++)
	{
		KeyDesc *key = list_nth(desc->keys, k);

		key_init(&keys[k], key->opno, key->collation, key->stream_is_left,
				 key->null_rule);
	}
	return key_set_create(keys, count, desc->collide_hashes);
}

/* Could finding a stream row's candidates raise an error? */
static bool
lookup_can_fail(const JoinDesc *desc)
{
	ListCell *cell;

	foreach(cell, desc->keys)
	{
		KeyDesc *key = lfirst(cell);

		if (key->opno >= FirstGenbkiObjectId ||
			!expression_is_infallible((Node *) key->expr[STREAM]))
			return true;
	}
	return false;
}

static Source *
input_source(HashrelState *state, Side side, bool drained, bool row_at_a_time)
{
	Source *source = child_source(state->children[side], drained);

	if (state->key_expressions[side] == NIL && !row_at_a_time)
		return source;
	return computed_source_create(
		&state->node.ss, source, first_column(state, side),
		state->ncolumns[side], state->key_expressions[side], row_at_a_time);
}

/*
 * An empty stream makes the build needless, but a filter must be built before
 * the stream starts.  Look first where that is cheap, much as core does.
 */
static bool
should_try_stream_first(const HashrelState *state, bool has_filter)
{
	const Plan *stream = state->children[STREAM]->plan;
	const Plan *build = state->children[BUILD]->plan;

	if (kind_keeps_unmatched(state->desc->kind, BUILD))
		return false;
	return kind_keeps_unmatched(state->desc->kind, STREAM) ||
		   (has_filter ? stream->total_cost : stream->startup_cost) <
			   build->total_cost;
}

static void
begin_run(Pipeline *pipeline)
{
	HashrelState *state = pipeline->state;
	PlanState *build = state->children[BUILD];
	int64 epoch = 0;
	ListCell *cell;

	foreach(cell, pipeline->build_filters)
		epoch += ((RuntimeFilter *) lfirst(cell))->epoch;

	if (pipeline->has_run &&
		(pipeline->build_params_changed || epoch != pipeline->filters_epoch ||
		 state->shared != NULL ||
		 !joiner_has_reusable_relation(pipeline->joiner)))
	{
		pipeline_discard(state);
		if (build->chgParam == NULL)
			ExecReScan(build);
		source_reset(pipeline->spec.input[BUILD].source);
	}
	pipeline->filters_epoch = epoch;
	pipeline->build_params_changed = false;
	pipeline->running = pipeline->has_run = true;
	joiner_start(pipeline->joiner, state->shared, state->dsa);
}

static int
pipeline_next(Source *source)
{
	Pipeline *pipeline = (Pipeline *) source;
	int count;

	check_stack_depth();
	if (!pipeline->running)
		begin_run(pipeline);
	count = source_next(pipeline->joined);
	if (pipeline->residual != NULL)
		InstrCountFiltered2(pipeline->state,
							sieve_take_counts(pipeline->residual).rejected);
	return count;
}

static void
pipeline_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	Pipeline *pipeline = (Pipeline *) source;

	if (pipeline->partial_match != NULL &&
		column >= pipeline->state->ncolumns[STREAM])
		vector_fill_nulls(result, count);
	else
		source_read(pipeline->joined, column, rows, count, result);
}

/*
 * A filter from above passes to the side that has all its columns, if a row
 * dropped there can only remove output rows that the filter would reject.
 */
static bool
pipeline_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
					 int ncolumns)
{
	Pipeline *pipeline = (Pipeline *) source;
	HashrelState *state = pipeline->state;
	const JoinDesc *desc = state->desc;
	Side side = columns[0] < state->ncolumns[STREAM] ? STREAM : BUILD;
	int *side_columns = palloc(ncolumns * sizeof(int));

	if (desc->kind != KIND_INNER &&
		desc->kind != (side == STREAM ? KIND_SEMI : KIND_RIGHT_SEMI))
		return false;
	if (desc->behind_barrier[side] ||
		contain_volatile_functions(
			(Node *) list_make2(desc->join_quals, desc->output_quals)))
		return false;
	for (int k = 0; k < ncolumns; k++)
	{
		side_columns[k] = columns[k] - first_column(state, side);
		if (side_columns[k] < 0 || side_columns[k] >= state->ncolumns[side])
			return false;
	}
	if (!source_push_filter(pipeline->spec.input[side].source, filter,
							side_columns, ncolumns))
		return false;
	if (side == BUILD)
		pipeline->build_filters = lappend(pipeline->build_filters, filter);
	return true;
}

static const SourceOps pipeline_ops = {.next = pipeline_next,
									   .read = pipeline_read,
									   .push_filter = pipeline_push_filter};

/*
 * Returns the node's filtered rows, with the given columns of its scan tuple.
 * "flags" are as for fused_source_create().
 */
Source *
pipeline_create(HashrelState *state, const int *columns, int flags)
{
	PlanState *node = &state->node.ss.ps;
	const JoinDesc *desc = state->desc;
	Pipeline *pipeline = state->pipeline = palloc0(sizeof(Pipeline));
	JoinSpec *spec = &pipeline->spec;
	bool partial_matching =
		needs_partial_matching(desc->kind, list_length(desc->keys));
	bool drained = (flags & FUSED_DRAINED) && !desc->has_volatile;
	bool row_at_a_time = !drained && lookup_can_fail(desc);

	pipeline->source.ops = &pipeline_ops;
	pipeline->state = state;
	*spec = (JoinSpec){
		.kind = desc->kind,
		.keys = create_keys(desc),
		.input = {describe_input(state, STREAM), describe_input(state, BUILD)},
		.has_residual = desc->join_quals != NIL,
		.partial_build = desc->partial_build,
		.timed = node->instrument != NULL && node->instrument->need_timer,
		.memory_limit = state->memory_limit,
		.expected_bytes = expected_bytes(state),
		.stats = &state->stats};

	/* Partial matching reads no build column, but does read key expressions. */
	spec->first_build_column = partial_matching ? spec->input[STREAM].ncolumns
												: state->ncolumns[STREAM];
	pipeline->joiner = joiner_create(spec);
	pipeline->joined = joiner_rows(pipeline->joiner);
	if (spec->has_residual)
	{
		pipeline->residual = sieve_create(node, pipeline->joined,
										  desc->join_quals, state->join_qual);
		row_at_a_time |= sieve_needs_single_rows(pipeline->residual, drained);
		joiner_set_residual(pipeline->joiner, pipeline->residual,
							row_at_a_time);
	}
	if (partial_matching)
		pipeline->joined = pipeline->partial_match =
			partial_match_create(spec, pipeline->joiner);

	spec->input[STREAM].source =
		input_source(state, STREAM, drained, row_at_a_time);
	spec->input[BUILD].source = input_source(state, BUILD, true, false);
	state->stats.has_filter = !desc->behind_barrier[STREAM] &&
							  !key_set_has_opaque(spec->keys) &&
							  joiner_push_own_filter(pipeline->joiner);
	spec->stream_first =
		should_try_stream_first(state, state->stats.has_filter);
	return fused_source_create(node, &pipeline->source, desc->output_quals,
							   columns, flags);
}

/* Core's Hash node gets this for free, since those keys live in it. */
static bool
build_keys_changed(const HashrelState *state)
{
	Bitmapset *changed = state->node.ss.ps.chgParam;
	ListCell *cell;

	foreach(cell, state->key_expressions[BUILD])
	{
		Expr *key = ((ExprState *) lfirst(cell))->expr;
		Bitmapset *used = pull_paramids(key);
		bool affected = contain_subplans((Node *) key)
							? changed != NULL
							: bms_overlap(used, changed);

		bms_free(used);
		if (affected)
			return true;
	}
	return false;
}

/* The next fetch starts over.  It is then that we see to the build side. */
void
pipeline_rescan(HashrelState *state)
{
	Pipeline *pipeline = state->pipeline;

	if (pipeline == NULL)
		return;
	pipeline->running = false;
	pipeline->build_params_changed |=
		state->children[BUILD]->chgParam != NULL || build_keys_changed(state);
	source_reset(pipeline->spec.input[STREAM].source);
	if (pipeline->residual != NULL)
		sieve_reset(pipeline->residual);
	if (pipeline->partial_match != NULL)
		partial_match_discard(pipeline->partial_match);
}

/* Let go of memory, files and anything shared, until the next rescan. */
void
pipeline_discard(HashrelState *state)
{
	Pipeline *pipeline = state->pipeline;

	if (pipeline == NULL)
		return;
	if (pipeline->partial_match != NULL)
		partial_match_discard(pipeline->partial_match);
	joiner_discard(pipeline->joiner);
}
