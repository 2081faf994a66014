/*
 * demand.h
 *	  Whether all rows will be fetched, of a query level or of a plan node.
 */
#ifndef HASHREL_DEMAND_H
#define HASHREL_DEMAND_H

#include "executor/execdesc.h"
#include "nodes/pathnodes.h"

#include "rules/effects.h"

/*
 * How many rows the consumer is sure to fetch.  Between two resets it may go
 * from the first value to the second, but not back.
 */
typedef enum Demand
{
	DEMAND_NEXT_ROW, /* it may stop after any row, as under a LIMIT */
	DEMAND_ALL_ROWS
} Demand;

/* Must work with these effects be done for a row only when it is wanted? */
static inline bool
needs_single_rows(Effects effects, Demand demand)
{
	return effects == EFFECTS_VOLATILE ||
		   (effects == EFFECTS_MAY_FAIL && demand == DEMAND_NEXT_ROW);
}

/* One call of ExecutorRun(). */
typedef struct ExecutorCall
{
	uint64 number;				 /* different for each call */
	const EState *wholly_wanted; /* the query, if its caller wants every row */
	/* Whose is a statement that is planned now? */
	bool runs_functions;
	bool plans_cursor;
} ExecutorCall;

/* The innermost call. */
extern ExecutorCall current_call;

/* demand.c */
extern void demand_begin_call(const QueryDesc *query, ScanDirection direction,
							  uint64 count);
extern Demand demand_on_node(const EState *estate, int plan_node_id);
extern bool parent_holds_all_rows(const PlanState *node);

/* level_demand.c */
extern bool passes_rows_on(const Query *query);
extern bool may_be_read_in_part(const PlannerInfo *root);
extern bool makes_all_groups_first(const PlannerInfo *root);
extern bool may_stop_early(const PlannerInfo *root);
extern bool level_needs_order(const PlannerInfo *root);
extern bool is_sorted_later(const PlannerInfo *root, const Path *join);
extern bool sorted_reader_may_stop_early(const PlannerInfo *root);
extern bool sorted_rows_may_be_read_in_part(const PlannerInfo *root);

#endif
