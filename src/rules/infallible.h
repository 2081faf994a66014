/*
 * infallible.h
 *	  The rule for evaluating an expression earlier than core would.
 */
#ifndef HASHREL_INFALLIBLE_H
#define HASHREL_INFALLIBLE_H

#include "nodes/plannodes.h"

extern bool expression_is_infallible(const Node *node);
extern bool expression_is_leakproof(const Node *node);

extern bool limit_is_infallible(const Plan *plan);
extern bool step_is_infallible(const Node *node);
extern bool call_is_infallible(Oid function, Oid collation, const List *args);
extern char *constant_like_pattern(Oid function, Oid collation,
								   const Expr *pattern);
extern bool condition_can_fail_midway(Node *condition);

#endif
