/*
 * offer.c
 *	  Offering broadcast hash joins to the planner.
 *
 * The hook runs for every pair of inputs of every join that core considers,
 * so it allocates a path only when that has a chance.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"

#include "base/settings.h"
#include "compat.h"
#include "pg/node_traits.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/common/scan_tuple.h"
#include "planner/common/statistics.h"
#include "planner/join/candidate.h"
#include "planner/join/offer.h"
#include "planner/join/rechecks.h"

/* Our join must cost less than this share of a merge join to displace it. */
#define MERGE_MARGIN 0.9
#define CTE_MERGE_MARGIN 0.3

/* Sorting an input counts for nothing beside one so many times its size. */
#define SMALL_SORT 1000

/* One side has this many times the rows and the bytes of the other. */
#define LOPSIDED 4

static void
report(const Candidate *candidate, Verdict verdict)
{
	verdict.root = candidate->root;
	verdict.rel = candidate->joinrel;
	verdict.relation_bytes = candidate->relation_bytes;
	if (candidate->subplan == NULL)
		report_verdict(verdict);
}

/* Nothing but our node can do this join. */
static bool
is_indispensable(const Candidate *candidate)
{
	return candidate->kind == KIND_FULL && !candidate->clauses.core_can_hash;
}

/*
 * Is the measured candidate's relation larger than hashrel.broadcast_threshold
 * allows?  A join with a null-safe or null-aware key is exempt, since core has
 * nothing better to fall back on.
 */
bool
exceeds_threshold(const Candidate *candidate)
{
	return hashrel_broadcast_threshold >= 0 && !hashrel_force &&
		   candidate->clauses.only_ordinary &&
		   candidate->relation_bytes > hashrel_broadcast_threshold * 1024.0;
}

/* Does the merge join sort no input, or only one that is far the smaller? */
static bool
sorts_little(const MergePath *merge)
{
	double outer = merge->jpath.outerjoinpath->rows;
	double inner = merge->jpath.innerjoinpath->rows;

	return (merge->outersortkeys == NIL || outer * SMALL_SORT < inner) &&
		   (merge->innersortkeys == NIL || inner * SMALL_SORT < outer);
}

/*
 * A CTE that is merged in its own order is run only as far as it is read, but
 * its cost is no part of the join's.
 */
static double
merge_margin(const MergePath *merge)
{
	bool merges_cte = (merge->outersortkeys == NIL &&
					   merge->jpath.outerjoinpath->pathtype == T_CteScan) ||
					  (merge->innersortkeys == NIL &&
					   merge->jpath.innerjoinpath->pathtype == T_CteScan);

	return merges_cte ? CTE_MERGE_MARGIN : MERGE_MARGIN;
}

/*
 * A merge join ends with the shorter of its inputs, which core can foresee only
 * from their whole columns.  Is one that sorts little nearly as cheap as
 * "ours"?
 */
static bool
merge_may_be_quicker(const RelOptInfo *joinrel, const Path *ours)
{
	ListCell *cell;

	foreach(cell, joinrel->pathlist)
	{
		const Path *rival = lfirst(cell);

		if (IsA(rival, MergePath) && rival->param_info == NULL &&
			sorts_little((const MergePath *) rival) &&
			rival->total_cost * merge_margin((const MergePath *) rival) <
				ours->total_cost)
			return true;
	}
	return false;
}

static void
offer_path(const Candidate *candidate, Path *stream, Path *build, bool partial,
		   bool partial_build)
{
	RelOptInfo *joinrel = candidate->joinrel;
	Path path = {.parallel_aware = partial && !candidate->private_builds,
				 .parallel_workers = partial ? stream->parallel_workers : 0};

	if (would_join_single_rows(candidate, stream))
	{
		report(candidate, (Verdict){OUTCOME_SINGLE_ROWS});
		return;
	}

	join_cost_path(&path, candidate, stream, build);
	path_inherit_disabled(&path, stream, build, !enable_hashjoin);
	report(candidate, (Verdict){OUTCOME_OFFERED, STEP_JOIN, .partial = partial,
								.total_cost = path.total_cost});

	if (!hashrel_force && merge_may_be_quicker(joinrel, &path))
		return;
	path.parallel_safe = joinrel->consider_parallel && stream->parallel_safe &&
						 build->parallel_safe;
	if (!partial && !candidate->keeps_cores_choice &&
		candidate->subplan == NULL)
		remove_ties(joinrel, &path, KEEP_SORTED);
	if (!path_is_promising(joinrel, &path, partial))
		return;
	if (partial)
		add_partial_path(joinrel, &candidate_path(candidate, &path, stream,
												  build, partial_build)
									   ->path);
	else
		add_path(joinrel,
				 &candidate_path(candidate, &path, stream, build, false)->path);
}

/*
 * Where core would run a loop in one process, its outer rows may well be so few
 * that starting workers takes longer than the whole join.  So too if the one
 * row to build turns out to be missing.
 */
static bool
may_end_before_workers_start(const Candidate *candidate, const Path *stream)
{
	const RelOptInfo *build = candidate->rel[BUILD];

	if (build->partial_pathlist != NIL &&
		(!kind_settles_build_rows(candidate->kind) ||
		 build->cheapest_total_path->total_cost > parallel_setup_cost))
		return false;
	if (core_would_loop(candidate, stream))
		return true;
	if (candidate->core_has_workers)
		return false;
	if (candidate->clauses.keys == NIL)
		return rows_are_guessed(candidate->root, build);
	return kind_tracks_build_matches(candidate->kind) && IS_SIMPLE_REL(build) &&
		   build->rows <= 1;
}

static void
offer_paths(const Candidate *candidate)
{
	RelOptInfo *stream = candidate->rel[STREAM];
	RelOptInfo *build = candidate->rel[BUILD];
	PlannerInfo *root = candidate->root;
	Path *whole_build = cheapest_input(root, build->cheapest_total_path);
	Path *partial_stream;

	offer_path(candidate, cheapest_input(root, stream->cheapest_total_path),
			   whole_build, false, false);
	if (candidate->clauses.keys != NIL)
		offer_for_grouped_stream(candidate, whole_build);
	if (candidate->joinrel->consider_startup &&
		stream->cheapest_startup_path != stream->cheapest_total_path)
		offer_path(candidate, stream->cheapest_startup_path, whole_build, false,
				   false);

	if (!candidate->joinrel->consider_parallel ||
		stream->partial_pathlist == NIL ||
		(!candidate->core_has_workers && !may_add_workers(root)))
		return;
	partial_stream = cheapest_input(root, linitial(stream->partial_pathlist));
	if (!hashrel_force &&
		(gives_up_index(partial_stream) ||
		 may_end_before_workers_start(candidate, partial_stream)))
		return;
	if (build->partial_pathlist != NIL && enable_parallel_hash)
		offer_path(candidate, partial_stream,
				   cheapest_input(root, linitial(build->partial_pathlist)),
				   true, true);
	if (!whole_build->parallel_safe)
		whole_build = get_cheapest_parallel_safe_total_inner(build->pathlist);
	if (whole_build != NULL)
		offer_path(candidate, partial_stream, whole_build, true, false);
}

/*
 * Remove core's paths from the list.  Parameterized ones stay: some join above
 * may be unable to do without.
 */
static List *
without_rivals(List *paths)
{
	ListCell *cell;

	foreach(cell, paths)
		if (path_kind(lfirst(cell)) != NODE_JOIN &&
			((Path *) lfirst(cell))->param_info == NULL)
			paths = foreach_delete_current(paths, cell);
	return paths;
}

static void
remove_rivals(RelOptInfo *joinrel)
{
	joinrel->pathlist = without_rivals(joinrel->pathlist);
	joinrel->partial_pathlist = without_rivals(joinrel->partial_pathlist);
}

/* Is it an inner join that is plainly better off with its sides swapped? */
static bool
builds_wrong_side(const Candidate *candidate)
{
	const RelOptInfo *stream = candidate->rel[STREAM];
	const RelOptInfo *build = candidate->rel[BUILD];

	return candidate->kind == KIND_INNER &&
		   !candidate->joinrel->consider_startup && stream->subroot == NULL &&
		   build->rows > stream->rows * LOPSIDED &&
		   build->rows * build->reltarget->width >
			   stream->rows * stream->reltarget->width * LOPSIDED;
}

/* Can we tell, without looking at the conditions, that no path would win? */
static bool
is_hopeless(const Candidate *candidate)
{
	RelOptInfo *joinrel = candidate->joinrel;
	Path *stream;
	Path *build;
	Path floor = {0};

	if (hashrel_force || verdict_listener != NULL ||
		candidate->keeps_cores_choice || candidate->kind == KIND_ANTI)
		return false;
	if (builds_wrong_side(candidate))
		return true;
	if (candidate->rel[STREAM]->partial_pathlist != NIL ||
		stream_is_grouped(candidate))
		return false;
	stream = cheapest_input(candidate->root,
							candidate->rel[STREAM]->cheapest_total_path);
	build = cheapest_input(candidate->root,
						   candidate->rel[BUILD]->cheapest_total_path);
	floor.startup_cost =
		cost_of_input(candidate->root, build) + cost_of_setup();
	floor.total_cost =
		floor.startup_cost + cost_of_input(candidate->root, stream);
	path_inherit_disabled(&floor, stream, build, false);
	return !path_is_promising(joinrel, &floor, false);
}

/*
 * Can our node do the join?  The candidate's kind and sides must be set.  Sets
 * its clauses and returns OUTCOME_OFFERED, or else says why not.
 */
Outcome
check_candidate(Candidate *candidate)
{
	if (!bms_is_empty(candidate->joinrel->lateral_relids) ||
		candidate->rel[STREAM]->cheapest_total_path->param_info != NULL ||
		candidate->rel[BUILD]->cheapest_total_path->param_info != NULL)
		return OUTCOME_LATERAL;
	for (int side = 0; side < NUM_SIDES; side++)
		if (has_anonymous_record(candidate->rel[side]->reltarget))
			return OUTCOME_RECORD_COLUMN;
	candidate->clauses = classify_clauses(
		candidate->root, candidate->restrictions, candidate->kind,
		candidate->joinrel, candidate->rel[STREAM], candidate->rel[BUILD]);
	/* Core refuses a full join without an equality, and so must we. */
	if (candidate->clauses.keys == NIL &&
		(candidate->clauses.inequalities == NIL ||
		 candidate->kind == KIND_FULL))
		return OUTCOME_NO_KEY;
	if (!enable_hashjoin && !is_indispensable(candidate))
		return OUTCOME_HASHJOIN_DISABLED;
	return OUTCOME_OFFERED;
}

/*
 * Offer paths for one kind of join and one choice of sides.  Returns true if it
 * is a forced null-aware join, which the swapped sides must not displace.
 */
static bool
consider(Candidate candidate, JoinKind kind, RelOptInfo *stream,
		 RelOptInfo *build)
{
	Outcome outcome;

	candidate.kind = kind;
	candidate.rel[STREAM] = stream;
	candidate.rel[BUILD] = build;
	if (is_hopeless(&candidate))
		return false;
	outcome = check_candidate(&candidate);
	if (outcome != OUTCOME_OFFERED)
	{
		report(&candidate, (Verdict){outcome});
		return false;
	}

	if (candidate.clauses.null_aware)
		candidate.kind = KIND_NULL_AWARE_ANTI;
	if (hashrel_force && !candidate.keeps_cores_choice)
		remove_rivals(candidate.joinrel);
	join_cost_measure(&candidate);
	if (exceeds_threshold(&candidate))
		report(&candidate, (Verdict){OUTCOME_TOO_LARGE});
	else if (candidate.keeps_cores_choice &&
			 (candidate.clauses.core_can_hash || candidate.clauses.keys == NIL))
	{
		report(&candidate, (Verdict){OUTCOME_FAST_START});
		offer_for_hash_joins(&candidate);
	}
	else if (!hashrel_force && only_core_can_look_up(&candidate))
	{
		report(&candidate, (Verdict){OUTCOME_BETTER_INDEX});
		offer_for_hash_joins(&candidate);
	}
	else if (hashrel_force || !loop_may_end_early(&candidate))
		offer_paths(&candidate);
	return candidate.clauses.null_aware && hashrel_force;
}

/*
 * Core calls us both ways round for inner, left, right and full joins, so one
 * way is enough.  Under hashrel.force we try both, since the paths that core
 * has just added may have displaced ours from the call before.
 */
static void
consider_symmetric(Candidate candidate, JoinKind kind, JoinKind swapped_kind,
				   RelOptInfo *outer, RelOptInfo *inner)
{
	consider(candidate, kind, outer, inner);
	candidate.match_fraction = -1;
	if (hashrel_force)
		consider(candidate, swapped_kind, inner, outer);
}

static bool
has_our_path(const RelOptInfo *joinrel)
{
	ListCell *cell;

	foreach(cell, joinrel->pathlist)
		if (path_kind(lfirst(cell)) == NODE_JOIN)
			return true;
	return false;
}

/*
 * Semi and anti joins can build either input on every server version, so we
 * swap the inputs ourselves.  Core also calls us for variants of a semi join,
 * as with one side made unique.  Those calls matter only if they may have
 * displaced a forced path or a loop that ends early, or added a hash join for
 * us to replace.
 */
static void
consider_semi_or_anti(Candidate candidate, RelOptInfo *outer, RelOptInfo *inner,
					  JoinType jointype, const SpecialJoinInfo *special)
{
	bool is_semi = special->jointype == JOIN_SEMI;
	bool swapped = !bms_is_subset(special->min_righthand, inner->relids);
	RelOptInfo *left = swapped ? inner : outer;
	RelOptInfo *right = swapped ? outer : inner;

	if (!bms_is_subset(special->min_lefthand, left->relids))
		report(&candidate, (Verdict){OUTCOME_DEDUPLICATED});
	else if (jointype == special->jointype || hashrel_force || !is_semi ||
			 candidate.keeps_cores_choice || !has_our_path(candidate.joinrel))
	{
		if (!consider(candidate, is_semi ? KIND_SEMI : KIND_ANTI, left, right))
			consider(candidate, is_semi ? KIND_RIGHT_SEMI : KIND_RIGHT_ANTI,
					 right, left);
	}
}

static void
consider_join(Candidate candidate, RelOptInfo *outer, RelOptInfo *inner,
			  JoinType jointype, JoinPathExtraData *extra)
{
	JoinLevel level = join_level(candidate.root);

	candidate.core_has_workers = candidate.joinrel->partial_pathlist != NIL;
	candidate.keeps_cores_choice =
		!hashrel_force &&
		(level.stops_early ||
		 may_be_searched_in_part(candidate.root, candidate.joinrel));
	offer_for_loops(&candidate, outer, inner);
	candidate.keeps_cores_choice |=
		level.scans_add_conflicts || (!hashrel_force && level.is_correlated);
	if (!hashrel_force && !candidate.keeps_cores_choice)
		offer_loop_for_few_rows(&candidate, outer, inner, jointype, extra);

	if (jointype == JOIN_INNER && extra->inner_unique)
		candidate.match_fraction = extra->semifactors.outer_match_frac;
	if (jointype == JOIN_INNER)
		consider_symmetric(candidate, KIND_INNER, KIND_INNER, outer, inner);
	else if (jointype == JOIN_LEFT)
		consider_symmetric(candidate, KIND_LEFT, KIND_RIGHT, outer, inner);
	else if (jointype == JOIN_RIGHT)
		consider_symmetric(candidate, KIND_RIGHT, KIND_LEFT, outer, inner);
	else if (jointype == JOIN_FULL)
		consider_symmetric(candidate, KIND_FULL, KIND_FULL, outer, inner);
	else
		consider_semi_or_anti(candidate, outer, inner, jointype, extra->sjinfo);

	if (hashrel_force && !candidate.keeps_cores_choice &&
		has_our_path(candidate.joinrel))
		remove_rivals(candidate.joinrel);
}

/* Add our paths, after core has added its own for this pair of inputs. */
void
offer_join(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outer,
		   RelOptInfo *inner, JoinType jointype, JoinPathExtraData *extra)
{
	Candidate candidate = {.root = root,
						   .joinrel = joinrel,
						   .restrictions = extra->restrictlist,
						   .match_fraction = -1};

	if (!custom_join_keeps_conditions(extra->restrictlist))
		return;

	if (!hashrel_enabled)
		report(&candidate, (Verdict){OUTCOME_DISABLED});
	else if (join_level(root).is_guarded)
		report(&candidate, (Verdict){OUTCOME_GUARDED});
	else if (join_level(root).is_tiny && jointype != JOIN_FULL)
		report(&candidate, (Verdict){OUTCOME_TINY});
	else if (join_level(root).sets_variables)
		report(&candidate, (Verdict){OUTCOME_VARIABLES});
	else if (!prepare_for_rechecks(root, joinrel, outer, inner))
		report(&candidate, (Verdict){OUTCOME_ROW_LOCKS});
	else
		consider_join(candidate, outer, inner, jointype, extra);
}

/* The cheapest path that needs no parameter, or NULL, before set_cheapest(). */
const Path *
cheapest_path_so_far(const RelOptInfo *rel)
{
	ListCell *cell;

	/* The list is in order of total cost. */
	foreach(cell, rel->pathlist)
		if (((Path *) lfirst(cell))->param_info == NULL)
			return lfirst(cell);
	return NULL;
}

/*
 * Offer the anti join as a path of join->rel.  Returns whether it is now the
 * cheapest way to get that relation.
 */
bool
offer_subplan_join(const SubplanJoin *join)
{
	RelOptInfo *rel = join->rel;
	bool core_is_parallel = rel->consider_parallel;
	Candidate candidate = {.root = join->root,
						   .joinrel = rel,
						   .restrictions = join->restrictions,
						   .match_fraction = -1,
						   .subplan = join->subplan,
						   .core_has_workers = rel->partial_pathlist != NIL,
						   .private_builds = join->private_builds};
	const Path *best;

	/*
	 * Workers may be able to run the join though they cannot run the subplan.
	 */
	rel->consider_parallel = join->parallel_safe;
	consider(candidate, KIND_ANTI, join->stream, join->build);
	best = cheapest_path_so_far(rel);
	if (best != NULL && path_kind(best) == NODE_JOIN)
	{
		rel->consider_parallel |= core_is_parallel;
		return true;
	}
	rel->consider_parallel = core_is_parallel;
	if (!core_is_parallel)
		rel->partial_pathlist = NIL;
	return false;
}
