/*
 * access_choice.h
 *	  Choosing between a sequential scan and index lookups.
 */
#ifndef HASHREL_ACCESS_CHOICE_H
#define HASHREL_ACCESS_CHOICE_H

#include "access/relscan.h"

#include "scan/index_walk.h"
#include "scan/page_scan.h"

extern IndexWalk *choose_access(PageScan *pages, double cached_share,
								List *offers, LookupOffer **chosen);

#endif
