/*
 * seal_team.h
 *	  Sharing the work of sealing among the participants of a parallel join.
 */
#ifndef HASHREL_SEAL_TEAM_H
#define HASHREL_SEAL_TEAM_H

#include "storage/condition_variable.h"
#include "storage/spin.h"

#include "relation/relation.h"

#define MAX_REGIONS 128

/* The passes that sealing is made of.  Each has a task for every region. */
typedef enum SealStep
{
	STEP_SURVEY,	  /* find the range of the words */
	STEP_SORT_CHUNKS, /* order each chunk's records by region */
	STEP_CLEAR,		  /* zero a new allocation */
	STEP_SET_BITS,	  /* dense: fill the bitmap */
	STEP_RANK,		  /* dense: count the bits before each of its words */
	STEP_INSERT_EVEN, /* sparse: fill the slots of even regions ... */
	STEP_INSERT_ODD,  /* ... and then of odd ones */
	STEP_COUNT_ROWS,  /* dense and grouped: count each key's rows */
	STEP_SUM_COUNTS,  /* grouped: add up each stretch of those counts ... */
	STEP_ACCUMULATE,  /* ... and turn them into row numbers */
	STEP_PLACE_ROWS,  /* write the entries */
	STEP_BLOOM		  /* sparse: fill the Bloom filter */
} SealStep;

/* What a pass over some of the records has found. */
typedef struct Survey
{
	bool has_nulls;
	int64 min_word;
	int64 max_word;
	int64 min[MAX_PACKED_KEYS]; /* of each key, under WORD_PACKABLE */
	int64 max[MAX_PACKED_KEYS];
} Survey;

/*
 * What tasks must know besides the relation, and what they report.  Between
 * steps it belongs to the sealer.
 */
typedef struct SealPlan
{
	int nregions;	  /* 1, or an even number */
	int region_shift; /* dense: a region spans 2^region_shift words */
	Allocation runs;  /* where each region's records are in each chunk */
	Allocation to_clear;
	bool needs_unique; /* sparse: give up if a word comes twice */

	Survey survey;				/* merged under the team's mutex */
	uint32 totals[MAX_REGIONS]; /* each task has its own */

	/* Any task may set these; none clears them. */
	volatile bool gave_up;
	volatile bool overran; /* a search for a slot went too far */
} SealPlan;

/* Lives in shared memory. */
struct SealTeam
{
	SealPlan plan;
	int nmembers;				/* when sealing began */
	ConditionVariable progress; /* a step has begun or ended */

	slock_t mutex; /* guards the rest */
	SealStep step;
	int ntasks;
	int nclaimed;
	int ncompleted;
	bool dismissed;
};

extern void seal_team_init(SealTeam *team);
extern void seal_team_help(SealTeam *team, HashedRelation *relation,
						   const RelationSpec *spec, const Arena *arena);
extern void seal_team_dismiss(SealTeam *team);
extern uint32 seal_wait_event(void);

#endif
