/*
 * merge.c
 *	  Merging sorted runs.
 *
 * Some records of each run are at hand.  The least of the last ones is a bound:
 * all records up to it are at hand, and are the next stretch of the result.
 * They are simply sorted again.  That is quicker than a heap, whose branches
 * cannot be predicted, and takes no more calls of a type's own comparison.
 * Of equal records, those of an earlier run come first.
 */
#include "postgres.h"

#include "sort/merge.h"

/* A stretch should stay in the processor's cache. */
#define STRETCH_ROWS 16384

/*
 * With fewer records of each run, finding a stretch costs more than sorting it.
 */
#define MIN_ROWS_AT_HAND 64
#define MAX_RUNS 256

/* For each record at hand, besides itself. */
#define BYTES_PER_ROW (2 * sizeof(SortEntry) + sizeof(char *))

struct Merge
{
	const RecordOrder *order;
	const Arena *arena;
	Allocation entries;
	Size capacity;
	int nruns;
	int *ntaken; /* from each run, for the last stretch */
	RunReader readers[FLEXIBLE_ARRAY_MEMBER];
};

static Size
average_record_bytes(const List *runs)
{
	int64 bytes = 0;
	int64 nrows = 0;
	ListCell *cell;

	foreach(cell, runs)
	{
		bytes += ((OpenRun *) lfirst(cell))->run.bytes;
		nrows += ((OpenRun *) lfirst(cell))->run.nrows;
	}
	return bytes / Max(nrows, 1) + 1;
}

/* How many runs such as these can be merged at once. */
int
merge_max_runs(const List *runs, Size memory_limit)
{
	Size per_run = Max(MIN_ROWS_AT_HAND * BYTES_PER_ROW +
						   MIN_ROWS_AT_HAND / 8 * average_record_bytes(runs),
					   2 * (Size) BLCKSZ);

	return (int) Min(Max(memory_limit / per_run, 2), MAX_RUNS);
}

/* "runs" are OpenRuns, which must last until merge_end(). */
Merge *
merge_begin(const RecordOrder *order, const List *runs, const Arena *arena,
			Size memory_limit)
{
	const int nruns = list_length(runs);
	const Size record_bytes = average_record_bytes(runs);
	Merge *self = palloc0(offsetof(Merge, readers) + nruns * sizeof(RunReader));
	Size rows;

	Assert(nruns > 0);
	rows = Max(STRETCH_ROWS / nruns, 4 * (Size) BLCKSZ / record_bytes);
	rows = Max(rows, MIN_ROWS_AT_HAND);
	rows = Max(Min(rows, memory_limit / nruns / (record_bytes + BYTES_PER_ROW)),
			   2);

	self->order = order;
	self->arena = arena;
	self->nruns = nruns;
	self->ntaken = palloc0(nruns * sizeof(int));
	self->capacity = rows * nruns;
	self->entries = arena_alloc(arena, 2 * self->capacity * sizeof(SortEntry));
	for (int r = 0; r < nruns; r++)
		run_reader_begin(&self->readers[r], list_nth(runs, r), order->layout,
						 arena, (int) rows, MAXALIGN(rows * record_bytes));
	return self;
}

static inline int
compare(const Merge *self, const char *a, const char *b)
{
	return records_compare(self->order, 0, self->order->nkeys, a, b);
}

static const char *
last_at_hand(const RunReader *reader)
{
	return reader->fields[reader->count - 1];
}

/* The run that has the bound, or -1 if all that is left is at hand. */
static int
find_bounding_run(const Merge *self)
{
	int found = -1;

	for (int r = 0; r < self->nruns; r++)
		if (self->readers[r].rows_left > 0 &&
			(found < 0 || compare(self, last_at_hand(&self->readers[r]),
								  last_at_hand(&self->readers[found])) < 0))
			found = r;
	return found;
}

/* How many of a run's records at hand come before the bound. */
static int
count_before(const Merge *self, const RunReader *reader, const char *bound,
			 bool wins_ties)
{
	int low = 0;
	int high = reader->count;

	/* If the input had an order, most runs have nothing to give. */
	for (int middle = 0; low < high; middle = (low + high) / 2)
		if (compare(self, reader->fields[middle], bound) < (int) wins_ties)
			low = middle + 1;
		else
			high = middle;
	return low;
}

/*
 * Point *entries at the next records, which last until the next call.  Returns
 * their number: zero at the end.  This may leak memory in the current context.
 */
Size
merge_next(Merge *self, SortEntry **entries)
{
	SortEntry *stretch = arena_address(self->arena, self->entries.pointer);
	Size count = 0;
	int nsources = 0;
	int bounding;

	for (int r = 0; r < self->nruns; r++)
		if (self->ntaken[r] > 0)
			run_reader_advance(&self->readers[r], self->ntaken[r]);
	bounding = find_bounding_run(self);

	for (int r = 0; r < self->nruns; r++)
	{
		const RunReader *reader = &self->readers[r];
		int ntaken = reader->count;

		if (bounding >= 0 && r != bounding)
			ntaken = count_before(self, reader,
								  last_at_hand(&self->readers[bounding]),
								  r < bounding);
		for (int i = 0; i < ntaken; i++)
			stretch[count++] =
				(SortEntry){record_word(reader->fields[i]), reader->fields[i]};
		self->ntaken[r] = ntaken;
		nsources += ntaken > 0;
	}
	if (nsources > 1)
		entries_sort(self->order, stretch, stretch + self->capacity, count);
	*entries = stretch;
	return count;
}

void
merge_end(Merge *self)
{
	for (int r = 0; r < self->nruns; r++)
		run_reader_end(&self->readers[r]);
	arena_free(self->arena, &self->entries);
	pfree(self->ntaken);
	pfree(self);
}
