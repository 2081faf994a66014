/*
 * search_keys.c
 *	  Finding the equalities by which a rescan can search for its rows.
 *
 * A search computes one side of each key for every row that it reads, and the
 * other for every outer row, ahead of all conditions.  By the rule in effects.h
 * neither may fail, unless the key is what core itself computes first.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "pg/plan_walk.h"
#include "planner/common/search_keys.h"
#include "rules/effects.h"
#include "rules/equality.h"

/* Each alternative stores the rows once more. */
#define MAX_ALTERNATIVES 4

/* What an expression depends on. */
#define USES_ROW 0x01
#define USES_OUTER_ROW 0x02
#define USES_OTHER_PARAM 0x04

typedef struct Uses
{
	const Bitmapset *varying;
	int found;
} Uses;

static bool
collect_uses(Node *node, void *context)
{
	Uses *uses = context;

	if (node == NULL)
		return false;
	if (IsA(node, Var))
		uses->found |=
			((Var *) node)->varno == OUTER_VAR ? USES_OUTER_ROW : USES_ROW;
	else if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		uses->found |= bms_is_member(((Param *) node)->paramid, uses->varying)
						   ? USES_OUTER_ROW
						   : USES_OTHER_PARAM;
	return expression_tree_walker(node, collect_uses, uses);
}

static int
uses_of(const KeyFinder *finder, Node *expression)
{
	Uses uses = {finder->varying};

	collect_uses(expression, &uses);
	return uses.found;
}

static bool
is_key(const KeyFinder *finder, Node *condition)
{
	const OpExpr *equality = (const OpExpr *) condition;
	Effects effects;
	int left;
	int right;

	if (!is_opclause(condition) || list_length(equality->args) != 2 ||
		contain_subplans(condition))
		return false;

	/* Stored hashes must not depend on a parameter, which might change. */
	left = uses_of(finder, linitial(equality->args));
	right = uses_of(finder, lsecond(equality->args));
	if (!(left == USES_ROW && (right & ~USES_OTHER_PARAM) == USES_OUTER_ROW) &&
		!(right == USES_ROW && (left & ~USES_OTHER_PARAM) == USES_OUTER_ROW))
		return false;
	if (!clause_is_hashable(equality))
		return false;
	effects = expression_effects(equality->args, NIL, finder->varying);
	return effects == EFFECTS_NONE ||
		   (effects == EFFECTS_MAY_FAIL && condition == finder->first_test);
}

static List *
keys_among(const KeyFinder *finder, List *conditions)
{
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_key(finder, lfirst(cell)))
			keys = lappend(keys, lfirst(cell));
	}
	return keys;
}

/* The keys of each arm of an OR, or NIL if one has none. */
static List *
keys_of_arms(const KeyFinder *finder, List *arms)
{
	List *alternatives = NIL;
	ListCell *cell;

	foreach(cell, arms)
	{
		List *keys = keys_among(finder, make_ands_implicit(lfirst(cell)));

		if (keys == NIL)
			return NIL;
		alternatives = list_append_unique(alternatives, keys);
		if (list_length(alternatives) > MAX_ALTERNATIVES)
			return NIL;
	}
	return alternatives;
}

static bool
uses_outer_row(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, Var) || IsA(node, PlaceHolderVar) || IsA(node, Aggref) ||
			IsA(node, WindowFunc) || IsA(node, GroupingFunc) ||
			expression_tree_walker(node, uses_outer_row, context));
}

/*
 * Is the right operand made of one of the list's columns and nothing else, and
 * the left of none?  An operator's inlined SQL function may mix them up.
 */
static bool
has_list_on_right(const SubPlan *subplan, const OpExpr *comparison)
{
	int column;

	return bms_get_singleton_member(exec_params_in(lsecond(comparison->args)),
									&column) &&
		   list_member_int(subplan->paramIds, column) &&
		   !uses_outer_row(lsecond(comparison->args), NULL) &&
		   !bms_overlap_list(exec_params_in(linitial(comparison->args)),
							 subplan->paramIds);
}

/*
 * "comparison" is that of one column in an ANY or ALL subplan.  Returns the
 * equality that holds where it settles the result, if that can be hashed: a
 * copy of the "=" of an ANY, or the opposite of the "<>" of an ALL.  Else NULL.
 */
static OpExpr *
sublink_equality(const SubPlan *subplan, const Node *comparison)
{
	SubLinkType type = subplan->subLinkType;
	OpExpr *equality;

	if ((type != ANY_SUBLINK && type != ALL_SUBLINK) ||
		!is_opclause(comparison) ||
		contain_subplans(unconstify(Node *, comparison)))
		return NULL;
	equality = (OpExpr *) copyObject(unconstify(Node *, comparison));
	if (list_length(equality->args) != 2 || !op_strict(equality->opno) ||
		!has_list_on_right(subplan, equality))
		return NULL;
	if (type == ALL_SUBLINK)
		equality->opno = get_negator(equality->opno);
	equality->opfuncid = get_opcode(equality->opno);
	return clause_is_hashable(equality) ? equality : NULL;
}

/*
 * The sublink_equality() of each of the subplan's columns, or NIL if one has
 * none.  The equalities are copies.
 */
List *
sublink_equalities(const SubPlan *subplan)
{
	Node *test = subplan->testexpr;
	bool is_row = subplan->subLinkType == ALL_SUBLINK ? is_orclause(test)
													  : is_andclause(test);
	List *comparisons = is_row ? ((BoolExpr *) test)->args : list_make1(test);
	List *equalities = NIL;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		OpExpr *equality = sublink_equality(subplan, lfirst(cell));

		if (equality == NULL)
			return NIL;
		equalities = lappend(equalities, equality);
	}
	return equalities;
}

/* The part of a condition that is evaluated whenever the condition is. */
const Node *
first_test_of(const Node *condition)
{
	while (is_andclause(condition) || is_orclause(condition))
		condition = linitial(((const BoolExpr *) condition)->args);
	return condition;
}

/*
 * Returns lists of equalities such that a row passes "conditions" only if it
 * satisfies one whole list; or NIL.  The equalities are not copies.
 */
List *
find_alternatives(const KeyFinder *finder, List *conditions)
{
	List *keys = keys_among(finder, conditions);
	ListCell *cell;

	if (keys != NIL)
		return list_make1(keys);
	foreach(cell, conditions)
	{
		List *alternatives =
			is_orclause(lfirst(cell))
				? keys_of_arms(finder, lfirst_node(BoolExpr, cell)->args)
				: NIL;

		if (alternatives != NIL)
			return alternatives;
	}
	return NIL;
}
