/*
 * hidden_rows.c
 *	  Whether a row-level policy or a security barrier hides rows.
 *
 * EXPLAIN ANALYZE shows our nodes' counts and sizes to anyone who may run the
 * query.  So no filter, cache or table of ours may meet a hidden row, even if
 * nothing can fail.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/syscache.h"

#include "rules/hidden_rows.h"

/* Goes by the planner's relations, since a CTE is inlined only in those. */
static bool
has_barrier(PlannerInfo *root, RelOptInfo *rel)
{
	RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	PlannerInfo *subroot = rel->subroot;
	ListCell *cell;

	check_stack_depth();
	if (entry->securityQuals != NIL ||
		(entry->rtekind == RTE_SUBQUERY && entry->security_barrier))
		return true;
	if (entry->rtekind == RTE_SUBQUERY && entry->inh)
		foreach(cell, root->append_rel_list)
		{
			AppendRelInfo *child = lfirst(cell);

			if (child->parent_relid == rel->relid &&
				has_barrier(root, find_base_rel(root, child->child_relid)))
				return true;
		}
	for (int id = 1; subroot != NULL && id < subroot->simple_rel_array_size;
		 id++)
		if (subroot->simple_rel_array[id] != NULL &&
			has_barrier(subroot, subroot->simple_rel_array[id]))
			return true;
	return false;
}

/*
 * Does this input of a join hide rows?  The executor cannot see that for
 * itself: the SubqueryScan may be gone, and a partition has its parent's
 * policy.
 */
bool
rel_hides_rows(PlannerInfo *root, RelOptInfo *rel)
{
	if (!IS_SIMPLE_REL(rel))
		return false;
	if (IS_OTHER_REL(rel))
		rel = find_base_rel(root, bms_singleton_member(rel->top_parent_relids));
	return has_barrier(root, rel);
}

/*
 * The same for any relation of the query level.
 */
bool
level_hides_rows(PlannerInfo *root)
{
	for (int id = 1; id < root->simple_rel_array_size; id++)
	{
		RelOptInfo *rel = root->simple_rel_array[id];

		if (rel != NULL && rel->reloptkind == RELOPT_BASEREL &&
			rel_hides_rows(root, rel))
			return true;
	}
	return false;
}

/* The same for a finished statement, which was planned from "query". */
Hiding
statement_hiding(const PlannedStmt *statement, const Query *query)
{
	ListCell *cell;

	foreach(cell, statement->rtable)
		if (lfirst_node(RangeTblEntry, cell)->security_barrier)
			return HIDES_BY_BARRIER;

	/* Of the policies within an inlined function, only dependsOnRole shows. */
	return query->hasRowSecurity || statement->dependsOnRole ? HIDES_BY_POLICY
															 : HIDES_NOTHING;
}

/*
 * Might some of a scan's conditions be there to hide rows?  The plan no longer
 * says which.  A child table is under its parent's policy.
 */
bool
scan_hides_rows(const PlannedStmt *statement, Hiding hiding, const Scan *scan)
{
	Oid table = rt_fetch(scan->scanrelid, statement->rtable)->relid;

	if (hiding != HIDES_BY_POLICY)
		return hiding == HIDES_BY_BARRIER;
	return OidIsValid(table) &&
		   (has_superclass(table) ||
			check_enable_rls(table, InvalidOid, true) != RLS_NONE);
}

static bool
has_row_security(Oid table)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	bool has_it = !HeapTupleIsValid(tuple) ||
				  ((Form_pg_class) GETSTRUCT(tuple))->relrowsecurity;

	if (HeapTupleIsValid(tuple))
		ReleaseSysCache(tuple);
	return has_it;
}

/*
 * For the executor, which has no query: might rows of this table be hidden from
 * someone?
 */
bool
statement_may_hide_rows(const PlannedStmt *statement, Relation table)
{
	ListCell *cell;

	foreach(cell, statement->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->security_barrier ||
			(entry->rtekind == RTE_RELATION && entry->inh &&
			 has_row_security(entry->relid)))
			return true;
	}
	return table->rd_rel->relrowsecurity;
}
