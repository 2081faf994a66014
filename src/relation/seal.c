/*
 * seal.c
 *	  Turning collected records into a hashed relation.
 *
 * A survey of the records finds the range of their words, which decides
 * between a dense and a sparse index.  Building that shows whether keys
 * repeat.  In a parallel join, seal_team.c shares out each pass.
 */
#include "postgres.h"

#include "relation/builder.h"

/* At this many words of range a row, bitmap and ranks cost what slots would. */
#define DENSE_RANGE_PER_ROW 128
#define DENSE_RANGE_ALWAYS 32768

/* Wider fields stay where they are: a copy would double the peak. */
#define MAX_COPIED_BYTES 32

static bool
any_null_bits(const RecordLayout *layout, const char *const *fields, int count)
{
	char bits = 0;

	for (int offset = layout->payload_end; offset < layout->nulls_end; offset++)
		for (int i = 0; i < count; i++)
			bits |= fields[i][offset];
	return bits != 0;
}

static bool
keyless_rows_have_nulls(Builder *builder)
{
	const RecordLayout *layout = builder->spec->layout;
	ChunkCursor cursor =
		chunk_cursor(&builder->relation->records[ROWS_KEYLESS], builder->arena);
	int count;

	while ((count = chunk_cursor_next(&cursor, layout, builder->fields)) > 0)
		if (any_null_bits(layout, builder->fields, count))
			return true;
	return false;
}

static void
widen_range(const int64 *values, const bool *isnull, int count, int64 *min,
			int64 *max)
{
	int64 low = *min;
	int64 high = *max;

	for (int i = 0; i < count; i++)
	{
		if (isnull != NULL && isnull[i])
			continue;
		low = Min(low, values[i]);
		high = Max(high, values[i]);
	}
	*min = low;
	*max = high;
}

static Survey
empty_survey(void)
{
	Survey survey = {.min_word = PG_INT64_MAX, .max_word = PG_INT64_MIN};

	for (int k = 0; k < MAX_PACKED_KEYS; k++)
	{
		survey.min[k] = PG_INT64_MAX;
		survey.max[k] = PG_INT64_MIN;
	}
	return survey;
}

static void
merge_surveys(Survey *total, const Survey *part)
{
	total->has_nulls |= part->has_nulls;
	total->min_word = Min(total->min_word, part->min_word);
	total->max_word = Max(total->max_word, part->max_word);
	for (int k = 0; k < MAX_PACKED_KEYS; k++)
	{
		total->min[k] = Min(total->min[k], part->min[k]);
		total->max[k] = Max(total->max[k], part->max[k]);
	}
}

/*
 * STEP_SURVEY: merge the ranges of words and keys into plan->survey.  Regions
 * are not known yet, so each task takes a share of the chunks.
 */
void
task_survey(Builder *builder, int task)
{
	const KeySet *keys = builder->spec->keys;
	int nchunks = builder->relation->records[ROWS_KEYED].nchunks;
	int npackable = keys->word_kind == WORD_PACKABLE ? keys->count : 0;
	Survey survey = empty_survey();
	int64 longs[BATCH_ROWS];
	int count;

	builder_begin_chunks(builder, (int) share_start(builder, nchunks, task),
						 (int) share_start(builder, nchunks, task + 1));
	while ((count = builder_next_batch(builder)) > 0)
	{
		survey.has_nulls |=
			any_null_bits(builder->spec->layout, builder->fields, count);
		widen_range((int64 *) builder->words, NULL, count, &survey.min_word,
					&survey.max_word);
		if (npackable > 0)
			builder_read_keys(builder, count);
		for (int k = 0; k < npackable; k++)
		{
			const Vector *values = &builder->key_values[k];

			form_to_longs(keys->keys[k].form[BUILD], values, all_rows, count,
						  longs);
			widen_range(longs, values->isnull, count, &survey.min[k],
						&survey.max[k]);
		}
	}

	if (builder->team != NULL)
		SpinLockAcquire(&builder->team->mutex);
	merge_surveys(&builder->plan->survey, &survey);
	if (builder->team != NULL)
		SpinLockRelease(&builder->team->mutex);
}

/* Find the range of the words, a packing if there is one, and any NULLs. */
static void
survey_records(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const KeySet *keys = builder->spec->keys;
	Survey *survey = &builder->plan->survey;

	*survey = empty_survey();
	builder_run_step(builder, STEP_SURVEY);
	relation->has_nulls = survey->has_nulls || keyless_rows_have_nulls(builder);
	relation->packed =
		keys->word_kind == WORD_PACKABLE &&
		packing_choose(&relation->packing, keys, survey->min, survey->max);
	if (relation->packed)
		relation->span = relation->packing.word_limit - 1;
	else if (relation->nrows > 0)
	{
		relation->base = survey->min_word;
		relation->span = (uint64) survey->max_word - (uint64) survey->min_word;
	}
}

/* How much of a record's fields an entry would have to copy. */
static int
choose_copy_width(const Builder *builder, bool words_are_exact)
{
	const RecordLayout *layout = builder->spec->layout;
	int width;

	if (layout->variable || builder->spec->keep_records)
		return -1;
	if (builder->relation->has_nulls)
		width = words_are_exact ? layout->nulls_end : layout->fields_end;
	else
		width = words_are_exact ? layout->payload_end : layout->fields_end;
	return width <= MAX_COPIED_BYTES ? width : -1;
}

static bool
build_index(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const RelationSpec *spec = builder->spec;
	bool exact = relation->packed || spec->keys->word_kind == WORD_EXACT;
	uint64 dense_range =
		Max((uint64) relation->nrows * DENSE_RANGE_PER_ROW, DENSE_RANGE_ALWAYS);

	builder->copy_width = choose_copy_width(builder, exact);
	if (builder->on_disk != NULL && builder->copy_width < 0)
		return false;
	if (exact && relation->span < Min(dense_range, PG_UINT32_MAX) &&
		seal_dense(builder))
		return true;
	return seal_sparse(builder, exact);
}

static void
add_filter_and_order(Builder *builder)
{
	if (builder->relation->kind != RELATION_DENSE &&
		builder->spec->wants_filter)
		seal_bloom(builder);
	seal_order(builder->relation, builder->spec, builder->arena);
}

/* The benchmarks read this message. */
static void
report_sharing(const Builder *builder, instr_time start)
{
	instr_time elapsed;

	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, start);
	INSTR_TIME_SUBTRACT(elapsed, builder->shared_time);
	elog(DEBUG1,
		 "hashrel sealed %u rows in %d regions: %.3f ms shared, %.3f ms alone",
		 builder->relation->nrows, builder->plan->nregions,
		 INSTR_TIME_GET_MILLISEC(builder->shared_time),
		 INSTR_TIME_GET_MILLISEC(elapsed));
}

/*
 * Index the rows in relation->records, the only field that must be set.
 *
 * If the budget is too small, then with "must_succeed" it is exceeded.
 * Without, we return false and leave the records, perhaps in another order.
 * "team" is NULL unless other participants are in seal_team_help().
 */
bool
relation_seal(HashedRelation *relation, const RelationSpec *spec,
			  const Arena *arena, bool must_succeed, SealTeam *team)
{
	const ChunkList keyed = relation->records[ROWS_KEYED];
	const ChunkList keyless = relation->records[ROWS_KEYLESS];
	SealPlan own_plan;
	Builder builder;
	instr_time start;
	bool sealed;

	Assert(relation->bitmap.pointer == 0 && relation->slots.pointer == 0);
	Assert(keyed.nrows <= PG_UINT32_MAX);
	if (keyed.nchunks > MAX_CHUNKS)
	{
		Assert(!must_succeed);
		return false;
	}
	INSTR_TIME_SET_ZERO(start);
	if (team != NULL)
		INSTR_TIME_SET_CURRENT(start);

	*relation =
		(HashedRelation){.nrows = keyed.nrows, .records = {keyed, keyless}};
	builder_begin(&builder, relation, spec, arena, team,
				  team != NULL ? &team->plan : &own_plan);
	builder.must_succeed = must_succeed;
	builder.plan->runs = (Allocation){0};

	regions_choose(&builder);
	survey_records(&builder);
	sealed = build_index(&builder);
	Assert(sealed || !must_succeed);
	arena_free(arena, &builder.plan->runs);
	if (sealed && !relation->referenced)
		chunk_list_free(&relation->records[ROWS_KEYED], arena);
	if (sealed)
		add_filter_and_order(&builder);

	if (sealed && team != NULL)
		report_sharing(&builder, start);
	builder_end(&builder);
	return sealed;
}

/*
 * Index keyed records that have been spilled, in an empty relation.  Entries
 * that are copies can be several times smaller than their records, so this may
 * fit although those did not.  If not, we return false and allocate nothing.
 */
bool
relation_seal_from_disk(HashedRelation *relation, const RelationSpec *spec,
						const Arena *arena, StoredRows rows)
{
	const RecordLayout *layout = spec->layout;
	uint64 nrows = stored_rows_count(&rows);
	SealPlan plan = {.nregions = 1};
	Builder builder;
	bool sealed;

	Assert(relation_bytes(relation) == 0);

	/* Do not read the records if it is plain that they will not do. */
	if (layout->variable || spec->keep_records ||
		layout->payload_end > MAX_COPIED_BYTES || nrows >= PG_UINT32_MAX ||
		nrows * layout->payload_end > arena_room(arena))
		return false;

	*relation = (HashedRelation){.nrows = nrows};
	builder_begin(&builder, relation, spec, arena, NULL, &plan);
	builder.on_disk = &rows;
	survey_records(&builder);
	sealed = build_index(&builder);
	if (sealed)
		add_filter_and_order(&builder);
	builder_end(&builder);
	return sealed;
}

/* All the memory that the relation holds: its index, entries and records. */
Size
relation_bytes(const HashedRelation *relation)
{
	return relation->bitmap.size + relation->ranks.size +
		   relation->starts.size + relation->slots.size + relation->bloom.size +
		   relation->entries.size + relation->order.size +
		   relation->words.size + relation->tree.size +
		   relation->records[ROWS_KEYED].bytes +
		   relation->records[ROWS_KEYLESS].bytes;
}

/* Free a relation, sealed or not.  No view of it may be used afterwards. */
void
relation_free(HashedRelation *relation, const Arena *arena)
{
	arena_free(arena, &relation->bitmap);
	arena_free(arena, &relation->ranks);
	arena_free(arena, &relation->starts);
	arena_free(arena, &relation->slots);
	arena_free(arena, &relation->bloom);
	arena_free(arena, &relation->order);
	arena_free(arena, &relation->words);
	arena_free(arena, &relation->tree);
	arena_free(arena, &relation->entries);
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
		chunk_list_free(&relation->records[row_class], arena);
}
