/*
 * spool.c
 *	  Making records of a source's rows: in memory, then in buckets.
 *
 * A spool reads the columns that must be kept, works out each row's word, and
 * writes the records into chunks of memory.  When the budget is full it moves
 * them to buckets on disk, and all later records go there too.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/hyperloglog.h"
#include "utils/memutils.h"

#include "join/spool.h"

/* Records on their way to disk are made this many bytes at a time. */
#define STAGING_BYTES 4096

/* The layout for the wanted columns of one side, and perhaps its keys. */
RecordLayout *
input_layout(const JoinInput *input, int nkeys, bool with_keys)
{
	Bitmapset *keys = NULL;

	for (int k = 0; k < nkeys && with_keys; k++)
		keys = bms_add_member(keys, input->key_columns[k]);
	return record_layout_create(input->types, input->ncolumns, input->wanted,
								keys);
}

/* Records are kept in "arena" for as long as that leaves "headroom". */
Spool *
spool_begin(const KeySet *keys, Side side, const int *key_columns,
			bool keeps_keyless, const BucketSpec *buckets, const Arena *arena,
			Size headroom)
{
	const RecordLayout *layout = buckets->layout;
	Spool *spool = palloc0(sizeof(Spool));

	spool->keys = keys;
	spool->side = side;
	spool->key_columns = key_columns;
	spool->keeps_keyless = keeps_keyless;
	spool->buckets = *buckets;
	spool->headroom = headroom;
	spool->store.arena = arena;
	spool->vectors = palloc((keys->count + layout->nfields) * sizeof(Vector));
	spool->field_values = palloc(layout->nfields * sizeof(Vector *));
	for (int f = 0; f < layout->nfields; f++)
		spool->field_values[f] = &spool->vectors[keys->count + f];
	for (int k = 0; k < keys->count; k++)
		if (layout->field_of_column[key_columns[k]] >= 0)
			spool->field_values[layout->field_of_column[key_columns[k]]] =
				&spool->vectors[k];
	spool->scratch = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel spool", ALLOCSET_DEFAULT_SIZES);
	return spool;
}

/* Move the records to buckets, where all later ones will go too. */
void
spool_to_disk(Spool *spool)
{
	ChunkList lists[NUM_ROW_CLASSES] = {0};

	Assert(spool->writer == NULL);
	spool->writer = bucket_writer_begin(&spool->buckets);
	row_store_hand_over(&spool->store, lists);
	bucket_writer_take_chunks(spool->writer, lists, spool->store.arena);
}

static void
add_rows(Spool *spool, RowClass row_class, const RowIndex *rows,
		 const uint64 *words, int count)
{
	const RecordLayout *layout = spool->buckets.layout;
	MemoryContext caller = MemoryContextSwitchTo(spool->scratch);
	uint32 sizes[BATCH_ROWS];

	records_measure(layout, spool->field_values, rows, count, sizes);
	MemoryContextSwitchTo(caller);

	for (int done = 0, fitting; done < count; done += fitting)
	{
		Size room = 0;
		Size bytes;
		char *records;

		if (spool->writer == NULL)
		{
			room = row_store_room(&spool->store, row_class, sizes[done],
								  spool->headroom);
			if (room == 0)
				spool_to_disk(spool);
		}
		fitting = records_fit(sizes + done, count - done,
							  room > 0 ? room : STAGING_BYTES, &bytes);
		if (room > 0)
			records = row_store_claim(&spool->store, row_class, bytes, fitting);
		else
			records = MemoryContextAllocHuge(spool->scratch, bytes);

		memset(records, 0, bytes);
		records_write(layout, spool->field_values, rows + done, words + done,
					  sizes + done, fitting, records);
		if (room == 0)
		{
			bucket_writer_add_span(spool->writer,
								   (RecordSpan){records, fitting}, row_class);
			pfree(records);
		}
	}
	spool->nrows += count;
}

/* Add those of "count" rows that are not among the ascending "keyed". */
static void
add_keyless(Spool *spool, const RowIndex *keyed, int nkeyed, int count)
{
	static const uint64 no_words[BATCH_ROWS];
	RowIndex keyless[BATCH_ROWS];
	int nkeyless = 0;

	for (int row = 0, i = 0; row < count; row++)
	{
		if (i < nkeyed && keyed[i] == row)
			i++;
		else
			keyless[nkeyless++] = row;
	}
	add_rows(spool, ROWS_KEYLESS, keyless, no_words, nkeyless);
}

/* Add some rows of the source's current batch. */
void
spool_add(Spool *spool, Source *source, const RowIndex *rows, int count)
{
	const RecordLayout *layout = spool->buckets.layout;
	const KeySet *keys = spool->keys;
	RowIndex keyed[BATCH_ROWS];
	uint64 words[BATCH_ROWS];
	int nkeyed;

	source_read_columns(source, spool->key_columns, keys->count, rows, count,
						spool->vectors);
	for (int f = 0; f < layout->nfields; f++)
		if (spool->field_values[f] >= spool->vectors + keys->count)
			source_read(source, layout->fields[f].column, rows, count,
						spool->field_values[f]);

	nkeyed = keys_select_matchable(keys, spool->vectors, count, keyed);
	keys_to_words(keys, spool->side, spool->vectors, keyed, nkeyed, words);
	add_rows(spool, ROWS_KEYED, keyed, words, nkeyed);
	if (nkeyed < count)
	{
		spool->saw_keyless = true;
		if (spool->keeps_keyless)
			add_keyless(spool, keyed, nkeyed, count);
	}
	MemoryContextReset(spool->scratch);
}

/*
 * Flush and free the spool.  Records in memory must have been taken from its
 * store by now.
 */
void
spool_end(Spool *spool)
{
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
		Assert(spool->store.lists[row_class].head == 0);
	if (spool->writer != NULL)
		bucket_writer_end(spool->writer);
	MemoryContextDelete(spool->scratch);
	pfree(spool->field_values);
	pfree(spool->vectors);
	pfree(spool);
}

/* About how many distinct keys the rows in memory have. */
int64
spool_estimate_keys(const Spool *spool)
{
	ChunkCursor cursor =
		chunk_cursor(&spool->store.lists[ROWS_KEYED], spool->store.arena);
	const char *fields[BATCH_ROWS];
	hyperLogLogState counter;
	int64 estimate;
	int count;

	initHyperLogLogError(&counter, 0.05);
	while ((count = chunk_cursor_next(&cursor, spool->buckets.layout, fields)) >
		   0)
		for (int i = 0; i < count; i++)
		{
			uint64 word = record_word(fields[i]);

			addHyperLogLog(&counter, hash_bytes((const unsigned char *) &word,
												sizeof(word)));
		}
	estimate = (int64) estimateHyperLogLog(&counter);
	freeHyperLogLog(&counter);
	return estimate;
}
