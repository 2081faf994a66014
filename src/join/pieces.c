/*
 * pieces.c
 *	  Cutting a spilled join into joins that fit in memory.
 *
 * We claim a bucket of the shared first level.  If its build rows fit,
 * they are one piece.  If not, both of its sides are split again, in a
 * private file, for as long as that helps.  It does not help with one huge
 * key: then the build rows are loaded a memoryful at a time, and the stream
 * rows are replayed for each such piece.  A file with a byte for each stream
 * row carries "has found a match" from one piece to the next.
 */
#include "postgres.h"

#include "join/pieces.h"
#include "store/replay.h"

/* Split again only if the last split left less than this of one side. */
#define USEFUL_SHRINKAGE 0.9

typedef struct Level
{
	struct Level *parent; /* NULL in the shared level */
	SpillFiles *files;
	int fanout;
	int depth;
	int next_bucket;
	Chain *chains[NUM_SIDES];
	int64 bytes[NUM_SIDES]; /* of the bucket that was split into this */
} Level;

struct Pieces
{
	Broadcast *broadcast;
	RelationSpec relation_spec;
	Budget budget;
	Arena arena;
	Level *level;

	/* The current bucket. */
	Chain *chains[NUM_SIDES];
	RowClass build_class;
	BlockAddress next_build_block;
	Source *stream;
	BufFile *match_file;
	bool recalls_matches; /* an earlier piece has written the file */
	bool remembers_matches;
	bool all_matched;
	int64 stream_position;

	/* The current piece. */
	HashedRelation relation;
	RelationView *view;
};

Pieces *
pieces_begin(Broadcast *broadcast)
{
	Pieces *pieces = palloc0(sizeof(Pieces));
	SharedBuild *shared = broadcast->shared;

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
	pieces->level->files = broadcast->files;
	pieces->level->fanout = shared->fanout;
	for (int side = 0; side < NUM_SIDES; side++)
	{
		pieces->level->chains[side] = shared_chains(shared, side);
		pieces->level->bytes[side] = PG_INT64_MAX;
	}
	pieces->stream = replay_source_create(broadcast->layouts[STREAM],
										  broadcast->spec->hazard);
	return pieces;
}

static void
pop_level(Pieces *pieces)
{
	Level *level = pieces->level;

	pieces->level = level->parent;
	if (level->parent != NULL)
	{
		spill_files_close(level->files);
		pfree(level->chains[STREAM]);
		pfree(level->chains[BUILD]);
	}
	pfree(level);
}

static void
split_side(Pieces *pieces, Side side, Level *child)
{
	BucketSpec buckets = {.files = child->files,
						  .chains = child->chains[side],
						  .fanout = child->fanout,
						  .depth = child->depth,
						  .hash_mask = pieces->relation_spec.keys->hash_mask,
						  .buffer_bytes = pieces->budget.limit / 2,
						  .arena = &pieces->arena,
						  .layout = pieces->broadcast->layouts[side]};
	BucketWriter *writer = bucket_writer_begin(&buckets);
	BlockAddress cursor = pieces->chains[side]->newest;

	while (cursor.count > 0)
	{
		Allocation block = arena_alloc(&pieces->arena, cursor.bytes);
		char *records = arena_address(&pieces->arena, block.pointer);
		RecordSpan span = {records, cursor.count};

		chain_read(pieces->level->files, &cursor, records);
		bucket_writer_add_span(writer, span, ROWS_KEYED);
		arena_free(&pieces->arena, &block);
	}
	bucket_writer_end(writer);
}

static Size
memory_needed(const Chain *build)
{
	return build->bytes + build->bytes / 8 + build->nrows * INDEX_BYTES_PER_ROW;
}

static void
split_bucket(Pieces *pieces)
{
	Level *child = palloc0(sizeof(Level));

	child->parent = pieces->level;
	child->files =
		spill_files_private(&pieces->broadcast->spec->stats->disk_bytes);
	child->fanout = bucket_fanout(pieces->budget.limit,
								  memory_needed(pieces->chains[BUILD]), 0);
	child->depth = pieces->level->depth + 1;
	for (int side = 0; side < NUM_SIDES; side++)
	{
		child->chains[side] =
			palloc0(NUM_BUCKETS(child->fanout) * sizeof(Chain));
		child->bytes[side] = pieces->chains[side]->bytes;
		split_side(pieces, side, child);
	}
	pieces->level = child;
}

/* Is a split cheaper than replaying the stream rows for every piece? */
static bool
should_split(const Pieces *pieces)
{
	double npieces = (double) memory_needed(pieces->chains[BUILD]) /
					 (double) pieces->budget.limit;
	double stream = (double) pieces->chains[STREAM]->bytes;
	double build = (double) pieces->chains[BUILD]->bytes;
	const int64 *before = pieces->level->bytes;

	return (npieces - 1) * stream > stream + build &&
		   (stream < (double) before[STREAM] * USEFUL_SHRINKAGE ||
			build < (double) before[BUILD] * USEFUL_SHRINKAGE);
}

static bool
bucket_yields_rows(const Pieces *pieces)
{
	JoinKind kind = pieces->broadcast->spec->kind;
	bool has_stream = pieces->chains[STREAM]->nrows > 0;
	bool has_build = pieces->chains[BUILD]->nrows > 0;

	if (has_stream && has_build)
		return true;
	return (has_stream && kind_keeps_unmatched(kind, STREAM)) ||
		   (has_build && kind_keeps_unmatched(kind, BUILD));
}

/* Move to the next bucket that is to be joined as it is. */
static bool
next_bucket(Pieces *pieces)
{
	while (pieces->level != NULL)
	{
		Level *level = pieces->level;
		int bucket = level->parent != NULL
						 ? level->next_bucket++
						 : (int) pg_atomic_fetch_add_u32(
							   &pieces->broadcast->shared->next_bucket, 1);

		if (bucket >= NUM_BUCKETS(level->fanout))
		{
			pop_level(pieces);
			continue;
		}
		pieces->chains[STREAM] = &level->chains[STREAM][bucket];
		pieces->chains[BUILD] = &level->chains[BUILD][bucket];
		if (!bucket_yields_rows(pieces))
			continue;
		if (should_split(pieces))
		{
			split_bucket(pieces);
			continue;
		}
		pieces->build_class =
			bucket < level->fanout ? ROWS_KEYED : ROWS_KEYLESS;
		pieces->next_build_block = pieces->chains[BUILD]->newest;
		return true;
	}
	return false;
}

/* Load and index as many blocks as fit, but at least one if there is one. */
static void
load_piece(Pieces *pieces)
{
	BlockAddress *cursor = &pieces->next_build_block;
	RowClass row_class = pieces->build_class;
	RowStore store = {.arena = &pieces->arena};

	while (cursor->count > 0)
	{
		int64 nrows = store.lists[row_class].nrows;
		Size index = INDEX_FIXED_BYTES +
					 (row_class == ROWS_KEYED
						  ? (nrows + cursor->count) * INDEX_BYTES_PER_ROW
						  : 0);

		if (nrows > 0 && arena_room(&pieces->arena) < index)
			break;
		if (row_store_room(&store, row_class, cursor->bytes,
						   nrows > 0 ? index : 0) == 0)
			break;
		chain_read(
			pieces->level->files, cursor,
			row_store_claim(&store, row_class, cursor->bytes, cursor->count));
	}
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

bool
pieces_next(Pieces *pieces, Piece *piece)
{
	JoinKind kind = pieces->broadcast->spec->kind;
	bool settled = kind_stops_at_first_match(kind) && pieces->all_matched;
	bool same_bucket = pieces->next_build_block.count > 0 && !settled;

	drop_piece(pieces);
	if (!same_bucket && !next_bucket(pieces))
		return false;
	load_piece(pieces);
	replay_source_start(pieces->stream,
						(StoredRows){.files = pieces->level->files,
									 .chains = pieces->chains[STREAM],
									 .nchains = 1});
	*piece = (Piece){pieces->view, pieces->stream,
					 pieces->next_build_block.count == 0};

	pieces->recalls_matches = same_bucket && pieces->remembers_matches;
	pieces->remembers_matches =
		!piece->is_last &&
		(kind_keeps_unmatched(kind, STREAM) || kind == KIND_SEMI);
	pieces->all_matched = true;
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

/* After probing it. */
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
		pieces->all_matched &= memchr(matched, false, count) == NULL;
	}
	pieces->stream_position += count;
}

void
pieces_end(Pieces *pieces)
{
	drop_piece(pieces);
	while (pieces->level != NULL)
		pop_level(pieces);
	if (pieces->match_file != NULL)
		BufFileClose(pieces->match_file);
	replay_source_free(pieces->stream);
	pfree(pieces);
}
