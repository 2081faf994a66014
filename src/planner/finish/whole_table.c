/*
 * whole_table.c
 *	  Reading all of a table, of which core's scan reads a part for each call.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_index.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "base/settings.h"
#include "planner/finish/whole_table.h"

/* Work, in visits to a page of about half a microsecond. */
#define PAGE_WORK 2.0
#define ROW_WORK 0.1
#define SEARCH_WORK 1

static bool
index_is_partial(Oid index)
{
	HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	bool is_partial;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for index %u", index);
	is_partial = !heap_attisnull(tuple, Anum_pg_index_indpred, NULL);
	ReleaseSysCache(tuple);
	return is_partial;
}

/* Reading the table instead would call a function that core's plan does not. */
static bool
has_expression(const IndexOnlyScan *scan)
{
	ListCell *cell;

	foreach(cell, scan->indextlist)
		if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var))
			return true;
	return false;
}

/* What the scan's index tests, or NIL if the plan does not say all of it. */
List *
index_conditions(const Plan *scan)
{
	const IndexScan *plain = (const IndexScan *) scan;
	const IndexOnlyScan *only = (const IndexOnlyScan *) scan;

	if (IsA(scan, BitmapHeapScan))
		return ((const BitmapHeapScan *) scan)->bitmapqualorig;
	if (IsA(scan, IndexScan) && !index_is_partial(plain->indexid))
		return plain->indexqualorig;
	if (IsA(scan, IndexOnlyScan) && !index_is_partial(only->indexid) &&
		!has_expression(only))
		return only->recheckqual;
	return NIL;
}

/*
 * A mutator that makes an expression of a scan, or of its parent, refer to the
 * table.
 */
Node *
refer_to_table(Node *node, void *scan)
{
	const Var *var = (const Var *) node;
	List *columns;

	if (node == NULL || !IsA(node, Var) || !IS_SPECIAL_VARNO(var->varno))
		return expression_tree_mutator(node, refer_to_table, scan);
	columns = var->varno == OUTER_VAR
				  ? ((const Plan *) scan)->targetlist
				  : ((const IndexOnlyScan *) scan)->indextlist;
	return refer_to_table(
		(Node *) list_nth_node(TargetEntry, columns, var->varattno - 1)->expr,
		scan);
}

static Relation
open_table(const PlanEdit *edit, const Plan *scan)
{
	return table_open(
		rt_fetch(((const Scan *) scan)->scanrelid, edit->statement->rtable)
			->relid,
		NoLock);
}

/*
 * A sequential scan of the same table, as yet without columns.  Its rows are
 * the table's.
 */
Plan *
make_table_scan(PlanEdit *edit, const Plan *scan, List *conditions)
{
	Scan *whole = &makeNode(SeqScan)->scan;
	Relation table = open_table(edit, scan);
	BlockNumber pages;
	double visible;

	estimate_rel_size(table, NULL, &pages, &whole->plan.plan_rows, &visible);
	table_close(table, NoLock);
	whole->scanrelid = ((const Scan *) scan)->scanrelid;
	whole->plan.plan_node_id = edit_new_node_id(edit);
	whole->plan.qual = conditions;
	return &whole->plan;
}

/* The pages of TOAST that the scan may have to read. */
static double
toast_pages(const Plan *scan, Relation table)
{
	List *read =
		pull_var_clause((Node *) list_make2(scan->targetlist, scan->qual), 0);
	ListCell *cell;

	if (!OidIsValid(table->rd_rel->reltoastrelid))
		return 0;
	foreach(cell, read)
	{
		if (get_typlen(lfirst_node(Var, cell)->vartype) == -1)
		{
			Relation toast =
				table_open(table->rd_rel->reltoastrelid, AccessShareLock);
			BlockNumber pages = RelationGetNumberOfBlocks(toast);

			table_close(toast, AccessShareLock);
			return pages;
		}
	}
	return 0;
}

/* "row_work" is what is done for each row, besides reading it. */
TableWork
estimate_table_work(const PlanEdit *edit, const Plan *table_scan,
					double row_work)
{
	Relation table = open_table(edit, table_scan);
	double pages = RelationGetNumberOfBlocks(table);
	double work = (pages + toast_pages(table_scan, table)) * PAGE_WORK +
				  table_scan->plan_rows * (ROW_WORK + row_work);

	table_close(table, NoLock);
	return (TableWork){hashrel_force ? 1 : (int) Min(1 + work, PG_INT32_MAX),
					   (int) Min(1 + pages, PG_INT32_MAX),
					   hashrel_force ? 0 : SEARCH_WORK};
}
