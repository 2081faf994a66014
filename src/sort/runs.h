/*
 * runs.h
 *	  Sequences of sorted records, in memory or on disk.
 */
#ifndef HASHREL_RUNS_H
#define HASHREL_RUNS_H

#include "storage/buffile.h"

#include "sort/order.h"
#include "store/arena.h"

/* It has no addresses, so that it can be handed to another process. */
typedef struct SortedRun
{
	Allocation memory; /* if it has none, it is in a file */
	int64 position;
	int64 bytes;
	int64 nrows;
} SortedRun;

/* A temporary file of runs, which lie back to back. */
typedef struct RunFile
{
	BufFile *file;
	int64 bytes;
	int nusers; /* it is closed with the last of its runs */
} RunFile;

/* A run as this process finds it. */
typedef struct OpenRun
{
	SortedRun run;
	const Arena *arena; /* that has its memory */
	bool is_borrowed;	/* from another process, so the memory is not ours */
	RunFile *file;
} OpenRun;

/* The records of a run that are at hand. */
typedef struct RunReader
{
	const OpenRun *open;
	const RecordLayout *layout;
	const Arena *arena;
	const char **fields;
	int count;
	int max_count;
	int64 rows_left; /* beyond those */

	/*
	 * The bytes after the last of those records, as far as they are in memory.
	 */
	const char *next;
	const char *end;
	Allocation buffer;
	int64 bytes_read;
} RunReader;

extern RunFile *run_file_wrap(BufFile *file);
extern void run_file_release(RunFile *file);
extern OpenRun *run_in_memory(const RecordLayout *layout,
							  const SortEntry *entries, Size count, Size bytes,
							  const Arena *arena);
extern OpenRun *run_begin(RunFile *file);
extern void run_append(OpenRun *open, const RecordLayout *layout,
					   const SortEntry *entries, Size count, int64 *disk_bytes);
extern void run_move_to_file(OpenRun *open, RunFile *file, int64 *disk_bytes);
extern void run_free(OpenRun *open);

extern void run_reader_begin(RunReader *reader, const OpenRun *open,
							 const RecordLayout *layout, const Arena *arena,
							 int max_count, Size buffer_bytes);
extern void run_reader_advance(RunReader *reader, int ntaken);
extern void run_reader_end(RunReader *reader);

#endif
