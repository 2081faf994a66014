/*
 * shared_build.h
 *	  What the participants of a build have in common.
 */
#ifndef HASHREL_SHARED_BUILD_H
#define HASHREL_SHARED_BUILD_H

#include "storage/barrier.h"
#include "storage/sharedfileset.h"

#include "join/matches.h"
#include "join/spool.h"
#include "relation/seal_team.h"

/*
 * What the participants have in common.  A join that has no others uses the
 * same struct, in backend memory.
 */
typedef struct SharedBuild
{
	/* Set before any participant starts. */
	int nparticipants; /* at most */

	Size member_limit;

	bool parent_holds_rows; /* so a participant may wait after it has emitted */

	Barrier barrier;
	Budget budget;
	SealTeam seal_team;

	/*
	 * The mutex guards the rest while rows are collected or spilled.  The
	 * sealer then has it to itself, and after that it is read-only, but for
	 * "attached" and "closed".
	 */
	slock_t mutex;
	int attached;
	bool closed; /* the last participant has left: the stream is used up */
	bool collector_chosen;
	volatile bool spilled; /* collectors may set this without the mutex */
	bool is_borrowed;	   /* the relation is another join's */
	bool is_lent; /* and so is kept after the last participant has left */
	bool saw_null_key;
	int64 nrows;
	HashedRelation relation;
	SharedMatches matches;	 /* if build rows' matches are tracked */
	Allocation spill_filter; /* while the stream is written to buckets */
} SharedBuild;

extern Size shared_build_size(Size memory_limit, Size expected_bytes);
extern void shared_build_init(SharedBuild *shared, Size memory_limit,
							  Size expected_bytes, int nparticipants,
							  dsm_segment *segment);
extern void shared_build_reset(SharedBuild *shared, dsa_area *dsa);
extern const HashedRelation *shared_build_loan(SharedBuild *shared);
extern void shared_build_free(SharedBuild *shared, const Arena *arena);

/* The build's Exchange, which follows the struct in memory. */
static inline Exchange *
shared_exchange(SharedBuild *shared)
{
	return (Exchange *) ((char *) shared + MAXALIGN(sizeof(SharedBuild)));
}

#endif
