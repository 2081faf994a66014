/*
 * scan_tuple.c
 *	  Listing the columns of a custom node that reads other nodes.
 *
 * Above an outer join or grouping sets a Var is marked as nullable by them, and
 * below it is not.  Core's nodes may match the two forms; for a CustomScan they
 * must be equal, and one column can be listed in only one form.  Since the
 * parent refers to the upper form, a node lists that one and rewrites its own
 * expressions to use it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "planner/common/query_level.h"
#include "planner/common/scan_tuple.h"

static bool
same_column(const Expr *a, const Expr *b)
{
	if (IsA(a, Var) && IsA(b, Var))
		return ((const Var *) a)->varno == ((const Var *) b)->varno &&
			   ((const Var *) a)->varattno == ((const Var *) b)->varattno;
	return IsA(a, PlaceHolderVar) && IsA(b, PlaceHolderVar) &&
		   ((const PlaceHolderVar *) a)->phid ==
			   ((const PlaceHolderVar *) b)->phid;
}

/* Returns the listed form of a Var or placeholder, or NULL. */
Expr *
find_listed_column(List *columns, const Expr *wanted)
{
	ListCell *cell;

	foreach(cell, columns)
		if (same_column(lfirst(cell), wanted))
			return lfirst(cell);
	return NULL;
}

/*
 * A mutator that puts columns in their listed form.  A placeholder that is not
 * listed is replaced by its expression.
 */
Node *
refer_to_columns(Node *node, void *columns)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
	{
		Expr *listed = find_listed_column(columns, (Expr *) node);

		if (listed != NULL)
			return (Node *) copyObject(listed);
		if (IsA(node, PlaceHolderVar))
			return refer_to_columns((Node *) ((PlaceHolderVar *) node)->phexpr,
									columns);
	}
	return expression_tree_mutator(node, refer_to_columns, columns);
}

/* A target list with a copy of each expression, numbered from one. */
List *
make_scan_targetlist(List *columns)
{
	List *targetlist = NIL;

	for (int c = 0; c < list_length(columns); c++)
		targetlist =
			lappend(targetlist,
					makeTargetEntry(copyObject((Expr *) list_nth(columns, c)),
									(AttrNumber) (c + 1), NULL, false));
	return targetlist;
}

static bool
uses_anonymous_record(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->vartype == RECORDOID &&
			   ((Var *) node)->varattno > 0;
	return expression_tree_walker(node, uses_anonymous_record, context);
}

/*
 * Does the target use a column of type record, which we cannot list?  EXPLAIN
 * finds the field names of a subquery's record column through the plan's
 * children, which it does not know how to do for a CustomScan.
 */
bool
has_anonymous_record(const PathTarget *target)
{
	ListCell *cell;

	/* Cheaper than walking the list, and every pair of relations asks. */
	foreach(cell, target->exprs)
		if (uses_anonymous_record(lfirst(cell), NULL))
			return true;
	return false;
}

/*
 * A node whose scan tuple is both its result and the row of "left".  Core needs
 * the expressions listed.  EXPLAIN cannot always show those, so finish_plan()
 * puts references to the lefttree in their place.
 */
CustomScan *
make_cover_plan(List *targetlist, Plan *left, Plan *right)
{
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.plan.targetlist = targetlist;
	scan->scan.plan.lefttree = left;
	scan->scan.plan.righttree = right;
	scan->custom_scan_tlist = copyObject(targetlist);
	statement_facts.lists_inputs = true;
	return scan;
}
