/*
 * shared_build.c
 *	  Setting up and freeing what the participants of a build have in common.
 *
 * broadcast.c has the protocol by which they use it.
 */
#include "postgres.h"

#include "join/shared_build.h"

/* A spill may mean that the estimate was too low, so allow for more rows. */
#define MIN_FIRST_FANOUT 32

static int
first_fanout(Size memory_limit, Size expected_bytes)
{
	return bucket_fanout(memory_limit, expected_bytes, MIN_FIRST_FANOUT);
}

/* The bytes that shared_build_init() needs, given the same arguments. */
Size
shared_build_size(Size memory_limit, Size expected_bytes)
{
	return MAXALIGN(sizeof(SharedBuild)) +
		   exchange_size(first_fanout(memory_limit, expected_bytes));
}

static void
start_afresh(SharedBuild *shared)
{
	memset(&shared->mutex, 0,
		   sizeof(SharedBuild) - offsetof(SharedBuild, mutex));
	SpinLockInit(&shared->mutex);
	BarrierInit(&shared->barrier, 0);
	seal_team_init(&shared->seal_team);

	pg_atomic_init_u32(&shared->matches.next_stretch, 0);
	budget_init(&shared->budget,
				Min((uint64) shared->member_limit * shared->nparticipants,
					MAX_RELATION_BYTES));
}

/*
 * Set up shared_build_size() bytes for a first run.  "segment" is NULL for a
 * build in backend memory.
 */
void
shared_build_init(SharedBuild *shared, Size memory_limit, Size expected_bytes,
				  int nparticipants, dsm_segment *segment)
{
	shared->nparticipants = nparticipants;

	shared->member_limit = Min(memory_limit, MAX_RELATION_BYTES);
	exchange_init(shared_exchange(shared),
				  first_fanout(memory_limit, expected_bytes), nparticipants,
				  segment);
	start_afresh(shared);
}

/* The relation, if it is sealed and other joins may attach to it; else NULL. */
const HashedRelation *
shared_build_loan(SharedBuild *shared)
{
	bool is_lent;

	SpinLockAcquire(&shared->mutex);
	is_lent = shared->is_lent;
	SpinLockRelease(&shared->mutex);
	return is_lent ? &shared->relation : NULL;
}

/* Free the files, and the relation unless another join has a part in it. */
void
shared_build_free(SharedBuild *shared, const Arena *arena)
{
	if (!shared->is_borrowed && !shared->is_lent)
		relation_free(&shared->relation, arena);
	arena_free(arena, &shared->matches.bits);
	arena_free(arena, &shared->spill_filter);
	exchange_clear(shared_exchange(shared), arena->dsa);
}

/* Prepare for a rescan.  No participant may be attached. */
void
shared_build_reset(SharedBuild *shared, dsa_area *dsa)
{
	Arena arena = {.dsa = dsa, .budget = &shared->budget};

	Assert(BarrierParticipants(&shared->barrier) == 0);
	shared->is_lent = false;
	shared_build_free(shared, &arena);
	start_afresh(shared);
}
