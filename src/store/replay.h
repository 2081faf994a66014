/*
 * replay.h
 *	  Stored records as a source again.
 */
#ifndef HASHREL_REPLAY_H
#define HASHREL_REPLAY_H

#include "batch/source.h"
#include "store/row_store.h"
#include "store/spill_file.h"

/* Records in memory, on disk, or both.  The source reads them in this order. */
typedef struct StoredRows
{
	const Arena *arena;
	const ChunkList *lists;
	int nlists;
	SpillFiles *files;
	const Chain *chains;
	int nchains;
} StoredRows;

extern Source *replay_source_create(const RecordLayout *layout, Hazard hazard);
extern void replay_source_start(Source *source, StoredRows rows);
extern void replay_source_free(Source *source);

#endif
