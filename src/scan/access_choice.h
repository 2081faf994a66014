/*
 * access_choice.h
 *	  Choosing between a sequential scan and index lookups.
 */
#ifndef HASHREL_ACCESS_CHOICE_H
#define HASHREL_ACCESS_CHOICE_H

#include "access/relscan.h"

#include "scan/index_walk.h"
#include "scan/page_scan.h"

extern IndexWalk *choose_access(const PageScan *pages, List *offers,
								LookupOffer **chosen);
extern int64 claim_shared_stretch(ScanState *node);

/* Do several processes take part in the scan? */
static inline bool
scan_is_shared(const ScanState *node)
{
	return node->ss_currentScanDesc != NULL &&
		   node->ss_currentScanDesc->rs_parallel != NULL;
}

#endif
