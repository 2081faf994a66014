/*
 * lookups.h
 *	  Fetching the rows that have a runtime filter's keys through an index.
 */
#ifndef HASHREL_LOOKUPS_H
#define HASHREL_LOOKUPS_H

#include "scan/access_choice.h"
#include "scan/page_scan.h"

typedef struct Lookups Lookups;

extern Lookups *lookups_begin(const PageScan *pages, const LookupOffer *offer,
							  IndexWalk *walk);
extern void lookups_fill(Lookups *self, HeapBatch *batch, int max_rows);
extern void lookups_end(Lookups *self);

#endif
