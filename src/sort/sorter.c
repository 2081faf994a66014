/*
 * sorter.c
 *	  Sorting any number of rows within a memory limit.
 *
 *	rows -> [cutoffs] -> fill -> runs -> merge -> [trimmer] -> results
 *
 * An input of one fill is returned from there.  Equal rows keep the order in
 * which one participant has added them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "sort/sorter_state.h"

static void
prepare(Sorter *self)
{
	const SortSpec *spec = self->spec;
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(self));

	self->context = CurrentMemoryContext;
	self->scratch = AllocSetContextCreate(self->context, "hashrel sort",
										  ALLOCSET_DEFAULT_SIZES);
	/* For a top-N most rows meet one comparison, which abbreviating exceeds. */
	self->order = record_order_create(self->layout, spec->keys, spec->nkeys,
									  spec->limit.count == 0 ||
										  spec->limit.ngroup_keys > 0);
	self->maker = record_maker_create(self->layout);
	self->trimmer = (Trimmer){self->order, &spec->limit};
	self->cutoffs = (Cutoffs){self->order, &spec->limit, spec->arena};
	MemoryContextSwitchTo(caller);
}

/*
 * Begin a sort.  With "shared", other participants may add the rest of the
 * input, and return some or all of the results.
 */
void
sorter_start(Sorter *self, SharedSort *shared, dsa_area *dsa)
{
	if (self->order == NULL)
		prepare(self);
	Assert(self->runs == NIL && !self->is_returning);
	self->shared = self->spec->sharing != SHARE_NOTHING ? shared : NULL;
	self->dsa = dsa;
	self->run_arena = *self->spec->arena;
	self->run_memory = SIZE_MAX;
	fill_start(self);
	if (self->shared != NULL)
		sharing_start(self);
}

/* Add some ascending rows of the source's current batch. */
void
sorter_add(Sorter *self, Source *source, const RowIndex *rows, int count)
{
	MemoryContext caller = MemoryContextSwitchTo(self->scratch);
	const OrderKey *key = &self->order->keys[0];
	RecordMaker *maker = self->maker;
	RowIndex selected[BATCH_ROWS];

	if (self->spec->limit.count > 0)
	{
		int offered = count;

		rows = memcpy(selected, rows, count * sizeof(RowIndex));
		count = cutoffs_select(
			&self->cutoffs,
			arena_address(self->spec->arena, self->fill.memory.pointer), source,
			selected, count);
		count = select_best_of_batch(key, &self->spec->limit, source, selected,
									 count, &self->threshold);
		*self->spec->rows_cut += offered - count;
	}
	if (count > 0)
	{
		record_maker_read(maker, source, rows, count);
		order_words(key, 0, record_maker_column(maker, key->spec.column), count,
					maker->words);
		if (self->writer != NULL)
			sharing_send_rows(self);
		else
			fill_add_rows(self);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(self->scratch);
}

/*
 * In a shared sort, everyone who added rows must have done this before anyone
 * fetches results.  Whoever comes too late to add any must still call it.
 */
void
sorter_end_input(Sorter *self)
{
	MemoryContext caller = MemoryContextSwitchTo(self->context);

	if (self->shared != NULL)
		sharing_end_input(self);
	MemoryContextSwitchTo(caller);
}

/* The next records of a merge that are within the limit; none at its end. */
static Size
merge_within_limit(Sorter *self, SortEntry **entries)
{
	const SortLimit *limit = &self->spec->limit;
	Size kept = 0;

	while (kept == 0 &&
		   !(self->trimmer.is_past_limit && limit->ngroup_keys == 0))
	{
		MemoryContext caller = MemoryContextSwitchTo(self->context);
		Size count;

		trimmer_pause(&self->trimmer);
		MemoryContextReset(self->scratch);
		MemoryContextSwitchTo(self->scratch);
		kept = count = merge_next(self->merge, entries);
		if (limit->count > 0)
			kept = trimmer_run(&self->trimmer, *entries, count);
		MemoryContextSwitchTo(caller);

		if (kept < count)
			*self->spec->rows_cut += (int64) (count - kept);
		if (count == 0)
			break;
	}
	return kept;
}

/* The memory that the runs leave for merging them. */
static Size
merge_memory(const Sorter *self)
{
	Size most = self->spec->memory_limit - self->shared_bytes;

	return Max(most -
				   Min(self->file != NULL ? 0 : (Size) self->run_bytes, most),
			   most / 4);
}

static void
begin_merge(Sorter *self, const List *runs)
{
	trimmer_restart(&self->trimmer);
	self->merge =
		merge_begin(self->order, runs, self->spec->arena, merge_memory(self));
}

/* End any merge, and free the runs and their list. */
static void
end_merge(Sorter *self, List *runs)
{
	ListCell *cell;

	if (self->merge != NULL)
		merge_end(self->merge);
	self->merge = NULL;
	foreach(cell, runs)
		run_free(lfirst(cell));
	list_free(runs);
}

/* Merge neighbouring runs into a new file: just enough, if one pass will do. */
static void
merge_pass(Sorter *self, int max_runs)
{
	RunFile *file = run_file_wrap(BufFileCreateTemp(false));
	List *old = self->runs;
	int next = 0;

	run_file_release(self->file);
	self->file = file;
	self->runs = NIL;
	while (next < list_length(old))
	{
		int left = list_length(old) - next;
		int excess = list_length(self->runs) + left - max_runs;
		List *some = NIL;
		SortEntry *entries;
		OpenRun *merged;
		Size count;

		if (excess <= 0)
		{
			self->runs = lappend(self->runs, list_nth(old, next++));
			continue;
		}
		while (list_length(some) < Min(Min(excess + 1, max_runs), left))
			some = lappend(some, list_nth(old, next++));
		merged = run_begin(file);
		begin_merge(self, some);
		while ((count = merge_within_limit(self, &entries)) > 0)
			run_append(merged, self->layout, entries, count,
					   self->spec->disk_bytes);
		end_merge(self, some);
		self->runs = lappend(self->runs, merged);
	}
	list_free(old);
}

/* Get ready to return all that has been added or received. */
static void
begin_returning(Sorter *self)
{
	int max_runs;

	self->is_returning = true;
	if (self->runs == NIL)
	{
		self->nleft = self->nsorted = fill_sort(self, &self->stretch);
		return;
	}
	fill_make_run(self);
	fill_free(self);
	max_runs = merge_max_runs(self->runs, merge_memory(self));
	while (list_length(self->runs) > max_runs)
		merge_pass(self, max_runs);
	begin_merge(self, self->runs);
}

/* Returns false if there are no more rows for this participant. */
static bool
next_stretch(Sorter *self)
{
	while (self->nleft == 0)
	{
		bool was_returning = self->is_returning;

		CHECK_FOR_INTERRUPTS();
		if (self->merge != NULL &&
			(self->nleft = merge_within_limit(self, &self->stretch)) > 0)
			break;
		if (was_returning && self->spec->may_rewind)
			return false;
		if (was_returning)
			sorter_clear(self);
		if (!(self->shared != NULL && sharing_receive(self)) && was_returning)
		{
			fill_free(self);
			self->is_returning = true;
			return false;
		}
		begin_returning(self);
	}
	return true;
}

static int
sorter_next(Source *source, Demand demand)
{
	Sorter *self = (Sorter *) source;
	MemoryContext caller = MemoryContextSwitchTo(self->context);
	int count = next_stretch(self) ? (int) Min(self->nleft, BATCH_ROWS) : 0;

	MemoryContextSwitchTo(caller);
	for (int i = 0; i < count; i++)
	{
		self->fields[i] = self->stretch[i].fields;
		prefetch(self->fields[i]);
	}
	self->stretch += count;
	self->nleft -= count;
	return count;
}

static void
sorter_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	Sorter *self = (Sorter *) source;

	records_read(self->layout, column, self->fields, rows, count, true, result);
}

static const SourceOps sorter_ops = {.next = sorter_next, .read = sorter_read};

/* The spec must outlive the sorter.  Its limit may be set before each start. */
Sorter *
sorter_create(const SortSpec *spec)
{
	Sorter *self = palloc(sizeof(Sorter));

	memset(self, 0, offsetof(Sorter, fields));
	self->source.ops = &sorter_ops;
	self->spec = spec;
	self->layout = record_layout_for_columns(spec->columns, spec->stored);
	return self;
}

/* The sorted rows, once the input has ended. */
Source *
sorter_results(Sorter *self)
{
	return &self->source;
}

/* What a limit without groups has come to, as rows are added. */
const Threshold *
sorter_threshold(const Sorter *self)
{
	return &self->threshold;
}

/* Start the results over, some of which must have been asked for. */
void
sorter_rewind(Sorter *self)
{
	MemoryContext caller = MemoryContextSwitchTo(self->context);

	Assert(self->spec->may_rewind && self->is_returning);
	self->stretch =
		arena_address(self->spec->arena, self->fill.entries.pointer);
	self->nleft = self->merge == NULL ? self->nsorted : 0;
	if (self->merge != NULL)
	{
		end_merge(self, NIL);
		begin_merge(self, self->runs);
	}
	MemoryContextSwitchTo(caller);
}

/* Forget all rows, but keep the memory of the fill. */
void
sorter_clear(Sorter *self)
{
	end_merge(self, self->runs);
	run_file_release(self->file);
	self->file = NULL;
	self->runs = NIL;
	self->run_bytes = 0;
	self->nleft = 0;
	self->is_returning = false;
	self->threshold.key = NULL;
	MemoryContextReset(self->scratch);
	trimmer_restart(&self->trimmer);
	fill_start(self);
}

/*
 * Give up memory and files, until the next start.  Shared state is left alone.
 */
void
sorter_discard(Sorter *self)
{
	if (self->order == NULL)
		return;
	sharing_end(self);
	sorter_clear(self);
	fill_free(self);
}
