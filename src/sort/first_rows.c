/*
 * first_rows.c
 *	  Keeping only the first rows of each group.
 *
 * A Trimmer drops the other rows from a sorted sequence.  What it has kept of
 * the input so far gives Cutoffs, by which later rows are dropped as soon as a
 * key or two have been read, and before a record is made of them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "keys/image.h"
#include "sort/first_rows.h"

#define SLOTS_PER_GROUP 3

static inline bool
has_enough(const Trimmer *self)
{
	const SortLimit *limit = self->limit;

	return (limit->counting == COUNT_DENSE_RANK ? self->npeer_groups
												: self->nrows) >= limit->count;
}

/*
 * Keep those of the next sorted entries that are within the limit, and return
 * their number.  Each one's word becomes whether it is its group's cutoff.
 */
Size
trimmer_run(Trimmer *self, SortEntry *entries, Size count)
{
	const SortLimit limit = *self->limit;
	Size kept = 0;

	for (Size i = 0; i < count; i++)
	{
		const char *fields = entries[i].fields;
		bool is_peer = false;

		CHECK_FOR_INTERRUPTS();
		prefetch(entries[Min(i + PREFETCH_RECORDS, count - 1)].fields);
		if (self->previous == NULL ||
			records_compare(self->order, 0, limit.ngroup_keys, self->previous,
							fields) != 0)
			self->nrows = self->npeer_groups = 0;
		else if (self->is_past_limit)
			continue;
		else if (limit.counting != COUNT_ROWS)
			is_peer =
				records_compare(self->order, limit.ngroup_keys,
								limit.npeer_keys, self->previous, fields) == 0;

		self->is_past_limit = !is_peer && has_enough(self);
		if (self->is_past_limit)
			continue;
		self->nrows++;
		self->npeer_groups += !is_peer;
		self->previous = fields;
		if (is_peer && kept > 0)
			entries[kept - 1].word = false;
		entries[kept++] = (SortEntry){has_enough(self), fields};
	}
	return kept;
}

/* Call this before the records of the last entries go away. */
void
trimmer_pause(Trimmer *self)
{
	char *old = self->copy;
	Size size;

	if (self->previous == NULL)
		return;
	size = record_size(self->order->layout, self->previous);
	self->copy = memcpy(palloc_extended(size, MCXT_ALLOC_HUGE),
						self->previous - RECORD_WORD_BYTES, size);
	self->previous = self->copy + RECORD_WORD_BYTES;
	if (old != NULL)
		pfree(old);
}

/* Prepare for another sequence. */
void
trimmer_restart(Trimmer *self)
{
	if (self->copy != NULL)
		pfree(self->copy);
	*self = (Trimmer){self->order, self->limit};
}

void
cutoffs_clear(Cutoffs *self)
{
	arena_free(self->arena, &self->slots);
	self->nslots = 0;
}

/* Forget all cutoffs, and make room for about so many. */
void
cutoffs_begin(Cutoffs *self, Size ngroups)
{
	cutoffs_clear(self);
	self->nslots = (uint32) Min(ngroups * SLOTS_PER_GROUP, PG_INT32_MAX);
	self->slots = arena_alloc_zero(self->arena, self->nslots * sizeof(Size));
}

static ColumnType
key_type(const RecordOrder *order, int keyno)
{
	return order->layout->fields[order->fields[keyno]].type;
}

static Size *
slot_of(const Cutoffs *self, uint64 hash)
{
	return (Size *) arena_address(self->arena, self->slots.pointer) +
		   hash_reduce(hash_spread(hash), self->nslots);
}

static Size *
slot_of_record(const Cutoffs *self, const char *fields)
{
	uint64 hash = 0;

	for (int k = 0; k < self->limit->ngroup_keys; k++)
		hash = image_absorb(hash, record_key(self->order, k, fields),
							key_type(self->order, k));
	return slot_of(self, hash);
}

/* The record must stay at the same distance from "base", which may move. */
void
cutoffs_add(Cutoffs *self, const char *base, const char *fields)
{
	*slot_of_record(self, fields) = fields - base;
}

/*
 * Where each group wants one row, a new record can simply overwrite the cutoff
 * that it beats.  Deal so with the records from offset "start" on, and move up
 * those that must stay.  Returns their number, and sets *end.
 */
int
cutoffs_absorb(Cutoffs *self, char *base, Size start, int count, Size *end)
{
	const RecordOrder *order = self->order;
	const char *next = base + start;
	int kept = 0;

	*end = start;
	for (Size size; count-- > 0; next += size)
	{
		const char *fields = next + RECORD_WORD_BYTES;
		Size *slot = slot_of_record(self, fields);
		char *cutoff = base + *slot;
		bool is_rival =
			*slot != 0 && records_compare(order, 0, self->limit->ngroup_keys,
										  fields, cutoff) == 0;

		size = record_size(order->layout, fields);
		if (is_rival && records_compare(order, self->limit->ngroup_keys,
										order->nkeys, fields, cutoff) >= 0)
			continue;
		if (is_rival && size == record_size(order->layout, cutoff))
		{
			memcpy(cutoff - RECORD_WORD_BYTES, next, size);
			continue;
		}
		memmove(base + *end, next, size);
		*slot = *end + RECORD_WORD_BYTES;
		*end += size;
		kept++;
	}
	return kept;
}

static inline NullableDatum
value_at(const Vector *vector, int i)
{
	return (NullableDatum){vector->values[i], vector->isnull[i]};
}

/* Set the cutoff of each of "rows", which is NULL if its group has none. */
static void
find_cutoffs(const Cutoffs *self, const char *base, Source *source,
			 const RowIndex *rows, int count, const char **cutoffs)
{
	const RecordOrder *order = self->order;
	const int nkeys = self->limit->ngroup_keys;
	Vector *keys = palloc(nkeys * sizeof(Vector));
	uint64 hashes[BATCH_ROWS];

	memset(hashes, 0, count * sizeof(uint64));
	for (int k = 0; k < nkeys; k++)
	{
		const ColumnType type = key_type(order, k);

		source_read(source, order->keys[k].spec.column, rows, count, &keys[k]);
		for (int i = 0; i < count; i++)
			hashes[i] = image_absorb(hashes[i], value_at(&keys[k], i), type);
	}
	for (int i = 0; i < count; i++)
	{
		Size offset = *slot_of(self, hashes[i]);

		cutoffs[rows[i]] = offset != 0 ? base + offset : NULL;
		prefetch(base + offset);
	}
	for (int k = 0; k < nkeys; k++)
		for (int i = 0; i < count; i++)
			if (cutoffs[rows[i]] != NULL &&
				!images_equal(value_at(&keys[k], i),
							  record_key(order, k, cutoffs[rows[i]]),
							  key_type(order, k)))
				cutoffs[rows[i]] = NULL;
	pfree(keys);
}

/* Without groups, most rows can be dropped by their word alone. */
static int
select_by_word(const OrderKey *key, uint64 last_word, Source *source,
			   RowIndex *rows, int count)
{
	RowIndex positions[BATCH_ROWS];
	Vector values;
	int kept;

	source_read(source, key->spec.column, rows, count, &values);
	kept = order_select_up_to(key, last_word, &values, count, positions);
	for (int i = 0; i < kept; i++)
		rows[i] = rows[positions[i]];
	return kept;
}

/*
 * Narrow the ascending "rows" of a batch to those that may be within the limit.
 */
int
cutoffs_select(const Cutoffs *self, const char *base, Source *source,
			   RowIndex *rows, int count)
{
	const RecordOrder *order = self->order;
	const SortLimit *limit = self->limit;
	const char *cutoffs[BATCH_ROWS]; /* by row; NULL once it has passed */
	RowIndex tied[BATCH_ROWS];
	int ntied = 0;
	int kept = 0;

	if (self->nslots == 0)
		return count;
	if (limit->ngroup_keys == 0)
		count = select_by_word(&order->keys[0],
							   record_word(base + *slot_of(self, 0)), source,
							   rows, count);
	if (count == 0)
		return 0;
	find_cutoffs(self, base, source, rows, count, cutoffs);
	for (int i = 0; i < count; i++)
	{
		tied[ntied] = rows[i];
		ntied += cutoffs[rows[i]] != NULL;
	}

	for (int k = limit->ngroup_keys; k < limit->npeer_keys && ntied > 0; k++)
	{
		const OrderKey *key = &order->keys[k];
		int nleft = 0;
		Vector values;

		CHECK_FOR_INTERRUPTS();
		source_read(source, key->spec.column, tied, ntied, &values);
		for (int i = 0; i < ntied; i++)
		{
			RowIndex row = tied[i];
			int result = order_compare(key, value_at(&values, i),
									   record_key(order, k, cutoffs[row]));

			cutoffs[row] = result < 0 ? NULL : cutoffs[row];
			tied[nleft] = row;
			nleft += result == 0;
		}
		ntied = nleft;
	}

	/* If rows are counted, one that ties with the cutoff has come too late. */
	for (int i = 0; limit->counting != COUNT_ROWS && i < ntied; i++)
		cutoffs[tied[i]] = NULL;
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += cutoffs[rows[i]] == NULL;
	}
	return kept;
}

/*
 * Narrow "rows" to those that enough others among them do not beat, and lower
 * the threshold to match.  Cutoffs drop nothing of an input that comes in the
 * reverse order.
 */
int
select_best_of_batch(const OrderKey *key, const SortLimit *limit,
					 Source *source, RowIndex *rows, int count,
					 Threshold *threshold)
{
	SortEntry entries[2][BATCH_ROWS];
	uint64 words[BATCH_ROWS];
	Vector values;
	int kept = 0;

	if (limit->ngroup_keys > 0 || limit->counting == COUNT_DENSE_RANK ||
		count / 2 <= limit->count)
		return count;
	source_read(source, key->spec.column, rows, count, &values);
	order_words(key, 0, &values, count, words);
	for (int i = 0; i < count; i++)
		entries[0][i].word = words[i];
	entries_sort_by_word(entries[0], entries[1], count);
	if (threshold->key == NULL ||
		entries[0][limit->count - 1].word < threshold->last_word)
		*threshold = (Threshold){key, entries[0][limit->count - 1].word};
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += words[i] <= threshold->last_word;
	}
	return kept;
}
