/*
 * partition_reach.c
 *	  Finding the partitions that cannot hold any of a relation's keys.
 *
 * An Append's children are leaves of one or more trees of partitioned tables.
 * We find each leaf's ancestors, and let bound_search.c route the keys through
 * the bounds of each ancestor once.  A leaf is unreachable if no key goes its
 * way at some level.
 *
 * All this may be in vain, so it gets only a share of what reading the
 * children is expected to cost.  Nothing is kept from one call to the next,
 * since a cursor's transaction may change the partitions between fetches.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "filter/bound_search.h"
#include "filter/partition_reach.h"

/* What we may spend, as a fraction of what skipping everything would save. */
#define SPENT_FRACTION 0.25

/* Beginning a scan, which its plan's cost leaves out, and opening a parent. */
#define SCAN_START_COST (1200 * cpu_operator_cost)
#define OPEN_PARENT_COST (2000 * cpu_operator_cost)

/* A table's place among its parent's partitions. */
typedef struct Place
{
	struct Parent *parent; /* NULL if there is none that we can use */
	int index;
} Place;

typedef struct Parent
{
	Relation table;
	PartitionDesc partitions;
	const char **key_names; /* the column for each key, or NULL */
	Place place;
	int last_found; /* in "partitions" */
	Cost saving;	/* if all of the Append's children below were skipped */
	bool *reached;	/* by partition; NULL until it is needed */
} Parent;

typedef struct Reach
{
	const RelationView *view;
	Snapshot snapshot;
	List *parents; /* the newest first */
} Reach;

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

/*
 * The name of the table's column behind one of a scan's output columns, or
 * NULL.  Unlike its number, it is the same in the table's ancestors.
 */
static const char *
output_column_name(Plan *plan, Relation table, int column)
{
	Var *var =
		(Var *) list_nth_node(TargetEntry, plan->targetlist, column)->expr;

	if (IsA(plan, IndexOnlyScan) && IsA(var, Var))
		var = (Var *) list_nth_node(TargetEntry,
									((IndexOnlyScan *) plan)->indextlist,
									var->varattno - 1)
				  ->expr;
	if (!IsA(var, Var) || var->varattno <= 0)
		return NULL;
	return NameStr(
		TupleDescAttr(RelationGetDescr(table), var->varattno - 1)->attname);
}

/* A UNION ALL may read one table twice, with other columns as the keys. */
static bool
same_names(const Reach *reach, const char **a, const char **b)
{
	for (int k = 0; k < reach->view->spec->keys->count; k++)
		if (a[k] == NULL || b[k] == NULL ? a[k] != b[k]
										 : strcmp(a[k], b[k]) != 0)
			return false;
	return true;
}

/* Children mostly come in the order of their bounds, so start at the last. */
static bool
find_among_partitions(Parent *parent, Oid table)
{
	for (int tried = 0; tried < parent->partitions->nparts; tried++)
	{
		if (parent->partitions->oids[parent->last_found] == table)
			return true;
		if (++parent->last_found == parent->partitions->nparts)
			parent->last_found = 0;
	}
	return false;
}

static Place
find_place(Reach *reach, Relation table, const char **key_names)
{
	Oid oid = RelationGetRelid(table);
	Oid parent_oid;
	Parent *parent;
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (!table->rd_rel->relispartition)
		return (Place){0};
	foreach(cell, reach->parents)
	{
		parent = lfirst(cell);
		if (same_names(reach, parent->key_names, key_names) &&
			find_among_partitions(parent, oid))
			return (Place){parent, parent->last_found};
	}

	/* A query that names a partition has not locked its parent. */
	parent_oid = get_partition_parent(oid, true);
	if (!ConditionalLockRelationOid(parent_oid, AccessShareLock))
		return (Place){0};
	parent = palloc0(sizeof(Parent));
	parent->table = table_open(parent_oid, NoLock);
	parent->partitions = RelationGetPartitionDesc(parent->table, false);
	parent->key_names = key_names;
	parent->place = find_place(reach, parent->table, key_names);
	reach->parents = lcons(parent, reach->parents);
	if (!find_among_partitions(parent, oid))
		return (Place){0};
	return (Place){parent, parent->last_found};
}

static Place
place_of_child(Reach *reach, PlanState *child, const int *columns)
{
	int nkeys = reach->view->spec->keys->count;
	Relation table = scanned_partition(child);
	const char **key_names;

	if (table == NULL)
		return (Place){0};
	key_names = palloc0(nkeys * sizeof(char *));
	for (int k = 0; k < nkeys; k++)
	{
		const char *name = output_column_name(child->plan, table, columns[k]);

		/* Opening a parent may rebuild the table's descriptor. */
		if (name != NULL && relation_can_list_key(reach->view, k))
			key_names[k] = pstrdup(name);
	}
	return find_place(reach, table, key_names);
}

/*
 * Bounds are checked against the rows that are live when they are set, and a
 * snapshot from before then may see others.  That goes for bounds set by our
 * own transaction too, whose snapshot may be older than the command.
 */
static bool
bounds_predate_snapshot(Oid partition, Snapshot snapshot)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(partition));
	TransactionId xid;

	if (!HeapTupleIsValid(tuple))
		return false;
	xid = HeapTupleHeaderGetXmin(tuple->t_data);
	ReleaseSysCache(tuple);
	return !TransactionIdIsCurrentTransactionId(xid) &&
		   !XidInMVCCSnapshot(xid, snapshot);
}

/* A default partition's bounds are set by all of its siblings. */
static bool
bounds_hold(const Reach *reach, Place place)
{
	PartitionDesc partitions = place.parent->partitions;

	if (place.index != partitions->boundinfo->default_index)
		return bounds_predate_snapshot(partitions->oids[place.index],
									   reach->snapshot);
	for (int i = 0; i < partitions->nparts; i++)
		if (!bounds_predate_snapshot(partitions->oids[i], reach->snapshot))
			return false;
	return true;
}

/* Does the leaf or table at this place have bounds that exclude every key? */
static bool
is_excluded(const Reach *reach, Place place)
{
	Parent *parent = place.parent;

	if (parent->reached == NULL)
		parent->reached =
			search_bounds(reach->view, parent->table, parent->partitions,
						  parent->key_names, parent->saving * SPENT_FRACTION);
	return !parent->reached[place.index];
}

/*
 * An ancestor's bounds apply to a leaf's rows only from when the leaf, and any
 * table between the two, was attached.
 */
static bool
is_unreachable(const Reach *reach, Place leaf)
{
	for (Place place = leaf; place.parent != NULL; place = place.parent->place)
	{
		PartitionDesc partitions = place.parent->partitions;

		if (!bounds_predate_snapshot(partitions->oids[place.index],
									 reach->snapshot))
			return false;
		if (is_excluded(reach, place) && bounds_hold(reach, place))
			return true;
	}
	return false;
}

static Cost
saving_of_child(const AppendState *append, int child)
{
	return append->appendplans[child]->plan->total_cost + SCAN_START_COST;
}

/*
 * The numbers of those children of an Append in which no row can have one of
 * the keys in its output "columns".  Core's own pruning must have been done,
 * and the children that it has removed are left out.
 */
Bitmapset *
unreachable_partitions(const RelationView *view, AppendState *append,
					   const int *columns)
{
	const Bitmapset *children = append->as_valid_subplans;
	Reach reach = {.view = view, .snapshot = append->ps.state->es_snapshot};
	Bitmapset *unreachable = NULL;
	MemoryContext scratch;
	MemoryContext caller;
	Place *places;
	Cost saving = 0;
	ListCell *cell;

	for (int i = -1; (i = bms_next_member(children, i)) >= 0;)
		if (scanned_partition(append->appendplans[i]) != NULL)
			saving += saving_of_child(append, i);
	if (saving * SPENT_FRACTION <= OPEN_PARENT_COST ||
		!IsMVCCSnapshot(reach.snapshot))
		return NULL;

	scratch =
		AllocSetContextCreate(CurrentMemoryContext, "hashrel partition check",
							  ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	places = palloc(append->as_nplans * sizeof(Place));
	for (int i = -1; (i = bms_next_member(children, i)) >= 0;)
	{
		places[i] = place_of_child(&reach, append->appendplans[i], columns);
		for (Parent *p = places[i].parent; p != NULL; p = p->place.parent)
			p->saving += saving_of_child(append, i);
	}
	for (int i = -1; (i = bms_next_member(children, i)) >= 0;)
		if (is_unreachable(&reach, places[i]))
			unreachable = bms_add_member(unreachable, i);

	foreach(cell, reach.parents)
		table_close(((Parent *) lfirst(cell))->table, AccessShareLock);
	MemoryContextSwitchTo(caller);
	unreachable = bms_copy(unreachable);
	MemoryContextDelete(scratch);
	return unreachable;
}
