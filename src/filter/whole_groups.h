/*
 * whole_groups.h
 *	  Applying runtime filters so that a group is kept or dropped as a whole.
 */
#ifndef HASHREL_WHOLE_GROUPS_H
#define HASHREL_WHOLE_GROUPS_H

#include "filter/runtime_filter.h"

typedef struct GroupFilter GroupFilter;

extern bool filter_drops_whole_groups(const RuntimeFilter *filter,
									  const int *columns, const KeySpec *keys,
									  int nkeys);
extern GroupFilter *group_filter_create(const RuntimeFilter *filter,
										const int *columns);
extern int group_filter_run(const GroupFilter *self, Source *source,
							RowIndex *rows, int count);

#endif
