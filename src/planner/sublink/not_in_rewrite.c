/*
 * not_in_rewrite.c
 *	  Rewriting NOT IN as a NOT EXISTS that core makes an anti join of.
 *
 *		(a, b) NOT IN (SELECT x, y ...)
 *	becomes
 *		NOT EXISTS (SELECT ... WHERE (a = x) IS NOT FALSE
 *								 AND (b = y) IS NOT FALSE)
 *
 * The two agree wherever NULL counts as false, under any join method.  The
 * conditions that qualify are numbered in the order in which we meet them.
 * The new clauses carry that number in place of a position in the query text,
 * which survives planning and means nothing to core.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "base/infallible.h"
#include "planner/join/offer.h"
#include "planner/sublink/not_in.h"
#include "relation/keys.h"

#define LOCATION_OF_FIRST (-1000)

typedef struct Level
{
	Query *query;
	const struct Level *parent;
} Level;

typedef struct Rewrite
{
	const Bitmapset *wanted;
	const Level *level;
	NotInSurvey found;
} Rewrite;

/* The number of the NOT IN that a clause was made from, or -1. */
int
not_in_number(const Expr *clause)
{
	if (!IsA(clause, BooleanTest))
		return -1;
	return Max(LOCATION_OF_FIRST - ((const BooleanTest *) clause)->location,
			   -1);
}

/* The sublink of NOT (x = ANY (...)) or x <> ALL (...), or else NULL. */
static SubLink *
find_sublink(Node *condition)
{
	bool negated = is_notclause(condition);
	SubLink *sublink =
		(SubLink *) (negated ? (Node *) get_notclausearg(condition)
							 : condition);

	if (!IsA(sublink, SubLink) ||
		sublink->subLinkType != (negated ? ANY_SUBLINK : ALL_SUBLINK))
		return NULL;
	return sublink;
}

/* The sublink's comparisons as hashable equalities, or NIL. */
static List *
find_equalities(const SubLink *sublink)
{
	bool is_all = sublink->subLinkType == ALL_SUBLINK;
	Node *test = sublink->testexpr;
	List *comparisons = (is_all ? is_orclause(test) : is_andclause(test))
							? ((BoolExpr *) test)->args
							: list_make1(test);
	List *equalities = NIL;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		OpExpr *equality = copyObject((OpExpr *) lfirst(cell));

		/* Without a column, core would test it deep inside the list. */
		if (!IsA(equality, OpExpr) || list_length(equality->args) != 2 ||
			!op_strict(equality->opno) ||
			!contain_vars_of_level((Node *) equality, 0))
			return NIL;
		if (is_all)
			equality->opno = get_negator(equality->opno);
		if (!op_hashjoinable(equality->opno,
							 exprType(linitial(equality->args))))
			return NIL;
		equality->opfuncid = get_opcode(equality->opno);
		equalities = lappend(equalities, equality);
	}
	return equalities;
}

/*
 * Core makes a join of a correlated EXISTS only if the correlation is in its
 * WHERE clause, so ours must go there too.  The list's values are then
 * computed before the correlation is tested, and so must not fail.
 */
static bool
can_extend_where(const Query *list)
{
	ListCell *cell;

	if (list->hasAggs || list->hasWindowFuncs || list->hasTargetSRFs ||
		list->hasDistinctOn || list->groupClause != NIL ||
		list->groupingSets != NIL || list->havingQual != NULL ||
		list->limitCount != NULL || list->limitOffset != NULL ||
		list->setOperations != NULL || list->cteList != NIL)
		return false;
	foreach(cell, list->targetList)
		if (!expression_is_infallible(
				(Node *) lfirst_node(TargetEntry, cell)->expr))
			return false;
	return true;
}

static bool
can_rewrite(const SubLink *sublink, List *equalities)
{
	Query *list = (Query *) sublink->subselect;

	return equalities != NIL &&
		   list_length(equalities) <= MAX_NULL_AWARE_KEYS &&
		   !checkExprHasSubLink((Node *) equalities) &&
		   !contain_volatile_functions((Node *) equalities) &&
		   !contain_volatile_functions((Node *) list) &&
		   list->rowMarks == NIL &&
		   (!contain_vars_of_level((Node *) list, 1) || can_extend_where(list));
}

/* SELECT <the list's columns> FROM (list) */
static Query *
wrap_list(Query *list)
{
	Query *wrapper = makeNode(Query);
	RangeTblRef *reference = makeNode(RangeTblRef);
	ParseState *parse = make_parsestate(NULL);
	ListCell *cell;

	IncrementVarSublevelsUp((Node *) list, 1, 1);
	addRangeTableEntryForSubquery(parse, list, makeAlias("not_in", NIL), false,
								  false);
	reference->rtindex = 1;
	wrapper->commandType = CMD_SELECT;
	wrapper->canSetTag = true;
	wrapper->rtable = parse->p_rtable;
	wrapper->jointree = makeFromExpr(list_make1(reference), NULL);
	foreach(cell, list->targetList)
	{
		TargetEntry *entry = lfirst(cell);

		if (!entry->resjunk)
			wrapper->targetList = lappend(
				wrapper->targetList,
				makeTargetEntry((Expr *) makeVarFromTargetEntry(1, entry),
								entry->resno, NULL, false));
	}
	return wrapper;
}

static Node *
substitute_columns(Node *node, void *targetlist)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_SUBLINK)
		return (Node *) copyObject(list_nth_node(TargetEntry, targetlist,
												 ((Param *) node)->paramid - 1)
									   ->expr);
	return expression_tree_mutator(node, substitute_columns, targetlist);
}

static Node *
make_not_exists(SubLink *sublink, List *equalities, int number)
{
	Query *list = (Query *) sublink->subselect;
	SubLink *exists = makeNode(SubLink);
	ListCell *cell;

	if (!contain_vars_of_level((Node *) list, 1))
		list = wrap_list(list);
	IncrementVarSublevelsUp((Node *) equalities, 1, 0);
	foreach(cell, equalities)
	{
		BooleanTest *test = makeNode(BooleanTest);

		test->arg = (Expr *) substitute_columns(lfirst(cell), list->targetList);
		test->booltesttype = IS_NOT_FALSE;
		test->location = LOCATION_OF_FIRST - number;
		list->jointree->quals =
			make_and_qual(list->jointree->quals, (Node *) test);
	}
	exists->subLinkType = EXISTS_SUBLINK;
	exists->subselect = (Node *) list;
	exists->location = sublink->location;
	return (Node *) make_notclause((Expr *) exists);
}

/* Does anything but the sublink fail on some values of its columns? */
static bool
find_guarded(Node *node, void *sublink)
{
	if (node == NULL || node == sublink)
		return false;
	if (IsA(node, FromExpr) || IsA(node, JoinExpr) || IsA(node, SubLink) ||
		step_is_infallible(node))
		return expression_tree_walker(node, find_guarded, sublink);
	return !IsA(node, Query) &&
		   list_intersection(
			   pull_vars_of_level(node, 0),
			   pull_vars_of_level(((SubLink *) sublink)->testexpr, 0)) != NIL;
}

static bool
is_rescanned(const Level *level)
{
	for (; level != NULL; level = level->parent)
	{
		ListCell *cell;

		if (contain_vars_of_level((Node *) level->query, 1))
			return true;
		foreach(cell, level->query->rtable)
			if (lfirst_node(RangeTblEntry, cell)->self_reference)
				return true;
	}
	return false;
}

static void
survey_condition(SubLink *sublink, Rewrite *rewrite)
{
	NotInSurvey *found = &rewrite->found;

	/* Core never hashes such a list, and tests it last. */
	if (contain_vars_of_level(sublink->subselect, 1))
		return;
	if (find_guarded((Node *) rewrite->level->query->jointree, sublink))
		found->guarding = bms_add_member(found->guarding, found->count);
	if (is_rescanned(rewrite->level))
		found->rescanned = bms_add_member(found->rescanned, found->count);
}

static void
visit_condition(Node **condition, Rewrite *rewrite)
{
	SubLink *sublink;
	List *equalities;
	ListCell *cell;

	if (*condition == NULL)
		return;
	if (is_andclause(*condition))
	{
		foreach(cell, ((BoolExpr *) *condition)->args)
			visit_condition((Node **) &lfirst(cell), rewrite);
		return;
	}
	sublink = find_sublink(*condition);
	if (sublink == NULL)
		return;
	equalities = find_equalities(sublink);
	if (!can_rewrite(sublink, equalities))
		return;
	if (rewrite->wanted == NULL)
		survey_condition(sublink, rewrite);
	else if (bms_is_member(rewrite->found.count, rewrite->wanted))
		*condition = make_not_exists(sublink, equalities, rewrite->found.count);
	rewrite->found.count++;
}

static void
visit_join_tree(Node *node, Rewrite *rewrite)
{
	ListCell *cell;

	check_stack_depth();
	if (IsA(node, FromExpr))
	{
		foreach(cell, ((FromExpr *) node)->fromlist)
			visit_join_tree(lfirst(cell), rewrite);
		visit_condition(&((FromExpr *) node)->quals, rewrite);
	}
	else if (IsA(node, JoinExpr))
	{
		JoinExpr *join = (JoinExpr *) node;

		visit_join_tree(join->larg, rewrite);
		visit_join_tree(join->rarg, rewrite);
		if (join->jointype == JOIN_INNER)
			visit_condition(&join->quals, rewrite);
	}
}

/* Every statement comes here, so look at expressions only if need be. */
static bool
visit(Node *node, void *context)
{
	Rewrite *rewrite = context;
	Query *query = (Query *) node;
	Level level = {query, rewrite->level};
	ListCell *cell;

	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, visit, rewrite);

	check_stack_depth();
	rewrite->level = &level;
	if (query->hasSubLinks)
	{
		query_tree_walker(query, visit, rewrite, 0);
		if (query->jointree != NULL && !query_locks_rows(query))
			visit_join_tree((Node *) query->jointree, rewrite);
	}
	else
	{
		foreach(cell, query->rtable)
			if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
				visit((Node *) lfirst_node(RangeTblEntry, cell)->subquery,
					  rewrite);
		foreach(cell, query->cteList)
			visit(lfirst_node(CommonTableExpr, cell)->ctequery, rewrite);
	}
	rewrite->level = level.parent;
	return false;
}

NotInSurvey
not_in_survey(Query *query)
{
	Rewrite rewrite = {0};

	visit((Node *) query, &rewrite);
	return rewrite.found;
}

/* Rewrite, in place, the conditions that have these numbers. */
void
not_in_rewrite(Query *query, const Bitmapset *numbers)
{
	Rewrite rewrite = {.wanted = numbers};

	visit((Node *) query, &rewrite);
}
