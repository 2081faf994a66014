/*
 * plan_walk.h
 *	  Questions about a finished plan tree.
 */
#ifndef HASHREL_PLAN_WALK_H
#define HASHREL_PLAN_WALK_H

#include "nodes/plannodes.h"

extern List *plan_children(const Plan *plan);
extern List *plan_expressions(const Plan *plan);
extern List *statement_plans(const PlannedStmt *statement);

#endif
