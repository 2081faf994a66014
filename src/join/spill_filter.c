/*
 * spill_filter.c
 *	  Keeping stream rows that cannot match from being written to disk.
 *
 * Once the build rows are in buckets, the join's memory is almost unused.  We
 * spend part of it on a Bloom filter of their words, and test each stream row
 * against that before reading its other columns.  The test is given up for a
 * while whenever it removes too few rows to pay for itself.
 */
#include "postgres.h"

#include "join/spill_filter.h"
#include "relation/index.h"

/* With more keys for each word of the filter, it lets most rows through. */
#define MAX_KEYS_PER_WORD 24

#define TRIAL_ROWS 8192
#define SKIPPED_ROWS (15 * TRIAL_ROWS)
#define MIN_REMOVED_PERCENT 15

/* Make the Bloom filter of all keyed build rows.  Its pointer is 0 if none. */
Allocation
spill_filter_build(const JoinSpec *spec, StoredRows build,
				   const RecordLayout *layout, const Arena *arena)
{
	uint64 nrows = stored_rows_count(&build);
	uint32 nwords = Min(nrows / BLOOM_KEYS_PER_WORD + 1,
						arena_room(arena) / 2 / sizeof(uint64));
	const char *fields[BATCH_ROWS];
	RecordReader reader;
	Allocation allocation;
	uint64 *bloom;
	int count;

	/* A type's own hash function is too costly to be called twice. */
	if (kind_keeps_unmatched(spec->kind, STREAM) ||
		key_set_has_opaque(spec->keys) ||
		nrows >= (uint64) nwords * MAX_KEYS_PER_WORD)
		return (Allocation){0};

	allocation = arena_alloc_zero(arena, nwords * sizeof(uint64));
	bloom = arena_address(arena, allocation.pointer);
	record_reader_init(&reader, layout);
	record_reader_start(&reader, build);
	while ((count = record_reader_next(&reader, fields)) > 0)
	{
		for (int i = 0; i < count; i++)
		{
			uint64 hash = hash_spread(record_word(fields[i]));

			bloom[hash_reduce(hash, nwords)] |= bloom_bits(hash);
		}
	}
	record_reader_end(&reader);
	return allocation;
}

/* "bloom" and "arena" are the result and argument of spill_filter_build(). */
void
spill_filter_begin(SpillFilter *filter, const JoinSpec *spec, Allocation bloom,
				   const Arena *arena)
{
	*filter = (SpillFilter){.spec = spec,
							.bloom = arena_address(arena, bloom.pointer),
							.nwords = bloom.size / sizeof(uint64),
							.keys = palloc(spec->keys->count * sizeof(Vector))};
}

static int
test_rows(const SpillFilter *filter, int count, RowIndex *rows)
{
	const KeySet *keys = filter->spec->keys;
	const JoinInput *stream = &filter->spec->input[STREAM];
	const uint64 *bloom = filter->bloom;
	const uint32 nwords = filter->nwords;
	uint64 words[BATCH_ROWS];
	int kept = 0;

	source_read_columns(stream->source, stream->key_columns, keys->count,
						all_rows, count, filter->keys);
	count = keys_select_matchable(keys, filter->keys, count, rows);
	keys_to_words(keys, STREAM, filter->keys, rows, count, words);
	for (int i = 0; i < count; i++)
	{
		uint64 hash = hash_spread(words[i]);

		rows[kept] = rows[i];
		kept += (bloom_bits(hash) & ~bloom[hash_reduce(hash, nwords)]) == 0;
	}
	return kept;
}

/* Select those rows of the stream's current batch that might have a match. */
int
spill_filter_select(SpillFilter *filter, int count, RowIndex *rows)
{
	int kept;

	if (filter->bloom == NULL || filter->to_skip > 0)
	{
		filter->to_skip -= count;
		memcpy(rows, all_rows, count * sizeof(RowIndex));
		return count;
	}

	kept = test_rows(filter, count, rows);
	filter->tested += count;
	filter->passed += kept;
	if (filter->tested >= TRIAL_ROWS)
	{
		if ((filter->tested - filter->passed) * 100 <
			filter->tested * MIN_REMOVED_PERCENT)
			filter->to_skip = SKIPPED_ROWS;
		filter->tested = filter->passed = 0;
	}
	return kept;
}

/* Free what spill_filter_begin() made.  The Bloom filter itself stays. */
void
spill_filter_end(SpillFilter *filter)
{
	pfree(filter->keys);
}
