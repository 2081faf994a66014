/*
 * not_in_list.h
 *	  The subquery of a NOT IN, as the build side of a join.
 */
#ifndef HASHREL_NOT_IN_LIST_H
#define HASHREL_NOT_IN_LIST_H

#include "nodes/pathnodes.h"

#include "planner/common/verdict.h"
#include "rules/effects.h"

typedef struct NotInList
{
	const SubPlan *subplan;
	List *equalities; /* of the operands and the subplan's output Params */
	Effects effects;  /* of reading the list and computing its keys */

	/* How to read the whole list, without regard to any outer row. */
	PlannerInfo *subroot;
	RelOptInfo *rows;
	Path *path;
	List *outputs;		/* if correlated, what the output Params stand for */
	List *correlations; /* its equalities with the outer row, if correlated */
} NotInList;

extern Outcome not_in_list_examine(NotInList *list, PlannerInfo *root,
								   const SubPlan *subplan, List *equalities);
extern RelOptInfo *not_in_list_add_rel(const NotInList *list, PlannerInfo *root,
									   const RelOptInfo *outer, List **keys);

#endif
