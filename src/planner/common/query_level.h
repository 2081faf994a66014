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

/* What holds for all joins of a query level; query_level.c has each test. */
typedef struct JoinLevel
{
	bool is_guarded;
	bool sets_variables;
	bool stops_early;
	bool is_tiny;
	bool is_correlated;
	bool scans_add_conflicts;
	bool knows_inputs; /* inputs_may_be_volatile() has set the next field */
	bool has_volatile_inputs;
} JoinLevel;

/* What has been worked out about the statement that is being planned. */
typedef struct StatementFacts
{
	bool knows_state;
	bool lists_inputs; /* see make_cover_plan() */
	int njoins;		   /* of ours, that have been made plans */
	StateUse state;
	const PlannerInfo *joining; /* whose "level" it is */
	JoinLevel level;
} StatementFacts;

extern StatementFacts statement_facts;

extern StateUse statement_state_use(const PlannerInfo *root);
extern bool level_is_tiny(const PlannerInfo *root);
extern bool inputs_may_be_volatile(const PlannerInfo *root);
extern JoinLevel join_level(const PlannerInfo *root);
extern bool is_correlated(const PlannerInfo *root);
extern bool gather_may_fail(const PlannerInfo *root);
extern bool initplans_may_fail(const PlannerInfo *root);
extern bool row_order_matters(const PlannerInfo *root);
extern bool may_add_workers(const PlannerInfo *root);
extern bool cost_orders_conditions(const PlannerInfo *root);
extern bool is_plain_table(const RangeTblEntry *entry);
extern bool subplan_is_cheap(const SubPlan *subplan);

#endif
