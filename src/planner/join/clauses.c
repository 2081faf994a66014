/*
 * clauses.c
 *	  Sorting a join's conditions into keys and the rest.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "base/types.h"
#include "pg/planner_state.h"
#include "planner/common/inequalities.h"
#include "planner/common/query_level.h"
#include "planner/join/clauses.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "rules/infallible.h"
#include "rules/state.h"

/* Ordering takes memory, which a key with fewer rows does not repay. */
#define ROWS_WORTH_ORDERING 8

static bool
is_null_test_of(const Node *node, const Expr *operand)
{
	const NullTest *test = (const NullTest *) node;

	return IsA(test, NullTest) && test->nulltesttype == IS_NULL &&
		   !test->argisrow &&
		   equal(strip_relabel(test->arg), strip_relabel(operand));
}

/* Is this pair "a = b" and "a IS NULL AND b IS NULL"? */
static bool
spells_not_distinct(const Node *first, const Node *second)
{
	const List *operands;
	const List *tests;

	if (!is_opclause(first) || !is_andclause(second))
		return false;
	operands = ((const OpExpr *) first)->args;
	tests = ((const BoolExpr *) second)->args;
	if (list_length(operands) != 2 || list_length(tests) != 2)
		return false;
	for (int i = 0; i < 2; i++)
		if (is_null_test_of(list_nth(tests, i), linitial(operands)) &&
			is_null_test_of(list_nth(tests, 1 - i), lsecond(operands)))
			return true;
	return false;
}

/* The comparison inside a clause that treats NULLs in its own way, if any. */
static OpExpr *
find_special_equality(Expr *clause, NullRule *rule)
{
	*rule = NULL_MATCHES_NULL;
	if (is_notclause(clause) && IsA(get_notclausearg(clause), DistinctExpr))
		return (OpExpr *) get_notclausearg(clause);
	if (is_orclause(clause) && list_length(((BoolExpr *) clause)->args) == 2)
	{
		List *arms = ((BoolExpr *) clause)->args;

		for (int i = 0; i < 2; i++)
			if (spells_not_distinct(list_nth(arms, i), list_nth(arms, 1 - i)))
				return list_nth(arms, i);
	}

	*rule = NULL_MATCHES_ANYTHING;
	if (IsA(clause, BooleanTest) &&
		((BooleanTest *) clause)->booltesttype == IS_NOT_FALSE &&
		is_opclause(((BooleanTest *) clause)->arg))
		return (OpExpr *) ((BooleanTest *) clause)->arg;
	return NULL;
}

static bool
is_within(Relids relids, const RelOptInfo *rel)
{
	return !bms_is_empty(relids) && bms_is_subset(relids, rel->relids);
}

static KeyDesc *
make_key(PlannerInfo *root, RestrictInfo *restriction, const RelOptInfo *stream,
		 const RelOptInfo *build)
{
	OpExpr *equality = (OpExpr *) restriction->clause;
	NullRule rule = NULL_MATCHES_NOTHING;
	Relids left = restriction->left_relids;
	Relids right = restriction->right_relids;
	bool stream_is_left;
	KeyDesc *key;

	if (!restriction->can_join || !OidIsValid(restriction->hashjoinoperator))
	{
		equality = find_special_equality(restriction->clause, &rule);
		if (equality == NULL || list_length(equality->args) != 2 ||

			expression_is_volatile((Node *) equality, root->glob->subplans))
			return NULL;
		left = pull_varnos(root, linitial(equality->args));
		right = pull_varnos(root, lsecond(equality->args));
	}

	stream_is_left = is_within(left, stream) && is_within(right, build);
	if (!stream_is_left &&
		!(is_within(left, build) && is_within(right, stream)))
		return NULL;

	if (!clause_is_hashable(equality))
		return NULL;
	set_opfuncid(equality);

	key = palloc0(sizeof(KeyDesc));
	key->opno = equality->opno;
	key->function = equality->opfuncid;
	key->collation = equality->inputcollid;
	key->null_rule = rule;
	key->stream_is_left = stream_is_left;
	key->expr[STREAM] = list_nth(equality->args, !stream_is_left);
	key->expr[BUILD] = list_nth(equality->args, stream_is_left);
	key->clause = restriction->clause;
	return key;
}

/*
 * Core tests a null-safe equality only on the pairs that pass its hash keys and
 * the conditions before it.  A key is evaluated for every row, so one that can
 * fail must have nothing before it.  But core cannot run a full join without a
 * hash key at all, so it sets no order for that.
 */
static bool
is_guarded(PlannerInfo *root, const KeyDesc *key, JoinKind kind,
		   List *restrictions)
{
	List *with_columns = NIL;
	ListCell *cell;

	if (key->null_rule != NULL_MATCHES_NULL ||
		expression_is_infallible(
			(Node *) list_make2(key->expr[STREAM], key->expr[BUILD])))
		return false;
	foreach(cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);

		if (restriction->can_join && OidIsValid(restriction->hashjoinoperator))
			return true;
		if (!restriction->pseudoconstant)
			with_columns = lappend(with_columns, restriction);
	}
	return kind != KIND_FULL &&
		   linitial(clauses_in_order(root, with_columns)) != key->clause;
}

typedef struct JoinSides
{
	PlannerInfo *root;
	const RelOptInfo *rel[NUM_SIDES];
} JoinSides;

static bool
find_side(Expr *expr, Side *side, void *context)
{
	const JoinSides *sides = context;
	Relids relids = pull_varnos(sides->root, (Node *) expr);

	*side = is_within(relids, sides->rel[STREAM]) ? STREAM : BUILD;
	return is_within(relids, sides->rel[*side]);
}

static double
estimate_rows_per_key(const JoinSides *sides, const List *keys)
{
	List *exprs = NIL;
	ListCell *cell;

	foreach(cell, keys)
		exprs = lappend(exprs, ((KeyDesc *) lfirst(cell))->expr[BUILD]);
	return sides->rel[BUILD]->rows /
		   estimate_num_groups(sides->root, exprs, sides->rel[BUILD]->rows,
							   NULL, NULL);
}

static List *
find_inequalities(JoinSides *sides, const JoinClauses *clauses)
{
	List *conditions = extract_actual_clauses(clauses->join_quals, false);
	List *found = choose_inequalities(conditions, find_side, sides);

	/* A volatile condition must see every pair with equal keys. */
	if (found == NIL ||
		expression_is_volatile(conditions, sides->root->glob->subplans) ||
		(statement_state_use(sides->root).changes &
		 expression_state_use(conditions, sides->root->glob->subplans).reads) !=
			0)
		return NIL;
	return clauses->keys == NIL || hashrel_force ||
				   estimate_rows_per_key(sides, clauses->keys) >=
					   ROWS_WORTH_ORDERING
			   ? found
			   : NIL;
}

/*
 * Sort a join's RestrictInfos into keys and the rest.  Without keys or
 * inequalities in the result, we cannot do the join.  Conditions without
 * columns are left out: core tests them above the join.
 */
JoinClauses
classify_clauses(PlannerInfo *root, List *restrictions, JoinKind kind,
				 const RelOptInfo *joinrel, const RelOptInfo *stream,
				 const RelOptInfo *build)
{
	bool is_outer =
		kind_keeps_unmatched(kind, STREAM) || kind_keeps_unmatched(kind, BUILD);
	JoinClauses clauses = {.only_ordinary = true};
	List *aware_keys = NIL;
	List *aware_restrictions = NIL;
	ListCell *cell;

	foreach(cell, restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		KeyDesc *key;

		if (restriction->pseudoconstant)
			continue;

		/*
		 * Core overlooks a volatile call inside a subplan when it makes a hash
		 * key, and then repeats the call for each match.  Leave the join to
		 * core.
		 */
		if (OidIsValid(restriction->hashjoinoperator) &&
			root->glob->subplans != NIL &&
			expression_is_volatile((Node *) restriction->clause,
								   root->glob->subplans))
			return (JoinClauses){0};
		if (is_outer && RINFO_IS_PUSHED_DOWN(restriction, joinrel->relids))
			clauses.output_quals = lappend(clauses.output_quals, restriction);
		else if ((key = make_key(root, restriction, stream, build)) == NULL ||
				 is_guarded(root, key, kind, restrictions))
			clauses.join_quals = lappend(clauses.join_quals, restriction);
		else if (key->null_rule == NULL_MATCHES_ANYTHING)
		{
			aware_keys = lappend(aware_keys, key);
			aware_restrictions = lappend(aware_restrictions, restriction);
		}
		else
		{
			clauses.keys = lappend(clauses.keys, key);
			clauses.core_can_hash |= key->null_rule == NULL_MATCHES_NOTHING;
			clauses.only_ordinary &= key->null_rule == NULL_MATCHES_NOTHING;
		}
	}

	clauses.null_aware = aware_keys != NIL &&
						 list_length(aware_keys) <= MAX_NULL_AWARE_KEYS &&
						 (kind == KIND_ANTI || kind == KIND_NULL_AWARE_ANTI) &&
						 clauses.join_quals == NIL;
	if (clauses.null_aware)
	{
		clauses.keys = list_concat(aware_keys, clauses.keys);
		clauses.only_ordinary = false;
	}
	else
		clauses.join_quals =
			list_concat(clauses.join_quals, aware_restrictions);
	if (clauses.join_quals != NIL && hashrel_enable_ranges)
		clauses.inequalities =
			find_inequalities(&(JoinSides){root, {stream, build}}, &clauses);
	return clauses;
}
