/*
 * join_setup.c
 *	  From a join's description to the sources that its rows pass through.
 *
 *	  stream child -> key expressions -\
 *										joiner -> [partial match]
 *	  build child  -> key expressions -/
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "base/privileges.h"
#include "base/types.h"
#include "executor/join_node.h"
#include "expr/computed.h"
#include "join/nulls/partial_match.h"
#include "pg/node_traits.h"
#include "rules/effects.h"
#include "rules/infallible.h"
#include "rules/isolation.h"

/* The cost of scanning about a thousand rows, in cpu_operator_cost. */
#define TRIVIAL_BUILD_OPS 10000

/*
 * A stream that costs this share of the build is not worth looking keys up in.
 */
#define TRIVIAL_STREAM_SHARE 0.01

/* Everything but the source.  Key expressions follow the child's columns. */
static JoinInput
describe_input(JoinNode *join, Side side)
{
	const JoinDesc *desc = join->desc;
	Plan *plan = join->node.css.ss.ps.plan;
	List *targetlist = node_child(&join->node, side)->plan->targetlist;
	int first = first_column(join, side);
	int ncolumns = join->ncolumns[side];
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
					   expression_columns(users, first, join->ncolumns[side])};
}

static KeySet *
create_keys(const JoinDesc *desc)
{
	int count = list_length(desc->keys);
	Key *keys = palloc0(count * sizeof(Key));

	for (int k = 0; k < count; k++)
	{
		KeyDesc *key = list_nth(desc->keys, k);

		check_equality_permission(key->function);
		key_init(&keys[k], key->opno, key->collation, key->expr,
				 key->stream_is_left);
		keys[k].null_rule = key->null_rule;
	}
	return key_set_create(keys, count, desc->collide_hashes);
}

/*
 * Could finding a stream row's candidates raise an error?  Key expressions do
 * not count: their source computes none ahead that would fail.
 */
static bool
lookup_can_fail(const JoinDesc *desc)
{
	ListCell *cell;

	foreach(cell, desc->keys)
	{
		KeyDesc *key = lfirst(cell);

		if (key->opno >= FirstGenbkiObjectId)
			return true;
	}
	return false;
}

/*
 * "effects" are those of joining a row of this side ahead of its turn.  As in
 * core, no key is evaluated after one that is NULL and so matches nothing.
 */
static Source *
input_source(JoinNode *join, Side side, Effects effects)
{
	List *keys = join->desc->keys;
	Source *source = node_child_source(&join->node, side);
	int last_computed = -1;
	int last_fallible = -1;
	int guard = NO_GUARD;
	List *results = NIL;
	Evaluator *evaluator;

	for (int k = 0; k < list_length(keys); k++)
	{
		Expr *expr = ((KeyDesc *) list_nth(keys, k))->expr[side];

		if (!IsA(strip_relabel(expr), Var))
			last_computed = k;
		if (!expression_is_infallible((Node *) expr))
			last_fallible = k;
	}
	if (last_computed < 0 && effects == EFFECTS_NONE)
		return source;

	evaluator = evaluator_create(&join->node.css.ss.ps, source,
								 first_column(join, side));
	for (int k = 0; k <= last_computed; k++)
	{
		KeyDesc *key = list_nth(keys, k);
		bool is_computed = !IsA(strip_relabel(key->expr[side]), Var);
		bool guards =
			k < last_fallible && key->null_rule == NULL_MATCHES_NOTHING;
		int result;

		if (!is_computed && !guards)
			continue;
		result =
			evaluator_add(evaluator, key->expr[side], RESULT_DATUMS, guard);
		if (is_computed)
			results = lappend_int(results, result);
		if (guards)
			guard = result;
	}
	return computed_source_create(source, join->ncolumns[side], evaluator,
								  results, effects);
}

/* Returns whether the stream has a use for our runtime filter. */
static bool
lend_keys_to_stream(JoinNode *join)
{
	const JoinDesc *desc = join->desc;
	RuntimeFilter *filter = joiner_own_filter(join->joiner);

	if (desc->hides_rows[STREAM] ||
		(key_set_has_opaque(join->spec.keys) && desc->lookup_indexes == NIL))
		return false;
	filter->indexes = desc->lookup_indexes;
	filter->stands_for_loop = desc->builds_first;
	filter->any_row_matches =
		desc->join_quals == NIL &&
		IsA(node_child(&join->node, STREAM), SeqScanState);
	return joiner_push_own_filter(join->joiner);
}

/* May this child be run where core would not have run it? */
static bool
child_is_harmless(const JoinNode *join, Side side)
{
	const PlanState *child = node_child(&join->node, side);

	return plan_effects(child->plan, child->state->es_plannedstmt->subplans,
						NULL) == EFFECTS_NONE;
}

/* Would nobody notice if the relation were built in vain? */
static bool
build_is_trivial(const JoinNode *join)
{
	const Plan *build = node_child(&join->node, BUILD)->plan;
	List *expressions = list_copy(build->qual);
	ListCell *cell;

	if (!IsA(build, SeqScan) ||
		build->total_cost > TRIVIAL_BUILD_OPS * cpu_operator_cost)
		return false;
	foreach(cell, build->targetlist)
		expressions =
			lappend(expressions, lfirst_node(TargetEntry, cell)->expr);
	foreach(cell, join->desc->keys)
		expressions =
			lappend(expressions, ((KeyDesc *) lfirst(cell))->expr[BUILD]);
	return expression_is_infallible((Node *) expressions);
}

/*
 * An empty stream makes the build needless, so look at the stream first where
 * core would.  But the stream then starts without our runtime filter, which is
 * not worth it for a trivial build, or if the stream has a build of its own
 * that our keys would make smaller.
 */
static bool
should_try_stream_first(const JoinNode *join)
{
	const Plan *stream = node_child(&join->node, STREAM)->plan;
	const Plan *build = node_child(&join->node, BUILD)->plan;

	if (kind_keeps_unmatched(join->desc->kind, BUILD))
		return false;
	/* Under SERIALIZABLE, a look at the stream would lock all of its table. */
	if (join->desc->builds_first)
		return stream->total_cost < build->total_cost * TRIVIAL_STREAM_SHARE &&
			   !reads_take_predicate_locks() && !join->desc->has_volatile &&
			   child_is_harmless(join, STREAM);
	if (kind_keeps_unmatched(join->desc->kind, STREAM))
		return true;
	if (join->desc->has_volatile)
		return stream->startup_cost < build->total_cost;
	if (joiner_own_filter(join->joiner)->thins_a_build)
		return stream->total_cost < build->total_cost;
	return stream->startup_cost < build->total_cost && !build_is_trivial(join);
}

/*
 * Workers that each build the whole side skip that in core if the stream is
 * empty.  Would skipping it be noticed?  Then we must try the stream first, and
 * a parallel scan that has begun can no longer turn to lookups.
 */
static bool
must_forgo_lookups(const JoinNode *join)
{
	const JoinDesc *desc = join->desc;

	return desc->lookup_indexes != NIL &&
		   join->node.css.ss.ps.plan->parallel_aware && !desc->partial_build &&
		   !desc->builds_first && !kind_keeps_unmatched(desc->kind, BUILD) &&
		   !child_is_harmless(join, BUILD);
}

/* Fill in a JoinNode whose description has been loaded. */
void
join_set_up(JoinNode *join)
{
	PlanState *node = &join->node.css.ss.ps;
	const JoinDesc *desc = join->desc;
	JoinSpec *spec = &join->spec;
	bool partial_matching =
		needs_partial_matching(desc->kind, list_length(desc->keys));

	for (int side = 0; side < NUM_SIDES; side++)
		join->ncolumns[side] =
			list_length(node_child(&join->node, side)->plan->targetlist);
	*spec = (JoinSpec){
		.kind = desc->kind,
		.keys = create_keys(desc),
		.comparands = {comparands_create(node, desc->inequalities, STREAM, 0),
					   comparands_create(node, desc->inequalities, BUILD,
										 join->ncolumns[STREAM])},
		.input = {describe_input(join, STREAM), describe_input(join, BUILD)},
		.first_build_column = join->ncolumns[STREAM],
		.has_residual = desc->join_quals != NIL,
		.partial_build = desc->partial_build,
		.replaces_loop = desc->replaces_loop,
		.stops_at_matches = (join->node.css.flags & FLAG_STOPS_AT_MATCHES) != 0,
		.timed = (node->state->es_instrument & INSTRUMENT_TIMER) != 0,
		.effects = lookup_can_fail(desc) ? EFFECTS_MAY_FAIL : EFFECTS_NONE,
		.memory_limit = get_hash_memory_limit(),
		.expected_bytes = (Size) desc->expected_kb * 1024,
		.stats = join->node.stats};
	if (partial_matching)
	{
		/* It reads no build column, but does read key expressions. */
		spec->first_build_column = spec->input[STREAM].ncolumns;
		spec->memory_limit = EXACT_MATCH_MEMORY(spec->memory_limit);
	}

	join->joiner = joiner_create(spec);
	join->joined = joiner_rows(join->joiner);
	if (spec->has_residual)
	{
		join->residual = sieve_create(node, join->joined, desc->join_quals,
									  ExecInitQual(desc->join_quals, node));
		spec->effects = Max(spec->effects, sieve_effects(join->residual));
		joiner_set_residual(join->joiner, join->residual);
	}
	if (partial_matching)
		join->joined = join->partial_match =
			partial_match_create(spec, join->joiner);

	spec->input[STREAM].source = input_source(join, STREAM, spec->effects);
	spec->input[BUILD].source = input_source(join, BUILD, EFFECTS_NONE);
	if (desc->replaces_loop && desc->lookup_indexes != NIL)
	{
		/*
		 * A spilled join has no runtime filter, so the stream's conditions see
		 * rows that a nested loop would never fetch.
		 */
		join->rounds = rounds_create(
			spec->input[BUILD].source, join->joiner, desc->lookup_indexes,
			child_is_harmless(join, STREAM) && !reads_take_predicate_locks());
		spec->input[BUILD].source = &join->rounds->source;
	}
	if (must_forgo_lookups(join))
		join->desc->lookup_indexes = NIL;
	spec->stats->has_filter = lend_keys_to_stream(join);
	spec->stream_first = should_try_stream_first(join);
	spec->shared_stream_first =
		spec->stream_first && node->plan->parallel_aware &&
		desc->lookup_indexes == NIL && !child_is_harmless(join, BUILD);
}
