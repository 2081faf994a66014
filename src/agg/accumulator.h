/*
 * accumulator.h
 *	  The running state of an aggregate, in each group.
 *
 * An accumulator owns some bytes of every group, which start out as zeros, and
 * works on a batch of groups at a time.  Its argument is a result of an
 * evaluator; a row that FILTER rejects has a NULL there.  Aggregates share
 * accumulators: avg() is the sum that sum() would keep, and a count.
 *
 * All operations run in a short-lived memory context.
 */
#ifndef HASHREL_ACCUMULATOR_H
#define HASHREL_ACCUMULATOR_H

#include "agg/few_groups.h"
#include "agg/layout.h"
#include "expr/expr.h"

typedef struct Accumulator Accumulator;

/* The groups that the rows of a batch, or other groups, are added to. */
typedef struct Targets
{
	char *const *groups; /* they may repeat */
	int count;
	ExprContext *memory;  /* for what the groups refer to */
	const FewGroups *few; /* the same again, or NULL */
} Targets;

typedef struct AccumulatorOps
{
	/* The room that it needs: an aligned state, and bytes of flags. */
	int state_bytes;
	int flag_bytes;
	int reference_offset; /* of a varlena within the state; zero if none */
	ResultForm argument_form;

	/* Add row i of the evaluator's last run to group i. */
	void (*add)(Accumulator *self, const Evaluator *evaluator,
				const Targets *targets);

	/* Optional: the same, where all rows go to the first group. */
	void (*add_to_first)(Accumulator *self, const Evaluator *evaluator,
						 const Targets *targets);

	/* Optional: make the states fit to be packed or merged, and no more. */
	void (*seal)(Accumulator *self, const Targets *targets);

	/* Add sealed group others[i], whose rows came later, to group i. */
	void (*merge)(Accumulator *self, char *const *others,
				  const Targets *targets);

	/* Compute the aggregate's values. */
	void (*finish)(Accumulator *self, const Targets *targets, Vector *result);
} AccumulatorOps;

struct Accumulator
{
	const AccumulatorOps *ops;
	int state; /* offsets in a group */
	int flags;
	int argument; /* a result of the evaluator, or NO_GUARD */
	int second_argument;
	Oid final_function; /* if it uses core's */
	KeyForm form;		/* of an integer or float argument */
	bool wants_greatest;
	const Accumulator *rows; /* for a count of NULLs, the count of all rows */
};

/* How two states of an aggregate can be combined. */
typedef enum Merging
{
	MERGING_IMPOSSIBLE,
	MERGING_INEXACT,  /* as in core's parallel plans: rounding may differ */
	MERGING_IN_ORDER, /* exact, if the later rows' state comes second */
	MERGING_EXACT
} Merging;

typedef struct AggregateTraits
{
	bool has_kernel; /* else its transition function is called for each row */
	bool needs_sort; /* see ordered.c */
	bool can_be_distinct; /* the order of its input makes no difference */
	bool heeds_row_order; /* its result may depend on the order of the scan */
	Merging merging;
} AggregateTraits;

#define SPREAD_OF_SAMPLE 0x01
#define SPREAD_ROOT 0x02 /* a standard deviation */

typedef struct Aggregate
{
	Accumulator *accumulator;
	Accumulator
		*divisor; /* the count, for an average of integers or numerics */
	Accumulator *squares; /* and their sum, for a variance of those */
	int spread;			  /* SPREAD_ flags */
	bool finishes_once;	  /* finishing may fail, or alter the state */
} Aggregate;

/* A source of rows, and the accumulators that they are added to. */
typedef struct Feed
{
	PlanState *node;
	Source *source;
	Evaluator *evaluator;
	List *accumulators;
} Feed;

/* aggregates.c */
extern int next_states_limit(int limit, MemoryContext memory);
extern HeapTuple find_aggregate(Oid aggregate);
extern bool aggregate_has_kernel(const Aggref *aggref);
extern AggregateTraits aggregate_traits(const Aggref *aggref);
extern void check_aggregate_permissions(const Aggref *aggref, bool merges);
extern Feed *feed_create(PlanState *node, Source *source);
extern void feed_add_accumulator(Feed *feed, GroupLayout *layout,
								 Accumulator *accumulator);
extern Aggregate feed_add_aggregate(Feed *feed, GroupLayout *layout,
									Aggref *aggref);
extern void feed_accumulate(const Feed *feed, const Targets *targets);
extern void aggregate_finish(const Aggregate *aggregate, const Targets *targets,
							 Vector *result);

/* counts.c */
extern const AccumulatorOps count_rows_ops;
extern const AccumulatorOps count_values_ops;
extern const AccumulatorOps count_decimals_ops;
extern int64 count_in_group(const Accumulator *self, const char *group);

/* integers.c */
extern const AccumulatorOps integer_sum_ops;
extern const AccumulatorOps integer_extreme_ops;

/* floats.c */
extern const AccumulatorOps float_sum_ops;
extern const AccumulatorOps float_average_ops;
extern const AccumulatorOps float_spread_ops;
extern const AccumulatorOps regression_ops;

/* decimal_sums.c and decimal_extremes.c */
extern const AccumulatorOps bigint_sum_ops;
extern const AccumulatorOps decimal_sum_ops;
extern const AccumulatorOps decimal_extreme_ops;

/* spread.c */
extern int exact_spread_of(const Aggref *aggref);
extern bool spread_lacks_rights(Oid aggregate);
extern Expr *spread_argument(const Aggref *aggref, bool squared);
extern void spread_finish(const Aggregate *aggregate, const Targets *targets,
						  Vector *result);

/* transition.c */
extern Aggregate transition_create(Feed *feed, GroupLayout *layout,
								   Aggref *aggref, int filter);

#endif
