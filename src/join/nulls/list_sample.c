/*
 * list_sample.c
 *	  NOT IN on several keys: settling rows by a scan of part of the list.
 *
 * The hash joins of partial_match.c cost a lookup for each pattern of NULLs,
 * and a copy of the stream row.  Core's plain scan of the list is quicker than
 * that if the list is short, or if a match comes early.  So we first compare a
 * stream row with a sample of the list, whose scan costs about what the joins
 * would.  It begins with the rows that have the most NULLs, as those match the
 * most.  A match excludes the stream row; without one it passes, provided that
 * the sample has every list row that could have matched.
 *
 * The scan compares 32-bit signatures of the keys, a block of rows at a time,
 * in loops that the compiler can vectorize.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "join/nulls/list_sample.h"

#define BASE_SAMPLE_ROWS 256
#define SAMPLE_ROWS_PER_PATTERN 32
#define MAX_SAMPLE_ROWS 8192
#define BLOCK_ROWS 16

/* The signature of a NULL that matches anything.  No value has it. */
#define WILDCARD 0

/*
 * A scan that settles its row earns credit and one that does not loses some.
 * Without any, only an occasional row is tried.
 */
#define MAX_CREDIT 1024
#define CREDIT_FOR_SETTLING 3
#define ROWS_PER_OCCASIONAL_TRY 32

typedef struct SampledRow
{
	const char *fields;
	int nwildcards;
} SampledRow;

struct ListSample
{
	MemoryContext context; /* holds all of this */
	const JoinSpec *spec;
	const RecordLayout *layout;
	KeySet **single_keys; /* each key by itself */

	SampledRow *rows;
	int nrows;
	int max_rows;
	Size room;		/* for more records */
	int nkeyless;	/* the first rows; the others are in the exact join */
	uint32 *blocks; /* signatures by block, then key, then row */
	bool has_all_keyless;
	bool has_all;

	int credit;
	int64 untried;

	Vector *keys;		/* of the rows in hand */
	uint32 *signatures; /* of the rows in hand, by key and then row */
	Vector list_value;
};

static bool
is_null_aware(const ListSample *sample, int keyno)
{
	return sample->spec->keys->keys[keyno].null_rule == NULL_MATCHES_ANYTHING;
}

/* Does a row in hand have a NULL that matches nothing, not even a wildcard? */
static bool
matches_nothing(const ListSample *sample, int row)
{
	const KeySet *keys = sample->spec->keys;

	for (int k = 0; k < keys->count; k++)
		if (keys->keys[k].null_rule == NULL_MATCHES_NOTHING &&
			sample->keys[k].isnull[row])
			return true;
	return false;
}

static int
count_wildcards(const ListSample *sample, int row)
{
	int count = 0;

	for (int k = 0; k < sample->spec->keys->count; k++)
		count += is_null_aware(sample, k) && sample->keys[k].isnull[row];
	return count;
}

static void
sign_rows_in_hand(ListSample *sample, Side side, int count)
{
	uint64 words[BATCH_ROWS];

	for (int k = 0; k < sample->spec->keys->count; k++)
	{
		const Vector *values = &sample->keys[k];
		uint32 *signatures = sample->signatures + k * BATCH_ROWS;
		bool null_aware = is_null_aware(sample, k);

		keys_to_words(sample->single_keys[k], side, values, all_rows, count,
					  words);
		for (int i = 0; i < count; i++)
			signatures[i] = null_aware && values->isnull[i]
								? WILDCARD
								: (uint32) (hash_spread(words[i]) >> 32) | 1;
	}
}

static void
read_list_keys(ListSample *sample, const char *const *fields, int count)
{
	const JoinSpec *spec = sample->spec;

	for (int k = 0; k < spec->keys->count; k++)
		records_read(sample->layout, spec->input[BUILD].key_columns[k], fields,
					 all_rows, count, true, &sample->keys[k]);
}

/* Copy list rows into the sample.  Returns whether there was room for all. */
static bool
take_rows(ListSample *sample, StoredRows rows)
{
	const char *fields[BATCH_ROWS];
	RecordReader reader;
	bool fits = true;
	int count;

	record_reader_init(&reader, sample->layout);
	record_reader_start(&reader, rows);
	while (fits && (count = record_reader_next(&reader, fields)) > 0)
	{
		read_list_keys(sample, fields, count);
		for (int i = 0; i < count; i++)
		{
			Size size = record_size(sample->layout, fields[i]);
			char *copy;

			if (matches_nothing(sample, i))
				continue;
			fits = sample->nrows < sample->max_rows && size <= sample->room;
			if (!fits)
				break;
			sample->room -= size;
			copy = memcpy(palloc(size), fields[i] - RECORD_WORD_BYTES, size);
			sample->rows[sample->nrows++] = (SampledRow){
				copy + RECORD_WORD_BYTES, count_wildcards(sample, i)};
		}
	}
	record_reader_end(&reader);
	return fits;
}

static int
most_wildcards_first(const void *a, const void *b)
{
	return ((const SampledRow *) b)->nwildcards -
		   ((const SampledRow *) a)->nwildcards;
}

static uint32 *
block_signatures(const ListSample *sample, int first_row, int keyno)
{
	Assert(first_row % BLOCK_ROWS == 0);
	return sample->blocks + first_row * sample->spec->keys->count +
		   keyno * BLOCK_ROWS;
}

static void
sign_sample(ListSample *sample)
{
	int nkeys = sample->spec->keys->count;

	sample->blocks =
		palloc0(TYPEALIGN(BLOCK_ROWS, sample->nrows) * nkeys * sizeof(uint32));
	for (int first = 0; first < sample->nrows; first += BLOCK_ROWS)
	{
		const char *fields[BLOCK_ROWS];
		int count = Min(sample->nrows - first, BLOCK_ROWS);

		for (int i = 0; i < count; i++)
			fields[i] = sample->rows[first + i].fields;
		read_list_keys(sample, fields, count);
		sign_rows_in_hand(sample, BUILD, count);
		for (int k = 0; k < nkeys; k++)
			memcpy(block_signatures(sample, first, k),
				   sample->signatures + k * BATCH_ROWS, count * sizeof(uint32));
	}
}

/*
 * Sample the list that the exact join has built, in which "npatterns" patterns
 * of NULLs occur.  The copies of its rows take at most about "memory_limit".
 */
ListSample *
list_sample_create(const JoinSpec *spec, Joiner *exact, int npatterns,
				   Size memory_limit)
{
	const KeySet *keys = spec->keys;
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel list sample", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	ListSample *sample = palloc0(sizeof(ListSample));
	StoredRows keyless = joiner_build_rows(exact, true);
	StoredRows keyed = joiner_build_rows(exact, false);

	sample->context = context;
	sample->spec = spec;
	sample->layout = joiner_build_layout(exact);
	sample->single_keys = palloc(keys->count * sizeof(KeySet *));
	for (int k = 0; k < keys->count; k++)
		sample->single_keys[k] =
			key_set_create(&keys->keys[k], 1, keys->hash_mask == 0);
	sample->keys = palloc(keys->count * sizeof(Vector));
	sample->signatures = palloc(keys->count * sizeof(uint32) * BATCH_ROWS);
	sample->max_rows =
		Min(BASE_SAMPLE_ROWS + npatterns * SAMPLE_ROWS_PER_PATTERN,
			MAX_SAMPLE_ROWS);
	sample->rows = palloc(sample->max_rows * sizeof(SampledRow));
	sample->room = memory_limit;
	sample->credit = MAX_CREDIT;

	/* The keyless rows are the last of all the build rows. */
	keyed.nlists -= keyless.nlists;
	keyed.nchains -= keyless.nchains;

	sample->has_all_keyless = take_rows(sample, keyless);
	sample->nkeyless = sample->nrows;
	qsort(sample->rows, sample->nrows, sizeof(SampledRow),
		  most_wildcards_first);
	sample->has_all = sample->has_all_keyless && take_rows(sample, keyed);
	sign_sample(sample);
	MemoryContextSwitchTo(caller);
	return sample;
}

/* Compare a row in hand with a list row whose signatures agree with its own. */
static bool
keys_agree(ListSample *sample, RowIndex row, const char *fields)
{
	const JoinSpec *spec = sample->spec;

	for (int k = 0; k < spec->keys->count; k++)
	{
		RowIndex pair = 0;

		records_read(sample->layout, spec->input[BUILD].key_columns[k], &fields,
					 all_rows, 1, true, &sample->list_value);
		if (is_null_aware(sample, k) &&
			(sample->keys[k].isnull[row] || sample->list_value.isnull[0]))
			continue;
		if (key_select_equal(spec->keys, k, &sample->keys[k], &row,
							 &sample->list_value, &pair, 1) == 0)
			return false;
	}
	return true;
}

/* Set agrees[] for a block's rows.  Returns false as soon as none can be. */
static inline bool
compare_block(const ListSample *sample, RowIndex row, int first, uint32 *agrees)
{
	for (int i = 0; i < BLOCK_ROWS; i++)
		agrees[i] = 1;
	for (int k = 0; k < sample->spec->keys->count; k++)
	{
		const uint32 *list = block_signatures(sample, first, k);
		const uint32 own = sample->signatures[k * BATCH_ROWS + row];
		uint32 any = 0;

		if (own == WILDCARD)
			continue;
		for (int i = 0; i < BLOCK_ROWS; i++)
		{
			agrees[i] &= (list[i] == own) | (list[i] == WILDCARD);
			any |= agrees[i];
		}
		if (!any)
			return false;
	}
	return true;
}

/* Does one of the first "nrows" of the sample match a row in hand? */
static bool
scan_sample(ListSample *sample, RowIndex row, int nrows)
{
	uint32 agrees[BLOCK_ROWS];

	CHECK_FOR_INTERRUPTS();
	for (int first = 0; first < nrows; first += BLOCK_ROWS)
	{
		if (!compare_block(sample, row, first, agrees))
			continue;
		for (int i = 0; i < Min(nrows - first, BLOCK_ROWS); i++)
			if (agrees[i] &&
				keys_agree(sample, row, sample->rows[first + i].fields))
				return true;
	}
	return false;
}

static Judgement
judge_row(ListSample *sample, RowIndex row)
{
	/* The exact join has tried a row without NULLs against the keyed rows. */
	bool has_wildcard = count_wildcards(sample, row) > 0;
	int nrows = has_wildcard ? sample->nrows : sample->nkeyless;
	bool conclusive = has_wildcard ? sample->has_all : sample->has_all_keyless;

	if (matches_nothing(sample, row))
		return JUDGED_PASSES;
	if (conclusive)
		return scan_sample(sample, row, nrows) ? JUDGED_EXCLUDED
											   : JUDGED_PASSES;

	if (sample->credit == 0 && ++sample->untried % ROWS_PER_OCCASIONAL_TRY != 0)
		return JUDGED_UNKNOWN;
	if (!scan_sample(sample, row, nrows))
	{
		sample->credit = Max(sample->credit - 1, 0);
		return JUDGED_UNKNOWN;
	}
	sample->credit = Min(sample->credit + CREDIT_FOR_SETTLING, MAX_CREDIT);
	return JUDGED_EXCLUDED;
}

/*
 * Judge some rows of a batch that the exact join has let through.
 * judgements[i] is for rows[i].
 */
void
list_sample_judge(ListSample *sample, Source *stream, const RowIndex *rows,
				  int count, Judgement *judgements)
{
	const JoinSpec *spec = sample->spec;

	source_read_columns(stream, spec->input[STREAM].key_columns,
						spec->keys->count, rows, count, sample->keys);
	sign_rows_in_hand(sample, STREAM, count);
	for (int i = 0; i < count; i++)
		judgements[i] = judge_row(sample, i);
}

/* Free the sample and its copies of the list's rows. */
void
list_sample_free(ListSample *sample)
{
	MemoryContextDelete(sample->context);
}
