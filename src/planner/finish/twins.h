/*
 * twins.h
 *	  Finding joins that would build the same relation.
 */
#ifndef HASHREL_PLANNER_FINISH_TWINS_H
#define HASHREL_PLANNER_FINISH_TWINS_H

#include "planner/finish/edit.h"

extern void pair_twin_joins(PlanEdit *edit);

#endif
