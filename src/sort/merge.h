/*
 * merge.h
 *	  Merging sorted runs.
 */
#ifndef HASHREL_MERGE_H
#define HASHREL_MERGE_H

#include "sort/runs.h"

typedef struct Merge Merge;

extern int merge_max_runs(const List *runs, Size memory_limit);
extern Merge *merge_begin(const RecordOrder *order, const List *runs,
						  const Arena *arena, Size memory_limit);
extern Size merge_next(Merge *self, SortEntry **entries);
extern void merge_end(Merge *self);

#endif
