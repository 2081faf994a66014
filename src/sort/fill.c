/*
 * fill.c
 *	  Collecting records, and making a sorted run of each fill of them.
 *
 * A fill is kept small enough for the processor's cache, however much memory
 * there is.  The rest of the memory holds finished runs.  When it is full they
 * all go to disk, and so do the later ones.
 *
 * Under a SortLimit a fill is trimmed instead, whenever it has doubled.  It
 * becomes a run only if what is left takes most of the memory.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sort/sorter_state.h"

#define CACHED_FILL_BYTES ((Size) 2 * 1024 * 1024)
#define MAX_FILL_BYTES ((Size) MaxAllocSize)
#define FIRST_BYTES 8192

/* So that runs stay few, a fill may be this part of all before it. */
#define FILL_GROWTH 12

#define MIN_TRIMMED_ROWS 2048
#define ENTRY_BYTES (2 * sizeof(SortEntry))

static char *
fill_address(const Sorter *self)
{
	return arena_address(self->spec->arena, self->fill.memory.pointer);
}

static Size
fill_used(const Fill *fill)
{
	return fill->bytes + fill->nrows * ENTRY_BYTES;
}

/* Empty the fill, and decide how large the next one may be. */
void
fill_start(Sorter *self)
{
	const SortSpec *spec = self->spec;
	Fill *fill = &self->fill;
	Size most = spec->memory_limit - self->shared_bytes;

	if (spec->limit.count > 0)
		fill->limit = most - most / 4;
	else if (self->file != NULL)
		fill->limit =
			Min(Max((Size) self->run_bytes / 2, 2 * CACHED_FILL_BYTES), most);
	else
		fill->limit =
			Min(Max((Size) self->run_bytes / FILL_GROWTH, CACHED_FILL_BYTES),
				most / 2);
	fill->limit = Min(fill->limit, MAX_FILL_BYTES);
	fill->bytes = fill->nrows = 0;
	fill->rows_to_trim =
		spec->limit.count > 0
			? (Size) Max(Min(spec->limit.count, PG_INT32_MAX) * 2,
						 MIN_TRIMMED_ROWS)
			: SIZE_MAX;
	cutoffs_clear(&self->cutoffs);
}

/*
 * Sort the fill, and point *entries at its records that are within the limit.
 * Returns their number.
 */
Size
fill_sort(Sorter *self, SortEntry **entries)
{
	const Arena *arena = self->spec->arena;
	const RecordLayout layout = *self->layout;
	Fill *fill = &self->fill;
	const char *record = fill_address(self);
	Size count = fill->nrows;
	MemoryContext caller;
	SortEntry *sorted;

	if (fill->entries.size < count * ENTRY_BYTES)
	{
		arena_free(arena, &fill->entries);
		fill->entries = arena_alloc(arena, count * ENTRY_BYTES);
	}
	*entries = sorted = arena_address(arena, fill->entries.pointer);
	for (Size i = 0; i < count; i++)
	{
		sorted[i] = (SortEntry){load_word(record), record + RECORD_WORD_BYTES};
		record += record_size(&layout, sorted[i].fields);
	}

	caller = MemoryContextSwitchTo(self->scratch);
	entries_sort(self->order, sorted, sorted + count, count);
	if (self->spec->limit.count > 0)
	{
		trimmer_restart(&self->trimmer);
		count = trimmer_run(&self->trimmer, sorted, count);
		*self->spec->rows_cut += (int64) (fill->nrows - count);
	}
	MemoryContextSwitchTo(caller);
	return count;
}

static void
move_runs_to_disk(Sorter *self)
{
	ListCell *cell;

	self->file = run_file_wrap(self->hands_over ? sharing_create_file(self)
												: BufFileCreateTemp(false));
	foreach(cell, self->runs)
		run_move_to_file(lfirst(cell), self->file, self->spec->disk_bytes);
}

static void
write_run(Sorter *self, const SortEntry *entries, Size count, Size bytes)
{
	const SortSpec *spec = self->spec;
	MemoryContext caller = MemoryContextSwitchTo(self->context);
	Size needed = (Size) self->run_bytes + bytes;
	OpenRun *open;

	if (self->file == NULL &&
		(needed > self->run_memory ||
		 needed + self->fill.memory.size + self->fill.entries.size >
			 spec->memory_limit - self->shared_bytes))
		move_runs_to_disk(self);

	if (self->file == NULL)
		open = run_in_memory(self->layout, entries, count, bytes,
							 &self->run_arena);
	else
	{
		open = run_begin(self->file);
		run_append(open, self->layout, entries, count, spec->disk_bytes);
	}
	self->runs = lappend(self->runs, open);
	self->run_bytes += open->run.bytes;
	MemoryContextSwitchTo(caller);
	fill_start(self);
}

static Size
entries_bytes(const Sorter *self, const SortEntry *entries, Size count)
{
	Size bytes = 0;

	if (count == self->fill.nrows)
		return self->fill.bytes;
	for (Size i = 0; i < count; i++)
		bytes += record_size(self->layout, entries[i].fields);
	return bytes;
}

/* Make a run of the fill, unless it is empty. */
void
fill_make_run(Sorter *self)
{
	SortEntry *entries;
	Size count = fill_sort(self, &entries);

	if (count > 0)
		write_run(self, entries, count, entries_bytes(self, entries, count));
}

/* Keep only the records of these entries, which trimmer_run() has marked. */
static void
compact(Sorter *self, SortEntry *entries, Size count)
{
	Fill *fill = &self->fill;
	char *base = fill_address(self);
	Size ncutoffs = 0;

	for (Size i = 0; i < count; i++)
	{
		ncutoffs += entries[i].word;
		entries[i].word |= (uint64) (entries[i].fields - base) << 1;
	}
	entries_sort_by_word(entries, entries + count, count);
	cutoffs_begin(&self->cutoffs, ncutoffs);

	fill->bytes = 0;
	for (Size i = 0; i < count; i++)
	{
		Size size = record_size(self->layout, entries[i].fields);
		char *record = memmove(base + fill->bytes,
							   entries[i].fields - RECORD_WORD_BYTES, size);

		if (entries[i].word & 1)
			cutoffs_add(&self->cutoffs, base, record + RECORD_WORD_BYTES);
		fill->bytes += size;
	}
	/* Trimming that drops little is put off for longer. */
	fill->rows_to_trim =
		Max(fill->rows_to_trim, count * (count > fill->nrows / 8 * 7 ? 6 : 2));
	fill->nrows = count;
}

/* Make room in the fill. */
static void
relieve(Sorter *self)
{
	const SortLimit *limit = &self->spec->limit;
	SortEntry *entries;
	Size count = fill_sort(self, &entries);
	Size bytes = entries_bytes(self, entries, count);

	if (limit->count > 0 && limit->ngroup_keys == 0 && entries[count - 1].word)
		self->threshold = (Threshold){&self->order->keys[0],
									  record_word(entries[count - 1].fields)};
	if (limit->count > 0 &&
		bytes + count * ENTRY_BYTES < self->fill.limit / 3 * 2)
		compact(self, entries, count);
	else
		write_run(self, entries, count, bytes);
}

/* How many bytes of records, each of about this size, may be added now. */
static Size
room_for(Sorter *self, Size record_bytes)
{
	Fill *fill = &self->fill;
	Size per_row = record_bytes + ENTRY_BYTES;

	CHECK_FOR_INTERRUPTS();
	if (fill->nrows > 0 && (fill->nrows >= fill->rows_to_trim ||
							fill_used(fill) + per_row > fill->limit))
		relieve(self);
	return (fill->limit - Min(fill_used(fill), fill->limit)) / per_row *
		   record_bytes;
}

static char *
claim(Sorter *self, int count, Size bytes)
{
	Fill *fill = &self->fill;
	Size needed = fill->bytes + bytes;

	fill->bytes = needed;
	fill->nrows += count;
	if (needed > fill->memory.size)
	{
		Size share = (Size) ((double) fill->limit * (double) needed /
							 (double) fill_used(fill));

		arena_resize(self->spec->arena, &fill->memory,
					 Max(Min(Max(needed * 4, FIRST_BYTES), share), needed));
	}
	return fill_address(self) + needed - bytes;
}

/* Add the rows that the maker has read. */
void
fill_add_rows(Sorter *self)
{
	const SortLimit *limit = &self->spec->limit;
	RecordMaker *maker = self->maker;
	Fill *fill = &self->fill;

	while (maker->next < maker->count)
	{
		Size bytes;
		int count = record_maker_fit(
			maker, room_for(self, maker->sizes[maker->next]), &bytes);

		record_maker_write(maker, count, bytes, claim(self, count, bytes));
		if (self->cutoffs.nslots > 0 && limit->count == 1 &&
			limit->counting == COUNT_ROWS && limit->ngroup_keys > 0)
		{
			count -= cutoffs_absorb(&self->cutoffs, fill_address(self),
									fill->bytes - bytes, count, &fill->bytes);
			fill->nrows -= count;
			*self->spec->rows_cut += count;
		}
	}
}

/* Add copies of records. */
void
fill_add_records(Sorter *self, RecordSpan span)
{
	const RecordLayout layout = *self->layout;

	while (span.count > 0)
	{
		Size bytes = record_size(&layout, span.start + RECORD_WORD_BYTES);
		Size room = room_for(self, bytes);
		int count = 1;

		for (; count < span.count && bytes < room; count++)
			bytes +=
				record_size(&layout, span.start + bytes + RECORD_WORD_BYTES);
		memcpy(claim(self, count, bytes), span.start, bytes);
		span = (RecordSpan){span.start + bytes, span.count - count};
	}
}

/* Give up the fill's memory. */
void
fill_free(Sorter *self)
{
	arena_free(self->spec->arena, &self->fill.memory);
	arena_free(self->spec->arena, &self->fill.entries);
	fill_start(self);
}
