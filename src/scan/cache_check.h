/*
 * cache_check.h
 *	  Comparing cached pages with the heap.
 */
#ifndef HASHREL_SCAN_CACHE_CHECK_H
#define HASHREL_SCAN_CACHE_CHECK_H

#include "scan/page_scan.h"
#include "scan/range_reader.h"

extern void check_cached_pages(const RangeReader *reader, uint32 range,
							   int first, int end, PageScan *heap);

#endif
