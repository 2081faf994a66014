/*
 * demand.h
 *	  Whether all of a node's rows will be asked for.
 */
#ifndef HASHREL_DEMAND_H
#define HASHREL_DEMAND_H

#include "executor/execdesc.h"

#include "batch/source.h"

/* One call of ExecutorRun(). */
typedef struct ExecutorCall
{
	uint64 number;				 /* different for each call */
	const EState *wholly_wanted; /* the query, if its caller wants every row */
} ExecutorCall;

/* The innermost call. */
extern ExecutorCall current_call;

extern void demand_begin_call(const QueryDesc *query, ScanDirection direction,
							  uint64 count);
extern Demand demand_on_node(const EState *estate, int plan_node_id);
extern bool parent_holds_all_rows(const PlanState *node);

#endif
