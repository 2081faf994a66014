/*
 * query_level.h
 *	  What the surroundings of the query level that is being planned allow.
 */
#ifndef HASHREL_QUERY_LEVEL_H
#define HASHREL_QUERY_LEVEL_H

#include "nodes/pathnodes.h"

#include "rules/demand.h"
#include "rules/state.h"

/*
 * The most subqueries that we consider in a statement.  Each may have to look
 * at all that lies beneath it, which takes quadratic time.
 */
#define MAX_SUBQUERIES 100

/* What statement_state_use() has found, or NULL until it is asked. */
extern const StateUse *known_state_use;

extern StateUse statement_state_use(const PlannerInfo *root);
extern bool rows_set_variables(const PlannerInfo *root);
extern bool is_correlated(const PlannerInfo *root);
extern bool gather_may_fail(const PlannerInfo *root);
extern bool initplans_may_fail(const PlannerInfo *root);
extern bool row_order_matters(const PlannerInfo *root);
extern bool may_add_workers(const PlannerInfo *root);
extern bool cost_orders_conditions(const PlannerInfo *root);
extern bool scans_add_conflicts(const PlannerInfo *root);
extern bool is_plain_table(const RangeTblEntry *entry);
extern bool subplan_is_cheap(const SubPlan *subplan);

#endif
