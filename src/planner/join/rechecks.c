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

#include "planner/join/rechecks.h"

static bool
is_row_identity(const Node *node)
{
	return IsA(node, Var) && ((const Var *) node)->varno == ROWID_VAR;
}

static bool
returns_row_identity(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->reltarget->exprs)
		if (is_row_identity(lfirst(cell)))
			return true;
	return false;
}

/* Are the rows of all the target's leaves found by tableoid and ctid alone? */
static bool
identity_is_uniform(const PlannerInfo *root)
{
	ListCell *cell;

	foreach(cell, root->row_identity_vars)
	{
		const RowIdentityVarInfo *info = lfirst(cell);
		AttrNumber attribute = info->rowidvar->varattno;

		if ((attribute != SelfItemPointerAttributeNumber &&
			 attribute != TableOidAttributeNumber) ||
			!bms_equal(info->rowidrels, root->leaf_result_relids))
			return false;
	}
	return true;
}

/* "columns" are expressions or TargetEntries, and "target" is their table. */
static void
name_in_list(PlannerInfo *root, RelOptInfo *target, List *columns)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		Node *column = lfirst(cell);
		Var *var = (Var *) (IsA(column, TargetEntry)
								? (Node *) ((TargetEntry *) column)->expr
								: column);
		const RowIdentityVarInfo *info;
		Relids *needed;

		if (!is_row_identity((Node *) var))
			continue;
		info = list_nth(root->row_identity_vars, var->varattno - 1);
		var->varno = (int) target->relid;
		var->varattno = info->rowidvar->varattno;

		/* Relation 0 stands for the final target list. */
		needed = &target->attr_needed[var->varattno - target->min_attr];
		*needed = bms_add_member(*needed, 0);
	}
}

/*
 * Where the target has partitions or children, core stands a ROWID_VAR in for
 * whatever identifies each one's rows.  It must be gone from a finished plan,
 * but core does not remove it from a CustomScan's scan tuple.  So make it the
 * target's own system column, as it is for a table that is only locked.
 */
static void
name_row_identity(PlannerInfo *root)
{
	RelOptInfo *target = root->simple_rel_array[root->parse->resultRelation];

	/* GEQO calls us in a context that does not last. */
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(target));
	ListCell *cell;

	name_in_list(root, target, root->processed_tlist);
	for (int id = -1; (id = bms_next_member(root->all_result_relids, id)) >= 0;)
	{
		RelOptInfo *table = root->simple_rel_array[id];

		/* Of the descendants, only those with partitions have any. */
		if (table == NULL || !returns_row_identity(table))
			continue;
		name_in_list(root, table, table->reltarget->exprs);
		foreach(cell, root->join_rel_list)
		{
			RelOptInfo *join = lfirst(cell);

			if (bms_is_member(id, join->relids))
				name_in_list(root, table, join->reltarget->exprs);
		}
	}
	MemoryContextSwitchTo(caller);
}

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
 * Returns whether our node may do this join.  That is so at any level that has
 * no rechecks.  It may rewrite the columns that identify the target's rows.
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

	if (returns_row_identity(joinrel) && identity_is_uniform(root))
		name_row_identity(root);
	return !returns_row_identity(joinrel) && !returns_row_identity(outer) &&
		   !returns_row_identity(inner);
}
