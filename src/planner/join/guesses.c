/*
 * guesses.c
 *	  Telling an estimate of rows that can be relied on from a guess.
 *
 * Core is good at one thing: how many rows of a table have a given value, or a
 * range of them, in one column.  It knows nothing of how conditions relate to
 * each other, of most expressions, or of what a CTE or an aggregate yields.
 * But further conditions can only remove rows, so the one figure is an upper
 * bound.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "base/types.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "pg/planner_state.h"
#include "planner/join/candidate.h"

/* A join of inputs no larger than this is taken to be estimated well. */
#define SMALL_INPUT_ROWS 1000

#define UNPACKED_ROWS_GUESS 100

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

/* The index scan at the bottom of a table's path, or its first one, or NULL. */
IndexPath *
index_path_of(Path *path)
{
	if (IsA(path, MemoizePath))
		path = ((MemoizePath *) path)->subpath;
	if (IsA(path, AppendPath))
	{
		ListCell *cell;

		/* An empty partition is scanned sequentially. */
		foreach(cell, ((AppendPath *) path)->subpaths)
			if (((Path *) lfirst(cell))->pathtype != T_SeqScan)
				return index_path_of(lfirst(cell));
	}
	if (IsA(path, BitmapHeapPath))
		path = ((BitmapHeapPath *) path)->bitmapqual;
	return IsA(path, IndexPath) ? (IndexPath *) path : NULL;
}

static bool
searches_one_column(const IndexPath *path)
{
	return path->indexclauses != NIL && path->indexinfo->indexkeys[0] > 0 &&
		   path->indexinfo->sortopfamily != NULL &&
		   llast_node(IndexClause, path->indexclauses)->indexcol == 0;
}

/* As unnest() and generate_series() do, unless a subquery feeds them. */
static bool
counts_its_rows(List *functions)
{
	const FuncExpr *call =
		(const FuncExpr *) linitial_node(RangeTblFunction, functions)->funcexpr;

	return IsA(call, FuncExpr) && OidIsValid(get_func_support(call->funcid)) &&
		   exec_params_in(call) == NULL;
}

static double
most_table_rows(PlannerInfo *root, Path *path)
{
	RelOptInfo *rel = path->parent;
	List *conditions = rel->baserestrictinfo;
	const IndexPath *index;

	if (rel->rtekind == RTE_VALUES || rel->rtekind == RTE_NAMEDTUPLESTORE ||
		(rel->rtekind == RTE_FUNCTION &&
		 counts_its_rows(planner_rt_fetch(rel->relid, root)->functions)))
		return rel->tuples;
	if (rel->rtekind != RTE_RELATION)
		return INFINITY;
	index = index_path_of(path);
	if (index != NULL && index->path.parent == rel &&
		searches_one_column(index))
		return clamp_row_est(index->indexselectivity * rel->tuples);
	if (conditions == NIL || (list_length(conditions) == 1 &&
							  is_plain_equality(linitial(conditions))))
		return path->rows;
	if (rel->rows <= 1 &&
		relation_has_unique_index_for(root, rel, NIL, NIL, NIL))
		return 1;
	return Max(rel->tuples, rel->rows);
}

static double
most_joined_rows(PlannerInfo *root, const Path *join, Path *a, Path *b)
{
	double most_a;
	double most_b;

	if (Max(a->rows, b->rows) > SMALL_INPUT_ROWS ||
		(most_a = most_rows(root, a)) > SMALL_INPUT_ROWS ||
		(most_b = most_rows(root, b)) > SMALL_INPUT_ROWS)
		return INFINITY;
	return Max(join->rows * (most_a / Max(a->rows, 1)) *
				   (most_b / Max(b->rows, 1)),
			   Min(most_a, most_b));
}

/*
 * Core merges a few rows with a whole index where it could as well look them
 * up.
 */
static double
most_merged_rows(PlannerInfo *root, const JoinPath *join)
{
	bool inner_is_few = join->innerjoinpath->rows < join->outerjoinpath->rows;
	Path *few = inner_is_few ? join->innerjoinpath : join->outerjoinpath;
	Path *many = inner_is_few ? join->outerjoinpath : join->innerjoinpath;

	if (!IS_SIMPLE_REL(many->parent) || many->parent->rtekind != RTE_RELATION ||
		many->parent->baserestrictinfo != NIL)
		return most_joined_rows(root, &join->path, few, many);
	return most_rows(root, few) * Max(join->path.rows / Max(few->rows, 1), 1);
}

/*
 * The most rows that a path can be expected to return, or infinity if its
 * estimate is a mere guess.
 */
double
most_rows(PlannerInfo *root, Path *path)
{
	const JoinPath *join = (const JoinPath *) path;
	double rows;

	check_stack_depth();
	if (IsA(path, UniquePath))
		return most_rows(root, ((const UniquePath *) path)->subpath);
	if (IS_SIMPLE_REL(path->parent))
		return most_table_rows(root, path);
	if (path_kind(path) == NODE_JOIN)
		return most_joined_rows(root, path,
								linitial(((CustomPath *) path)->custom_paths),
								lsecond(((CustomPath *) path)->custom_paths));
	if (IsA(path, MergePath))
		return most_merged_rows(root, join);
	if (IsA(path, HashPath))
		return most_joined_rows(root, path, join->outerjoinpath,
								join->innerjoinpath);
	if (!IsA(path, NestPath))
		return INFINITY;

	rows = most_rows(root, join->outerjoinpath);
	if (isinf(rows) || join->inner_unique || join->jointype == JOIN_SEMI ||
		join->jointype == JOIN_ANTI)
		return rows;
	return rows * Max(most_rows(root, join->innerjoinpath), 1);
}

/*
 * Does a table of the relation compare with an outer row by more than equality?
 * Core takes a fixed share of the table for that.
 */
bool
has_range_of_parameters(PlannerInfo *root, const RelOptInfo *rel)
{
	const RelOptInfo *table;

	for (int id = -1; (table = next_base_rel(root, rel->relids, &id)) != NULL;)
	{
		ListCell *cell;

		foreach(cell, table->baserestrictinfo)
		{
			const RestrictInfo *condition = lfirst(cell);

			if (!is_plain_equality(condition) &&
				exec_params_in(condition->clause) != NULL)
				return true;
		}
	}
	return false;
}

/*
 * Do the relation's rows come from a function that takes apart one value, as
 * jsonb_to_recordset() does?  Core guesses 100 rows for those, and 1,000 for
 * functions in general.
 */
bool
unpacks_one_value(const PlannerInfo *root, const RelOptInfo *rel)
{
	const RelOptInfo *item;

	for (int id = -1; (item = next_base_rel(root, rel->relids, &id)) != NULL;)
		if (item->rtekind == RTE_FUNCTION &&
			item->tuples == UNPACKED_ROWS_GUESS)
			return true;
	return false;
}

/*
 * Do unique keys show that a path has at most one row?  Statistics alone give
 * one row for any value that is newer than they are.
 */
bool
surely_has_one_row(PlannerInfo *root, Path *path)
{
	RelOptInfo *rel;

	for (int id = -1;
		 (rel = next_base_rel(root, path->parent->relids, &id)) != NULL;)
		if (rel->baserestrictinfo != NIL && rel->tuples > 1 &&
			!relation_has_unique_index_for(root, rel, NIL, NIL, NIL))
			return false;
	return most_rows(root, path) <= 1;
}
