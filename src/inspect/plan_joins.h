/*
 * plan_joins.h
 *	  Finding the joins of a finished plan.
 */
#ifndef HASHREL_PLAN_JOINS_H
#define HASHREL_PLAN_JOINS_H

#include "nodes/plannodes.h"

/* How the nodes above use a node. */
typedef struct Position
{
	bool partial;			/* each participant runs a share of it */
	bool merged;			/* a merge join or the like relies on its order */
	Bitmapset *loop_params; /* set by the nested loops around it */
} Position;

/* A join node, or a subplan that a node runs for its rows. */
typedef struct PlanJoin
{
	const Plan *plan;
	Position position;
	Bitmapset *scans;		/* beneath it, by range table index */
	Bitmapset *outer_scans; /* the scans in core's outer child */
	const SubPlan *subplan;
	bool is_not_in;
	bool is_cached; /* by a SubqueryCache */
	bool is_hashed; /* the subplan, or a nested loop's inner side */
} PlanJoin;

typedef struct PlanJoins
{
	const PlannedStmt *statement;
	List *joins; /* of PlanJoin, each before those beneath it */
	Bitmapset *scans;
} PlanJoins;

extern PlanJoins find_joins(const PlannedStmt *statement);
extern Bitmapset *scans_beneath(const Plan *plan, const PlannedStmt *statement);

#endif
