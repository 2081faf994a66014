/*
 * inequalities.h
 *	  Finding the inequalities by which one side of a join can be searched.
 */
#ifndef HASHREL_PLANNER_COMMON_INEQUALITIES_H
#define HASHREL_PLANNER_COMMON_INEQUALITIES_H

#include "keys/inequality.h"

/*
 * Set *side to the one side whose columns an expression uses, if there is one.
 */
typedef bool (*SideFinder)(Expr *expr, Side *side, void *context);

extern List *choose_inequalities(const List *conditions, SideFinder find_side,
								 void *context);
extern bool can_compute_in_batches(Expr *expr);

#endif
