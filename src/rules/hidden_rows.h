/*
 * hidden_rows.h
 *	  Whether a row-level policy or a security barrier hides rows.
 */
#ifndef HASHREL_HIDDEN_ROWS_H
#define HASHREL_HIDDEN_ROWS_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"
#include "utils/relcache.h"

typedef enum Hiding
{
	HIDES_NOTHING,
	HIDES_BY_POLICY, /* and so only in tables that have one */
	HIDES_BY_BARRIER
} Hiding;

extern bool rel_hides_rows(PlannerInfo *root, RelOptInfo *rel);
extern bool level_hides_rows(PlannerInfo *root);
extern Hiding statement_hiding(const PlannedStmt *statement,
							   const Query *query);
extern bool scan_hides_rows(const PlannedStmt *statement, Hiding hiding,
							const Scan *scan);
extern bool statement_may_hide_rows(const PlannedStmt *statement,
									Relation table);

#endif
