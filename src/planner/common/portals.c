/*
 * portals.c
 *	  Statements whose rows may be named in WHERE CURRENT OF.
 *
 * A portal over a plain scan can be read backward and named in WHERE CURRENT
 * OF, even if it was not declared to be.  A join or a Gather of ours would hide
 * that scan, so a cursor gets neither.
 *
 * A driver's portal is planned like any statement, and its plan may be cached.
 * So a plan that hides the scan carries its query along, and is made again as a
 * cursor's if it is started in a portal that has a name.  A
 * BatchInput is then simply taken out.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "planner/common/portals.h"

/*
 * The alias of the range table entry that holds the query.  The entry is marked
 * lateral if the planner knew the values of the parameters.
 */
#define UNPLANNED_ALIAS "*UNPLANNED*"

PortalUse portal_use;

static bool
returns_table_rows(const Query *query)
{
	return query->commandType == CMD_SELECT && !query->hasAggs &&
		   !query->hasWindowFuncs && query->groupClause == NIL;
}

/* It is only for the sake of a subquery that we replace a scan. */
static bool
has_sublinks(const Query *query)
{
	ListCell *cell;

	check_stack_depth();
	if (!returns_table_rows(query))
		return false;
	foreach(cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_SUBQUERY && has_sublinks(entry->subquery))
			return true;
	}
	foreach(cell, query->cteList)
		if (has_sublinks(
				(Query *) lfirst_node(CommonTableExpr, cell)->ctequery))
			return true;
	return query->hasSubLinks;
}

/* Call this with the planner's arguments, before it has changed the query. */
void
portal_use_begin(const Query *query, int options, ParamListInfo parameters)
{
	/* Core forbids workers exactly where a SELECT may be fetched in parts. */
	portal_use =
		(PortalUse){.for_cursor = (options & CURSOR_OPT_PARALLEL_OK) == 0,
					.is_custom = parameters != NULL};
	portal_use.may_scroll =
		(options & CURSOR_OPT_SCROLL) != 0 ||
		(portal_use.for_cursor && (options & CURSOR_OPT_NO_SCROLL) == 0);
	if (!portal_use.for_cursor && hashrel_enabled && has_sublinks(query))
		portal_use.unplanned = copyObject(unconstify(Query *, query));
}

/* May the caller put a node of ours, or a Gather, on this level's scans? */
bool
may_hide_scan(const PlannerInfo *root)
{
	if (bms_membership(root->all_baserels) != BMS_SINGLETON)
		return true;
	for (; root != NULL; root = root->parent_root)
		if (!returns_table_rows(root->parse))
			return true;
	portal_use.hides_scan = true;
	return !portal_use.for_cursor;
}

static bool
hides_scan(const Plan *plan, PlanWalk *walk)
{
	return plan_kind(plan) == NODE_JOIN || IsA(plan, Gather) ||
		   IsA(plan, GatherMerge);
}

/* Put the query in the range table, where the executor passes it over. */
void
portal_use_end(PlannedStmt *statement)
{
	RangeTblEntry *entry;

	if (portal_use.unplanned == NULL || !portal_use.hides_scan ||
		!walk_plan(statement->planTree, &(PlanWalk){.visit_plan = hides_scan}))
		return;
	entry = makeNode(RangeTblEntry);
	entry->rtekind = RTE_SUBQUERY;
	entry->subquery = portal_use.unplanned;
	entry->eref = makeAlias(UNPLANNED_ALIAS, NIL);
	entry->lateral = portal_use.is_custom;
	statement->rtable = lappend(statement->rtable, entry);
}

/* Does a BatchInput hide a scan from the portal?  If asked, take each away. */
static bool
find_covers(Plan **place, bool removes)
{
	bool found = plan_kind(*place) == NODE_INPUT;
	List *places = plan_has_trait(*place, TRAIT_SEE_THROUGH)
					   ? plan_child_places(*place)
					   : NIL;
	ListCell *cell;

	check_stack_depth();
	if (found && removes)
		*place = (*place)->lefttree;
	foreach(cell, places)
		found |= find_covers(lfirst(cell), removes);
	return found;
}

/*
 * Call this before the executor is started.  The portal of an SQL EXECUTE has a
 * name too, but is not visible.
 */
void
replan_for_named_portal(QueryDesc *query)
{
	const List *rtable = query->plannedstmt->rtable;
	const RangeTblEntry *entry = rtable != NIL ? llast(rtable) : NULL;

	if (ActivePortal == NULL || ActivePortal->name[0] == '\0' ||
		!ActivePortal->visible ||
		!list_member_ptr(ActivePortal->stmts, query->plannedstmt))
		return;
	if (entry != NULL && entry->subquery != NULL &&
		strcmp(entry->eref->aliasname, UNPLANNED_ALIAS) == 0)
		query->plannedstmt = pg_plan_query(
			copyObject(entry->subquery), query->sourceText,
			CURSOR_OPT_NO_SCROLL, entry->lateral ? query->params : NULL);
	else if (find_covers(&query->plannedstmt->planTree, false))
	{
		query->plannedstmt = copyObject(query->plannedstmt);
		find_covers(&query->plannedstmt->planTree, true);
	}
}
