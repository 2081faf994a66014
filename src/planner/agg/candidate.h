/*
 * candidate.h
 *	  An aggregation that we may offer to do.
 */
#ifndef HASHREL_AGG_CANDIDATE_H
#define HASHREL_AGG_CANDIDATE_H

#include "plan/agg_desc.h"
#include "planner/agg/offer.h"

/* Each takes a few vectors of memory, outside the budget. */
#define MAX_KEYS_AND_AGGREGATES 400

/* Whether an input's estimated size rests on the value of a parameter. */
typedef enum Guess
{
	GUESS_NONE,
	GUESS_ONCE,
	GUESS_FOR_EACH_OUTER_ROW
} Guess;

typedef struct AggCandidate
{
	PlannerInfo *root;
	RelOptInfo *input;
	RelOptInfo *output;
	bool is_distinct;
	PathTarget *input_target;
	PathTarget *target;
	List *clauses; /* a SortGroupClause for each key */
	List *having;

	/* Set by agg_examine(). */
	AggDesc desc;
	List *key_exprs;	  /* as the input has them */
	List *output_keys;	  /* as the target has them; only with grouping sets */
	List *grouping_funcs; /* one for each of desc.grouping_calls */
	bool can_merge;		  /* states can be merged, as a parallel plan needs */
	bool heeds_row_order; /* a key or an aggregate depends on row order */
	int ndistinct;		  /* aggregates with DISTINCT */
	int nordered;		  /* aggregates that need a sort */
	const Node *culprit;

	/* Set by agg_cost_measure(). */
	double rows;	 /* core's estimate, after HAVING */
	double groups;	 /* by all keys, as we reckon for costs */
	double discount; /* "groups" as a share of core's estimate */
	Cost startup;
	Cost per_row;
	Cost per_group;
	Cost per_bucketed_group;
	double group_bytes;
} AggCandidate;

/* examine.c */
extern Outcome agg_examine(AggCandidate *candidate);

/* guesses.c */
extern Guess agg_input_guess(const PlannerInfo *root, const RelOptInfo *input);

/* agg_cost.c */
extern void agg_cost_measure(AggCandidate *candidate);
extern void agg_cost_path(Path *path, const AggCandidate *candidate,
						  const Path *input);

/* lazy_groups.c */
extern List *order_of_next_step(const AggCandidate *candidate);
extern bool would_fail_early(const AggCandidate *candidate);
extern PathTarget *target_before_select_list(const AggCandidate *candidate,
											 List **order);

/* postponed.c */
extern void keep_postponed_in_leader(PlannerInfo *root, RelOptInfo *ordered);

/* path_to_plan.c */
extern Path *agg_candidate_path(const AggCandidate *candidate, Path *input,
								bool partial);

#endif
