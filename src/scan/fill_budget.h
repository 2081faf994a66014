/*
 * fill_budget.h
 *	  How much time a scan may spend on filling the column cache.
 */
#ifndef HASHREL_SCAN_FILL_BUDGET_H
#define HASHREL_SCAN_FILL_BUDGET_H

#include "nodes/execnodes.h"

#include "cache/directory.h"

/* All times are rough nanoseconds. */
typedef struct FillBudget
{
	double statement_time; /* for this process, by the planner's estimate */
	double read_time;	   /* for a page from the heap */
	double rows_per_page;
	double earned; /* and not yet paid into the cache's fund */
	bool is_unlimited;
	bool is_exhausted;
} FillBudget;

extern FillBudget fill_budget_for_scan(const ScanState *node,
									   const Bitmapset *attributes,
									   bool is_parallel);
extern void fill_budget_earn(FillBudget *budget, int heap_pages,
							 int cached_pages);
extern bool fill_budget_spend(FillBudget *budget, CacheUser *user,
							  Relation table, const Bitmapset *attributes,
							  int npages);

#endif
