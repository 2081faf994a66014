/*
 * loops.c
 *	  Standing in for core's nested loops.
 *
 * Core chooses a nested loop when it expects few outer rows, and that figure
 * is often wrong by thousands.  Our join can do the same work with the outer
 * side as its build side.  If the keys turn out to be few, it looks them up
 * in the same index; if not, it scans.  So it takes the loop's place in the
 * same plan, unless the outer rows can be trusted to be few (guesses.c), and
 * setting it up would not pay.
 *
 * A loop without an index, which reads its inner side once for each outer row,
 * is replaced likewise.  The join reads it once.
 */
#include "postgres.h"

#include <math.h>

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "base/types.h"
#include "pg/node_traits.h"
#include "plan/pipeline_member.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/common/statistics.h"
#include "planner/join/candidate.h"
#include "planner/join/lookup_indexes.h"
#include "rules/demand.h"
#include "rules/effects.h"
#include "rules/hidden_rows.h"
#include "rules/infallible.h"
#include "rules/isolation.h"

/* With this much work in a loop, setting up the join is lost in the total. */
#define LOOKUPS_WORTH_SETUP 200
#define PAIRS_WORTH_SETUP 5000

/* The estimate for a few joins that begin with core's guess of 100 rows. */
#define FEW_UNPACKED_ROWS 1000

/* So many lookups take at most as long as scanning one page. */
#define LOOKUPS_PER_SCANNED_PAGE 0.5

/* We read so many rows in the time of a lookup. */
#define ROWS_READ_PER_LOOKUP 20

/* The estimate of a join's rows may be this many times too high. */
#define JOINED_ROWS_MARGIN 10

/* Ordering a table takes up to this many times as long as scanning it. */
#define SCANS_PER_ORDERING 8

/* Our lookups' cost, as a share of that of core's loop. */
#define LOOKUP_SHARE 0.8

/* A lookup that ends at its first match costs this share of a whole one. */
#define FIRST_MATCH_SHARE 0.3

/* Core's hash join may cost this many times hash_join_floor(). */
#define HASH_JOIN_MARGIN 1.5

/* A loop over a whole index may cost this share of a scan. */
#define WHOLE_INDEX_SHARE 0.6

/* Copying a wider outer row takes longer than we can save on its lookup. */
#define MAX_COPIED_WIDTH 512

/* So many outer rows will not spill. */
#define ROWS_SURE_TO_FIT 200

/* Keeps a cost just ahead of the rival's, beyond add_path()'s fuzz. */
#define AHEAD_OF_RIVAL 0.985

/* Will a runtime filter be able to turn this scan into lookups? */
static bool
scan_can_look_up(PlannerInfo *root, const Path *scan)
{
	RelOptInfo *rel = scan->parent;
	Relation table;
	bool is_heap;
	ListCell *cell;

	if (IsA(scan, AppendPath))
	{
		foreach(cell, ((const AppendPath *) scan)->subpaths)
			if (!scan_can_look_up(root, lfirst(cell)))
				return false;
		return true;
	}
	if (pipeline_member_kind(scan->pathtype, false, scan->pathtarget->exprs) !=
		MEMBER_HEAP_SCAN)
		return false;
	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *condition = lfirst(cell);

		if (condition->pseudoconstant ||
			contain_subplans((Node *) condition->clause) ||
			expression_is_volatile(condition, NIL))
			return false;
	}
	table = table_open(planner_rt_fetch(rel->relid, root)->relid, NoLock);
	is_heap = table->rd_tableam == GetHeapamTableAmRoutine();
	table_close(table, NoLock);
	return is_heap;
}

/* Core sends each key to one partition.  We would try it in all of them. */
static bool
is_partitioned_by_key(const RelOptInfo *rel, List *keys)
{
	ListCell *cell;

	if (rel->part_scheme == NULL || rel->partexprs == NULL)
		return false;
	foreach(cell, keys)
		if (list_member(
				rel->partexprs[0],
				strip_relabel(((KeyDesc *) lfirst(cell))->expr[STREAM])))
			return true;
	return false;
}

/*
 * Could "keys" be looked up in "rel" as cheaply as core's index scan does it?
 * Not if that searches further columns too: we would fetch the rows that fail
 * those conditions, and they may all come before a key's first match.
 */
static bool
lookups_can_match(PlannerInfo *root, RelOptInfo *rel, List *keys,
				  const IndexPath *theirs)
{
	List *found;
	const LookupIndex *ours;

	if (keys == NIL || rel_hides_rows(root, rel) ||
		(found = find_lookup_indexes(root, keys, 1)) == NIL)
		return false;
	ours = linitial(found);
	if (theirs->indexclauses != NIL &&
		llast_node(IndexClause, theirs->indexclauses)->indexcol >=
			list_length(ours->keys))
		return false;
	return ours->rows_per_key <=
		   1 + 1.5 * theirs->indexselectivity * theirs->path.parent->tuples;
}

/* The scan to stream in place of an index loop's inner side, or NULL. */
static Path *
stream_for_lookups(const Candidate *candidate, Path *inner)
{
	PlannerInfo *root = candidate->root;
	RelOptInfo *rel = inner->parent;
	IndexPath *theirs = index_path_of(inner);
	Path *scan = rel->cheapest_total_path;

	if (theirs == NULL || !IS_SIMPLE_REL(rel) || !enable_seqscan ||
		is_partitioned_by_key(rel, candidate->clauses.keys) ||
		!lookups_can_match(root, rel, candidate->clauses.keys, theirs))
		return NULL;

	/*
	 * A scan cannot drop rows by an opaque key, so it would test the conditions
	 * on all of them.
	 */
	if (candidate->has_opaque_key && has_fallible_conditions(rel))
		return NULL;
	if (theirs->path.parent == rel && scan->pathtype != T_SeqScan)
		scan = create_seqscan_path(root, rel, NULL, 0);
	return scan_can_look_up(root, scan) ? scan : NULL;
}

/*
 * A scan to stream in place of a loop that reads a whole index, or NULL.
 * Without a condition on its first column, an index is read from end to end for
 * each outer row, unless core can skip through it.  We take over if the loop
 * already costs nearly as much as a scan.
 */
static Path *
stream_for_whole_index(const Candidate *candidate, Path *inner, Cost loop_cost,
					   int workers)
{
	const IndexPath *theirs = index_path_of(inner);
	RelOptInfo *rel = inner->parent;
	Path *scan;

	if (theirs == NULL || theirs->path.parent != rel || !enable_seqscan ||
		theirs->indexinfo->relam != BTREE_AM_OID ||
		(theirs->indexclauses != NIL &&
		 linitial_node(IndexClause, theirs->indexclauses)->indexcol == 0) ||
		theirs->indextotalcost <
			theirs->indexinfo->tuples * cpu_index_tuple_cost)
		return NULL;
	scan = create_seqscan_path(candidate->root, rel, NULL, workers);
	return loop_cost > WHOLE_INDEX_SHARE *
						   cost_of_input(candidate->root, scan) &&
				   scan_can_look_up(candidate->root, scan)
			   ? scan
			   : NULL;
}

/*
 * A parallel scan to stream against a shared relation, or NULL if each
 * participant should do as the loop does: take a share of the outer rows, and
 * the whole inner side.
 *
 * If the participants come to scan, it is better that they share one relation
 * and one scan.  But a shared relation that outgrows its memory is spilled, not
 * joined in rounds.  So we share only if the table is no slower to read than a
 * memoryful of keys is to look up.  Nor do we share a table so small that one
 * participant would read it all, and be left alone with the work above the
 * join.
 */
static Path *
shared_stream(const Candidate *candidate, int workers)
{
	RelOptInfo *rel = candidate->rel[STREAM];
	double budget = (double) get_hash_memory_limit() * (workers + 1);
	double rows_that_fit =
		budget / candidate->peak_bytes * candidate->rel[BUILD]->rows;

	if (workers == 0 || !enable_parallel_hash || reads_take_predicate_locks() ||
		candidate->peak_bytes > budget || has_fallible_conditions(rel) ||
		planner_rt_fetch(rel->relid, candidate->root)->inh ||
		rel->pages > rows_that_fit || rel->pages < min_parallel_table_scan_size)
		return NULL;
	return create_seqscan_path(candidate->root, rel, NULL, workers);
}

static JoinKind
kind_for_loop(JoinType type)
{
	switch (type)
	{
		case JOIN_LEFT:
			return KIND_RIGHT;
		case JOIN_SEMI:
			return KIND_RIGHT_SEMI;
		case JOIN_ANTI:
			return KIND_RIGHT_ANTI;
		default:
			Assert(type == JOIN_INNER);
			return KIND_INNER;
	}
}

/* Would the loop be over before our join was set up? */
static bool
is_surely_short(PlannerInfo *root, const JoinPath *loop)
{
	Path *outer = loop->outerjoinpath;
	Path *inner = loop->innerjoinpath;
	bool looks_up = inner->param_info != NULL;
	double rows;

	/* In a correlated subquery we would build anew for each outer row. */
	if (join_level(root).is_correlated)
		return !looks_up || outer->rows < LOOKUPS_WORTH_SETUP ||
			   has_range_of_parameters(root, outer->parent);

	/*
	 * A function's argument tends to have a few rows, and its calls to be many.
	 */
	if (looks_up && current_call.runs_functions &&
		outer->rows < FEW_UNPACKED_ROWS &&
		unpacks_one_value(root, outer->parent))
		return true;
	if (looks_up)
		return outer->rows < LOOKUPS_WORTH_SETUP &&
			   most_rows(root, outer) < LOOKUPS_WORTH_SETUP;
	rows = most_rows(root, outer);
	if (stops_at_matches(&loop->path) ? surely_has_one_row(root, outer)
									  : rows <= 1)
		return true;
	return IS_SIMPLE_REL(inner->parent) &&
		   inner->parent->rtekind == RTE_RELATION &&
		   rows * inner->parent->tuples < PAIRS_WORTH_SETUP;
}

/*
 * Is a key passed by reference, and are there surely too few outer rows for a
 * scan to pay?  Keys such as strings have to be copied and hashed, so we take
 * longer than the loop to look them up.
 */
static bool
has_surely_few_strings(const Candidate *candidate, Path *outer)
{
	ListCell *cell;

	foreach(cell, candidate->clauses.keys)
	{
		const KeyDesc *key = lfirst(cell);

		if (!get_typbyval(exprType((Node *) key->expr[STREAM])))
			return most_rows(candidate->root, outer) <
				   candidate->rel[STREAM]->pages * LOOKUPS_PER_SCANNED_PAGE;
	}
	return false;
}

/* Returns our path for the same join, or NULL if the loop should stay. */
Path *
replace_loop(Candidate candidate, const JoinPath *loop)
{
	Path *outer = loop->outerjoinpath;
	Path *inner = loop->innerjoinpath;
	bool looks_up = inner->param_info != NULL;
	Path *stream = NULL;
	Cost loop_cost = loop->path.total_cost - outer->total_cost;
	Path path = loop->path;
	Path *shared = NULL;
	CustomPath *ours;

	if (candidate.keeps_cores_choice &&
		!is_sorted_later(candidate.root, &loop->path))
		return NULL;
	if (!hashrel_force &&
		(is_surely_short(candidate.root, loop) ||
		 (looks_up && outer->pathtarget->width > MAX_COPIED_WIDTH)))
		return NULL;
	candidate.kind = kind_for_loop(loop->jointype);
	candidate.rel[STREAM] = inner->parent;
	candidate.rel[BUILD] = outer->parent;
	if (check_candidate(&candidate) != OUTCOME_OFFERED ||
		(looks_up && !hashrel_force &&
		 has_surely_few_strings(&candidate, outer)))
		return NULL;

	/* If we had to spill, we would read on past the last match. */
	if (!hashrel_force && stops_at_matches(&loop->path) &&
		most_rows(candidate.root, outer) > ROWS_SURE_TO_FIT &&
		side_may_fail(&candidate, STREAM))
		return NULL;

	join_cost_measure(&candidate);
	if (!looks_up)
		stream = IsA(inner, MaterialPath) ? ((MaterialPath *) inner)->subpath
										  : inner;
	else if ((stream = stream_for_lookups(&candidate, inner)) != NULL)
		shared = shared_stream(&candidate, path.parallel_workers);
	else if (path.parallel_workers == 0)
		stream = stream_for_whole_index(&candidate, inner, loop_cost, 0);
	else if (enable_parallel_hash)
		shared = stream_for_whole_index(&candidate, inner, loop_cost,
										path.parallel_workers);
	if (shared != NULL)
		stream = shared;
	if (stream == NULL || exceeds_threshold(&candidate))
		return NULL;
	candidate.loop_role = shared != NULL ? LOOP_LIKELY : LOOP_REPLACED;

	path.parallel_aware = path.parallel_workers > 0;
	path.pathkeys = NIL;
	if (candidate.keeps_cores_choice)
		undercut_rival(&path);
	else
	{
		path.startup_cost = cost_of_input(candidate.root, outer);
		path.total_cost =
			Min(loop->path.total_cost * AHEAD_OF_RIVAL,
				path.startup_cost + loop_cost * (looks_up ? LOOKUP_SHARE : 1));
		path.startup_cost = Min(path.startup_cost, path.total_cost);
	}
	ours = candidate_path(&candidate, &path, stream, outer, shared != NULL);
	if (stops_at_matches(&loop->path))
		ours->flags |= FLAG_STOPS_AT_MATCHES;
	return &ours->path;
}

/* The cheapest nested loop of these two inputs that can run by itself. */
static JoinPath *
find_loop(List *paths, const RelOptInfo *outer, const RelOptInfo *inner)
{
	ListCell *cell;

	foreach(cell, paths)
	{
		JoinPath *loop = lfirst(cell);

		if (IsA(loop, NestPath) && loop->path.param_info == NULL &&
			loop->outerjoinpath->parent == outer &&
			loop->innerjoinpath->parent == inner)
			return loop;
	}
	return NULL;
}

/*
 * Offer a join for the nested loops of "outer" and "inner" that core has just
 * found worth keeping.  The candidate's kind and sides need not be set.
 */
void
offer_for_loops(const Candidate *candidate, RelOptInfo *outer,
				RelOptInfo *inner)
{
	RelOptInfo *joinrel = candidate->joinrel;
	JoinPath *loop = find_loop(joinrel->pathlist, outer, inner);
	Path *path = loop != NULL ? replace_loop(*candidate, loop) : NULL;

	if (path != NULL)
		add_path(joinrel, path);
	loop = find_loop(joinrel->partial_pathlist, outer, inner);
	path = loop != NULL ? replace_loop(*candidate, loop) : NULL;
	if (path != NULL)
		add_partial_path(joinrel, path);
}

/* The least that core charges a hash join for reading and hashing a path. */
static Cost
hash_join_floor(const Path *path)
{
	return path->total_cost + 1.5 * cpu_operator_cost * path->rows;
}

/*
 * The path by which core would look up each row of "outer" in "inner", or NULL
 * if there is none that does it for less than "best_cost".
 */
Path *
preferred_lookup(const RelOptInfo *outer, const RelOptInfo *inner,
				 Cost best_cost)
{
	Path *best = NULL;
	ListCell *cell;

	foreach(cell, inner->cheapest_parameterized_paths)
	{
		Path *lookup = lfirst(cell);

		if (lookup->param_info != NULL &&
			bms_is_subset(PATH_REQ_OUTER(lookup), outer->relids) &&
			outer->rows * lookup->total_cost < best_cost)
		{
			best = lookup;
			best_cost = outer->rows * lookup->total_cost;
		}
	}
	return best;
}

/* Would core look up the build side's rows rather than read this stream? */
bool
core_would_loop(const Candidate *candidate, const Path *stream)
{
	double share =
		kind_settles_build_rows(candidate->kind) ? FIRST_MATCH_SHARE : 1;

	return preferred_lookup(candidate->rel[BUILD], candidate->rel[STREAM],
							hash_join_floor(stream) / share) != NULL;
}

/*
 * Are even lookups that find nothing sure to take as long as reading "inner"?
 */
static bool
lookups_outweigh_scan(PlannerInfo *root, const RelOptInfo *outer,
					  const RelOptInfo *inner)
{
	double rows_read =
		inner->cheapest_total_path->total_cost / (2 * cpu_tuple_cost);
	double lookups =
		IS_SIMPLE_REL(outer) ? outer->rows : outer->rows / JOINED_ROWS_MARGIN;

	/* A guessed share of a table is sure only to take the time of its scan. */
	if (rows_are_guessed(root, outer))
		return inner->cheapest_total_path->total_cost <=
			   outer->cheapest_total_path->total_cost / SCANS_PER_ORDERING;
	return rows_read <= lookups * ROWS_READ_PER_LOOKUP;
}

/*
 * The fewest pairs that one of core's loops expects to find through an index.
 */
double
pairs_looked_up(const Candidate *candidate)
{
	double pairs = INFINITY;

	for (int side = 0; side < NUM_SIDES; side++)
	{
		const Path *lookup = preferred_lookup(candidate->rel[!side],
											  candidate->rel[side], INFINITY);

		if (lookup != NULL)
			pairs = Min(pairs, candidate->rel[!side]->rows * lookup->rows);
	}
	return pairs;
}

static List *
with_sides_swapped(List *keys)
{
	List *swapped = NIL;
	ListCell *cell;

	foreach(cell, keys)
	{
		const KeyDesc *key = lfirst(cell);
		KeyDesc *copy = palloc(sizeof(KeyDesc));

		*copy = *key;
		copy->stream_is_left = !key->stream_is_left;
		copy->expr[STREAM] = key->expr[BUILD];
		copy->expr[BUILD] = key->expr[STREAM];
		swapped = lappend(swapped, copy);
	}
	return swapped;
}

/*
 * Would core loop over either side, with index searches that our join cannot
 * make?  Core prices those as reads from disk, so our cheaper scan would win on
 * paper where the loop is several times faster.
 */
bool
only_core_can_look_up(const Candidate *candidate)
{
	if (!candidate->clauses.core_can_hash && candidate->clauses.keys != NIL)
		return false;
	for (int side = 0; side < NUM_SIDES; side++)
	{
		RelOptInfo *inner = candidate->rel[side];
		List *keys = candidate->clauses.keys;
		Path *lookup;
		IndexPath *theirs;

		/* A loop returns no unmatched row of its inner side. */
		if (kind_keeps_unmatched(candidate->kind, side) ||
			(candidate->clauses.inequalities != NIL &&
			 lookups_outweigh_scan(candidate->root, candidate->rel[!side],
								   inner)))
			continue;

		/* Core cannot tell how much an inequality selects, so go by no cost. */
		if (keys == NIL &&
			preferred_lookup(candidate->rel[!side], inner, INFINITY) != NULL)
			return true;
		if (keys == NIL || !IS_SIMPLE_REL(inner))
			continue;
		lookup = preferred_lookup(
			candidate->rel[!side], inner,
			HASH_JOIN_MARGIN * hash_join_floor(inner->cheapest_total_path));
		theirs = lookup != NULL ? index_path_of(lookup) : NULL;
		if (theirs != NULL &&
			!lookups_can_match(candidate->root, inner,
							   side == STREAM ? keys : with_sides_swapped(keys),
							   theirs))
			return true;
	}
	return false;
}
