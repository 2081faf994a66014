/*
 * broadcast.c
 *	  Building one relation for all participants.
 *
 * The build goes through the phases of a barrier.  A participant may arrive
 * in any of them, or never, and joins in at the phase it finds.
 *
 * PHASE_COLLECT	Build rows become records in shared chunks.  Everyone reads
 *					a partial build side; only the first to come reads any
 *					other.  Once someone finds the budget full, records go to
 *					buckets on disk instead.
 * PHASE_SEAL		One participant seals the relation, and the others help it
 *					(relation/seal_team.c).  If some records are on disk, or
 *					there is no room for an index beside them, it writes out
 *					the rest and tries to seal from there.  If the relation
 *					does not fit even so, the join is spilled.
 * PHASE_STREAM		If the join is spilled, everyone writes its share of the
 *					stream to buckets, and waits for the others to do so.  Each
 *					then claims whole buckets and joins them alone.  If not,
 *					everyone probes the relation with its share.
 *
 * This cannot deadlock, because a participant detaches from the barrier before
 * any of its rows can leave the process.  So nobody waits for one that is
 * blocked on a full tuple queue, or that its parent will never call again.
 *
 * Unmatched build rows are known only when the whole stream has been probed.
 * A right anti join emits nothing before then, and under a parent such as a
 * sort no row can leave the process before then.  In those cases participants
 * stay attached while they probe, wait for each other, and share out the
 * unmatched rows.  In any other, the last participant to leave emits them all.
 *
 * A participant leaves when it finds no more stream rows.  All that were
 * claimed are then with participants still attached, so when the last one
 * leaves, the whole stream has been probed, and it frees the relation.  One
 * that is stopped early by a LIMIT never leaves.  Then nobody is the last, so
 * no row is wrongly taken for unmatched, and the end of the query frees all.
 *
 * Without workers the same steps run with a barrier of one.
 *
 * If the first participant finds that another join has sealed the same
 * relation, nobody collects or seals.  Nobody waits for such a relation either,
 * so joins that start together may each build their own.
 */
#include "postgres.h"

#include "join/broadcast.h"
#include "join/spill_filter.h"

enum
{
	PHASE_COLLECT,
	PHASE_SEAL,
	PHASE_STREAM,
	PHASE_DONE
};

/*
 * Participants share out unmatched rows only of a relation with this many rows.
 * One alone emits fewer in less time than it takes to wait.
 */
#define MIN_SHARED_UNMATCHED 16384

/* Work out the layouts for a join.  The spec's sources need not be set yet. */
void
broadcast_init(Broadcast *broadcast, const JoinSpec *spec)
{
	const KeySet *keys = spec->keys;
	bool partial_matching = needs_partial_matching(spec->kind, keys->count);

	*broadcast = (Broadcast){.spec = spec};
	broadcast->layouts[STREAM] =
		input_layout(&spec->input[STREAM], keys->count, true);
	broadcast->layouts[BUILD] = input_layout(&spec->input[BUILD], keys->count,
											 keys->word_kind != WORD_EXACT);
	broadcast->relation_spec =
		(RelationSpec){.keys = keys,
					   .layout = broadcast->layouts[BUILD],
					   .key_columns = spec->input[BUILD].key_columns,
					   .keep_records = partial_matching,
					   .comparands = spec->comparands[BUILD],
					   .first_row_only = kind_settles_stream_rows(spec->kind) &&
										 !spec->has_residual};
	broadcast->local_arena.context = CurrentMemoryContext;
	broadcast->local_arena.peak = &spec->stats->peak_bytes;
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
	const HashedRelation *loan =
		spec->find_loan != NULL ? spec->find_loan(spec->owner) : NULL;
	bool closed;

	Assert(broadcast->shared == NULL && (shared == NULL) == (dsa == NULL));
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
	{
		shared->budget.limit = Min(shared->budget.limit, allowance);
		shared->is_borrowed = loan != NULL;
		if (loan != NULL)
			shared->relation = *loan;
	}
	Assert(shared->attached <= shared->nparticipants);
	SpinLockRelease(&shared->mutex);
	if (closed)
		return false;

	broadcast->shared = shared;
	broadcast->local_arena.budget = &shared->budget;
	broadcast->relation_arena = broadcast->local_arena;
	broadcast->relation_arena.dsa = dsa;
	broadcast->buckets =
		buckets_join(shared_exchange(shared), dsa, &spec->stats->disk_bytes);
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

	return (BucketSpec){.buckets = broadcast->buckets,
						.part = side,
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
	return !shared->is_borrowed && (first || broadcast->spec->partial_build);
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

	broadcast->collecting = spool;
	while (!broadcast_is_void(broadcast) &&
		   !(stop_at_null && spool->saw_keyless) &&
		   (count = source_next(source, DEMAND_ALL_ROWS)) > 0)
	{
		spool_add(spool, source, all_rows, count);

		/*
		 * If anyone spills, all do, or the sealer would have to write the rest.
		 */
		if (spool->writer != NULL && !shared->spilled)
			shared->spilled = true;
		else if (spool->writer == NULL && shared->spilled)
			spool_to_disk(spool);
	}
	broadcast->collecting = NULL;

	SpinLockAcquire(&shared->mutex);
	row_store_hand_over(&spool->store, shared->relation.records);
	shared->nrows += spool->nrows;
	shared->saw_null_key |= spool->saw_keyless;
	SpinLockRelease(&shared->mutex);
	spool_end(spool);
	buckets_stop_writing(broadcast->buckets);
}

/* Might a further batch make us spill, with "nrows" collected so far? */
bool
broadcast_is_nearly_full(const Broadcast *broadcast, int64 nrows)
{
	const Arena *arena = &broadcast->relation_arena;

	return arena_room(arena) <
		   arena->budget->limit / 4 +
			   (Size) nrows * index_bytes_per_row(&broadcast->relation_spec);
}

/* Write out any records still in memory, and seal the relation if it fits. */
static bool
seal_from_disk(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;
	const Arena *arena = &broadcast->relation_arena;
	Exchange *exchange = shared_exchange(shared);
	BucketSpec buckets = first_buckets(broadcast, BUILD);
	BucketWriter *writer = bucket_writer_begin(&buckets);
	StoredRows keyed = {.buckets = broadcast->buckets,
						.chains = exchange_chains(exchange, BUILD),
						.nchains = exchange->fanout};

	bucket_writer_take_chunks(writer, shared->relation.records, arena);
	bucket_writer_end(writer);
	buckets_stop_writing(broadcast->buckets);

	if (keyed.chains[KEYLESS_BUCKET(exchange->fanout, BUILD)].nrows == 0 &&
		relation_seal_from_disk(&shared->relation, &broadcast->relation_spec,
								arena, keyed))
		return true;
	shared->spill_filter =
		spill_filter_build(broadcast->spec, keyed, buckets.layout, arena);
	return false;
}

/* Returns whether the relation is in memory. */
static bool
seal_own(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;
	JoinStats *stats = broadcast->spec->stats;
	SealTeam *team = broadcast_is_shared(broadcast) ? &shared->seal_team : NULL;

	shared->seal_team.nmembers = BarrierParticipants(&shared->barrier);
	stats->builds++;
	stats->build_rows += shared->nrows;
	if (broadcast_is_void(broadcast))
		return false;

	if (shared->spilled ||
		!relation_seal(&shared->relation, &broadcast->relation_spec,
					   &broadcast->relation_arena, shared->nrows == 0, team))
		shared->spilled = !seal_from_disk(broadcast);
	if (shared->spilled)
		return false;

	stats_count_relation(stats, &shared->relation);

	/* Nothing has been collected if the stream was found empty. */
	SpinLockAcquire(&shared->mutex);
	shared->is_lent = broadcast->spec->may_lend && shared->collector_chosen;
	SpinLockRelease(&shared->mutex);
	return true;
}

static void
seal(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;

	Assert(BarrierPhase(&shared->barrier) == PHASE_SEAL);
	broadcast->spec->stats->builds_reused += shared->is_borrowed;
	if ((shared->is_borrowed || seal_own(broadcast)) &&
		broadcast_is_shared(broadcast) &&
		broadcast->relation_spec.match_bitsets > 0)
		shared_matches_allocate(&shared->matches, shared->relation.row_limit,
								&broadcast->relation_arena);
}

/*
 * Write our share of the stream to buckets.  "count" is the size of the
 * stream's current batch, or zero if none has been fetched.
 */
static void
spill_stream(Broadcast *broadcast, int count)
{
	const JoinSpec *spec = broadcast->spec;
	Source *source = spec->input[STREAM].source;
	SpillFilter filter;

	/* NULL NOT IN (a list that is not empty) is never true. */
	Spool *spool =
		begin_side(broadcast, STREAM,
				   kind_keeps_unmatched(spec->kind, STREAM) &&
					   !is_simple_not_in(spec->kind, spec->keys->count));

	spool_to_disk(spool);
	spill_filter_begin(&filter, spec, broadcast->shared->spill_filter,
					   &broadcast->relation_arena);
	if (count == 0)
		count = source_next(source, DEMAND_ALL_ROWS);
	for (; count > 0; count = source_next(source, DEMAND_ALL_ROWS))
	{
		RowIndex rows[BATCH_ROWS];
		int kept = spill_filter_select(&filter, count, rows);

		if (kept > 0)
			spool_add(spool, source, kept == count ? all_rows : rows, kept);
	}
	spill_filter_end(&filter);
	spool_end(spool);
	buckets_stop_writing(broadcast->buckets);
}

static uint32
wait_event(const Broadcast *broadcast, int phase)
{
	static uint32 collect_event;
	static uint32 spill_event;
	static uint32 probe_event;

	if (!broadcast_is_shared(broadcast))
		return 0;
	if (collect_event == 0)
	{
		probe_event = WaitEventExtensionNew("HashrelProbe");
		spill_event = WaitEventExtensionNew("HashrelPartition");
		collect_event = WaitEventExtensionNew("HashrelCollect");
	}
	if (phase == PHASE_STREAM)
		return broadcast->shared->spilled ? spill_event : probe_event;
	return phase == PHASE_COLLECT ? collect_event : seal_wait_event();
}

/* Wait for the end of a phase.  Returns true in one of the participants. */
static bool
finish_phase(Broadcast *broadcast, int phase)
{
	Barrier *barrier = &broadcast->shared->barrier;

	Assert(BarrierPhase(barrier) == phase);
	return BarrierArriveAndWait(barrier, wait_event(broadcast, phase));
}

static void
collect_and_seal(Broadcast *broadcast, bool is_needed)
{
	SharedBuild *shared = broadcast->shared;
	bool is_sealer = false;

	if (BarrierPhase(&shared->barrier) == PHASE_COLLECT)
	{
		if (is_needed && should_collect(broadcast))
			collect(broadcast);
		is_sealer = finish_phase(broadcast, PHASE_COLLECT);
	}
	if (BarrierPhase(&shared->barrier) != PHASE_SEAL)
		return;

	if (is_sealer)
	{
		seal(broadcast);
		seal_team_dismiss(&shared->seal_team);
	}
	else
		seal_team_help(&shared->seal_team, &shared->relation,
					   &broadcast->relation_spec, &broadcast->relation_arena);
	finish_phase(broadcast, PHASE_SEAL);
}

/* Will the participants wait for each other, to share out unmatched rows? */
static bool
shares_unmatched_rows(const Broadcast *broadcast)
{
	const JoinSpec *spec = broadcast->spec;

	return broadcast_is_shared(broadcast) && !broadcast->shared->spilled &&
		   kind_keeps_unmatched(spec->kind, BUILD) &&
		   (spec->kind == KIND_RIGHT_ANTI ||
			broadcast->shared->parent_holds_rows) &&
		   broadcast->shared->relation.nrows >= MIN_SHARED_UNMATCHED;
}

/*
 * Build with the others, after broadcast_attach().  Afterwards the relation is
 * sealed, or both sides are in buckets, or the join has no rows
 * (broadcast_is_void).  A batch of the stream may have been fetched already, or
 * may be now; its size is returned.
 */
int
broadcast_build(Broadcast *broadcast, int stream_rows_in_hand)
{
	SharedBuild *shared = broadcast->shared;
	bool is_needed = true;
	Barrier *barrier = &shared->barrier;
	instr_time start;
	instr_time elapsed;

	INSTR_TIME_SET_ZERO(start);
	if (broadcast->spec->timed)
		INSTR_TIME_SET_CURRENT(start);

	/*
	 * A participant that finds the stream used up leaves the build to those
	 * that have the stream's rows.  They attached to the barrier before they
	 * took any, and so are waited for.
	 */
	if (BarrierAttach(barrier) == PHASE_COLLECT &&
		broadcast_is_shared(broadcast) && broadcast->spec->shared_stream_first)
	{
		stream_rows_in_hand =
			source_next(broadcast->spec->input[STREAM].source, DEMAND_NEXT_ROW);
		is_needed = stream_rows_in_hand > 0;
	}
	collect_and_seal(broadcast, is_needed);

	if (broadcast->spec->timed)
	{
		INSTR_TIME_SET_CURRENT(elapsed);
		INSTR_TIME_SUBTRACT(elapsed, start);
		broadcast->spec->stats->build_microseconds +=
			(int64) INSTR_TIME_GET_MICROSEC(elapsed);
	}

	Assert(BarrierPhase(barrier) == PHASE_STREAM ||
		   BarrierPhase(barrier) == PHASE_DONE);
	if (BarrierPhase(barrier) == PHASE_STREAM && shared->spilled &&
		!broadcast_is_void(broadcast))
	{
		spill_stream(broadcast, stream_rows_in_hand);
		if (finish_phase(broadcast, PHASE_STREAM))
			arena_free(&broadcast->relation_arena, &shared->spill_filter);
	}
	broadcast->awaited = shares_unmatched_rows(broadcast);
	if (!broadcast->awaited)
		BarrierDetach(barrier);
	return stream_rows_in_hand;
}

/*
 * Call this after probing a shared relation with our share of the stream, and
 * publishing the matches.  Returns whether we are to emit unmatched build rows;
 * if so, the matches of all participants have been published.
 */
bool
broadcast_finish_probing(Broadcast *broadcast)
{
	Barrier *barrier = &broadcast->shared->barrier;

	if (!broadcast->awaited)
		return broadcast_leave(broadcast);

	/* A participant that came after this phase has found no stream rows. */
	if (BarrierPhase(barrier) == PHASE_STREAM)
		finish_phase(broadcast, PHASE_STREAM);
	BarrierDetach(barrier);
	broadcast->awaited = false;
	return true;
}

/*
 * Say that we are through with a shared build, unless we have said so already.
 * Returns true in the last participant to do so.
 */
bool
broadcast_leave(Broadcast *broadcast)
{
	SharedBuild *shared = broadcast->shared;

	Assert(broadcast_is_shared(broadcast) && !broadcast->awaited);
	if (broadcast->has_left)
		return broadcast->left_last;

	/* The last to leave deletes the files. */
	buckets_close(broadcast->buckets);
	broadcast->buckets = NULL;

	SpinLockAcquire(&shared->mutex);
	Assert(shared->attached > 0 && !shared->closed);
	broadcast->left_last = shared->closed = --shared->attached == 0;
	SpinLockRelease(&shared->mutex);
	broadcast->has_left = true;
	return broadcast->left_last;
}

/* Forget the build, and free it unless others may still be using it. */
void
broadcast_release(Broadcast *broadcast)
{
	if (broadcast->shared == NULL)
		return;
	if (broadcast->awaited)
		elog(ERROR, "broadcast hash join was stopped while others wait for it");
	if (broadcast->buckets != NULL)
		buckets_close(broadcast->buckets);
	broadcast->buckets = NULL;
	if (!broadcast_is_shared(broadcast))
		broadcast->shared->is_lent = false;
	if (broadcast->left_last || !broadcast_is_shared(broadcast))
		shared_build_free(broadcast->shared, &broadcast->relation_arena);
	broadcast->shared = NULL;
	broadcast->has_left = broadcast->left_last = false;
}
