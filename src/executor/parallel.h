/*
 * parallel.h
 *	  A node's part in setting up and ending a parallel query.
 */
#ifndef HASHREL_PARALLEL_H
#define HASHREL_PARALLEL_H

#include "executor/node.h"
#include "scan/scan.h"

extern Size parallel_estimate(CustomScanState *css, ParallelContext *context);
extern void parallel_initialize(CustomScanState *css, ParallelContext *context,
								void *coordinate);
extern void parallel_reinitialize(CustomScanState *css,
								  ParallelContext *context, void *coordinate);
extern void parallel_attach_worker(CustomScanState *css, shm_toc *toc,
								   void *coordinate);
extern void parallel_shutdown(CustomScanState *css);
extern SharedScan *parallel_share_scan(BatchNode *node, const Plan *scan);

#endif
