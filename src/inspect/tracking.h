/*
 * tracking.h
 *	  Timing each statement, with hashrel or without, for a trial.
 */
#ifndef HASHREL_INSPECT_TRACKING_H
#define HASHREL_INSPECT_TRACKING_H

#include "executor/execdesc.h"
#include "portability/instr_time.h"

/*
 * These are called by hooks.c around core's steps.  "began" is from
 * tracking_clock().
 */
extern double tracking_clock(void);
extern void tracking_note_plan(PlannedStmt *statement, double began);
extern void tracking_note_start(const QueryDesc *query, int flags,
								double began);
extern void tracking_resume(const QueryDesc *query);
extern void tracking_pause(const QueryDesc *query);
extern void tracking_end_executor(QueryDesc *query, void (*end)(QueryDesc *));

#endif
