/*
 * nesting.h
 *	  What a statement is a part of, as pg_stat_statements sees it.
 */
#ifndef HASHREL_BASE_NESTING_H
#define HASHREL_BASE_NESTING_H

#include "nodes/plannodes.h"

typedef struct Nesting
{
	int level; /* zero for the client's statement */

	/*
	 * A command such as CREATE TABLE AS has an id other than that of its query.
	 * These are set at the level right below one.
	 */
	int64 command_id;
	Oid command_role;
	bool query_has_run; /* any further statement is not the command's query */
} Nesting;

/* Whoever changes it must restore it, also after an error. */
extern Nesting current_nesting;

extern void nesting_enter_command(const PlannedStmt *command, const char *text);

/* Call this before anything that may run further statements. */
static inline void
nesting_enter(void)
{
	current_nesting = (Nesting){current_nesting.level + 1};
}

#endif
