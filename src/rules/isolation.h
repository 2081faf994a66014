/*
 * isolation.h
 *	  Whether other transactions can tell how we read a table.
 */
#ifndef HASHREL_ISOLATION_H
#define HASHREL_ISOLATION_H

#include "access/xact.h"
#include "nodes/pathnodes.h"

/*
 * Does this transaction take predicate locks?  If so, a scan conflicts with
 * every write to its table, and a lookup with few.  We must then not scan where
 * core would look up.
 */
static inline bool
reads_take_predicate_locks(void)
{
	return IsolationIsSerializable() && !(XactReadOnly && XactDeferrable);
}

extern void isolation_note_plan(PlannerGlobal *statement);
extern void isolation_check_plans(void);

#endif
