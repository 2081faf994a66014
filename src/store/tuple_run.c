/*
 * tuple_run.c
 *	  Tuples on disk in the order of their hashes.
 *
 * A run is written once.  A directory in memory, indexed by the top bits of a
 * hash, says where to start reading, so that finding a hash takes one read.
 * Everything is allocated in the context that is current when a run is made.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "compat.h"
#include "store/exchange.h"
#include "store/tuple_run.h"

/* The directory has a slot for about this much of the file, memory allowing. */
#define BYTES_PER_SLOT 512

typedef struct RecordHeader
{
	int64 number;
	uint32 hash;
	uint32 length;
} RecordHeader;

struct TupleRun
{
	BufFile *file;
	int64 bytes;
	int64 *directory; /* the first record of each slot, or of a later one */
	uint32 nslots;
	uint32 slots_filled;

	int64 position; /* of the next record to read */
	HashedTuple current;
	Size buffer_bytes; /* allocated for current.tuple */
};

static uint32
slot_of(const TupleRun *run, uint32 hash)
{
	return (uint32) (((uint64) hash * run->nslots) >> 32);
}

static TupleRun *
begin_writing(int64 bytes, Size directory_limit)
{
	TupleRun *run = palloc0(sizeof(TupleRun));
	int64 most =
		(int64) (Min(directory_limit, MaxAllocSize / 2) / sizeof(int64));

	run->file = BufFileCreateTemp(false);
	run->nslots = (uint32) Min(bytes / BYTES_PER_SLOT, most) + 1;
	run->directory = palloc(run->nslots * sizeof(int64));
	run->buffer_bytes = SizeofMinimalTupleHeader;
	run->current.tuple = palloc(run->buffer_bytes);
	return run;
}

static void
fill_directory(TupleRun *run, uint32 nslots)
{
	Assert(nslots >= run->slots_filled);
	while (run->slots_filled < nslots)
		run->directory[run->slots_filled++] = run->bytes;
}

static void
write_record(TupleRun *run, const HashedTuple *record)
{
	RecordHeader header = {record->number, record->hash, record->tuple->t_len};

	CHECK_FOR_INTERRUPTS();
	fill_directory(run, slot_of(run, record->hash) + 1);
	BufFileWrite(run->file, &header, sizeof(header));
	BufFileWrite(run->file, record->tuple, header.length);
	run->bytes += (int64) sizeof(header) + header.length;
}

/* Returns false at the end of the run. */
static bool
read_record(TupleRun *run)
{
	RecordHeader header;

	if (run->position == run->bytes)
		return false;
	BufFileReadExact(run->file, &header, sizeof(header));
	if (header.length > run->buffer_bytes)
	{
		run->current.tuple = repalloc(run->current.tuple, header.length);
		run->buffer_bytes = header.length;
	}
	BufFileReadExact(run->file, run->current.tuple, header.length);
	run->current.number = header.number;
	run->current.hash = header.hash;
	run->position += (int64) sizeof(header) + header.length;
	return true;
}

/* Write a run of "tuples", which must be sorted by hash and then by number. */
TupleRun *
tuple_run_write(const HashedTuple *tuples, int count, Size directory_limit)
{
	int64 bytes = 0;
	TupleRun *run;

	for (int i = 0; i < count; i++)
		bytes += (int64) sizeof(RecordHeader) + tuples[i].tuple->t_len;
	run = begin_writing(bytes, directory_limit);
	for (int i = 0; i < count; i++)
		write_record(run, &tuples[i]);
	fill_directory(run, run->nslots);
	return run;
}

/*
 * Make one run of several, and free those.  They must not be empty, and must be
 * listed in the order of their tuples' numbers.
 */
TupleRun *
tuple_run_merge(List *runs, Size directory_limit)
{
	int64 bytes = 0;
	TupleRun *merged;
	ListCell *cell;

	foreach(cell, runs)
	{
		TupleRun *run = lfirst(cell);

		bytes += run->bytes;
		tuple_run_seek(run, 0);
		read_record(run);
	}
	merged = begin_writing(bytes, directory_limit);
	while (runs != NIL)
	{
		TupleRun *least = linitial(runs);

		foreach(cell, runs)
			if (((TupleRun *) lfirst(cell))->current.hash < least->current.hash)
				least = lfirst(cell);
		write_record(merged, &least->current);
		if (!read_record(least))
		{
			runs = list_delete_ptr(runs, least);
			tuple_run_free(least);
		}
	}
	fill_directory(merged, merged->nslots);
	return merged;
}

/* Prepare for tuple_run_next() with this hash. */
void
tuple_run_seek(TupleRun *run, uint32 hash)
{
	run->position = run->directory[slot_of(run, hash)];
	if (run->position < run->bytes)
		temp_file_seek(run->file, run->position);
}

/* The next tuple with this hash, valid until the next call; or NULL. */
const HashedTuple *
tuple_run_next(TupleRun *run, uint32 hash)
{
	while (read_record(run) && run->current.hash <= hash)
	{
		if (run->current.hash == hash)
			return &run->current;
		CHECK_FOR_INTERRUPTS();
	}
	return NULL;
}

/* The size of the run's file. */
int64
tuple_run_bytes(const TupleRun *run)
{
	return run->bytes;
}

/* Free the run, and delete its file. */
void
tuple_run_free(TupleRun *run)
{
	BufFileClose(run->file);
	pfree(run->directory);
	pfree(run->current.tuple);
	pfree(run);
}
