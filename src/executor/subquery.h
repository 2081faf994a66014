/*
 * subquery.h
 *	  The nodes that speed up a plan which core runs many times.
 *
 * Core calls them for one outer row at a time, so they have no use for batches
 * and are not NodeTypes.
 */
#ifndef HASHREL_EXECUTOR_SUBQUERY_H
#define HASHREL_EXECUTOR_SUBQUERY_H

#include "nodes/execnodes.h"

struct ExplainState;

/* subquery_cache.c */
extern void subquery_cache_register(void);

/* hashed_rescan.c */
extern void hashed_rescan_register(void);

/* explain.c */
extern void explain_expressions(const char *label, List *expressions,
								const PlanState *node, List *ancestors,
								struct ExplainState *es);

#endif
