/*
 * guesses.c
 *	  Telling an estimate of rows that can be relied on from a guess.
 *
 * Core is good at one thing: how many rows of a table have a given value in
 * one column.  It knows nothing of how conditions relate to each other, of most
 * expressions, of what a CTE or an aggregate yields, or of the rows that have
 * been added to the end of a range since the last ANALYZE.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"

#include "base/infallible.h"
#include "planner/join/candidate.h"

/* However a table this small is misjudged, it cannot make a loop slow. */
#define TINY_TABLE_ROWS 200

/* Is this "column = value" or "column IN (values)"? */
static bool
is_plain_equality(const RestrictInfo *condition)
{
	Expr *clause = condition->clause;
	List *args;

	if (IsA(clause, ScalarArrayOpExpr) && ((ScalarArrayOpExpr *) clause)->useOr)
		args = ((ScalarArrayOpExpr *) clause)->args;
	else if (condition->mergeopfamilies != NIL)
		args = castNode(OpExpr, clause)->args;
	else
		return false;
	return IsA(strip_relabel(linitial(args)), Var) &&
		   !contain_var_clause(lsecond(args));
}

static bool
table_rows_are_guessed(PlannerInfo *root, RelOptInfo *rel)
{
	List *conditions = rel->baserestrictinfo;

	if (rel->rtekind == RTE_VALUES)
		return rel->tuples > TINY_TABLE_ROWS;
	if (rel->rtekind != RTE_RELATION)
		return true;
	if (rel->tuples <= TINY_TABLE_ROWS || conditions == NIL ||
		(list_length(conditions) == 1 &&
		 is_plain_equality(linitial(conditions))))
		return false;
	return rel->rows > 1 ||
		   !relation_has_unique_index_for(root, rel, NIL, NIL, NIL);
}

/* Might the path return very many more rows than it is expected to? */
bool
rows_are_guessed(PlannerInfo *root, const Path *path)
{
	const JoinPath *join = (const JoinPath *) path;
	const RelOptInfo *inner;

	check_stack_depth();
	if (IsA(path, UniquePath))
		return rows_are_guessed(root, ((const UniquePath *) path)->subpath);
	if (IS_SIMPLE_REL(path->parent))
		return table_rows_are_guessed(root, path->parent);

	/* A few rows may be hashed to join them to a tiny table. */
	if (IsA(path, HashPath))
		return join->outerjoinpath->rows > TINY_TABLE_ROWS ||
			   join->innerjoinpath->rows > TINY_TABLE_ROWS ||
			   rows_are_guessed(root, join->outerjoinpath) ||
			   rows_are_guessed(root, join->innerjoinpath);
	if (!IsA(path, NestPath) || rows_are_guessed(root, join->outerjoinpath))
		return true;

	/* Following a key to all of its rows in one table goes by the same figures.
	 */
	inner = join->innerjoinpath->parent;
	if (join->inner_unique || join->jointype == JOIN_SEMI ||
		join->jointype == JOIN_ANTI)
		return false;
	return !IS_SIMPLE_REL(inner) || inner->rtekind != RTE_RELATION ||
		   inner->baserestrictinfo != NIL || join->joinrestrictinfo != NIL;
}
