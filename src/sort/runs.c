/*
 * runs.c
 *	  Sequences of sorted records, in memory or on disk.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "compat.h"
#include "sort/runs.h"
#include "store/exchange.h"

/* The result has one user, the caller. */
RunFile *
run_file_wrap(BufFile *file)
{
	RunFile *wrapped = palloc(sizeof(RunFile));

	*wrapped = (RunFile){file, .nusers = 1};
	return wrapped;
}

/* "file" may be NULL. */
void
run_file_release(RunFile *file)
{
	if (file == NULL || --file->nusers > 0)
		return;
	BufFileClose(file->file);
	pfree(file);
}

/* Copy records while they fit.  Returns their number, and sets *bytes. */
static Size
copy_records(const RecordLayout *layout, const SortEntry *entries, Size count,
			 char *to, Size room, Size *bytes)
{
	const RecordLayout local = *layout;
	Size used = 0;
	Size i = 0;

	for (; i < count; i++)
	{
		const char *record = entries[i].fields - RECORD_WORD_BYTES;
		Size size = record_size(&local, entries[i].fields);

		if (used + size > room)
			break;
		if (i + PREFETCH_RECORDS < count)
			prefetch(entries[i + PREFETCH_RECORDS].fields);
		record_copy(to + used, record, size);
		used += size;
	}
	*bytes = used;
	return i;
}

/* A run of the entries' records, which take no more than "bytes". */
OpenRun *
run_in_memory(const RecordLayout *layout, const SortEntry *entries, Size count,
			  Size bytes, const Arena *arena)
{
	OpenRun *open = palloc0(sizeof(OpenRun));

	open->arena = arena;
	open->run.memory = arena_alloc(arena, bytes);
	open->run.nrows = (int64) copy_records(
		layout, entries, count, arena_address(arena, open->run.memory.pointer),
		bytes, &bytes);
	open->run.bytes = (int64) bytes;
	Assert((Size) open->run.nrows == count);
	return open;
}

static void
place_in_file(OpenRun *open, RunFile *file)
{
	open->file = file;
	open->run.position = file->bytes;
	file->nusers++;
}

/* An empty run at the end of a file, which must not have been read yet. */
OpenRun *
run_begin(RunFile *file)
{
	OpenRun *open = palloc0(sizeof(OpenRun));

	place_in_file(open, file);
	return open;
}

static void
write_bytes(RunFile *file, const char *data, Size bytes, int64 *disk_bytes)
{
	CHECK_FOR_INTERRUPTS();
	BufFileWrite(file->file, unconstify(char *, data), bytes);
	file->bytes += (int64) bytes;
	*disk_bytes += (int64) bytes;
}

/* Add the entries' records to the last run of a file. */
void
run_append(OpenRun *open, const RecordLayout *layout, const SortEntry *entries,
		   Size count, int64 *disk_bytes)
{
	for (Size done = 0, copied; done < count; done += Max(copied, 1))
	{
		const char *fields = entries[done].fields;
		PGAlignedBlock block;
		Size bytes;

		copied = copy_records(layout, entries + done, count - done, block.data,
							  sizeof(block), &bytes);
		if (copied > 0)
			write_bytes(open->file, block.data, bytes, disk_bytes);
		else
			write_bytes(open->file, fields - RECORD_WORD_BYTES,
						record_size(layout, fields), disk_bytes);
	}
	open->run.nrows += (int64) count;
	open->run.bytes = open->file->bytes - open->run.position;
}

/* Write out a run that is in our own memory. */
void
run_move_to_file(OpenRun *open, RunFile *file, int64 *disk_bytes)
{
	place_in_file(open, file);
	write_bytes(file, arena_address(open->arena, open->run.memory.pointer),
				open->run.bytes, disk_bytes);
	arena_free(open->arena, &open->run.memory);
}

void
run_free(OpenRun *open)
{
	if (!open->is_borrowed)
		arena_free(open->arena, &open->run.memory);
	run_file_release(open->file);
	pfree(open);
}

/* The size of the record at reader->next, or zero if it is not all there. */
static inline Size
whole_record(const RecordLayout *layout, const char *next, const char *end)
{
	Size size;

	if ((Size) (end - next) < RECORD_WORD_BYTES + sizeof(uint32))
		return 0;
	size = record_size(layout, next + RECORD_WORD_BYTES);
	return size <= (Size) (end - next) ? size : 0;
}

static void
list_records(RunReader *reader)
{
	const RecordLayout layout = *reader->layout;
	const char *next = reader->next;
	int count = reader->count;
	Size size;

	while (count < reader->max_count &&
		   (size = whole_record(&layout, next, reader->end)) > 0)
	{
		reader->fields[count++] = next + RECORD_WORD_BYTES;
		next += size;
	}
	reader->rows_left -= count - reader->count;
	reader->count = count;
	reader->next = next;
}

/* Move what is left to the front of the buffer, and fill the rest. */
static void
read_more(RunReader *reader)
{
	const SortedRun *run = &reader->open->run;
	char *buffer = arena_address(reader->arena, reader->buffer.pointer);
	const char *first = reader->count > 0
							? reader->fields[0] - RECORD_WORD_BYTES
							: reader->next;
	Size kept = reader->end - first;
	Size added;

	CHECK_FOR_INTERRUPTS();
	memmove(buffer, first, kept);
	if (kept == reader->buffer.size && reader->count == 0)
		buffer = arena_resize(
			reader->arena, &reader->buffer,
			record_size(reader->layout, buffer + RECORD_WORD_BYTES));

	added = Min(reader->buffer.size - kept,
				(Size) (run->bytes - reader->bytes_read));
	temp_file_seek(reader->open->file->file,
				   run->position + reader->bytes_read);
	BufFileReadExact(reader->open->file->file, buffer + kept, added);
	reader->bytes_read += (int64) added;

	reader->rows_left += reader->count;
	reader->count = 0;
	reader->next = buffer;
	reader->end = buffer + kept + added;
	list_records(reader);
}

/*
 * Drop the first "ntaken" records, and bring more to hand.  That may move the
 * others.  There are none at hand only if the run is used up.
 */
void
run_reader_advance(RunReader *reader, int ntaken)
{
	reader->count -= ntaken;
	memmove(reader->fields, reader->fields + ntaken,
			reader->count * sizeof(char *));
	list_records(reader);

	if (reader->rows_left > 0 && reader->count < reader->max_count &&
		(reader->count == 0 || (Size) (reader->end - reader->fields[0]) <
								   reader->buffer.size * 3 / 4))
		do
			read_more(reader);
		while (reader->count == 0);
}

/* Have up to "max_count" records at hand.  Only a file needs the buffer. */
void
run_reader_begin(RunReader *reader, const OpenRun *open,
				 const RecordLayout *layout, const Arena *arena, int max_count,
				 Size buffer_bytes)
{
	*reader = (RunReader){open,
						  layout,
						  arena,
						  palloc(max_count * sizeof(char *)),
						  .max_count = max_count,
						  .rows_left = open->run.nrows};
	if (open->file != NULL)
		reader->next = reader->end =
			arena_resize(arena, &reader->buffer, buffer_bytes);
	else
	{
		reader->next = arena_address(open->arena, open->run.memory.pointer);
		reader->end = reader->next + open->run.bytes;
	}
	run_reader_advance(reader, 0);
}

void
run_reader_end(RunReader *reader)
{
	arena_free(reader->arena, &reader->buffer);
	pfree(reader->fields);
}
