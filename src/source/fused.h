/*
 * fused.h
 *	  Standing in for a plan node whose rows are taken in batches.
 */
#ifndef HASHREL_FUSED_H
#define HASHREL_FUSED_H

#include "source/source.h"

#define FUSED_DRAINED 0x01	/* all rows will be fetched */
#define FUSED_IN_ORDER 0x02 /* conditions run in the plan's order */
#define FUSED_TAKES_FILTERS \
	0x04 /* runtime filters run here, not further down */
#define FUSED_CALLED_BY_CORE 0x08 /* ExecProcNode() does the book-keeping */

extern int *plain_columns(List *targetlist, int max_columns);
extern Source *fused_source_create(PlanState *node, Source *input,
								   const int *columns, int flags);

#endif
