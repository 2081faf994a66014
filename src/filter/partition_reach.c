/*
 * partition_reach.c
 *	  Whether a partition can hold any of a relation's keys.
 *
 * Each key is tried against those clauses of the partition constraint that
 * concern only key columns.  That covers range, list, hash and default
 * partitions at any depth, and needs nothing but the partition itself.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "executor/executor.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/infallible.h"
#include "filter/partition_reach.h"

/* With more keys than this, trying them all could cost what it might save. */
#define KEYS_ALWAYS_TRIED 1024
#define KEYS_TRIED_PER_PAGE 8

/* The table that a node scans, if the node's output columns are its own. */
static Relation
scanned_partition(PlanState *node)
{
	Relation table;

	if (!IsA(node, SeqScanState) && !IsA(node, IndexScanState) &&
		!IsA(node, BitmapHeapScanState) && !IsA(node, IndexOnlyScanState))
		return NULL;
	table = ((ScanState *) node)->ss_currentRelation;
	return table->rd_rel->relispartition ? table : NULL;
}

static bool
snapshot_sees_definition(Snapshot snapshot, Oid table)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	TransactionId xid;

	if (!HeapTupleIsValid(tuple))
		return false;
	xid = HeapTupleHeaderGetXmin(tuple->t_data);
	ReleaseSysCache(tuple);
	return TransactionIdIsCurrentTransactionId(xid) ||
		   !XidInMVCCSnapshot(xid, snapshot);
}

/*
 * Bounds hold for the rows that were live when they were set, and an older
 * snapshot may see others.  A default partition's are set by its siblings.
 */
static bool
bounds_hold_for_snapshot(Snapshot snapshot, Oid partition)
{
	List *ancestors = get_partition_ancestors(partition);
	List *setters = NIL;
	ListCell *cell;

	foreach(cell, ancestors)
	{
		Oid parent = lfirst_oid(cell);

		if (get_default_partition_oid(parent) == partition)
			setters =
				list_concat(setters, find_inheritance_children(parent, NoLock));
		else
			setters = lappend_oid(setters, partition);
		partition = parent;
	}
	foreach(cell, setters)
		if (!snapshot_sees_definition(snapshot, lfirst_oid(cell)))
			return false;
	return true;
}

/* The attribute behind one of a scan's output columns, or zero. */
static AttrNumber
output_attribute(Plan *plan, int column)
{
	Var *var =
		(Var *) list_nth_node(TargetEntry, plan->targetlist, column)->expr;

	if (IsA(plan, IndexOnlyScan) && IsA(var, Var))
		var = (Var *) list_nth_node(TargetEntry,
									((IndexOnlyScan *) plan)->indextlist,
									var->varattno - 1)
				  ->expr;
	return IsA(var, Var) ? Max(var->varattno, 0) : 0;
}

/* A partition key's expression may fail on a value that is in no table. */
static bool
clause_is_safe(Node *clause)
{
	if (IsA(clause, FuncExpr) &&
		((FuncExpr *) clause)->funcid == F_SATISFIES_HASH_PARTITION)
		clause = (Node *) ((FuncExpr *) clause)->args;
	return expression_is_infallible(clause);
}

static List *
usable_clauses(Relation table, const AttrNumber *attributes, int nkeys)
{
	List *constraint = RelationGetPartitionQual(table);
	Bitmapset *known = NULL;
	List *usable = NIL;
	ListCell *cell;

	for (int k = 0; k < nkeys; k++)
		if (attributes[k] > 0)
			known = bms_add_member(
				known, attributes[k] - FirstLowInvalidHeapAttributeNumber);
	foreach(cell, constraint)
	{
		Bitmapset *used = NULL;

		pull_varattnos(lfirst(cell), 1, &used);
		if (bms_is_subset(used, known) && clause_is_safe(lfirst(cell)))
			usable = lappend(usable, lfirst(cell));
	}
	return usable;
}

static bool
any_key_passes(const RelationView *view, Relation table,
			   const AttrNumber *attributes, List *clauses)
{
	int nkeys = view->spec->keys->count;
	EState *estate = CreateExecutorState();
	ExprContext *context = GetPerTupleExprContext(estate);
	ExprState *check = ExecPrepareCheck(clauses, estate);
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(RelationGetDescr(table), &TTSOpsVirtual);
	Vector *keys = palloc(nkeys * sizeof(Vector));
	uint64 position = 0;
	bool passes = false;
	int count;

	context->ecxt_scantuple = ExecStoreAllNullTuple(slot);
	while (!passes && (count = relation_next_keys(view, &position, keys)) > 0)
	{
		for (int i = 0; i < count && !passes; i++)
		{
			for (int k = 0; k < nkeys; k++)
			{
				if (attributes[k] == 0)
					continue;
				slot->tts_values[attributes[k] - 1] = keys[k].values[i];
				slot->tts_isnull[attributes[k] - 1] = keys[k].isnull[i];
			}
			passes = ExecCheck(check, context);
			ResetExprContext(context);
		}
	}
	ExecDropSingleTupleTableSlot(slot);
	FreeExecutorState(estate);
	return passes;
}

/*
 * Returns false only if "node" scans a partition in which no row can have one
 * of the keys in the node's output "columns".
 */
bool
keys_reach_partition(const RelationView *view, PlanState *node,
					 const int *columns)
{
	Relation table = scanned_partition(node);
	int nkeys = view->spec->keys->count;
	MemoryContext scratch;
	MemoryContext caller;
	AttrNumber *attributes;
	List *clauses;
	bool reaches;

	if (table == NULL ||
		view->relation.nkeys >
			Max(KEYS_ALWAYS_TRIED,
				(int64) table->rd_rel->relpages * KEYS_TRIED_PER_PAGE))
		return true;

	scratch =
		AllocSetContextCreate(CurrentMemoryContext, "hashrel partition check",
							  ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	attributes = palloc0(nkeys * sizeof(AttrNumber));
	for (int k = 0; k < nkeys; k++)
		if (relation_can_list_key(view, k))
			attributes[k] = output_attribute(node->plan, columns[k]);
	clauses = usable_clauses(table, attributes, nkeys);
	reaches = clauses == NIL ||
			  any_key_passes(view, table, attributes, clauses) ||
			  !bounds_hold_for_snapshot(node->state->es_snapshot,
										RelationGetRelid(table));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return reaches;
}
