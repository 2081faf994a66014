/*
 * join_cost.c
 *	  What a broadcast hash join costs, in the planner's units.
 *
 * The figures are multiples of cpu_operator_cost, which on the scale of
 * core's other settings stands for about 12 ns.  docs/performance.md has the
 * measurements behind them.  Page costs are never discounted: we read the
 * same pages as any other plan.
 */
#include "postgres.h"

#include <math.h>

#include "executor/nodeHash.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "planner/candidate.h"
#include "relation/relation.h"

/* For each row. */
#define PROBE_OPS 0.3
#define BUILD_OPS 1.5
#define BUILD_OPS_PER_WORD 0.2
#define BYTES_KEY_OPS 0.4
#define OPAQUE_KEY_OPS 1.0
#define UNFUSED_INPUT_OPS 0.4
#define PAIR_OPS 0.3
#define EMIT_OPS 0.8

/* Added to probe and build as the relation outgrows the caches. */
#define CACHE_MISS_OPS 0.6
#define CACHED_BYTES (512.0 * 1024)
#define UNCACHED_BYTES (32.0 * 1024 * 1024)

/* For each execution. */
#define SETUP_OPS 400
#define SHARED_SETUP_OPS 8000

/* The share of a scan's CPU cost that is saved by reading it in batches. */
#define SCAN_TUPLE_SAVING 0.7
#define SCAN_QUAL_SAVING 0.5

/* As core's get_parallel_divisor(), which is static. */
static double
parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers +
		   (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

static bool
has_only_columns(const PathTarget *target)
{
	ListCell *cell;

	foreach(cell, target->exprs)
		if (!IsA(lfirst(cell), Var) || ((Var *) lfirst(cell))->varattno < 1)
			return false;
	return true;
}

/* What a path costs less when it becomes part of our pipeline. */
static Cost
fusion_saving(const Path *path)
{
	const RelOptInfo *rel = path->parent;

	if (IsA(path, AppendPath))
	{
		Cost total = 0;
		Cost saving = 0;
		ListCell *cell;

		foreach(cell, ((const AppendPath *) path)->subpaths)
		{
			total += ((Path *) lfirst(cell))->total_cost;
			saving += fusion_saving(lfirst(cell));
		}

		/* Core adds half a tuple's cost for each row, which we save as well. */
		if (saving <= 0)
			return 0;
		return saving / total *
				   (path->total_cost - path->rows * cpu_tuple_cost / 2) +
			   path->rows * cpu_tuple_cost / 2;
	}
	if (!has_only_columns(path->pathtarget))
		return 0;
	if (path_is_hashrel(path))
		return path->rows * EMIT_OPS * cpu_operator_cost;
	if (path->pathtype != T_SeqScan)
		return 0;
	return rel->tuples / parallel_divisor(path->parallel_workers) *
		   (cpu_tuple_cost * SCAN_TUPLE_SAVING +
			Min(rel->baserestrictcost.per_tuple,
				list_length(rel->baserestrictinfo) * cpu_operator_cost) *
				SCAN_QUAL_SAVING);
}

/* The total cost of reading a child. */
Cost
cost_of_input(const Path *path)
{
	Cost saving = fusion_saving(path);

	if (saving <= 0)
		return path->total_cost +
			   path->rows * UNFUSED_INPUT_OPS * cpu_operator_cost;
	return Max(path->total_cost - saving, path->startup_cost);
}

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

/* How many pairs with equal keys are looked at. */
static double
estimate_pairs(const Candidate *candidate)
{
	double stream_rows = candidate->rel[STREAM]->rows;
	double build_rows = candidate->rel[BUILD]->rows;
	double pairs = stream_rows * build_rows;
	SpecialJoinInfo inner = {.type = T_SpecialJoinInfo, .jointype = JOIN_INNER};
	ListCell *cell;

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

	/* These stop looking after a match, which is seldom the first candidate. */
	if (kind_stops_at_first_match(candidate->kind))
		pairs = Min(pairs, sqrt(pairs * stream_rows));
	return pairs;
}

/* Work out what does not depend on the choice of child paths. */
void
cost_measure(Candidate *candidate)
{
	const RelOptInfo *build = candidate->rel[BUILD];
	List *keys = candidate->clauses.keys;
	bool all_long = true;
	double payload = build->reltarget->width;
	ListCell *cell;

	foreach(cell, keys)
	{
		KeyDesc *key = lfirst(cell);
		KeyForm form =
			equality_forms(get_opcode(key->opno), key->collation).left;

		all_long &= form_is_long(form);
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

/* Set the rows and costs of a path whose parallel_workers is set. */
void
cost_path(Path *path, const Candidate *candidate, const Path *stream,
		  const Path *build)
{
	const PathTarget *target = candidate->joinrel->reltarget;
	double divisor = parallel_divisor(path->parallel_workers);
	double budget =
		(double) get_hash_memory_limit() * (path->parallel_workers + 1);
	double miss_ops = cache_miss_ops(Min(candidate->relation_bytes, budget));
	double build_ops =
		BUILD_OPS + miss_ops +
		BUILD_OPS_PER_WORD * candidate->build_row_bytes / sizeof(uint64);
	Cost stream_cost = cost_of_input(stream);
	Cost startup;
	Cost run;

	path->rows = clamp_row_est(candidate->joinrel->rows / divisor);

	/* Rows may be collected by all participants, but only one indexes them. */
	startup = stream->startup_cost + cost_of_input(build) +
			  (path->parallel_workers > 0 ? SHARED_SETUP_OPS : SETUP_OPS) *
				  cpu_operator_cost +
			  (build->rows + candidate->rel[BUILD]->rows) / 2 * build_ops *
				  cpu_operator_cost +
			  build->rows * (candidate->key_cost +
							 candidate->key_expressions[BUILD].per_tuple) +
			  candidate->key_expressions[STREAM].startup +
			  candidate->key_expressions[BUILD].startup +
			  candidate->join_quals.startup + candidate->output_quals.startup +
			  target->cost.startup;

	run = stream_cost - stream->startup_cost +
		  stream->rows * ((PROBE_OPS + miss_ops) * cpu_operator_cost +
						  candidate->key_cost +
						  candidate->key_expressions[STREAM].per_tuple) +
		  candidate->pairs / divisor *
			  (PAIR_OPS * cpu_operator_cost + candidate->join_quals.per_tuple +
			   candidate->output_quals.per_tuple) +
		  path->rows * (EMIT_OPS * cpu_operator_cost + target->cost.per_tuple);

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
	}

	path->startup_cost = startup;
	path->total_cost = startup + run;
	if (candidate->kind == KIND_RIGHT_ANTI)
		path->startup_cost = path->total_cost;
}
