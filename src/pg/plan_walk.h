/*
 * plan_walk.h
 *	  Visiting all that a plan or an expression may run.
 */
#ifndef HASHREL_PLAN_WALK_H
#define HASHREL_PLAN_WALK_H

#include "pg/node_traits.h"

typedef struct PlanWalk PlanWalk;

/* The first member of a visitor's own state. */
struct PlanWalk
{
	List *subplans; /* of the whole statement */

	/* Either may be NULL, and returns true to end the walk. */
	bool (*visit_plan)(const Plan *plan, PlanWalk *walk);
	bool (*visit_step)(Node *step, PlanWalk *walk);

	const Plan *plan;	/* the node whose expressions are being visited */
	Bitmapset *visited; /* subplans, which may be referred to many times */
};

extern bool walk_plan(const Plan *plan, PlanWalk *walk);
extern bool find_our_node(const Plan *plan, PlanWalk *walk);
extern bool walk_expression(const void *expression, PlanWalk *walk);
extern List *statement_plans(const PlannedStmt *statement);
extern Bitmapset *exec_params_in(const void *expression);
extern bool walk_sure_operands(Node *node, bool (*walker)(Node *, void *),
							   void *context);

#endif
