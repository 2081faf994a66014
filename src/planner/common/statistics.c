/*
 * statistics.c
 *	  Which conditions the planner has statistics for.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "pg/planner_state.h"
#include "planner/common/statistics.h"
#include "rules/infallible.h"

static bool
lacks_statistics(Node *node, void *context)
{
	if (node == NULL || IsA(node, Var) || IsA(node, Const))
		return false;
	if (IsA(node, OpExpr) || IsA(node, ScalarArrayOpExpr)
			? !step_is_infallible(node) || exprType(node) != BOOLOID
			: !IsA(node, NullTest) && !IsA(node, RelabelType) &&
				  !IsA(node, List))
		return true;

	/* Statistics say nothing of one column against another. */
	if (IsA(node, OpExpr) && list_length(pull_var_clause(node, 0)) > 1)
		return true;
	return expression_tree_walker(node, lacks_statistics, context);
}

/*
 * Is any of the conditions more than a comparison of a column with constants?
 */
bool
selectivity_is_guessed(List *conditions)
{
	return lacks_statistics((Node *) conditions, NULL);
}

/* Does such a condition select from any table of the relation? */
bool
rows_are_guessed(PlannerInfo *root, const RelOptInfo *rel)
{
	const RelOptInfo *table;

	for (int id = -1; (table = next_base_rel(root, rel->relids, &id)) != NULL;)
	{
		List *conditions =
			extract_actual_clauses(table->baserestrictinfo, false);

		if (lacks_statistics(
				estimate_expression_value(root, (Node *) conditions), NULL))
			return true;
	}
	return false;
}
