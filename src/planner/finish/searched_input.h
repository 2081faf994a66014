/*
 * searched_input.h
 *	  Describing the search of a HashedRescan that has a scan of its own.
 */
#ifndef HASHREL_PLANNER_FINISH_SEARCHED_INPUT_H
#define HASHREL_PLANNER_FINISH_SEARCHED_INPUT_H

#include "keys/inequality.h"
#include "plan/subquery_desc.h"
#include "planner/finish/edit.h"

/* A search, in terms of the columns of "input". */
typedef struct SearchedInput
{
	Plan *input;	  /* as yet without columns */
	double rows;	  /* a guess */
	List *conditions; /* that are tested on the rows found */
	List *alternatives;
	RangeDesc range;
	List *outputs; /* a target list */
} SearchedInput;

/* searched_input.c */
extern bool depends_on_outer_row(const PlanEdit *edit, void *expression);
extern List *find_probed_inequalities(const PlanEdit *edit, List *conditions);
extern RescanDesc describe_search(const PlanEdit *edit, SearchedInput search);

/* nearest.c */
extern RangeDesc describe_range(const PlanEdit *edit, Plan *scan,
								List *conditions, const List *ancestors);
extern void search_nearest(PlanEdit *edit, Plan **place, const List *ancestors);

#endif
