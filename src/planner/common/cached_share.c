/*
 * cached_share.c
 *	  How much of a table the column cache would give to a scan.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/snapmgr.h"

#include "base/settings.h"
#include "planner/common/cached_share.h"
#include "planner/common/query_level.h"
#include "scan/cached_scan.h"

typedef struct KnownShare
{
	const RelOptInfo *rel;
	double share;
} KnownShare;

static double
ask_cache(PlannerInfo *root, const RelOptInfo *rel)
{
	Relation table =
		table_open(planner_rt_fetch(rel->relid, root)->relid, NoLock);
	Bitmapset *used = NULL;
	Bitmapset *columns = NULL;
	double share;

	pull_varattnos((Node *) list_make2(
					   rel->reltarget->exprs,
					   extract_actual_clauses(rel->baserestrictinfo, false)),
				   rel->relid, &used);
	for (int m = -FirstLowInvalidHeapAttributeNumber;
		 (m = bms_next_member(used, m)) >= 0;)
		columns =
			bms_add_member(columns, m + FirstLowInvalidHeapAttributeNumber - 1);
	share = bms_num_members(columns) == bms_num_members(used)
				? cached_scan_share(table, GetActiveSnapshot(), columns)
				: 0;
	table_close(table, NoLock);
	return share;
}

/* "rel" is a plain table.  The cache is asked once in each planning. */
double
cached_share_of_rel(PlannerInfo *root, const RelOptInfo *rel)
{
	MemoryContext caller;
	KnownShare *known;
	ListCell *cell;

	if (hashrel_cache_size == 0 || !ActiveSnapshotSet())
		return 0;
	foreach(cell, statement_facts.cached_shares)
		if ((known = lfirst(cell))->rel == rel)
			return known->share;

	/* The genetic optimizer frees the current context after each try. */
	caller = MemoryContextSwitchTo(root->planner_cxt);
	known = palloc(sizeof(KnownShare));
	*known = (KnownShare){rel, ask_cache(root, rel)};
	statement_facts.cached_shares =
		lappend(statement_facts.cached_shares, known);
	MemoryContextSwitchTo(caller);
	return known->share;
}
