/*
 * stock_plan.h
 *	  What PostgreSQL alone would run in place of our joins.
 */
#ifndef HASHREL_STOCK_PLAN_H
#define HASHREL_STOCK_PLAN_H

#include "inspect/plan_joins.h"
#include "inspect/statement.h"

typedef struct StockPlan StockPlan;

extern StockPlan *plan_without_hashrel(const Query *query,
									   const Statement *source);
extern char *describe_replaced_join(StockPlan *stock, const PlanJoin *join,
									const PlanJoins *all);

#endif
