/*
 * seal.c
 *	  Turning collected records into a hashed relation.
 *
 * A survey of the records finds the range of their words, which decides
 * between dense and sparse.  Either index then learns whether keys repeat.
 */
#include "postgres.h"

#include "relation/builder.h"

/* At this many words of range a row, bitmap and ranks cost what slots would. */
#define DENSE_RANGE_PER_ROW 128
#define DENSE_RANGE_ALWAYS 32768

/* Wider fields stay where they are: a copy would double the peak. */
#define MAX_COPIED_BYTES 32

static bool
batch_has_nulls(const Builder *builder, int count)
{
	const RecordLayout *layout = builder->spec->layout;
	char bits = 0;

	for (int offset = layout->payload_end; offset < layout->nulls_end; offset++)
		for (int i = 0; i < count; i++)
			bits |= builder->fields[i][offset];
	return bits != 0;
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

/* Find the range of the words, a packing if there is one, and any NULLs. */
static void
survey(Builder *builder)
{
	HashedRelation *relation = builder->relation;
	const KeySet *keys = builder->spec->keys;
	int npackable = keys->coding == CODING_PACKABLE ? keys->count : 0;
	int64 min_word = PG_INT64_MAX;
	int64 max_word = PG_INT64_MIN;
	int64 min[MAX_PACKED_KEYS];
	int64 max[MAX_PACKED_KEYS];
	int64 longs[BATCH_ROWS];
	int count;

	for (int k = 0; k < npackable; k++)
	{
		min[k] = PG_INT64_MAX;
		max[k] = PG_INT64_MIN;
	}

	builder_begin_pass(builder, ROWS_KEYLESS);
	while (!relation->has_nulls && (count = builder_next_batch(builder)) > 0)
		relation->has_nulls = batch_has_nulls(builder, count);

	builder_begin_pass(builder, ROWS_KEYED);
	while ((count = builder_next_batch(builder)) > 0)
	{
		relation->has_nulls |= batch_has_nulls(builder, count);
		widen_range((int64 *) builder->words, NULL, count, &min_word,
					&max_word);
		if (npackable > 0)
			builder_read_keys(builder, count);
		for (int k = 0; k < npackable; k++)
		{
			const Vector *values = &builder->key_values[k];

			form_to_longs(keys->keys[k].form[BUILD], values, all_rows, count,
						  longs);
			widen_range(longs, values->isnull, count, &min[k], &max[k]);
		}
	}

	relation->packed =
		npackable > 0 && packing_choose(&relation->packing, keys, min, max);
	if (relation->packed)
		relation->span = relation->packing.word_limit - 1;
	else if (relation->nrows > 0)
	{
		relation->base = min_word;
		relation->span = (uint64) max_word - (uint64) min_word;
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
	bool exact = relation->packed || spec->keys->coding == CODING_EXACT;
	uint64 dense_range =
		Max((uint64) relation->nrows * DENSE_RANGE_PER_ROW, DENSE_RANGE_ALWAYS);

	builder->copy_width = choose_copy_width(builder, exact);
	if (exact && relation->span < Min(dense_range, PG_UINT32_MAX) &&
		seal_dense(builder))
		return true;
	return seal_sparse(builder, exact);
}

/*
 * Index the rows in relation->records, the only field that must be set.
 * Returns false, with the records untouched, if the budget is too small.
 */
bool
relation_seal(HashedRelation *relation, const RelationSpec *spec,
			  const Arena *arena, bool must_succeed)
{
	const ChunkList keyed = relation->records[ROWS_KEYED];
	const ChunkList keyless = relation->records[ROWS_KEYLESS];
	Builder builder;
	bool sealed;

	if (keyed.nchunks > MAX_CHUNKS)
	{
		Assert(!must_succeed);
		return false;
	}
	*relation =
		(HashedRelation){.nrows = keyed.nrows, .records = {keyed, keyless}};
	builder.relation = relation;
	builder.spec = spec;
	builder.arena = arena;
	builder.must_succeed = must_succeed;
	builder.key_values = spec->keys->coding == CODING_PACKABLE
							 ? palloc(spec->keys->count * sizeof(Vector))
							 : NULL;

	survey(&builder);
	sealed = build_index(&builder);
	if (sealed && !relation->referenced)
		chunk_list_free(&relation->records[ROWS_KEYED], arena);
	if (sealed && relation->kind != RELATION_DENSE && spec->wants_filter)
		seal_bloom(&builder);

	if (builder.key_values != NULL)
		pfree(builder.key_values);
	return sealed;
}

Size
relation_bytes(const HashedRelation *relation)
{
	return relation->bitmap.size + relation->ranks.size +
		   relation->starts.size + relation->slots.size + relation->bloom.size +
		   relation->entries.size + relation->records[ROWS_KEYED].bytes +
		   relation->records[ROWS_KEYLESS].bytes;
}

void
relation_free(HashedRelation *relation, const Arena *arena)
{
	arena_free(arena, &relation->bitmap);
	arena_free(arena, &relation->ranks);
	arena_free(arena, &relation->starts);
	arena_free(arena, &relation->slots);
	arena_free(arena, &relation->bloom);
	arena_free(arena, &relation->entries);
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
		chunk_list_free(&relation->records[row_class], arena);
}
