/*
 * partial_match.c
 *	  NOT IN on several keys: comparing rows that have NULLs.
 *
 * A list row excludes a stream row if they agree on every key where neither
 * is NULL.  An ordinary anti join, the "exact" one, has dealt with the pairs
 * that have no NULLs.  This source filters its output, and passes that on
 * untouched as long as no NULL is involved.
 *
 * Other rows are first compared with a sample of the list (list_sample.c).
 * Those that it leaves in doubt are set aside and settled in rounds.  For each
 * pattern Q of NULLs among them we run a semi join with null-safe keys.  Its
 * build side is the list with the keys in Q made NULL.  Its stream is the rows
 * with pattern Q, each tried once for every pattern P in the list, with the
 * keys in P made NULL too.  Rows that find no partner are then emitted.
 *
 * A round takes several times as many rows as the list has, so that building
 * from the list again is a small part of its cost.  So for a given number of
 * keys the time is linear in both inputs, and since the semi joins spill like
 * any other, at any size.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "base/bitset.h"
#include "join/nulls/list_sample.h"
#include "join/nulls/partial_match.h"

#define ROUND_ROWS_PER_LIST_ROW 4
#define MIN_ROUND_ROWS 1024

typedef struct PartialMatch
{
	Source source;
	const JoinSpec *spec;
	Joiner *exact;
	bool exact_is_done;
	Source *current; /* the output is "rows" of its batch */
	RowIndex rows[BATCH_ROWS];

	bool list_is_known;
	Bitmapset *list_patterns; /* of list rows that have a NULL */
	int64 round_rows;
	ListSample *sample; /* made when it is first needed */

	/* The rows set aside in this round. */
	Budget budget;
	Arena arena;
	BucketSpec spill;
	Spool *spool;
	Bitmapset *patterns;
	ChunkList lists[NUM_ROW_CLASSES];

	uint64 *excluded; /* by position; not NULL while the round is emitted */
	Source *replay;
	int64 replay_position;

	JoinSpec semi_spec;
	JoinStats semi_stats;
	Joiner *semi;
	MaskedSource *masked[NUM_SIDES];
} PartialMatch;

static Bitmapset *
add_patterns(Bitmapset *set, const NullPattern *patterns, const RowIndex *rows,
			 int count)
{
	for (int i = 0; i < count; i++)
		set = bms_add_member(set, patterns[rows[i]]);
	return set;
}

static void
survey_list(PartialMatch *self)
{
	const JoinSpec *spec = self->spec;
	Source *list = self->masked[BUILD]->input;
	NullPattern patterns[BATCH_ROWS];
	int count;

	replay_source_start(list, joiner_build_rows(self->exact, true));
	while ((count = source_next(list, DEMAND_ALL_ROWS)) > 0)
	{
		read_null_patterns(list, spec->keys, spec->input[BUILD].key_columns,
						   count, patterns);
		self->list_patterns =
			add_patterns(self->list_patterns, patterns, all_rows, count);
	}

	/*
	 * A row of pattern 0 has its NULL in an ordinary key: it matches nothing.
	 */
	self->list_patterns = bms_del_member(self->list_patterns, 0);

	/* "excluded" gets as much memory as the rows that are set aside. */
	self->round_rows =
		Max(joiner_count_build_rows(self->exact) * ROUND_ROWS_PER_LIST_ROW,
			MIN_ROUND_ROWS);
	self->round_rows =
		Min(self->round_rows,
			(int64) Min(self->budget.limit * BITS_PER_BYTE, PG_INT32_MAX));
	self->list_is_known = true;
}

static void
set_aside(PartialMatch *self, const RowIndex *rows, int count)
{
	if (self->spool == NULL)
	{
		self->spill.buckets =
			buckets_create(1, 0, &self->spec->stats->disk_bytes);
		self->spool = spool_begin(
			self->spec->keys, STREAM, self->spec->input[STREAM].key_columns,
			true, &self->spill, &self->arena, self->spill.buffer_bytes);
	}
	spool_add(self->spool, self->current, rows, count);
}

/* Give the doubtful rows of a batch their judgements, or set them aside. */
static void
judge_doubtful(PartialMatch *self, const NullPattern *patterns, RowIndex *rows,
			   int count, bool *passes)
{
	Judgement judgements[BATCH_ROWS];
	int nunknown = 0;

	if (self->sample == NULL)
		self->sample = list_sample_create(self->spec, self->exact,
										  bms_num_members(self->list_patterns),
										  self->budget.limit);
	list_sample_judge(self->sample, self->current, rows, count, judgements);
	for (int i = 0; i < count; i++)
	{
		passes[rows[i]] = judgements[i] == JUDGED_PASSES;
		rows[nunknown] = rows[i];
		nunknown += judgements[i] == JUDGED_UNKNOWN;
	}
	if (nunknown == 0)
		return;
	self->patterns = add_patterns(self->patterns, patterns, rows, nunknown);
	set_aside(self, rows, nunknown);
}

/* Select the rows of the exact join's batch that are known to pass. */
static int
sort_out_batch(PartialMatch *self, int count)
{
	const JoinSpec *spec = self->spec;
	NullPattern patterns[BATCH_ROWS];
	RowIndex doubtful[BATCH_ROWS];
	bool passes[BATCH_ROWS];
	bool list_has_nulls;
	int ndoubtful = 0;
	int npassing = 0;

	if (!self->list_is_known)
		survey_list(self);
	if (joiner_count_build_rows(self->exact) == 0)
	{
		memcpy(self->rows, all_rows, count * sizeof(RowIndex));
		return count;
	}

	list_has_nulls = !bms_is_empty(self->list_patterns);
	read_null_patterns(self->current, spec->keys,
					   spec->input[STREAM].key_columns, count, patterns);
	for (int row = 0; row < count; row++)
	{
		passes[row] = patterns[row] == 0 && !list_has_nulls;
		doubtful[ndoubtful] = row;
		ndoubtful += !passes[row];
	}
	if (ndoubtful > 0)
		judge_doubtful(self, patterns, doubtful, ndoubtful, passes);
	for (int row = 0; row < count; row++)
	{
		self->rows[npassing] = row;
		npassing += passes[row];
	}
	return npassing;
}

static StoredRows
rows_set_aside(PartialMatch *self)
{
	return (StoredRows){
		&self->arena,
		self->lists,
		NUM_ROW_CLASSES,
		self->spill.buckets,
		exchange_chains(buckets_exchange(self->spill.buckets), STREAM),
		NUM_BUCKETS(1)};
}

static int
most_nulls_first(const void *a, const void *b)
{
	return (int) count_bits(*(const NullPattern *) b) -
		   (int) count_bits(*(const NullPattern *) a);
}

/*
 * The distinct sets of keys that must be ignored for a row of this pattern.
 * Those that are likeliest to give a match come first.
 */
static int
choose_masks(const PartialMatch *self, NullPattern pattern, NullPattern *masks)
{
	Bitmapset *distinct = pattern != 0 ? bms_make_singleton(pattern) : NULL;
	int nmasks = 0;

	for (int p = -1; (p = bms_next_member(self->list_patterns, p)) >= 0;)
		distinct = bms_add_member(distinct, p | pattern);
	for (int p = -1; (p = bms_next_member(distinct, p)) >= 0;)
		masks[nmasks++] = p;
	bms_free(distinct);
	qsort(masks, nmasks, sizeof(NullPattern), most_nulls_first);
	return nmasks;
}

static void
exclude_rows_with_pattern(PartialMatch *self, NullPattern pattern)
{
	NullPattern *masks = palloc((bms_num_members(self->list_patterns) + 1) *
								sizeof(NullPattern));
	Source *partnered = joiner_rows(self->semi);
	Vector positions;
	int count;

	masked_source_start(self->masked[STREAM], rows_set_aside(self), pattern,
						masks, choose_masks(self, pattern, masks),
						self->excluded);
	masked_source_start(self->masked[BUILD],
						joiner_build_rows(self->exact, pattern == 0), -1,
						&pattern, 1, NULL);
	joiner_start(self->semi, NULL, NULL);
	while ((count = source_next(partnered, DEMAND_ALL_ROWS)) > 0)
	{
		source_read(partnered, self->spec->keys->count, all_rows, count,
					&positions);
		for (int i = 0; i < count; i++)
			bitset_add(self->excluded, DatumGetUInt32(positions.values[i]));
	}
	joiner_discard(self->semi);
	pfree(masks);
}

static void
close_spool(PartialMatch *self)
{
	row_store_hand_over(&self->spool->store, self->lists);
	spool_end(self->spool);
	self->spool = NULL;
}

static void
settle_round(PartialMatch *self)
{
	JoinStats *stats = self->spec->stats;

	self->excluded = palloc0(BITSET_BYTES(self->spool->nrows));
	close_spool(self);
	for (int p = -1; (p = bms_next_member(self->patterns, p)) >= 0;)
		exclude_rows_with_pattern(self, p);
	replay_source_start(self->replay, rows_set_aside(self));
	self->replay_position = 0;

	stats->disk_bytes += self->semi_stats.disk_bytes;
	stats->peak_bytes = Max(stats->peak_bytes, stats->relation_bytes +
												   self->semi_stats.peak_bytes);
	self->semi_stats = (JoinStats){0};
}

static void
end_round(PartialMatch *self)
{
	if (self->spool != NULL)
		close_spool(self);
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
		chunk_list_free(&self->lists[row_class], &self->arena);
	if (self->spill.buckets != NULL)
		buckets_close(self->spill.buckets);
	self->spill.buckets = NULL;

	if (self->excluded != NULL)
		pfree(self->excluded);
	self->excluded = NULL;
	bms_free(self->patterns);
	self->patterns = NULL;
}

static int
next_of_round(PartialMatch *self)
{
	int count = source_next(self->replay, DEMAND_ALL_ROWS);
	int kept = 0;

	self->current = self->replay;
	for (int row = 0; row < count; row++)
	{
		self->rows[kept] = row;
		kept += !bitset_test(self->excluded, self->replay_position++);
	}
	if (count == 0)
		end_round(self);
	return kept;
}

static int
partial_match_next(Source *source, Demand demand)
{
	PartialMatch *self = (PartialMatch *) source;
	int count = 0;

	while (count == 0)
	{
		if (self->excluded != NULL)
			count = next_of_round(self);
		else if (self->spool != NULL &&
				 (self->exact_is_done ||
				  self->spool->nrows >= self->round_rows))
			settle_round(self);
		else if (self->exact_is_done)
			break;
		else
		{
			self->current = joiner_rows(self->exact);
			count = source_next(self->current, demand);
			self->exact_is_done = count == 0;
			if (count > 0)
				count = sort_out_batch(self, count);
		}
	}
	return count;
}

static void
partial_match_read(Source *source, int column, const RowIndex *rows, int count,
				   Vector *result)
{
	PartialMatch *self = (PartialMatch *) source;

	source_read_mapped(self->current, column, self->rows, rows, count, result);
}

static const SourceOps partial_match_ops = {.next = partial_match_next,
											.read = partial_match_read};

static void
create_semi_join(PartialMatch *self, const RecordLayout *const *layouts)
{
	const JoinSpec *spec = self->spec;
	int nkeys = spec->keys->count;
	Key *keys = palloc(nkeys * sizeof(Key));
	int *key_columns = palloc(nkeys * sizeof(int));

	for (int k = 0; k < nkeys; k++)
	{
		keys[k] = spec->keys->keys[k];
		if (keys[k].null_rule == NULL_MATCHES_ANYTHING)
			keys[k].null_rule = NULL_MATCHES_NULL;
		key_columns[k] = k;
	}
	self->semi_spec = (JoinSpec){
		.kind = KIND_SEMI,
		.keys = key_set_create(keys, nkeys, spec->keys->hash_mask == 0),
		.first_build_column = nkeys + 1,
		.memory_limit = spec->memory_limit / 2,
		.stats = &self->semi_stats};
	for (int side = 0; side < NUM_SIDES; side++)
	{
		const JoinInput *input = &spec->input[side];
		ColumnType *types = palloc((nkeys + 1) * sizeof(ColumnType));

		for (int k = 0; k < nkeys; k++)
			types[k] = input->types[input->key_columns[k]];
		types[nkeys] = (ColumnType){sizeof(uint32), true, TYPALIGN_INT};
		self->masked[side] =
			masked_source_create(spec->keys, input->key_columns, layouts[side]);
		self->semi_spec.input[side] = (JoinInput){
			&self->masked[side]->source, nkeys + 1, types, key_columns,
			side == STREAM ? bms_make_singleton(nkeys) : NULL};
	}
	self->semi = joiner_create(&self->semi_spec);
}

/*
 * The rows of the anti join "exact" that no partial match excludes either.
 * They have the columns of the stream side.
 */
Source *
partial_match_create(const JoinSpec *spec, Joiner *exact)
{
	PartialMatch *self = palloc0(sizeof(PartialMatch));
	const RecordLayout *layouts[NUM_SIDES] = {
		[STREAM] = input_layout(&spec->input[STREAM], spec->keys->count, true),
		[BUILD] = joiner_build_layout(exact)};

	self->source.ops = &partial_match_ops;
	self->spec = spec;
	self->exact = exact;
	self->replay = replay_source_create(layouts[STREAM], EFFECTS_NONE);

	/* spec->memory_limit is the exact join's half; we have the other. */
	budget_init(&self->budget, spec->memory_limit / 4);
	self->arena = (Arena){NULL, CurrentMemoryContext, &self->budget,
						  &spec->stats->peak_bytes};
	self->spill =
		(BucketSpec){.part = STREAM,
					 .buffer_bytes = bucket_buffer_bytes(self->budget.limit),
					 .arena = &self->arena,
					 .layout = layouts[STREAM]};
	create_semi_join(self, layouts);
	return &self->source;
}

/* Forget the rows set aside and the list, before a new run or at the end. */
void
partial_match_discard(Source *source)
{
	PartialMatch *self = (PartialMatch *) source;

	end_round(self);
	if (self->sample != NULL)
		list_sample_free(self->sample);
	self->sample = NULL;
	bms_free(self->list_patterns);
	self->list_patterns = NULL;
	self->list_is_known = false;
	self->exact_is_done = false;
}
