/*
 * spill_filter.h
 *	  Keeping stream rows that cannot match from being written to disk.
 */
#ifndef HASHREL_SPILL_FILTER_H
#define HASHREL_SPILL_FILTER_H

#include "join/spec.h"
#include "store/stored_rows.h"

/* One participant's use of the Bloom filter. */
typedef struct SpillFilter
{
	const JoinSpec *spec;
	const uint64 *bloom; /* NULL if there is none */
	uint32 nwords;
	Vector *keys;
	int64 tested; /* rows, in the current trial */
	int64 passed;
	int64 to_skip; /* rows that pass untested before the next trial */
} SpillFilter;

extern Allocation spill_filter_build(const JoinSpec *spec, StoredRows build,
									 const RecordLayout *layout,
									 const Arena *arena);
extern void spill_filter_begin(SpillFilter *filter, const JoinSpec *spec,
							   Allocation bloom, const Arena *arena);
extern int spill_filter_select(SpillFilter *filter, int count, RowIndex *rows);
extern void spill_filter_end(SpillFilter *filter);

#endif
