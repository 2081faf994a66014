/*
 * spill_file.c
 *	  Chains of blocks of records, in temporary files.
 *
 * A participant writes the blocks of all buckets to one file.  Each block
 * begins with the address of the one added before it to the same chain, by
 * whichever participant.  So a bucket that waits its turn takes no file
 * descriptor and no buffer, and anyone can read it, as often as needed.
 *
 * A shared file can be read by others only once its writer has closed it.  If
 * that participant has more to write later, it begins another.
 */
#include "postgres.h"

#include <fcntl.h>

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "compat.h"
#include "store/spill_file.h"

#define FILES_PER_WRITER 3

struct SpillFiles
{
	FileSet *fileset; /* NULL if no other process is involved */
	slock_t *chain_lock;
	int64 *disk_bytes;
	int nfiles;
	int own;	   /* the index in "files" of the one that we write to */
	int64 written; /* to that */
	bool was_read; /* has reading moved its position from the end? */
	BufFile *files[FLEXIBLE_ARRAY_MEMBER]; /* opened on first use */
};

/*
 * Open the files that the leader and "nwriters" - 1 workers have in common.
 * "chain_lock" guards their chains.  What we write is added to *disk_bytes.
 */
SpillFiles *
spill_files_shared(FileSet *fileset, slock_t *chain_lock, int nwriters,
				   int64 *disk_bytes)
{
	int nfiles = nwriters * FILES_PER_WRITER;
	SpillFiles *files =
		palloc0(offsetof(SpillFiles, files) + nfiles * sizeof(BufFile *));

	files->fileset = fileset;
	files->chain_lock = chain_lock;
	files->disk_bytes = disk_bytes;
	files->own =
		fileset != NULL ? (ParallelWorkerNumber + 1) * FILES_PER_WRITER : 0;
	files->nfiles = nfiles;
	Assert(files->own < nfiles);
	return files;
}

SpillFiles *
spill_files_private(int64 *disk_bytes)
{
	return spill_files_shared(NULL, NULL, 1, disk_bytes);
}

static void
close_file(SpillFiles *files, int file)
{
	if (files->files[file] != NULL)
		BufFileClose(files->files[file]);
	files->files[file] = NULL;
}

/*
 * Let others read what we have written so far.  A participant may write again
 * afterwards, but no more than FILES_PER_WRITER times in all.
 */
void
spill_files_stop_writing(SpillFiles *files)
{
	if (files->fileset == NULL || files->written == 0)
		return;
	close_file(files, files->own++);
	files->written = 0;
}

/* This deletes a private file.  Shared ones go with their file set. */
void
spill_files_close(SpillFiles *files)
{
	for (int file = 0; file < files->nfiles; file++)
		close_file(files, file);
	pfree(files);
}

static BufFile *
open_file(SpillFiles *files, int file, bool create)
{
	char name[16];
	MemoryContext caller;

	if (files->files[file] != NULL)
		return files->files[file];

	/* The first reader's memory may not last as long as the file. */
	caller = MemoryContextSwitchTo(GetMemoryChunkContext(files));
	snprintf(name, sizeof(name), "%d", file);
	if (files->fileset == NULL)
		files->files[file] = BufFileCreateTemp(false);
	else if (create)
		files->files[file] = BufFileCreateFileSet(files->fileset, name);
	else
		files->files[file] =
			BufFileOpenFileSet(files->fileset, name, O_RDONLY, false);
	MemoryContextSwitchTo(caller);
	return files->files[file];
}

/* Write "count" records as a block, which becomes the chain's first. */
void
chain_append(SpillFiles *files, Chain *chain, const char *records, Size bytes,
			 int count)
{
	BufFile *file = open_file(files, files->own, true);
	BlockAddress block = {files->written, (int64) bytes, count, files->own};
	BlockAddress previous;

	Assert(count > 0 && files->own < files->nfiles);
	if (files->chain_lock != NULL)
		SpinLockAcquire(files->chain_lock);
	previous = chain->newest;
	chain->newest = block;
	chain->nrows += count;
	chain->bytes += block.bytes;
	if (files->chain_lock != NULL)
		SpinLockRelease(files->chain_lock);

	if (files->was_read)
		temp_file_seek(file, files->written);
	files->was_read = false;
	BufFileWrite(file, &previous, sizeof(previous));
	BufFileWrite(file, unconstify(char *, records), bytes);
	files->written += (int64) sizeof(previous) + block.bytes;
	*files->disk_bytes += (int64) sizeof(previous) + block.bytes;
}

void
temp_file_seek(BufFile *file, int64 position)
{
	if (BufFileSeek(file, 0, position, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not seek in hashrel temporary file")));
}

/* Read the block at *cursor, and move the cursor to the next. */
void
chain_read(SpillFiles *files, BlockAddress *cursor, char *records)
{
	BufFile *file = open_file(files, cursor->file, false);
	Size bytes = cursor->bytes;

	Assert(cursor->count > 0 && cursor->file < files->nfiles);
	CHECK_FOR_INTERRUPTS();
	files->was_read |= cursor->file == files->own;
	temp_file_seek(file, cursor->position);
	BufFileReadExact(file, cursor, sizeof(*cursor));
	BufFileReadExact(file, records, bytes);
}
