/*
 * page_visits.h
 *	  A measure of work that, unlike time, is the same in every run.
 */
#ifndef HASHREL_PAGE_VISITS_H
#define HASHREL_PAGE_VISITS_H

#include "executor/instrument.h"

/* How often this process has so far pinned a page of a table or an index. */
static inline int64
count_pages_visited(void)
{
	return pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read +
		   pgBufferUsage.local_blks_hit + pgBufferUsage.local_blks_read;
}

#endif
