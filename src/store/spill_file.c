/*
 * spill_file.c
 *	  Chains of blocks of records, in temporary files.
 *
 * A participant writes the blocks of all buckets to one file.  Each block
 * begins with the address of the one added before it to the same chain, by
 * whichever participant.  So a bucket that waits its turn takes no file
 * descriptor and no buffer, and anyone can read it, as often as needed.
 */
#include "postgres.h"

#include <fcntl.h>

#include "access/parallel.h"
#include "miscadmin.h"

#include "compat.h"
#include "store/spill_file.h"

struct SpillFiles
{
	FileSet *fileset; /* NULL if no other process is involved */
	slock_t *chain_lock;
	int64 *disk_bytes;
	int64 written;
	int own; /* our index in "files" */
	int nwriters;
	BufFile *files[FLEXIBLE_ARRAY_MEMBER]; /* opened on first use */
};

SpillFiles *
spill_files_shared(FileSet *fileset, slock_t *chain_lock, int nwriters,
				   int64 *disk_bytes)
{
	SpillFiles *files =
		palloc0(offsetof(SpillFiles, files) + nwriters * sizeof(BufFile *));

	files->fileset = fileset;
	files->chain_lock = chain_lock;
	files->disk_bytes = disk_bytes;
	files->own = fileset != NULL ? ParallelWorkerNumber + 1 : 0;
	files->nwriters = nwriters;
	Assert(files->own < nwriters);
	return files;
}

SpillFiles *
spill_files_private(int64 *disk_bytes)
{
	return spill_files_shared(NULL, NULL, 1, disk_bytes);
}

static void
close_file(SpillFiles *files, int writer)
{
	if (files->files[writer] != NULL)
		BufFileClose(files->files[writer]);
	files->files[writer] = NULL;
}

/* Every writer must have done this before anyone reads a shared chain. */
void
spill_files_stop_writing(SpillFiles *files)
{
	if (files->fileset != NULL)
		close_file(files, files->own);
}

/* This deletes a private file.  Shared ones go with their file set. */
void
spill_files_close(SpillFiles *files)
{
	for (int writer = 0; writer < files->nwriters; writer++)
		close_file(files, writer);
	pfree(files);
}

static BufFile *
open_file(SpillFiles *files, int writer, bool create)
{
	char name[16];

	if (files->files[writer] != NULL)
		return files->files[writer];
	snprintf(name, sizeof(name), "%d", writer);
	if (files->fileset == NULL)
		files->files[writer] = BufFileCreateTemp(false);
	else if (create)
		files->files[writer] = BufFileCreateFileSet(files->fileset, name);
	else
		files->files[writer] =
			BufFileOpenFileSet(files->fileset, name, O_RDONLY, false);
	return files->files[writer];
}

void
chain_append(SpillFiles *files, Chain *chain, const char *records, Size bytes,
			 int count)
{
	BufFile *file = open_file(files, files->own, true);
	BlockAddress block = {files->written, (int64) bytes, count, files->own};
	BlockAddress previous;

	if (files->chain_lock != NULL)
		SpinLockAcquire(files->chain_lock);
	previous = chain->newest;
	chain->newest = block;
	chain->nrows += count;
	chain->bytes += block.bytes;
	if (files->chain_lock != NULL)
		SpinLockRelease(files->chain_lock);

	BufFileWrite(file, &previous, sizeof(previous));
	BufFileWrite(file, unconstify(char *, records), bytes);
	files->written += (int64) sizeof(previous) + block.bytes;
	*files->disk_bytes += (int64) sizeof(previous) + block.bytes;
}

void
temp_file_seek(BufFile *file, int64 position)
{
	if (BufFileSeek(file, 0, position, SEEK_SET) != 0)
		ereport(
			ERROR,
			(errcode_for_file_access(),
			 errmsg("could not seek in broadcast hash join temporary file")));
}

/* Read the block at *cursor, and move the cursor to the next. */
void
chain_read(SpillFiles *files, BlockAddress *cursor, char *records)
{
	BufFile *file = open_file(files, cursor->writer, false);
	Size bytes = cursor->bytes;

	CHECK_FOR_INTERRUPTS();
	temp_file_seek(file, cursor->position);
	BufFileReadExact(file, cursor, sizeof(*cursor));
	BufFileReadExact(file, records, bytes);
}
