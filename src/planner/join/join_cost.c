/*
 * join_cost.c
 *	  What a broadcast hash join costs, in the planner's units.
 *
 * The figures are multiples of cpu_operator_cost.  They are fitted to our time
 * relative to core's hash join, whose cost ignores cache misses, and are meant
 * to understate our lead.  No document records those timings.
 */
#include "postgres.h"

#include <math.h>

#include "executor/nodeHash.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "keys/inequality.h"
#include "planner/common/input_cost.h"
#include "planner/join/candidate.h"
#include "relation/relation.h"

/* For each row. */
#define PROBE_OPS 0.25
#define BUILD_OPS 1.5
#define BUILD_OPS_PER_WORD 0.2
#define BYTES_KEY_OPS 0.2
#define OPAQUE_KEY_OPS 1.0
#define PAIR_OPS 0.1
#define ORDER_OPS 3
#define SEARCH_OPS 1.5
#define REPLAY_OPS 4

/* Added to probe and build as the relation outgrows the caches. */
#define CACHE_MISS_OPS 0.3
#define CACHED_BYTES (512.0 * 1024)
#define UNCACHED_BYTES (32.0 * 1024 * 1024)

/*
 * Core evaluates a key at least as often as we do, but charges for half of the
 * outer rows at most.  An expensive key must not count against us alone.
 */
#define KEY_EXPRESSION_SHARE 0.5

/*
 * For reading one column of a batch, which has at most so many bytes of rows.
 */
#define COLUMN_READ_OPS 15
#define BATCH_BYTES (16.0 * BLCKSZ)

/* For each execution. */
#define SETUP_OPS 400
#define SHARED_SETUP_OPS 8000

/*
 * The set-up is not charged beside a stream that costs this much, so that it
 * does not tip the choice between plans.
 */
#define NEGLIGIBLE_SETUP_OPS 2000000

/* What the smallest join costs, beyond its children. */
Cost
cost_of_setup(void)
{
	return SETUP_OPS * cpu_operator_cost;
}

static void
add_expression_cost(QualCost *total, Node *expression, PlannerInfo *root)
{
	QualCost cost;

	if (expression == NULL || IsA(expression, Var))
		return;
	cost_qual_eval_node(&cost, expression, root);
	total->startup += cost.startup;
	total->per_tuple += cost.per_tuple;
}

static bool
is_searched(const Candidate *candidate, const RestrictInfo *restriction)
{
	ListCell *cell;

	foreach(cell, candidate->clauses.inequalities)
		if (((Inequality *) lfirst(cell))->condition == restriction->clause)
			return true;
	return false;
}

/* How many pairs are looked at. */
static double
estimate_pairs(const Candidate *candidate)
{
	double stream_rows = candidate->rel[STREAM]->rows;
	double build_rows = candidate->rel[BUILD]->rows;
	double pairs = stream_rows * build_rows;
	SpecialJoinInfo inner = {.type = T_SpecialJoinInfo, .jointype = JOIN_INNER};
	ListCell *cell;

	/*
	 * With one match at most, core counts the rows that find it.  Its figure
	 * is often far too low, but an expensive condition must weigh no more on
	 * us than on the joins that we are compared with.
	 */
	if (candidate->match_fraction >= 0 && candidate->clauses.join_quals != NIL)
		return stream_rows * candidate->match_fraction;
	if (candidate->clauses.join_quals == NIL)
		return kind_is_anti(candidate->kind) ? stream_rows / 2
											 : candidate->joinrel->rows;

	inner.min_lefthand = inner.syn_lefthand = candidate->rel[STREAM]->relids;
	inner.min_righthand = inner.syn_righthand = candidate->rel[BUILD]->relids;
	foreach(cell, candidate->restrictions)
		if (!list_member_ptr(candidate->clauses.join_quals, lfirst(cell)) &&
			!list_member_ptr(candidate->clauses.output_quals, lfirst(cell)))
			pairs *= clause_selectivity(candidate->root, lfirst(cell), 0,
										JOIN_INNER, &inner);

	foreach(cell, candidate->clauses.join_quals)
		if (is_searched(candidate, lfirst(cell)))
			pairs *= clause_selectivity(
				candidate->root,
				(Node *) lfirst_node(RestrictInfo, cell)->clause, 0, JOIN_INNER,
				&inner);

	/* Core guesses far lower for an index search than for the same join. */
	if (candidate->clauses.inequalities != NIL)
		pairs = Min(pairs, pairs_looked_up(candidate));

	/* Semi and anti joins stop at a match, which is seldom the first pair. */
	if (kind_settles_stream_rows(candidate->kind))
		pairs = Min(pairs, sqrt(pairs * stream_rows));
	return pairs;
}

/* Work out what does not depend on the choice of child paths. */
void
join_cost_measure(Candidate *candidate)
{
	const RelOptInfo *build = candidate->rel[BUILD];
	List *keys = candidate->clauses.keys;
	bool all_long = true;
	double payload = build->reltarget->width;
	ListCell *cell;

	foreach(cell, keys)
	{
		KeyDesc *key = lfirst(cell);
		KeyForm form = equality_forms(key->function, key->collation).left;

		all_long &= form_is_long(form);
		candidate->has_opaque_key |= form == FORM_OPAQUE;
		if (!form_is_long(form))
			candidate->key_cost +=
				(form == FORM_OPAQUE ? OPAQUE_KEY_OPS : BYTES_KEY_OPS) *
				cpu_operator_cost;
		else if (list_length(keys) == 1)
			payload = Max(payload - sizeof(int32), 0);
		for (int side = 0; side < NUM_SIDES; side++)
			add_expression_cost(&candidate->key_expressions[side],
								(Node *) key->expr[side], candidate->root);
	}
	add_expression_cost(&candidate->join_quals,
						(Node *) candidate->clauses.join_quals,
						candidate->root);
	add_expression_cost(&candidate->output_quals,
						(Node *) candidate->clauses.output_quals,
						candidate->root);
	candidate->pairs = estimate_pairs(candidate);

	/*
	 * A single long key is taken to be dense.  If it is not, and the join
	 * spills, core's larger hash table would have spilled as well.
	 */
	candidate->build_row_bytes = RECORD_WORD_BYTES + payload;
	candidate->peak_bytes = build->rows * (candidate->build_row_bytes +
										   (all_long && list_length(keys) == 1
												? sizeof(uint64)
												: INDEX_BYTES_PER_ROW));
	if (candidate->clauses.inequalities != NIL)
		candidate->peak_bytes += build->rows * ORDER_BYTES_PER_ROW;
	candidate->relation_bytes =
		candidate->peak_bytes - build->rows * RECORD_WORD_BYTES;
}

static double
cache_miss_ops(double bytes)
{
	if (bytes <= CACHED_BYTES)
		return 0;
	return CACHE_MISS_OPS *
		   Min(log(bytes / CACHED_BYTES) / log(UNCACHED_BYTES / CACHED_BYTES),
			   1);
}

/* Very wide rows make short batches, which share each column's overhead. */
static Cost
cost_of_width(const PathTarget *target)
{
	return list_length(target->exprs) * COLUMN_READ_OPS * cpu_operator_cost *
		   Min(target->width / BATCH_BYTES, 1);
}

/* Set the rows and costs of a path whose parallel_workers is set. */
void
join_cost_path(Path *path, const Candidate *candidate, const Path *stream,
			   const Path *build)
{
	const PathTarget *target = candidate->joinrel->reltarget;
	double divisor = parallel_divisor(path->parallel_workers);
	double budget =
		(double) get_hash_memory_limit() * (path->parallel_workers + 1);
	double miss_ops = cache_miss_ops(Min(candidate->relation_bytes, budget));
	bool is_ordered = candidate->clauses.inequalities != NIL;
	double build_ops =
		BUILD_OPS + miss_ops + is_ordered * ORDER_OPS +
		BUILD_OPS_PER_WORD * candidate->build_row_bytes / sizeof(uint64);
	Cost stream_cost = cost_of_input(candidate->root, stream);
	Cost startup;
	Cost run;

	path->rows = clamp_row_est(candidate->joinrel->rows / divisor);

	/* Participants share the work, but not evenly. */
	startup = stream->startup_cost + cost_of_input(candidate->root, build) +
			  (build->rows + candidate->rel[BUILD]->rows) / 2 * build_ops *
				  cpu_operator_cost +
			  build->rows * (candidate->key_cost +
							 KEY_EXPRESSION_SHARE *
								 candidate->key_expressions[BUILD].per_tuple) +
			  candidate->key_expressions[STREAM].startup +
			  candidate->key_expressions[BUILD].startup +
			  candidate->join_quals.startup + candidate->output_quals.startup +
			  target->cost.startup;
	if (stream_cost < NEGLIGIBLE_SETUP_OPS * cpu_operator_cost)
		startup += (path->parallel_workers > 0 ? SHARED_SETUP_OPS : SETUP_OPS) *
				   cpu_operator_cost;

	run =
		stream_cost - stream->startup_cost +
		stream->rows * ((PROBE_OPS + miss_ops + is_ordered * SEARCH_OPS) *
							cpu_operator_cost +
						candidate->key_cost +
						KEY_EXPRESSION_SHARE *
							candidate->key_expressions[STREAM].per_tuple) +
		candidate->pairs / divisor *
			(PAIR_OPS * cpu_operator_cost + candidate->key_cost +
			 candidate->join_quals.per_tuple +
			 candidate->output_quals.per_tuple) +
		(is_ordered ? Min(path->rows, candidate->pairs / divisor + stream->rows)
					: path->rows) *
			(EMIT_OPS * cpu_operator_cost + cost_of_width(stream->pathtarget)) +
		path->rows * target->cost.per_tuple;

	/* Both sides are written before the first row comes out, then read. */
	if (candidate->peak_bytes > budget)
	{
		double bytes = build->rows * candidate->build_row_bytes +
					   stream->rows * (double) (RECORD_WORD_BYTES +
												stream->pathtarget->width);

		startup +=
			stream_cost - stream->startup_cost + seq_page_cost * bytes / BLCKSZ;
		run += seq_page_cost * bytes / BLCKSZ -
			   (stream_cost - stream->startup_cost);

		/* Without keys, the whole stream is read again for each piece. */
		if (candidate->clauses.keys == NIL)
			run += candidate->peak_bytes / budget * stream->rows * REPLAY_OPS *
				   cpu_operator_cost;
	}

	path->startup_cost = startup;
	path->total_cost = startup + run;
	if (candidate->kind == KIND_RIGHT_ANTI)
		path->startup_cost = path->total_cost;
}
