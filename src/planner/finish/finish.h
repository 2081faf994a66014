/*
 * finish.h
 *	  All edits of a plan that core has finished.
 */
#ifndef HASHREL_FINISH_H
#define HASHREL_FINISH_H

#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

extern void finish_plan(PlannedStmt *statement, const Query *query);

#endif
