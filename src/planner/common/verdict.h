/*
 * verdict.h
 *	  What became of each step that the planner considered for a node of ours.
 */
#ifndef HASHREL_VERDICT_H
#define HASHREL_VERDICT_H

#include "nodes/pathnodes.h"

typedef enum QueryStep
{
	STEP_JOIN,
	STEP_GROUPING,
	STEP_DISTINCT,
	STEP_SUBQUERY,
	STEP_SET_OPERATION,
	STEP_PLAN_NODE /* a scan, a sort or a window of the finished plan */
} QueryStep;

/* inspect/reason.c has the words for each. */
typedef enum Outcome
{
	OUTCOME_NONE, /* nothing stands in the way so far */
	OUTCOME_DISABLED,
	OUTCOME_GUARDED,
	OUTCOME_TINY,

	/* Of a subquery. */
	OUTCOME_TOO_MANY,
	OUTCOME_RECHECKED,
	OUTCOME_CURSOR,
	OUTCOME_UNHASHABLE_TEST,
	OUTCOME_CORRELATION,
	OUTCOME_MUST_REPEAT,
	OUTCOME_MAY_FAIL,
	OUTCOME_INPUT,
	OUTCOME_RESCANNED,
	OUTCOME_COSTLIER,
	OUTCOME_HASHED,
	OUTCOME_MANY_ROWS,
	OUTCOME_HIDDEN_ROWS,
	OUTCOME_TRIVIAL,
	OUTCOME_MEMOIZE_DISABLED,

	/* Of an aggregation. */
	OUTCOME_AGGREGATE_DISABLED,
	OUTCOME_HASHAGG_DISABLED,
	OUTCOME_SMALL_INPUT,
	OUTCOME_GUESSED_INPUT,
	OUTCOME_OTHER_EXTENSION,
	OUTCOME_DISTINCT_ON,
	OUTCOME_WINDOW,
	OUTCOME_RECORD_INPUT,
	OUTCOME_TOO_WIDE,
	OUTCOME_UNHASHABLE,
	OUTCOME_VOLATILE,
	OUTCOME_SUBQUERY,
	OUTCOME_ORDERED,
	OUTCOME_SLOW_COMPARISON,
	OUTCOME_INEXACT_MERGE,
	OUTCOME_SET_KEYS,
	OUTCOME_LARGE_STATES,
	OUTCOME_STREAMS,
	OUTCOME_INDEX_ORDER,
	OUTCOME_LOSES_WORKERS,

	/* Of a set operation, a scan, a sort or a window. */
	OUTCOME_SETOP_DISABLED,
	OUTCOME_SCAN_DISABLED,
	OUTCOME_SORT_DISABLED,
	OUTCOME_WINDOW_DISABLED,
	OUTCOME_IN_PIPELINE,
	OUTCOME_NO_CONDITION,
	OUTCOME_STOPS_EARLY,
	OUTCOME_SYSTEM_COLUMNS,
	OUTCOME_STEPS_BACK,
	OUTCOME_VARYING_LIMIT,
	OUTCOME_TIES_SHOW,
	OUTCOME_MANY_COLUMNS,
	OUTCOME_TEMP_FILE_LIMIT,
	OUTCOME_NOT_SORTED,
	OUTCOME_FRAME,
	OUTCOME_FUNCTION,

	/* Of a join.  Later values come closer to being taken. */
	OUTCOME_VARIABLES,
	OUTCOME_ROW_LOCKS,
	OUTCOME_DEDUPLICATED,
	OUTCOME_LATERAL,
	OUTCOME_RECORD_COLUMN,
	OUTCOME_NO_KEY,
	OUTCOME_HASHJOIN_DISABLED,
	OUTCOME_TOO_LARGE,
	OUTCOME_SINGLE_ROWS,
	OUTCOME_FAST_START,	  /* offered only in place of a hash join */
	OUTCOME_BETTER_INDEX, /* also offered only in place of a hash join */

	OUTCOME_OFFERED,
	OUTCOME_TAKEN /* a further verdict, when a plan is made of an aggregation */
} Outcome;

typedef struct Verdict
{
	Outcome outcome;
	QueryStep step;
	PlannerInfo *root; /* NULL once the plan is finished */

	const RelOptInfo *rel; /* of a join or set operation; may be freed early */
	int plan_id;		   /* of a subquery, or of a plan node */
	bool partial;		   /* it is about a path for use under Gather */
	const Node *culprit;   /* the key or aggregate at fault, if one is */
	double relation_bytes; /* from OUTCOME_TOO_LARGE on */
	Cost total_cost;	   /* of our path, if that is offered */
	Cost rival_cost;	   /* of core's, for an aggregation */
} Verdict;

/* If set, hears every verdict: a step may get several. */
extern void (*verdict_listener)(const Verdict *verdict);

static inline void
report_verdict(Verdict verdict)
{
	if (verdict_listener != NULL)
		verdict_listener(&verdict);
}

#endif
