/*
 * whole_table.h
 *	  Reading all of a table, of which core's scan reads a part for each call.
 */
#ifndef HASHREL_PLANNER_FINISH_WHOLE_TABLE_H
#define HASHREL_PLANNER_FINISH_WHOLE_TABLE_H

#include "plan/subquery_desc.h"
#include "planner/finish/edit.h"

extern List *index_conditions(const Plan *scan);
extern Node *refer_to_table(Node *node, void *scan);
extern Plan *make_table_scan(PlanEdit *edit, const Plan *scan,
							 List *conditions);
extern TableWork estimate_table_work(const PlanEdit *edit,
									 const Plan *table_scan, double row_work);

#endif
