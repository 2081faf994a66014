/*
 * pieces.c
 *	  Cutting a spilled join into joins that fit in memory.
 *
 * We claim one of the buckets that all participants have written.  If its
 * build rows fit in memory, they are one piece.  If not, both of its sides are
 * split into smaller buckets, in a private file, for as long as that helps.
 *
 * It does not help with one huge key, or with none.  Then the build rows are
 * loaded a memoryful at a time, and the stream rows are replayed for each such
 * piece.  A file with a byte for each stream row carries "has found a match"
 * from one piece to the next.  Where a row needs only its first match, as in a
 * semi join, the matched rows are dropped once they are the majority, so that a
 * few rows without a match do not cause all the others to be replayed.
 */
#include "postgres.h"

#include "join/pieces.h"
#include "store/replay.h"

/* Split again only if the last split left less than this of one side. */
#define USEFUL_SHRINKAGE 0.9

/* Any shrinkage will do if replaying would cost as much as this many splits. */
#define COSTLY_REPLAY_SPLITS 8

/* The buckets that came from one split.  Levels form a stack. */
typedef struct Level
{
	struct Level *parent; /* NULL in the shared level */
	Buckets *buckets;
	int64 bytes[NUM_SIDES]; /* of the bucket that was split into this */
} Level;

struct Pieces
{
	Broadcast *broadcast;
	RelationSpec relation_spec;
	Budget budget;
	Arena arena;
	Level *level;

	/* The current bucket.  Build rows leave their chain as they are loaded. */
	Chain chains[NUM_SIDES];
	Buckets *buckets[NUM_SIDES]; /* that the chains are in */
	RowClass build_class;
	Buckets *unmatched; /* holds the stream rows, once some are dropped */
	Source *stream;

	/* Which of the bucket's stream rows have a match. */
	BufFile *match_file;
	bool recalls_matches; /* an earlier piece has written the file */
	bool remembers_matches;
	int64 nmatched;
	int64 stream_position;

	/* The current piece. */
	HashedRelation relation;
	RelationView *view;
};

/* Both sides must be in buckets, and every participant done writing them. */
Pieces *
pieces_begin(Broadcast *broadcast)
{
	Pieces *pieces = palloc0(sizeof(Pieces));
	SharedBuild *shared = broadcast->shared;

	Assert(shared->spilled);
	pieces->broadcast = broadcast;
	pieces->relation_spec = broadcast->relation_spec;
	pieces->relation_spec.keep_records = false;
	pieces->relation_spec.wants_filter = false;
	pieces->relation_spec.match_bitsets =
		Min(pieces->relation_spec.match_bitsets, 1);
	budget_init(&pieces->budget, shared->member_limit);
	pieces->arena = broadcast->local_arena;
	pieces->arena.budget = &pieces->budget;

	pieces->level = palloc0(sizeof(Level));
	pieces->level->buckets = broadcast->buckets;

	for (int side = 0; side < NUM_SIDES; side++)
		pieces->level->bytes[side] = PG_INT64_MAX;
	pieces->stream = replay_source_create(broadcast->layouts[STREAM],
										  broadcast->spec->effects);
	return pieces;
}

static void
pop_level(Pieces *pieces)
{
	Level *level = pieces->level;

	pieces->level = level->parent;
	if (level->parent != NULL)
		buckets_close(level->buckets);
	pfree(level);
}

/* Private buckets, for parts of the current one. */
static Buckets *
create_buckets(const Pieces *pieces, int fanout)
{
	return buckets_create(fanout,
						  buckets_exchange(pieces->level->buckets)->depth + 1,
						  &pieces->broadcast->spec->stats->disk_bytes);
}

static StoredRows
rows_of_bucket(const Pieces *pieces, Side side)
{
	return (StoredRows){.buckets = pieces->buckets[side],
						.chains = &pieces->chains[side],
						.nchains = 1};
}

/* Copy one side's rows to other buckets: perhaps only the unmatched ones. */
static void
rewrite_side(Pieces *pieces, Side side, Buckets *buckets, bool unmatched_only)
{
	BucketWriter *writer = bucket_writer_begin(
		&(BucketSpec){.buckets = buckets,
					  .part = side,
					  .hash_mask = pieces->relation_spec.keys->hash_mask,
					  .buffer_bytes = pieces->budget.limit / 2,
					  .arena = &pieces->arena,
					  .layout = pieces->broadcast->layouts[side]});
	const char *fields[BATCH_ROWS];
	bool matched[BATCH_ROWS] = {0};
	RecordReader reader;
	int count;

	Assert(pieces->view == NULL);
	record_reader_init(&reader, pieces->broadcast->layouts[side]);
	record_reader_start(&reader, rows_of_bucket(pieces, side));
	if (unmatched_only)
		temp_file_seek(pieces->match_file, 0);
	while ((count = record_reader_next(&reader, fields)) > 0)
	{
		int kept = 0;

		if (unmatched_only)
			BufFileReadExact(pieces->match_file, matched, count);
		for (int i = 0; i < count; i++)
		{
			fields[kept] = fields[i];
			kept += !matched[i];
		}
		bucket_writer_add(writer, fields, kept, ROWS_KEYED);
	}
	record_reader_end(&reader);
	bucket_writer_end(writer);
}

static Size
memory_needed(const Pieces *pieces)
{
	const Chain *build = &pieces->chains[BUILD];

	return build->bytes + build->bytes / 8 +
		   build->nrows * index_bytes_per_row(&pieces->relation_spec);
}

static void
split_bucket(Pieces *pieces)
{
	Level *child = palloc0(sizeof(Level));

	child->parent = pieces->level;
	child->buckets = create_buckets(
		pieces, bucket_fanout(pieces->budget.limit, memory_needed(pieces), 0));
	for (int side = 0; side < NUM_SIDES; side++)
	{
		child->bytes[side] = pieces->chains[side].bytes;
		rewrite_side(pieces, side, child->buckets, false);
	}
	pieces->level = child;
}

/* Is a split cheaper than replaying the stream rows for every piece? */
static bool
should_split(const Pieces *pieces)
{
	double npieces =
		(double) memory_needed(pieces) / (double) pieces->budget.limit;
	double stream = (double) pieces->chains[STREAM].bytes;
	double build = (double) pieces->chains[BUILD].bytes;
	double splits_saved = (npieces - 1) * stream / Max(stream + build, 1);
	const int64 *before = pieces->level->bytes;
	double shrinkage = USEFUL_SHRINKAGE;

	/* Semi and anti joins need not replay much: they drop matched rows. */
	if (splits_saved > COSTLY_REPLAY_SPLITS &&
		!kind_settles_stream_rows(pieces->broadcast->spec->kind))
		shrinkage = 1;
	return splits_saved > 1 && pieces->relation_spec.keys->count > 0 &&
		   (stream < (double) before[STREAM] * shrinkage ||
			build < (double) before[BUILD] * shrinkage);
}

static bool
bucket_yields_rows(const Pieces *pieces)
{
	JoinKind kind = pieces->broadcast->spec->kind;
	bool has_stream = pieces->chains[STREAM].nrows > 0;
	bool has_build = pieces->chains[BUILD].nrows > 0;

	if (has_stream && has_build)
		return true;
	return (has_stream && kind_keeps_unmatched(kind, STREAM)) ||
		   (has_build && kind_keeps_unmatched(kind, BUILD));
}

static void
close_unmatched(Pieces *pieces)
{
	if (pieces->unmatched != NULL)
		buckets_close(pieces->unmatched);
	pieces->unmatched = NULL;
}

/* Leave only the stream rows that have no match yet in the current bucket. */
static void
drop_matched_rows(Pieces *pieces)
{
	Chain unmatched = {0};

	if (pieces->nmatched < pieces->chains[STREAM].nrows)
	{
		Buckets *file = create_buckets(pieces, 1);

		rewrite_side(pieces, STREAM, file, true);
		unmatched = *exchange_chains(buckets_exchange(file), STREAM);
		close_unmatched(pieces);
		pieces->buckets[STREAM] = pieces->unmatched = file;
	}
	Assert(unmatched.nrows == pieces->chains[STREAM].nrows - pieces->nmatched);
	pieces->chains[STREAM] = unmatched;
	pieces->recalls_matches = false;
}

/* Is the current bucket to be joined as it is?  If not, it is dealt with. */
static bool
accept_bucket(Pieces *pieces)
{
	if (!bucket_yields_rows(pieces))
		return false;
	if (!should_split(pieces))
		return true;
	split_bucket(pieces);
	return false;
}

/* After a piece: is there another to be made of the same bucket? */
static bool
continue_bucket(Pieces *pieces)
{
	if (pieces->chains[BUILD].nrows == 0)
		return false;
	pieces->recalls_matches = pieces->remembers_matches;
	if (!kind_settles_stream_rows(pieces->broadcast->spec->kind) ||
		pieces->nmatched * 2 < pieces->chains[STREAM].nrows)
		return true;
	drop_matched_rows(pieces);
	return accept_bucket(pieces);
}

/* Move to the next bucket that is to be joined as it is. */
static bool
next_bucket(Pieces *pieces)
{
	close_unmatched(pieces);
	pieces->recalls_matches = false;
	while (pieces->level != NULL)
	{
		Level *level = pieces->level;
		Exchange *exchange = buckets_exchange(level->buckets);
		int bucket = buckets_claim(level->buckets);

		if (bucket < 0)
		{
			pop_level(pieces);
			continue;
		}
		for (int side = 0; side < NUM_SIDES; side++)
		{
			pieces->chains[side] = exchange_chains(exchange, side)[bucket];
			pieces->buckets[side] = level->buckets;
		}
		pieces->build_class =
			bucket < exchange->fanout ? ROWS_KEYED : ROWS_KEYLESS;
		if (accept_bucket(pieces))
			return true;
	}
	return false;
}

/* Load and index as many blocks as fit, but at least one if there is one. */
static void
load_piece(Pieces *pieces)
{
	Chain *chain = &pieces->chains[BUILD];
	BlockAddress *cursor = &chain->newest;
	RowClass row_class = pieces->build_class;
	RowStore store = {.arena = &pieces->arena};

	while (cursor->count > 0)
	{
		int64 nrows = store.lists[row_class].nrows;
		Size index = INDEX_FIXED_BYTES +
					 (row_class == ROWS_KEYED
						  ? (nrows + cursor->count) *
								index_bytes_per_row(&pieces->relation_spec)
						  : 0);

		if (nrows > 0 && arena_room(&pieces->arena) < index)
			break;
		if (row_store_room(&store, row_class, cursor->bytes,
						   nrows > 0 ? index : 0) == 0)
			break;
		chain->nrows -= cursor->count;
		chain->bytes -= cursor->bytes;
		chain_read(
			pieces->buckets[BUILD], cursor,
			row_store_claim(&store, row_class, cursor->bytes, cursor->count));
	}
	Assert((chain->nrows == 0) == (cursor->count == 0));
	row_store_hand_over(&store, pieces->relation.records);
	relation_seal(&pieces->relation, &pieces->relation_spec, &pieces->arena,
				  true, NULL);
	stats_count_relation(pieces->broadcast->spec->stats, &pieces->relation);
	pieces->view = relation_attach(&pieces->relation, &pieces->relation_spec,
								   &pieces->arena);
}

static void
drop_piece(Pieces *pieces)
{
	if (pieces->view != NULL)
		relation_detach(pieces->view);
	pieces->view = NULL;
	relation_free(&pieces->relation, &pieces->arena);
}

/*
 * Load the next piece, or return false if none is left for this participant.
 * The one before must no longer be in use.
 */
bool
pieces_next(Pieces *pieces, Piece *piece)
{
	JoinKind kind = pieces->broadcast->spec->kind;

	drop_piece(pieces);
	if (!continue_bucket(pieces) && !next_bucket(pieces))
		return false;
	load_piece(pieces);
	replay_source_start(pieces->stream, rows_of_bucket(pieces, STREAM));
	*piece =
		(Piece){pieces->view, pieces->stream, pieces->chains[BUILD].nrows == 0};

	pieces->remembers_matches =
		!piece->is_last &&
		(kind_keeps_unmatched(kind, STREAM) || kind == KIND_SEMI);
	pieces->nmatched = 0;
	pieces->stream_position = 0;
	return true;
}

/* Before probing a batch of the piece's stream: which rows matched earlier? */
void
pieces_recall_matches(Pieces *pieces, bool *matched, int count)
{
	if (pieces->recalls_matches)
	{
		temp_file_seek(pieces->match_file, pieces->stream_position);
		BufFileReadExact(pieces->match_file, matched, count);
	}
}

/* After probing a batch of the piece's stream: note its matches so far. */
void
pieces_remember_matches(Pieces *pieces, const bool *matched, int count)
{
	if (pieces->remembers_matches)
	{
		if (pieces->match_file == NULL)
			pieces->match_file = BufFileCreateTemp(false);
		temp_file_seek(pieces->match_file, pieces->stream_position);
		BufFileWrite(pieces->match_file, unconstify(bool *, matched), count);
		pieces->broadcast->spec->stats->disk_bytes += count;
		for (int i = 0; i < count; i++)
			pieces->nmatched += matched[i];
	}
	pieces->stream_position += count;
}

/* Free the current piece, the private files and "pieces" itself. */
void
pieces_end(Pieces *pieces)
{
	drop_piece(pieces);
	close_unmatched(pieces);
	while (pieces->level != NULL)
		pop_level(pieces);
	if (pieces->match_file != NULL)
		BufFileClose(pieces->match_file);
	replay_source_free(pieces->stream);
	pfree(pieces);
}
