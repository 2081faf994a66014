/*
 * naming.c
 *	  What to call a plan's join and its tables: mostly what EXPLAIN does.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "nodes/pathnodes.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "inspect/naming.h"
#include "pg/node_traits.h"
#include "plan/join_desc.h"
#include "plan/subquery_desc.h"

/*
 * Map each range table index to that of the table which the query names: the
 * topmost parent for a partition, else the index itself.
 */
static int *
find_top_tables(const PlannedStmt *statement)
{
	int count = list_length(statement->rtable);
	int *top = palloc((count + 1) * sizeof(int));
	ListCell *cell;

	for (int index = 0; index <= count; index++)
		top[index] = index;

	/* A parent is listed before its children. */
	foreach(cell, statement->appendRelations)
	{
		AppendRelInfo *link = lfirst(cell);

		if (OidIsValid(link->parent_reloid))
			top[link->child_relid] = top[link->parent_relid];
	}
	return top;
}

/*
 * A partition is shown by its table's name if the join reads all of the table
 * that the plan does.  A partitionwise join shows its own partitions.  Without
 * a plan, only tables are shown.
 */
static Bitmapset *
tables_to_name(const PlanJoin *join, const PlanJoins *all)
{
	int *top = find_top_tables(all->statement);
	Bitmapset *scanned_elsewhere = NULL;
	Bitmapset *tables = NULL;

	for (int scan = -1; (scan = bms_next_member(all->scans, scan)) >= 0;)
		if (join->plan != NULL && join->subplan == NULL &&
			!bms_is_member(scan, join->scans))
			scanned_elsewhere = bms_add_member(scanned_elsewhere, top[scan]);
	for (int scan = -1; (scan = bms_next_member(join->scans, scan)) >= 0;)
		tables = bms_add_member(
			tables,
			bms_is_member(top[scan], scanned_elsewhere) ? scan : top[scan]);
	pfree(top);
	return tables;
}

/* Each table with its alias, in the order of the range table. */
static List *
list_table_names(const PlanJoin *join, const PlanJoins *all)
{
	Bitmapset *tables = tables_to_name(join, all);
	List *names = NIL;

	for (int index = -1; (index = bms_next_member(tables, index)) >= 0;)
	{
		RangeTblEntry *entry = rt_fetch(index, all->statement->rtable);
		const char *alias = quote_identifier(entry->eref->aliasname);
		const char *table = entry->rtekind == RTE_RELATION
								? quote_identifier(get_rel_name(entry->relid))
								: alias;

		names = lappend(names, strcmp(table, alias) == 0
								   ? pstrdup(alias)
								   : psprintf("%s %s", table, alias));
	}
	return names;
}

static char *
separate_by_commas(const List *names)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, names)
		appendStringInfo(&text, text.len > 0 ? ", %s" : "%s",
						 (char *) lfirst(cell));
	return text.data;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

/* The tables beneath a join with their aliases, as in "orders o, items". */
const char *
name_tables(const PlanJoin *join, const PlanJoins *all)
{
	return separate_by_commas(list_table_names(join, all));
}

/* As name_tables(), in alphabetical order, which no plan can change. */
char *
name_tables_sorted(const PlanJoin *join, const PlanJoins *all)
{
	List *names = list_table_names(join, all);

	list_sort(names, compare_names);
	return separate_by_commas(names);
}

static JoinKind
kind_of_core_join(JoinType type)
{
	switch (type)
	{
		case JOIN_INNER:
			return KIND_INNER;
		case JOIN_LEFT:
			return KIND_LEFT;
		case JOIN_RIGHT:
			return KIND_RIGHT;
		case JOIN_FULL:
			return KIND_FULL;
		case JOIN_SEMI:
			return KIND_SEMI;
		case JOIN_ANTI:
			return KIND_ANTI;
		default:
			/*
			 * Right anti or right semi. 15 has a name for neither, and 16 and
			 * 17 only for the first.
			 */
			return IS_OUTER_JOIN(type) ? KIND_RIGHT_ANTI : KIND_RIGHT_SEMI;
	}
}

/* Returns NULL for a subplan other than a NOT IN, and for a foreign join. */
const char *
name_join_type(const PlanJoin *join)
{
	const Plan *plan = join->plan;

	if (join->subplan != NULL)
		return join->is_not_in ? join_kind_name(KIND_NULL_AWARE_ANTI) : NULL;
	if (plan_kind(plan) == NODE_JOIN)
		return join_kind_name(join_desc_load((const CustomScan *) plan)->kind);
	if (IsA(plan, ForeignScan))
		return NULL;
	return join_kind_name(kind_of_core_join(((const Join *) plan)->jointype));
}

/* The kind of node or subplan that does the join. */
const char *
name_method(const PlanJoin *join)
{
	bool parallel = join->plan->parallel_aware;

	if (join->is_cached)
		return node_kind_name(NODE_CACHE);
	if (join->is_hashed)
		return node_kind_name(NODE_RESCAN);
	if (join->subplan != NULL)
		return join->subplan->useHashTable ? "Hashed SubPlan" : "SubPlan";
	switch (nodeTag(join->plan))
	{
		case T_NestLoop:
			return "Nested Loop";
		case T_MergeJoin:
			return "Merge Join";
		case T_HashJoin:
			return parallel ? "Parallel Hash Join" : "Hash Join";
		case T_ForeignScan:
			return "Foreign Scan";
		default:
			return psprintf(parallel ? "Parallel %s" : "%s",
							node_kind_name(NODE_JOIN));
	}
}

/* The tables and subqueries of a query level, as in "orders o, items". */
const char *
name_relations(const Aggregation *aggregation)
{
	const PlannerInfo *root = aggregation->verdict.root;
	Relids relids = aggregation->verdict.step == STEP_SET_OPERATION
						? aggregation->verdict.rel->relids
						: root->all_baserels;
	StringInfoData names;

	initStringInfo(&names);
	for (int id = -1; (id = bms_next_member(relids, id)) >= 0;)
	{
		const RangeTblEntry *entry = planner_rt_fetch(id, root);
		const char *alias = entry->eref->aliasname;
		const char *table =
			entry->rtekind == RTE_RELATION ? get_rel_name(entry->relid) : alias;

		if (names.len > 0)
			appendStringInfoString(&names, ", ");
		if (strcmp(table, alias) != 0)
			appendStringInfo(&names, "%s ", quote_identifier(table));
		appendStringInfoString(&names, quote_identifier(alias));
	}
	return names.data;
}
