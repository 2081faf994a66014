/*
 * range_search.h
 *	  Finding the rows of a plan that satisfy some inequalities.
 */
#ifndef HASHREL_EXECUTOR_RANGE_SEARCH_H
#define HASHREL_EXECUTOR_RANGE_SEARCH_H

#include "executor/row_search.h"
#include "plan/subquery_desc.h"

typedef struct RangeSearch RangeSearch;

extern RangeSearch *range_search_create(PlanState *node, const RescanDesc *desc,
										ExprState *conditions,
										Size memory_limit);
extern bool range_search_start(RangeSearch *search);
extern bool range_search_begin(RangeSearch *search);
extern TupleTableSlot *range_search_next(RangeSearch *search);
extern void range_search_stop(RangeSearch *search);
extern void range_search_add_stats(const RangeSearch *search,
								   RowSearchStats *stats);

#endif
