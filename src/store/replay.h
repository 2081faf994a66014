/*
 * replay.h
 *	  Stored records as a source again.
 */
#ifndef HASHREL_REPLAY_H
#define HASHREL_REPLAY_H

#include "batch/source.h"
#include "store/stored_rows.h"

extern Source *replay_source_create(const RecordLayout *layout,
									Effects effects);
extern void replay_source_start(Source *source, StoredRows rows);
extern void replay_source_free(Source *source);

#endif
