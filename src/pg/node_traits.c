/*
 * node_traits.c
 *	  What is known about each kind of plan node, ours and core's.
 *
 * This is the only list of our nodes.  A node that has no row here, such as
 * another extension's, has no traits, and so every rule assumes the worst.
 */
#include "postgres.h"

#include "nodes/extensible.h"

#include "compat.h"
#include "pg/node_traits.h"

#define MAX_EXPRESSION_FIELDS 6

typedef struct NodeRow
{
	int traits;
	Reading reads[2]; /* the first child, and any further one */

	/* Offsets of the fields with expressions, beyond those of any Plan. */
	uint16 expressions[MAX_EXPRESSION_FIELDS];
	const char *name; /* of a node of ours */
} NodeRow;

/* clang-format off */
#define HARMLESS (TRAIT_CANNOT_FAIL | TRAIT_RUNS_IN_WORKER)
#define PLAIN (HARMLESS | TRAIT_ANY_CHILD)
#define BOUND TRAIT_PASSES_BOUND
#define FILTERS TRAIT_PASSES_FILTERS
#define THROUGH TRAIT_SEE_THROUGH
#define LEAF {READS_SOME}
#define ALONG {READS_ALONG, READS_ALONG}
#define BUILDS_SECOND {READS_ALONG_UNLESS_EMPTY, READS_FIRST}
#define AT offsetof
#define CUSTOM {AT(CustomScan, custom_exprs), AT(CustomScan, custom_scan_tlist)}
#define CORE(type) [T_##type - T_Result]

static const NodeRow our_nodes[NUM_NODE_KINDS] = {
	[NODE_JOIN] = {PLAIN, BUILDS_SECOND, CUSTOM, "BroadcastHashJoin"},
	[NODE_AGGREGATE] = {PLAIN, {READS_FIRST}, CUSTOM, "BatchAggregate"},
	[NODE_INPUT] = {PLAIN, ALONG, CUSTOM, "BatchInput"},
	[NODE_SORT] = {PLAIN, {READS_FIRST}, CUSTOM, "BatchSort"},
	[NODE_WINDOW] = {PLAIN, ALONG, CUSTOM, "BatchWindow"},
	[NODE_SET_OPERATION] = {PLAIN, {READS_FIRST, READS_FIRST}, CUSTOM, "BatchSetOp"},
	[NODE_CACHE] = {HARMLESS, {READS_SOME}, CUSTOM, "SubqueryCache"},
	[NODE_RESCAN] = {HARMLESS, {READS_SOME}, CUSTOM, "HashedRescan"}};

static const NodeRow core_nodes[] = {
	CORE(Agg) = {PLAIN | FILTERS, ALONG},
	CORE(Append) = {PLAIN | BOUND | THROUGH, ALONG},
	CORE(BitmapAnd) = {HARMLESS},
	CORE(BitmapHeapScan) = {HARMLESS, LEAF, {AT(BitmapHeapScan, bitmapqualorig)}},
	CORE(BitmapIndexScan) = {HARMLESS, LEAF, {AT(BitmapIndexScan, indexqual)}},
	CORE(BitmapOr) = {HARMLESS},
	CORE(CteScan) = {TRAIT_CANNOT_FAIL},
	CORE(CustomScan) = {0, LEAF, CUSTOM},
	CORE(ForeignScan) = {0, LEAF,
		{AT(ForeignScan, fdw_exprs), AT(ForeignScan, fdw_scan_tlist),
		 AT(ForeignScan, fdw_recheck_quals)}},
	CORE(FunctionScan) = {0, LEAF, {AT(FunctionScan, functions)}},
	CORE(Gather) = {TRAIT_CANNOT_FAIL | TRAIT_ANY_CHILD | BOUND, ALONG},
	CORE(GatherMerge) = {TRAIT_CANNOT_FAIL | TRAIT_ANY_CHILD | BOUND},
	CORE(Group) = {PLAIN, ALONG},
	CORE(Hash) = {PLAIN, {READS_FIRST}},
	CORE(HashJoin) = {PLAIN, BUILDS_SECOND,
		{AT(HashJoin, hashclauses), AT(Join, joinqual)}},
	CORE(IncrementalSort) = {TRAIT_RUNS_IN_WORKER | TRAIT_ANY_CHILD, ALONG},
	CORE(IndexOnlyScan) = {HARMLESS, LEAF,
		{AT(IndexOnlyScan, indexqual), AT(IndexOnlyScan, indexorderby)}},
	CORE(IndexScan) = {HARMLESS, LEAF,
		{AT(IndexScan, indexqualorig), AT(IndexScan, indexorderbyorig)}},
	CORE(Limit) = {TRAIT_RUNS_IN_WORKER | TRAIT_ANY_CHILD | THROUGH, {READS_SOME},
		{AT(Limit, limitOffset), AT(Limit, limitCount)}},
	CORE(LockRows) = {TRAIT_VOLATILE | TRAIT_ANY_CHILD | THROUGH, ALONG},
	CORE(Material) = {PLAIN, ALONG},
	CORE(Memoize) = {PLAIN, {READS_SOME}, {AT(Memoize, param_exprs)}},
	CORE(MergeAppend) = {PLAIN | BOUND},
	CORE(MergeJoin) = {PLAIN, {READS_SOME},
		{AT(MergeJoin, mergeclauses), AT(Join, joinqual)}},
	CORE(ModifyTable) = {TRAIT_VOLATILE | TRAIT_ANY_CHILD, ALONG,
		{AT(ModifyTable, withCheckOptionLists), AT(ModifyTable, returningLists),
		 AT(ModifyTable, onConflictSet), AT(ModifyTable, onConflictWhere),
		 AT(ModifyTable, mergeActionLists),
#if PG_VERSION_NUM >= 170000
		 AT(ModifyTable, mergeJoinConditions)
#endif
		}},
	CORE(NestLoop) = {PLAIN, {READS_ALONG, READS_SOME}, {AT(Join, joinqual)}},
	CORE(ProjectSet) = {TRAIT_ANY_CHILD, ALONG},
	CORE(RecursiveUnion) = {TRAIT_ANY_CHILD},
	CORE(Result) = {PLAIN | BOUND | FILTERS | THROUGH, ALONG, {AT(Result, resconstantqual)}},
	CORE(SampleScan) = {0, LEAF, {AT(SampleScan, tablesample)}},
	CORE(SeqScan) = {HARMLESS},
	CORE(SetOp) = {TRAIT_CANNOT_FAIL | TRAIT_ANY_CHILD},
	CORE(Sort) = {PLAIN, {READS_FIRST}},
	CORE(SubqueryScan) = {PLAIN | BOUND | FILTERS | THROUGH, ALONG},
	CORE(TableFuncScan) = {0, LEAF, {AT(TableFuncScan, tablefunc)}},
	CORE(TidRangeScan) = {0, LEAF, {AT(TidRangeScan, tidrangequals)}},
	CORE(TidScan) = {0, LEAF, {AT(TidScan, tidquals)}},
	CORE(Unique) = {PLAIN | FILTERS, ALONG},
	CORE(ValuesScan) = {TRAIT_CANNOT_FAIL, LEAF, {AT(ValuesScan, values_lists)}},
	CORE(WindowAgg) = {TRAIT_ANY_CHILD | FILTERS, {READS_SOME},
		{AT(WindowAgg, startOffset), AT(WindowAgg, endOffset),
		 AT(WindowAgg, runConditionOrig)}}};
/* clang-format on */

/* The name by which EXPLAIN and parallel workers know the node. */
const char *
node_kind_name(NodeKind kind)
{
	Assert(kind < NUM_NODE_KINDS);
	return our_nodes[kind].name;
}

static NodeKind
kind_named(const char *name)
{
	NodeKind kind = 0;

	while (kind < NUM_NODE_KINDS && our_nodes[kind].name != name &&
		   strcmp(our_nodes[kind].name, name) != 0)
		kind++;
	return kind;
}

/* Which of our nodes is this, if any? */
NodeKind
plan_kind(const Plan *plan)
{
	return IsA(plan, CustomScan)
			   ? kind_named(((const CustomScan *) plan)->methods->CustomName)
			   : NODE_NOT_OURS;
}

/* Which of our nodes will this become, if any? */
NodeKind
path_kind(const Path *path)
{
	return IsA(path, CustomPath)
			   ? kind_named(((const CustomPath *) path)->methods->CustomName)
			   : NODE_NOT_OURS;
}

static const NodeRow *
row_of(const Plan *plan)
{
	static const NodeRow unknown = {0};
	NodeKind kind = plan_kind(plan);
	size_t place = nodeTag(plan) - T_Result;

	if (kind != NODE_NOT_OURS)
		return &our_nodes[kind];
	return place < lengthof(core_nodes) ? &core_nodes[place] : &unknown;
}

/* Always false for a node that is not listed here. */
bool
plan_has_trait(const Plan *plan, NodeTrait trait)
{
	return (row_of(plan)->traits & trait) != 0;
}

/*
 * How much of a child the node reads.  "child" counts from zero, in the order
 * of plan_children().
 */
Reading
plan_reading(const Plan *plan, int child)
{
	if (IsA(plan, Agg) && (((const Agg *) plan)->aggstrategy == AGG_PLAIN ||
						   ((const Agg *) plan)->aggstrategy == AGG_HASHED))
		return READS_FIRST;

	if (IsA(plan, WindowAgg) && ((const WindowAgg *) plan)->runCondition == NIL)
		return READS_ALONG;
	if (plan_kind(plan) == NODE_JOIN && child == 0 &&
		(((const CustomScan *) plan)->flags & FLAG_STOPS_AT_MATCHES) != 0)
		return READS_SOME;

	/* SPI can stop a statement's own RETURNING, but not one in a CTE. */
	if (IsA(plan, ModifyTable) &&
		(((const ModifyTable *) plan)->returningLists == NIL ||
		 !((const ModifyTable *) plan)->canSetTag))
		return READS_FIRST;
	return row_of(plan)->reads[child > 0];
}

/* Is the node sure to return no more than one row in a run? */
bool
plan_has_one_row(const Plan *plan)
{
	if (IsA(plan, Gather) && plan_kind(plan->lefttree) == NODE_AGGREGATE)
		plan = plan->lefttree;
	if (plan_kind(plan) == NODE_AGGREGATE)
		return (((const CustomScan *) plan)->flags & FLAG_ONE_GROUP) != 0;
	if (IsA(plan, Agg))
		return ((const Agg *) plan)->aggstrategy == AGG_PLAIN &&
			   ((const Agg *) plan)->groupingSets == NIL;
	return IsA(plan, Result) && plan->lefttree == NULL;
}

/*
 * The addresses at which a node keeps its children.  Subplans are not children.
 */
List *
plan_child_places(const Plan *plan)
{
	Plan *parent = unconstify(Plan *, plan);
	List *listed = NIL;
	List *places = NIL;
	ListCell *cell;

	if (IsA(parent, SubqueryScan))
		return list_make1(&((SubqueryScan *) parent)->subplan);
	if (parent->righttree != NULL)
		return list_make2(&parent->lefttree, &parent->righttree);
	if (parent->lefttree != NULL)
		return list_make1(&parent->lefttree);

	if (IsA(parent, Append))
		listed = ((Append *) parent)->appendplans;
	else if (IsA(parent, MergeAppend))
		listed = ((MergeAppend *) parent)->mergeplans;
	else if (IsA(parent, BitmapAnd))
		listed = ((BitmapAnd *) parent)->bitmapplans;
	else if (IsA(parent, BitmapOr))
		listed = ((BitmapOr *) parent)->bitmapplans;
	else if (IsA(parent, CustomScan))
		listed = ((CustomScan *) parent)->custom_plans;
	foreach(cell, listed)
		places = lappend(places, &lfirst(cell));
	return places;
}

/* The node's children, outer first, in a new list. */
List *
plan_children(const Plan *plan)
{
	List *children = plan_child_places(plan);
	ListCell *cell;

	foreach(cell, children)
		lfirst(cell) = *(Plan **) lfirst(cell);
	return children;
}

/* A node's expressions and initplans, as nested lists for a tree walker. */
List *
plan_expressions(const Plan *plan)
{
	const uint16 *offsets = row_of(plan)->expressions;
	List *expressions =
		list_make3(plan->qual, plan->targetlist, plan->initPlan);

	for (int f = 0; f < MAX_EXPRESSION_FIELDS && offsets[f] != 0; f++)
		expressions = lappend(
			expressions, *(Node *const *) ((const char *) plan + offsets[f]));
	return expressions;
}

/* The paths that a path reads, outer first.  A table's scan has none. */
List *
path_inputs(const Path *path)
{
#define SUBPATH(type) \
	case T_##type: \
		return list_make1(((const type *) path)->subpath)

	switch (nodeTag(path))
	{
		SUBPATH(AggPath);
		SUBPATH(GatherMergePath);
		SUBPATH(GatherPath);
		SUBPATH(GroupingSetsPath);
		SUBPATH(GroupPath);
		SUBPATH(LimitPath);
		SUBPATH(LockRowsPath);
		SUBPATH(MaterialPath);
		SUBPATH(MemoizePath);
		SUBPATH(ProjectionPath);
		SUBPATH(ProjectSetPath);
		SUBPATH(SortPath);
		SUBPATH(SubqueryScanPath);
		SUBPATH(UniquePath);
		SUBPATH(UpperUniquePath);
		SUBPATH(WindowAggPath);
		case T_IncrementalSortPath:
			return list_make1(((const SortPath *) path)->subpath);
		case T_SetOpPath:
			return set_operation_inputs((const SetOpPath *) path);
		case T_AppendPath:
			return ((const AppendPath *) path)->subpaths;
		case T_MergeAppendPath:
			return ((const MergeAppendPath *) path)->subpaths;
		case T_CustomPath:
			return ((const CustomPath *) path)->custom_paths;
		case T_HashPath:
		case T_MergePath:
		case T_NestPath:
			return list_make2(((const JoinPath *) path)->outerjoinpath,
							  ((const JoinPath *) path)->innerjoinpath);
		default:
			return NIL;
	}
#undef SUBPATH
}
