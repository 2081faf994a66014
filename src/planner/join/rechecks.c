/*
 * rechecks.c
 *	  Joins at a query level that writes or locks rows.
 *
 * If another transaction has changed a row that is to be written or locked,
 * core runs a second copy of the plan, in which the scan of each table returns
 * just the one row that is concerned.  Our node needs nothing special for that,
 * as long as it calls those scans as core's joins do (executor/children.c).
 * This file finds the joins for which that is not enough.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_class.h"
#include "parser/parsetree.h"
#include "utils/memutils.h"

#include "pg/planner_state.h"
#include "planner/join/rechecks.h"

/*
 * A recheck reads the arms of a UNION ALL in full.  Core's join might get away
 * with one index lookup in each, where we would build or scan them every time.
 */
static bool
includes_union(PlannerInfo *root, const RelOptInfo *joinrel)
{
	for (int id = -1; (id = bms_next_member(joinrel->relids, id)) >= 0;)
	{
		const RangeTblEntry *entry = planner_rt_fetch(id, root);

		if (entry->rtekind == RTE_SUBQUERY && entry->inh)
			return true;
	}
	return false;
}

/*
 * Returns whether our node may do this join, as it always may at a query level
 * that has no rechecks.  May rewrite the columns that identify the target's
 * rows.
 */
bool
prepare_for_rechecks(PlannerInfo *root, RelOptInfo *joinrel,
					 const RelOptInfo *outer, const RelOptInfo *inner)
{
	CmdType command = root->parse->commandType;

	if (root->rowMarks == NIL && command != CMD_UPDATE &&
		command != CMD_DELETE && command != CMD_MERGE)
		return true;

	/* To push a join down, postgres_fdw needs a core path for its rechecks. */
	if (joinrel->fdwroutine != NULL || includes_union(root, joinrel))
		return false;

	/*
	 * Core does not mark a view's old row as nullable by a MERGE's outer join.
	 * Its own joins overlook that; a CustomScan's target list may not.
	 */
	if (command == CMD_MERGE &&
		planner_rt_fetch(root->parse->resultRelation, root)->relkind ==
			RELKIND_VIEW)
		return false;

	if (returns_row_identity(joinrel))
		name_row_identity(root);
	return !returns_row_identity(joinrel) && !returns_row_identity(outer) &&
		   !returns_row_identity(inner);
}
