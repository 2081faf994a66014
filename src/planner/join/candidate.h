/*
 * candidate.h
 *	  One way to do a join, between the hook and the finished plan.
 */
#ifndef HASHREL_CANDIDATE_H
#define HASHREL_CANDIDATE_H

#include "nodes/extensible.h"

#include "planner/join/clauses.h"
#include "planner/join/offer.h"

/* What a path has to do with the nested loops that core could use instead. */
typedef enum LoopRole
{
	LOOP_NONE,
	LOOP_LIKELY,  /* core would have looked up the build side's rows */
	LOOP_REPLACED /* see JoinDesc.replaces_loop */
} LoopRole;

typedef struct Candidate
{
	PlannerInfo *root;
	RelOptInfo *joinrel;
	RelOptInfo *rel[NUM_SIDES];
	JoinKind kind;
	List *restrictions;
	JoinClauses clauses;
	Selectivity match_fraction; /* of a unique build side; or -1 */
	const SubPlan *subplan;		/* see SubplanJoin; usually NULL */
	bool private_builds;
	bool core_has_workers;	 /* core has a partial path for this join */
	bool keeps_cores_choice; /* see fast_start.c */
	LoopRole loop_role;

	/* Filled in by join_cost_measure(). */
	double relation_bytes;
	double peak_bytes;
	double build_row_bytes;
	bool has_opaque_key;
	Cost key_cost; /* for hashing one row's keys, or comparing two */
	QualCost key_expressions[NUM_SIDES];
	QualCost join_quals;
	QualCost output_quals;
	double pairs; /* that pass the keys and inequalities */
} Candidate;

/* offer.c */
extern Outcome check_candidate(Candidate *candidate);
extern bool exceeds_threshold(const Candidate *candidate);
extern const Path *cheapest_path_so_far(const RelOptInfo *rel);

/* loops.c */
extern void offer_for_loops(const Candidate *candidate, RelOptInfo *outer,
							RelOptInfo *inner);
extern Path *replace_loop(Candidate candidate, const JoinPath *loop);
extern Path *preferred_lookup(const RelOptInfo *outer, const RelOptInfo *inner,
							  Cost best_cost);
extern bool core_would_loop(const Candidate *candidate, const Path *stream);
extern double pairs_looked_up(const Candidate *candidate);
extern bool only_core_can_look_up(const Candidate *candidate);

/* early_matches.c */
extern bool stops_at_matches(const Path *path);
extern bool loop_may_end_early(const Candidate *candidate);
extern bool may_be_searched_in_part(const PlannerInfo *root,
									const RelOptInfo *joinrel);
extern void offer_loop_for_few_rows(const Candidate *candidate,
									RelOptInfo *outer, RelOptInfo *inner,
									JoinType jointype,
									JoinPathExtraData *extra);

/* fallible_rows.c */
extern bool has_fallible_conditions(const RelOptInfo *rel);
extern bool rows_may_fail(const PlannerInfo *root, Relids relids);
extern bool side_may_fail(const Candidate *candidate, Side side);

/* grouped_stream.c */
extern bool stream_is_grouped(const Candidate *candidate);
extern void offer_for_grouped_stream(const Candidate *candidate, Path *build);

/* guesses.c */
extern IndexPath *index_path_of(Path *path);
extern double most_rows(PlannerInfo *root, Path *path);
extern bool surely_has_one_row(PlannerInfo *root, Path *path);
extern bool unpacks_one_value(const PlannerInfo *root, const RelOptInfo *rel);
extern bool has_range_of_parameters(PlannerInfo *root, const RelOptInfo *rel);

/* fast_start.c */
extern bool would_join_single_rows(const Candidate *candidate,
								   const Path *stream);
extern void undercut_rival(Path *path);
extern void offer_for_hash_joins(const Candidate *candidate);

/* join_cost.c */
extern Cost cost_of_setup(void);
extern void join_cost_measure(Candidate *candidate);
extern void join_cost_path(Path *path, const Candidate *candidate,
						   const Path *stream, const Path *build);

/* path_to_plan.c */
extern CustomPath *candidate_path(const Candidate *candidate,
								  const Path *costed, Path *stream, Path *build,
								  bool partial_build);

#endif
