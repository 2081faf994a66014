/*
 * scan.h
 *	  Making sources of core's plan nodes.
 *
 * These are called while the plan is being initialized, after the node itself.
 */
#ifndef HASHREL_SCAN_H
#define HASHREL_SCAN_H

#include "batch/source.h"
#include "cache/directory.h"
#include "scan/page_scan.h"

/* A parallel scan's part of the shared memory of the node that reads it. */
typedef struct SharedScan
{
	int plan_node_id;
	AccessChoice *choice; /* NULL while the node has none */
} SharedScan;

/* any_node.c */
extern Source *any_node_source_create(PlanState *node, bool in_step);

/* append.c.  "children" has a source for each of the node's subplans. */
extern Source *append_source_create(AppendState *node, Source **children);

/* cte.c */
extern bool cte_source_suits(const PlanState *node);
extern Source *cte_source_create(CteScanState *node);

/* heap.c */
extern bool heap_source_can_read(const ScanState *node);
extern Source *heap_source_create(ScanState *node, const SharedScan *shared,
								  PageCounts *page_counts);

/* indexed.c */
extern bool indexed_source_suits(const PlanState *node);
extern Source *indexed_source_create(ScanState *node);

/* projection.c */
extern Source *projection_source_create(PlanState *node, Source *input);

#endif
