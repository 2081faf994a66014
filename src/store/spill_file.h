/*
 * spill_file.h
 *	  Chains of blocks of records, in temporary files.
 */
#ifndef HASHREL_SPILL_FILE_H
#define HASHREL_SPILL_FILE_H

#include "storage/buffile.h"
#include "storage/fileset.h"
#include "storage/spin.h"

/* A block with no records stands for the end of a chain. */
typedef struct BlockAddress
{
	int64 position;
	int64 bytes;
	int32 count;
	int32 file;
} BlockAddress;

typedef struct Chain
{
	BlockAddress newest;
	int64 nrows;
	int64 bytes;
} Chain;

typedef struct SpillFiles SpillFiles;

extern SpillFiles *spill_files_private(int64 *disk_bytes);
extern SpillFiles *spill_files_shared(FileSet *fileset, slock_t *chain_lock,
									  int nwriters, int64 *disk_bytes);
extern void spill_files_stop_writing(SpillFiles *files);
extern void spill_files_close(SpillFiles *files);

extern void chain_append(SpillFiles *files, Chain *chain, const char *records,
						 Size bytes, int count);
extern void chain_read(SpillFiles *files, BlockAddress *cursor, char *records);
extern void temp_file_seek(BufFile *file, int64 position);

#endif
