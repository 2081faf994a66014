/*
 * stand_in.h
 *	  Standing in for a plan node whose rows are taken in batches.
 */
#ifndef HASHREL_STAND_IN_H
#define HASHREL_STAND_IN_H

#include "batch/source.h"

#define FUSED_DRAINED 0x01		  /* all rows will be fetched */
#define FUSED_TAKES_FILTERS 0x02  /* runtime filters run here, not below */
#define FUSED_CALLED_BY_CORE 0x04 /* ExecProcNode() does the book-keeping */

extern int *plain_columns(List *targetlist, int max_columns);
extern Source *fused_source_create(PlanState *node, Source *input, List *quals,
								   const int *columns, int flags);

#endif
