/*
 * infallible.h
 *	  Which expressions can be evaluated for any row, at any time.
 */
#ifndef HASHREL_INFALLIBLE_H
#define HASHREL_INFALLIBLE_H

#include "access/stratnum.h"
#include "nodes/primnodes.h"

/* Extends the btree strategy numbers. */
#define NOT_EQUAL_STRATEGY (BTMaxStrategyNumber + 1)

extern StrategyNumber comparison_strategy(Oid opno);
extern char *constant_like_pattern(const OpExpr *expr);
extern bool step_is_infallible(const Node *node);
extern bool expression_is_infallible(const Node *node);
extern Expr *strip_relabel(const Expr *expr);

#endif
