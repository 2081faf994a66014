/*
 * joiner.c
 *	  A whole hash join of two sources, itself a source.
 *
 * This is the state machine around the build (broadcast.c), the probe
 * (probe.c) and, if the build spilled, the series of pieces (pieces.c).  A
 * relation in memory is joined as a single piece, whose stream is the whole
 * stream.  For each piece we probe with one batch of stream rows after
 * another, and then emit the build rows that are left unmatched, if wanted.
 */
#include "postgres.h"

#include "join/joiner.h"
#include "join/pieces.h"
#include "join/probe.h"

typedef enum JoinerState
{
	STATE_BUILD,
	STATE_NEXT_PIECE,
	STATE_NEXT_BATCH,
	STATE_PROBE,
	STATE_STREAM_DONE,
	STATE_UNMATCHED_BUILD,
	STATE_DONE
} JoinerState;

struct Joiner
{
	Source source;
	const JoinSpec *spec;
	JoinerState state;
	SharedBuild *shared; /* for this run; NULL if we are alone */
	dsa_area *dsa;

	Broadcast broadcast;
	RelationView *view; /* if the relation is in memory */
	Pieces *pieces;		/* if not */
	RuntimeFilter filter;
	int rows_in_hand; /* a stream batch that was fetched before the build */
	Probe probe;
	uint64 origin; /* the id of the relation that is being probed */
};

/* Every attachment to a relation, by any join, counts as a new origin. */
static uint64 last_origin;

static void
withdraw_view(Joiner *joiner)
{
	probe_detach(&joiner->probe);
	if (joiner->pieces != NULL)
		pieces_end(joiner->pieces);
	joiner->pieces = NULL;
	if (joiner->view != NULL)
		relation_detach(joiner->view);
	joiner->view = NULL;
	joiner->filter.view = NULL;
	joiner->filter.matched = NULL;
}

/* Let go of the relation and of everything on disk. */
void
joiner_discard(Joiner *joiner)
{
	withdraw_view(joiner);
	broadcast_release(&joiner->broadcast);
	joiner->filter.epoch++;
	joiner->state = STATE_DONE;
}

/*
 * This participant has no more output.  A private relation is kept for a
 * rescan, and the rows of any build for partial matching.
 */
static JoinerState
finish(Joiner *joiner)
{
	Broadcast *broadcast = &joiner->broadcast;

	if (broadcast->relation_spec.keep_records ||
		joiner_has_reusable_relation(joiner))
		return STATE_DONE;
	withdraw_view(joiner);
	if (broadcast_is_shared(broadcast))
		broadcast_leave(broadcast);
	joiner_discard(joiner);
	return STATE_DONE;
}

static JoinerState
build(Joiner *joiner)
{
	const JoinSpec *spec = joiner->spec;
	Broadcast *broadcast = &joiner->broadcast;
	Source *stream = spec->input[STREAM].source;

	if (broadcast->shared == NULL)
	{
		/*
		 * An empty stream saves the build.  But not so if the build is shared:
		 * others might wait for us while the stream waits for them.
		 */
		if (spec->stream_first && joiner->shared == NULL)
		{
			joiner->rows_in_hand = source_next(stream, DEMAND_NEXT_ROW);
			if (joiner->rows_in_hand == 0)
				return STATE_DONE;
		}
		if (!broadcast_attach(broadcast, joiner->shared, joiner->dsa))
			return STATE_DONE;
		joiner->rows_in_hand = broadcast_build(broadcast, joiner->rows_in_hand);
	}

	if (broadcast_is_void(broadcast))
		return finish(joiner);
	if (broadcast->shared->spilled)
	{
		joiner->rows_in_hand = 0;
		joiner->pieces = pieces_begin(broadcast);
		return STATE_NEXT_PIECE;
	}

	if (joiner->view == NULL)
		joiner->view = relation_attach(&broadcast->shared->relation,
									   &broadcast->relation_spec,
									   &broadcast->relation_arena);
	joiner->filter.view = joiner->view;
	joiner->origin = ++last_origin;
	probe_attach(
		&joiner->probe, joiner->view, stream, true, &broadcast->local_arena,
		broadcast_is_shared(broadcast) ? &broadcast->shared->matches : NULL);
	if (kind_settles_build_rows(spec->kind))
		joiner->filter.matched = joiner->probe.matches.bits;
	if (joiner->view->relation.nrows == 0 &&
		!kind_keeps_unmatched(spec->kind, STREAM))
		return STATE_STREAM_DONE;
	return STATE_NEXT_BATCH;
}

static JoinerState
next_piece(Joiner *joiner)
{
	Piece piece;

	probe_detach(&joiner->probe);
	if (!pieces_next(joiner->pieces, &piece))
		return finish(joiner);
	joiner->origin = ++last_origin;
	probe_attach(&joiner->probe, piece.view, piece.stream, piece.is_last,
				 piece.view->arena, NULL);
	return STATE_NEXT_BATCH;
}

static JoinerState
relation_done(Joiner *joiner)
{
	return joiner->pieces != NULL ? STATE_NEXT_PIECE : finish(joiner);
}

static JoinerState
stream_done(Joiner *joiner)
{
	if (!kind_keeps_unmatched(joiner->spec->kind, BUILD))
		return relation_done(joiner);
	if (joiner->probe.matches.shared == NULL)
		return STATE_UNMATCHED_BUILD;

	matches_publish(&joiner->probe.matches);
	if (broadcast_finish_probing(&joiner->broadcast))
		return STATE_UNMATCHED_BUILD;
	joiner_discard(joiner);
	return STATE_DONE;
}

static JoinerState
next_batch(Joiner *joiner, Demand demand)
{
	const JoinSpec *spec = joiner->spec;
	Probe *probe = &joiner->probe;
	int count = joiner->rows_in_hand;

	/*
	 * Once every build row has its match, further stream rows change nothing.
	 * We may stop if the stream is replayed from disk, or if we replace a
	 * nested loop, which would not have read on either.
	 */
	if ((joiner->pieces != NULL || spec->replaces_loop) &&
		probe_is_saturated(probe))
		return STATE_STREAM_DONE;
	if (count == 0)
		count = source_next(probe->stream,
							spec->stops_at_matches ? DEMAND_NEXT_ROW : demand);
	joiner->rows_in_hand = 0;
	spec->stats->stream_rows += count;
	if (count == 0)
		return STATE_STREAM_DONE;
	memset(probe->stream_matched, false, count);
	if (joiner->pieces != NULL)
		pieces_recall_matches(joiner->pieces, probe->stream_matched, count);
	probe_begin_batch(probe, count,
					  is_simple_not_in(spec->kind, spec->keys->count));
	return STATE_PROBE;
}

static int
joiner_next(Source *source, Demand demand)
{
	Joiner *joiner = (Joiner *) source;
	Probe *probe = &joiner->probe;

	probe->max_pairs = probe->residual != NULL &&
							   needs_single_rows(joiner->spec->effects, demand)
						   ? 1
						   : BATCH_ROWS;
	for (;;)
	{
		switch (joiner->state)
		{
			case STATE_BUILD:
				joiner->state = build(joiner);
				break;
			case STATE_NEXT_PIECE:
				joiner->state = next_piece(joiner);
				break;
			case STATE_NEXT_BATCH:
				joiner->state = next_batch(joiner, demand);
				break;
			case STATE_PROBE:
				if (probe_next(probe) > 0)
					return probe->count;
				if (joiner->pieces != NULL)
					pieces_remember_matches(
						joiner->pieces, probe->stream_matched, probe->nstream);
				joiner->state = STATE_NEXT_BATCH;
				break;
			case STATE_STREAM_DONE:
				joiner->state = stream_done(joiner);
				break;
			case STATE_UNMATCHED_BUILD:
				if (probe_next_unmatched_build(probe) > 0)
					return probe->count;
				joiner->state = relation_done(joiner);
				break;
			case STATE_DONE:
				return 0;
		}
	}
}

static void
joiner_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	probe_read(&((Joiner *) source)->probe, column, rows, count, result);
}

/* Rows without a build row have the number after the relation's last. */
static Origin
joiner_trace(Source *source, int column, const RowIndex *rows, int count,
			 uint32 *numbers)
{
	const Joiner *joiner = (Joiner *) source;
	const Probe *probe = &joiner->probe;
	uint32 absent;

	Assert(probe->view != NULL);
	if (probe->stream_is_absent)
		return (Origin){0};
	if (column < joiner->spec->first_build_column)
		return source_trace(probe->stream, column, probe->stream_rows, rows,
							count, numbers);
	absent = probe->view->relation.row_limit;
	for (int i = 0; i < count; i++)
		numbers[i] =
			rows[i] < probe->npaired ? probe->row_numbers[rows[i]] : absent;
	return (Origin){joiner->origin, absent + 1};
}

static const SourceOps joiner_ops = {
	.next = joiner_next, .read = joiner_read, .trace = joiner_trace};

/* The spec must outlive the joiner.  Its sources may be filled in later. */
Joiner *
joiner_create(const JoinSpec *spec)
{
	Joiner *joiner = palloc0(sizeof(Joiner));

	joiner->source.ops = &joiner_ops;
	joiner->spec = spec;
	joiner->state = STATE_DONE;
	joiner->filter.keys = spec->keys;
	joiner->filter.rows_removed = &spec->stats->rows_filtered;
	joiner->filter.partitions_skipped = &spec->stats->partitions_skipped;
	joiner->filter.access = &spec->stats->access;
	broadcast_init(&joiner->broadcast, spec);
	probe_init(&joiner->probe, spec, joiner->broadcast.layouts[BUILD]);
	return joiner;
}

/* The joined rows.  Call joiner_start() before fetching from them. */
Source *
joiner_rows(Joiner *joiner)
{
	return &joiner->source;
}

/*
 * Set the conditions that a pair with equal keys must also pass.  The stream
 * must give single rows if spec->effects calls for that.
 */
void
joiner_set_residual(Joiner *joiner, Sieve *residual)
{
	joiner->probe.residual = residual;
}

/* The runtime filter of this join's keys, whether or not it was pushed. */
RuntimeFilter *
joiner_own_filter(Joiner *joiner)
{
	return &joiner->filter;
}

/* Offer our keys to the stream.  Returns whether anything there took them. */
bool
joiner_push_own_filter(Joiner *joiner)
{
	const JoinInput *stream = &joiner->spec->input[STREAM];

	joiner->broadcast.relation_spec.wants_filter =
		joiner->spec->keys->count > 0 &&
		!kind_keeps_unmatched(joiner->spec->kind, STREAM) &&
		source_push_filter(stream->source, &joiner->filter, stream->key_columns,
						   joiner->spec->keys->count);
	return joiner->broadcast.relation_spec.wants_filter;
}

/* As broadcast_is_nearly_full(). */
bool
joiner_is_nearly_full(const Joiner *joiner, int64 nrows)
{
	return broadcast_is_nearly_full(&joiner->broadcast, nrows);
}

/* About how many distinct keys have been collected.  Only during the build. */
int64
joiner_estimate_keys(const Joiner *joiner)
{
	return spool_estimate_keys(joiner->broadcast.collecting);
}

/* Could another run over the stream use the relation of the last one? */
bool
joiner_has_reusable_relation(const Joiner *joiner)
{
	const Broadcast *broadcast = &joiner->broadcast;

	return broadcast->shared != NULL && !broadcast_is_shared(broadcast) &&
		   (!broadcast->shared->spilled || broadcast_is_void(broadcast));
}

/*
 * Begin a run over the stream.  If there has been one before, its relation
 * must be reusable or have been discarded.
 */
void
joiner_start(Joiner *joiner, SharedBuild *shared, dsa_area *dsa)
{
	probe_detach(&joiner->probe);
	joiner->shared = shared;
	joiner->dsa = dsa;
	joiner->rows_in_hand = 0;
	joiner->state = STATE_BUILD;
}

/* The layout of the records that joiner_build_rows() returns. */
const RecordLayout *
joiner_build_layout(const Joiner *joiner)
{
	return joiner->broadcast.layouts[BUILD];
}

/* The build rows again.  They stay valid until joiner_discard(). */
StoredRows
joiner_build_rows(Joiner *joiner, bool keyless_only)
{
	Broadcast *broadcast = &joiner->broadcast;
	SharedBuild *shared = broadcast->shared;
	Exchange *exchange = shared_exchange(shared);
	int first_list = keyless_only ? ROWS_KEYLESS : ROWS_KEYED;
	int first_chain =
		keyless_only ? KEYLESS_BUCKET(exchange->fanout, BUILD) : 0;

	Assert(broadcast->relation_spec.keep_records);
	return (StoredRows){.arena = &broadcast->relation_arena,
						.lists = shared->relation.records + first_list,
						.nlists = NUM_ROW_CLASSES - first_list,
						.buckets = broadcast->buckets,
						.chains =
							exchange_chains(exchange, BUILD) + first_chain,
						.nchains = NUM_BUCKETS(exchange->fanout) - first_chain};
}

/* The rows that all participants have collected.  Only after the build. */
int64
joiner_count_build_rows(const Joiner *joiner)
{
	return joiner->broadcast.shared->nrows;
}

/*
 * The sealed relation of a join with the same build side, if it will do for
 * "joiner"; else NULL.  "shared" is the lender's, or NULL if it is alone.
 */
const HashedRelation *
joiner_find_loan(const Joiner *joiner, const Joiner *lender,
				 SharedBuild *shared)
{
	const JoinSpec *ours = joiner->spec;
	const JoinSpec *theirs = lender->spec;

	if (shared == NULL && joiner_has_reusable_relation(lender))
		shared = lender->broadcast.shared;
	if (shared == NULL ||
		!bms_equal(ours->input[BUILD].wanted, theirs->input[BUILD].wanted) ||
		lender->broadcast.relation_spec.first_row_only >
			joiner->broadcast.relation_spec.first_row_only ||
		kind_tracks_build_matches(ours->kind) >
			kind_tracks_build_matches(theirs->kind) ||
		kind_keeps_unmatched(ours->kind, BUILD) >
			kind_keeps_unmatched(theirs->kind, BUILD))
		return NULL;
	return shared_build_loan(shared);
}
