/*
 * broadcast.c
 *	  Building one relation for all participants.
 *
 * The build goes through the phases of a barrier.  A participant may arrive
 * in any of them, or never, and joins in at the phase it finds.
 *
 * PHASE_COLLECT	Build rows become records in shared chunks.  Everyone reads
 *					a partial build side; only the first to come reads any
 *					other.  Whoever finds the budget full sends its records to
 *					buckets on disk instead.
 * PHASE_SEAL		One participant indexes the records.  If there is no room
 *					for that, or some are on disk already, it writes out the
 *					rest: the join is spilled.
 * PHASE_SPILL	Only if spilled: everyone writes the stream to buckets.
 *
 * Nobody waits after that.  In memory, each participant probes with its share
 * of the stream; spilled, each claims whole buckets and joins them alone.
 *
 * This cannot deadlock, because a participant detaches from the barrier before
 * it emits a row.  So nobody waits for one that is blocked on a full tuple
 * queue, or that its parent will never call again.
 *
 * A participant leaves when it finds no more stream rows.  All that were
 * claimed are then with participants still attached, so when the last one
 * leaves, the whole stream has been probed.  It alone emits unmatched build
 * rows and frees the relation.  One that is stopped early by a LIMIT never
 * leaves, and then nobody does either, which is as it should be.
 *
 * Without workers the same steps run with a barrier of one.
 */
#include "postgres.h"

#ifdef __linux__
#include <sys/statvfs.h>
#endif

#include "storage/dsm_impl.h"

#include "base/bitset.h"
#include "join/broadcast.h"

enum
{
	PHASE_COLLECT,
	PHASE_SEAL,
	PHASE_SPILL
};

/* The estimate is known to be wrong by the time that buckets are used. */
#define MIN_FIRST_FANOUT 32

static int
first_fanout(Size memory_limit, Size expected_bytes)
{
	return bucket_fanout(memory_limit, expected_bytes, MIN_FIRST_FANOUT);
}

static Size
chains_size(int fanout)
{
	return NUM_SIDES * sizeof(Chain) * NUM_BUCKETS(fanout);
}

Size
shared_build_size(Size memory_limit, Size expected_bytes)
{
	return offsetof(SharedBuild, chains) +
		   chains_size(first_fanout(memory_limit, expected_bytes));
}

static void
start_afresh(SharedBuild *shared)
{
	memset(&shared->mutex, 0,
		   offsetof(SharedBuild, chains) - offsetof(SharedBuild, mutex) +
			   chains_size(shared->fanout));
	SpinLockInit(&shared->mutex);
	BarrierInit(&shared->barrier, 0);
	pg_atomic_init_u32(&shared->next_bucket, 0);
	budget_init(&shared->budget,
				Min((uint64) shared->member_limit * shared->nparticipants,
					MAX_RELATION_BYTES));
}

/* "segment" is NULL for a build in backend memory. */
void
shared_build_init(SharedBuild *shared, Size memory_limit, Size expected_bytes,
				  int nparticipants, dsm_segment *segment)
{
	shared->nparticipants = nparticipants;
	shared->fanout = first_fanout(memory_limit, expected_bytes);
	shared->member_limit = Min(memory_limit, MAX_RELATION_BYTES);
	if (segment != NULL)
		SharedFileSetInit(&shared->fileset, segment);
	start_afresh(shared);
}

static void
free_build(SharedBuild *shared, const Arena *arena)
{
	relation_free(&shared->relation, arena);
	arena_free(arena, &shared->matches);
	if (arena->dsa != NULL && shared->spilled)
		SharedFileSetDeleteAll(&shared->fileset);
}

/* Prepare for a rescan.  No participant may be attached. */
void
shared_build_reset(SharedBuild *shared, dsa_area *dsa)
{
	Arena arena = {.dsa = dsa, .budget = &shared->budget};

	free_build(shared, &arena);
	start_afresh(shared);
}

void
broadcast_init(Broadcast *broadcast, const JoinSpec *spec)
{
	const KeySet *keys = spec->keys;
	bool partial_matching = needs_partial_matching(spec->kind, keys->count);

	*broadcast = (Broadcast){.spec = spec};
	broadcast->layouts[STREAM] =
		input_layout(&spec->input[STREAM], keys->count, true);
	broadcast->layouts[BUILD] = input_layout(&spec->input[BUILD], keys->count,
											 keys->coding != CODING_EXACT);
	broadcast->relation_spec = (RelationSpec){
		.keys = keys,
		.layout = broadcast->layouts[BUILD],
		.key_columns = spec->input[BUILD].key_columns,
		.keep_records = partial_matching,
		.first_row_only =
			kind_stops_at_first_match(spec->kind) && !spec->has_residual};
	broadcast->local_arena.context = CurrentMemoryContext;
	broadcast->local_arena.peak = &spec->stats->peak_bytes;
}

/*
 * A full /dev/shm is an error that cannot be caught, so plan to spill before
 * then.  Segments are allocated with much to spare, and others want some too.
 */
static Size
shared_memory_allowance(void)
{
#ifdef __linux__
	struct statvfs space;

	if (dynamic_shared_memory_type == DSM_IMPL_POSIX &&
		statvfs("/dev/shm", &space) == 0 && space.f_blocks > 0)
		return Min((uint64) space.f_bavail * space.f_frsize / 3, SIZE_MAX);
#endif
	return SIZE_MAX;
}

/*
 * Take part in the build in "shared", or with NULL in one of our own.  Returns
 * false if the others have already done the whole join.
 */
bool
broadcast_attach(Broadcast *broadcast, SharedBuild *shared, dsa_area *dsa)
{
	const JoinSpec *spec = broadcast->spec;
	Size allowance = shared != NULL ? shared_memory_allowance() : SIZE_MAX;
	bool closed;

	if (shared == NULL)
	{
		if (broadcast->own == NULL)
			broadcast->own = palloc(
				shared_build_size(spec->memory_limit, spec->expected_bytes));
		shared = broadcast->own;
		shared_build_init(shared, spec->memory_limit, spec->expected_bytes, 1,
						  NULL);
	}

	SpinLockAcquire(&shared->mutex);
	closed = shared->closed;
	if (!closed && shared->attached++ == 0)
		shared->budget.limit = Min(shared->budget.limit, allowance);
	SpinLockRelease(&shared->mutex);
	if (closed)
		return false;

	broadcast->shared = shared;
	broadcast->local_arena.budget = &shared->budget;
	broadcast->relation_arena = broadcast->local_arena;
	broadcast->relation_arena.dsa = dsa;
	if (dsa != NULL)
		broadcast->files =
			spill_files_shared(&shared->fileset.fs, &shared->mutex,
							   shared->nparticipants, &spec->stats->disk_bytes);
	else
		broadcast->files = spill_files_private(&spec->stats->disk_bytes);
	broadcast->relation_spec.match_bitsets =
		kind_tracks_build_matches(spec->kind)
			? shared->nparticipants + (dsa != NULL)
			: 0;
	return true;
}

static BucketSpec
first_buckets(Broadcast *broadcast, Side side)
{
	SharedBuild *shared = broadcast->shared;

	return (BucketSpec){.files = broadcast->files,
						.chains = shared_chains(shared, side),
						.fanout = shared->fanout,
						.keyless = shared_chains(shared, side) +
								   KEYLESS_BUCKET(shared->fanout, side),
						.hash_mask = broadcast->spec->keys->hash_mask,
						.buffer_bytes = bucket_buffer_bytes(
							shared->budget.limit / shared->nparticipants),
						.arena = &broadcast->local_arena,
						.layout = broadcast->layouts[side]};
}

static Spool *
begin_side(Broadcast *broadcast, Side side, bool keeps_keyless)
{
	const JoinSpec *spec = broadcast->spec;
	BucketSpec buckets = first_buckets(broadcast, side);

	return spool_begin(spec->keys, side, spec->input[side].key_columns,
					   keeps_keyless, &buckets, &broadcast->relation_arena,
					   buckets.buffer_bytes * broadcast->shared->nparticipants);
}

static bool
should_collect(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;
	bool first;

	SpinLockAcquire(&shared->mutex);
	first = !shared->collector_chosen;
	shared->collector_chosen = true;
	SpinLockRelease(&shared->mutex);
	return first || broadcast->spec->partial_build;
}

static void
collect(Broadcast *broadcast)
{
	const JoinSpec *spec = broadcast->spec;
	SharedBuild *shared = broadcast->shared;
	Source *source = spec->input[BUILD].source;
	Spool *spool = begin_side(broadcast, BUILD,
							  kind_keeps_unmatched(spec->kind, BUILD) ||
								  broadcast->relation_spec.keep_records);
	bool stop_at_null = is_simple_not_in(spec->kind, spec->keys->count);
	int count;

	while (!broadcast_is_void(broadcast) &&
		   !(stop_at_null && spool->saw_keyless) &&
		   (count = source_next(source, DEMAND_ALL_ROWS)) > 0)
		spool_add(spool, source, all_rows, count);

	SpinLockAcquire(&shared->mutex);
	row_store_hand_over(&spool->store, shared->relation.records);
	shared->nrows += spool->nrows;
	shared->spilled |= spool->writer != NULL;
	shared->saw_null_key |= spool->saw_keyless;
	SpinLockRelease(&shared->mutex);
	spool_end(spool);
}

static void
allocate_shared_matches(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;
	Size nwords = BITSET_WORDS(shared->relation.row_limit);
	pg_atomic_uint64 *words;

	shared->matches = arena_alloc(&broadcast->relation_arena,
								  nwords * sizeof(pg_atomic_uint64));
	words = arena_address(&broadcast->relation_arena, shared->matches.pointer);
	for (Size i = 0; i < nwords; i++)
		pg_atomic_init_u64(&words[i], 0);
}

static void
seal(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;
	JoinStats *stats = broadcast->spec->stats;

	stats->builds++;
	stats->build_rows += shared->nrows;
	if (broadcast_is_void(broadcast))
		return;

	if (!shared->spilled &&
		relation_seal(&shared->relation, &broadcast->relation_spec,
					  &broadcast->relation_arena, shared->nrows == 0))
	{
		stats_count_relation(stats, &shared->relation);
		if (broadcast_is_shared(broadcast) &&
			broadcast->relation_spec.match_bitsets > 0)
			allocate_shared_matches(broadcast);
	}
	else
	{
		BucketSpec buckets = first_buckets(broadcast, BUILD);
		BucketWriter *writer = bucket_writer_begin(&buckets);

		shared->spilled = true;
		bucket_writer_take_chunks(writer, shared->relation.records,
								  &broadcast->relation_arena);
		bucket_writer_end(writer);
	}
}

static void
spill_stream(Broadcast *broadcast, int count)
{
	const JoinSpec *spec = broadcast->spec;
	Source *source = spec->input[STREAM].source;

	/* NULL NOT IN (a list that is not empty) is never true. */
	Spool *spool =
		begin_side(broadcast, STREAM,
				   kind_keeps_unmatched(spec->kind, STREAM) &&
					   !is_simple_not_in(spec->kind, spec->keys->count));

	spool_to_disk(spool);
	if (count > 0)
		spool_add(spool, source, all_rows, count);
	while ((count = source_next(source, DEMAND_ALL_ROWS)) > 0)
		spool_add(spool, source, all_rows, count);
	spool_end(spool);
	spill_files_stop_writing(broadcast->files);
}

/* Returns true in one of the participants. */
static bool
wait_for_others(Broadcast *broadcast)
{
	static uint32 events[PHASE_SPILL + 1];
	Barrier *barrier = &broadcast->shared->barrier;

	if (broadcast_is_shared(broadcast) && events[PHASE_COLLECT] == 0)
	{
		events[PHASE_SPILL] = WaitEventExtensionNew("HashrelPartition");
		events[PHASE_SEAL] = WaitEventExtensionNew("HashrelSeal");
		events[PHASE_COLLECT] = WaitEventExtensionNew("HashrelCollect");
	}
	return BarrierArriveAndWait(barrier, events[BarrierPhase(barrier)]);
}

/*
 * Afterwards the relation is sealed, or both sides are in buckets, or the
 * result is void.  The stream's current batch may have been fetched already.
 */
void
broadcast_build(Broadcast *broadcast, int stream_rows_in_hand)
{
	SharedBuild *shared = broadcast->shared;
	Barrier *barrier = &shared->barrier;
	instr_time start;
	instr_time elapsed;

	INSTR_TIME_SET_ZERO(start);
	if (broadcast->spec->timed)
		INSTR_TIME_SET_CURRENT(start);

	if (BarrierAttach(barrier) == PHASE_COLLECT)
	{
		if (should_collect(broadcast))
			collect(broadcast);
		if (wait_for_others(broadcast))
			seal(broadcast);
	}
	if (BarrierPhase(barrier) == PHASE_SEAL)
		wait_for_others(broadcast);

	if (broadcast->spec->timed)
	{
		INSTR_TIME_SET_CURRENT(elapsed);
		INSTR_TIME_SUBTRACT(elapsed, start);
		broadcast->spec->stats->build_microseconds +=
			(int64) INSTR_TIME_GET_MICROSEC(elapsed);
	}

	if (BarrierPhase(barrier) == PHASE_SPILL && shared->spilled &&
		!broadcast_is_void(broadcast))
	{
		spill_stream(broadcast, stream_rows_in_hand);
		wait_for_others(broadcast);
	}
	BarrierDetach(barrier);
}

/* Say that we are through with a shared build.  Returns true in the last. */
bool
broadcast_leave(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;
	bool last;

	/* The last to leave deletes the files. */
	spill_files_close(broadcast->files);
	broadcast->files = NULL;

	SpinLockAcquire(&shared->mutex);
	last = shared->closed = --shared->attached == 0;
	SpinLockRelease(&shared->mutex);
	return last;
}

/* Forget the build, and free it unless others may still be using it. */
void
broadcast_release(Broadcast *broadcast, bool was_last)
{
	if (broadcast->shared == NULL)
		return;
	if (broadcast->files != NULL)
		spill_files_close(broadcast->files);
	broadcast->files = NULL;
	if (was_last || !broadcast_is_shared(broadcast))
		free_build(broadcast->shared, &broadcast->relation_arena);
	broadcast->shared = NULL;
}
