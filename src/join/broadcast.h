/*
 * broadcast.h
 *	  Building one relation for all participants.
 */
#ifndef HASHREL_BROADCAST_H
#define HASHREL_BROADCAST_H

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
	int fanout;
	Size member_limit;
	SharedFileSet fileset; /* only in shared memory */

	Barrier barrier;
	Budget budget;
	SealTeam seal_team;
	pg_atomic_uint32 next_bucket; /* to be claimed, if spilled */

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
	bool has_files;		   /* even if the relation has fitted after all */
	bool saw_null_key;
	int64 nrows;
	HashedRelation relation;
	SharedMatches matches;	 /* if build rows' matches are tracked */
	Allocation spill_filter; /* while the stream is written to buckets */
	Chain chains[FLEXIBLE_ARRAY_MEMBER]; /* by side, then bucket */
} SharedBuild;

/* One participant's handle on a build. */
typedef struct Broadcast
{
	const JoinSpec *spec;
	RelationSpec relation_spec;
	const RecordLayout *layouts[NUM_SIDES];
	SharedBuild *own; /* used where nothing is shared */

	SharedBuild *shared; /* NULL unless attached */
	Arena relation_arena;
	Arena local_arena; /* backend memory, on the same budget */
	SpillFiles *files;
	bool awaited; /* others will wait for broadcast_finish_probing() */
	bool has_left;
	bool left_last;
} Broadcast;

extern Size shared_build_size(Size memory_limit, Size expected_bytes);
extern void shared_build_init(SharedBuild *shared, Size memory_limit,
							  Size expected_bytes, int nparticipants,
							  dsm_segment *segment);
extern void shared_build_reset(SharedBuild *shared, dsa_area *dsa);

extern void broadcast_init(Broadcast *broadcast, const JoinSpec *spec);
extern bool broadcast_attach(Broadcast *broadcast, SharedBuild *shared,
							 dsa_area *dsa);
extern void broadcast_build(Broadcast *broadcast, int stream_rows_in_hand);
extern bool broadcast_finish_probing(Broadcast *broadcast);
extern bool broadcast_leave(Broadcast *broadcast);
extern void broadcast_release(Broadcast *broadcast);

static inline bool
broadcast_is_shared(const Broadcast *broadcast)
{
	return broadcast->relation_arena.dsa != NULL;
}

static inline Chain *
shared_chains(SharedBuild *shared, Side side)
{
	return shared->chains + (side == BUILD ? NUM_BUCKETS(shared->fanout) : 0);
}

/* A NULL in the list of a simple NOT IN lets no row through. */
static inline bool
broadcast_is_void(const Broadcast *broadcast)
{
	return is_simple_not_in(broadcast->spec->kind,
							broadcast->spec->keys->count) &&
		   ((volatile SharedBuild *) broadcast->shared)->saw_null_key;
}

#endif
