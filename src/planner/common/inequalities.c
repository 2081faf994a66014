/*
 * inequalities.c
 *	  Finding the inequalities by which one side of a join can be searched.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/privileges.h"
#include "base/types.h"
#include "expr/expr.h"
#include "keys/order_key.h"
#include "planner/common/inequalities.h"
#include "rules/infallible.h"

/* Each pair of so many is weighed. */
#define MAX_COMPARED 16

typedef struct InequalitySearch
{
	SideFinder find_side;
	void *context;
	List *found;

	/* The condition that is being read, and what an OR lets it pass. */
	Expr *condition;
	List *may_be_null;
} InequalitySearch;

/* The "<" of a type whose values have words that keep their order, or zero. */
static Oid
ordering_of(Oid type, Oid collation)
{
	Oid less = lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr;

	if (!OidIsValid(less) || less >= FirstGenbkiObjectId ||
		(type != INETOID &&
		 order_class(&(OrderSpec){.ordering = less, .collation = collation}) ==
			 ORDER_OPAQUE))
		return InvalidOid;
	return less;
}

/*
 * A join reads a placeholder as a column.  Sets *is_unfit for a part without
 * columns that may fail, since kernels leave that to core.
 */
static Node *
as_join_sees_it(Node *node, void *is_unfit)
{
	if (node != NULL && IsA(node, PlaceHolderVar))
		return (Node *) makeVar(OUTER_VAR, 1, exprType(node), exprTypmod(node),
								exprCollation(node), 0);
	if (node != NULL && !IsA(node, List) && !IsA(node, CaseWhen) &&
		!contain_var_clause(node) && !expression_is_infallible(node))
		*(bool *) is_unfit = true;
	return expression_tree_mutator(node, as_join_sees_it, is_unfit);
}

/* Is there a kernel for each step, with no part left to core that may fail? */
bool
can_compute_in_batches(Expr *expr)
{
	bool is_unfit = false;
	Node *seen = as_join_sees_it((Node *) expr, &is_unfit);

	return !is_unfit && expression_has_kernels((Expr *) seen);
}

/*
 * Can it be computed for every row, with no error?  See relation/comparands.c.
 */
static bool
can_compute_ahead(Expr *expr)
{
	if (IsA(expr, Var))
		return ((Var *) expr)->varattno > 0;
	return expression_is_infallible((Node *) expr) ||
		   can_compute_in_batches(expr);
}

static void
add_inequality(InequalitySearch *search, Comparand lesser, Comparand greater,
			   bool is_strict, Oid collation)
{
	Inequality *inequality;
	Side low;
	Side high;

	if (!search->find_side(lesser.expr, &low, search->context) ||
		!search->find_side(greater.expr, &high, search->context) ||
		low == high || !can_compute_ahead(lesser.expr) ||
		!can_compute_ahead(greater.expr))
		return;
	inequality = palloc(sizeof(Inequality));
	*inequality =
		(Inequality){.lesser = low, is_strict, collation, search->condition};
	inequality->comparands[low] = lesser;
	inequality->comparands[high] = greater;
	search->found = lappend(search->found, inequality);
}

static Comparand
comparand_of(const InequalitySearch *search, Expr *expr, ComparedPart part,
			 Oid ordering)
{
	return (Comparand){expr, part, ordering,
					   list_member(search->may_be_null, strip_relabel(expr))};
}

/*
 * Core compares two kinds of time as the finer one.  Returns false if we may
 * not.
 */
static bool
convert_time(Comparand *comparand, Oid from, Oid to)
{
	Oid cast = from == DATEOID ? (to == TIMESTAMPOID ? F_TIMESTAMP_DATE
													 : F_TIMESTAMPTZ_DATE)
							   : F_TIMESTAMPTZ_TIMESTAMP;

	if (from != DATEOID && to != TIMESTAMPTZOID)
		return true;
	if (!may_execute(cast))
		return false;
	comparand->expr =
		(Expr *) makeFuncExpr(cast, to, list_make1(comparand->expr), InvalidOid,
							  InvalidOid, COERCE_IMPLICIT_CAST);
	comparand->ordering = ordering_of(to, InvalidOid);
	return true;
}

static StrategyNumber
strategy_for_type(Oid opno, Oid type)
{
	const TypeCacheEntry *entry =
		lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY);

	return OidIsValid(entry->btree_opf)
			   ? get_op_opfamily_strategy(opno, entry->btree_opf)
			   : InvalidStrategy;
}

static void
read_comparison(InequalitySearch *search, const OpExpr *test)
{
	Comparison known = comparison_info(test->opfuncid, test->inputcollid);
	StrategyNumber strategy = known.strategy;
	Comparand sides[2];
	Oid types[2];
	bool descends;

	op_input_types(test->opno, &types[0], &types[1]);
	if (strategy == InvalidStrategy && types[0] == types[1] &&
		!IsPolymorphicType(types[0]) && types[0] != RECORDOID)
		strategy = strategy_for_type(test->opno, types[0]);
	if (strategy == InvalidStrategy || strategy == BTEqualStrategyNumber ||
		strategy == NOT_EQUAL_STRATEGY)
		return;
	for (int n = 0; n < 2; n++)
	{
		sides[n] = comparand_of(search, list_nth(test->args, n), PART_WHOLE,
								ordering_of(types[n], test->inputcollid));
		if (!OidIsValid(sides[n].ordering))
			return;
		if (comparison_mixes_units(known) &&
			!convert_time(&sides[n], types[n], types[!n]))
			return;
	}
	descends = strategy > BTEqualStrategyNumber;
	add_inequality(search, sides[descends], sides[!descends],
				   strategy == BTLessStrategyNumber ||
					   strategy == BTGreaterStrategyNumber,
				   test->inputcollid);
}

typedef enum Arrangement
{
	HOLDS_ELEMENT,
	HOLDS_SPAN,
	SPANS_OVERLAP
} Arrangement;

/* "outer" is a range or a network, and "inner" may be an element of it. */
static void
read_spans(InequalitySearch *search, Expr *outer, Expr *inner,
		   Arrangement arrangement)
{
	Oid type = getBaseType(exprType((Node *) outer));
	Oid element = get_range_subtype(type);
	Oid ordering =
		OidIsValid(element) ? ordering_of(element, InvalidOid) : InvalidOid;
	Comparand low = comparand_of(
		search, inner, arrangement == HOLDS_ELEMENT ? PART_WHOLE : PART_START,
		ordering);
	Comparand high = low;

	/* A user's range type may have an order of its own. */
	if (type >= FirstGenbkiObjectId)
		return;
	low.empty_passes = high.empty_passes = arrangement == HOLDS_SPAN;
	if (arrangement != HOLDS_ELEMENT)
		high.part = PART_END;
	add_inequality(search, comparand_of(search, outer, PART_START, ordering),
				   arrangement == SPANS_OVERLAP ? high : low, false,
				   InvalidOid);
	add_inequality(search, arrangement == SPANS_OVERLAP ? low : high,
				   comparand_of(search, outer, PART_END, ordering), false,
				   InvalidOid);
}

static void
read_operator(InequalitySearch *search, OpExpr *test)
{
	Expr *left = linitial(test->args);
	Expr *right = lsecond(test->args);

	set_opfuncid(test);
	switch (test->opfuncid)
	{
		case F_RANGE_CONTAINS_ELEM:
			read_spans(search, left, right, HOLDS_ELEMENT);
			break;
		case F_ELEM_CONTAINED_BY_RANGE:
			read_spans(search, right, left, HOLDS_ELEMENT);
			break;
		case F_NETWORK_SUP:
		case F_NETWORK_SUPEQ:
		case F_RANGE_CONTAINS:
			read_spans(search, left, right, HOLDS_SPAN);
			break;
		case F_NETWORK_SUB:
		case F_NETWORK_SUBEQ:
		case F_RANGE_CONTAINED_BY:
			read_spans(search, right, left, HOLDS_SPAN);
			break;
		case F_NETWORK_OVERLAP:
		case F_RANGE_OVERLAPS:
			read_spans(search, left, right, SPANS_OVERLAP);
			break;
		default:
			read_comparison(search, test);
	}
}

/* OVERLAPS puts the ends of a period in order, and may do without one. */
static Comparand
end_of_period(const FuncExpr *call, int period, MinMaxOp op)
{
	MinMaxExpr *end = makeNode(MinMaxExpr);

	end->args = list_make2(list_nth(call->args, 2 * period),
						   list_nth(call->args, 2 * period + 1));
	end->minmaxtype = getBaseType(exprType(linitial(end->args)));
	end->op = op;
	end->location = -1;
	return (Comparand){(Expr *) end, PART_WHOLE,
					   ordering_of(end->minmaxtype, InvalidOid)};
}

static void
read_function(InequalitySearch *search, const FuncExpr *call)
{
	if (call->funcid == F_OVERLAPS_TIME_TIME_TIME_TIME ||
		call->funcid == F_OVERLAPS_TIMESTAMP_TIMESTAMP_TIMESTAMP_TIMESTAMP ||
		call->funcid ==
			F_OVERLAPS_TIMESTAMPTZ_TIMESTAMPTZ_TIMESTAMPTZ_TIMESTAMPTZ)
		for (int period = 0; period < 2; period++)
			add_inequality(search, end_of_period(call, period, IS_LEAST),
						   end_of_period(call, !period, IS_GREATEST), false,
						   InvalidOid);
}

/* For "a IS NULL OR a < b", return the comparison and note the operand. */
static Expr *
past_null_tests(InequalitySearch *search, const List *arms)
{
	OpExpr *test = NULL;
	List *tested = NIL;
	ListCell *cell;

	foreach(cell, arms)
	{
		NullTest *arm = lfirst(cell);

		if (IsA(arm, NullTest) && arm->nulltesttype == IS_NULL &&
			!arm->argisrow)
			tested = lappend(tested, strip_relabel(arm->arg));
		else if (test == NULL && is_opclause(arm))
			test = (OpExpr *) arm;
		else
			return NULL;
	}
	if (test == NULL ||
		list_difference(tested, list_make2(strip_relabel(linitial(test->args)),
										   strip_relabel(llast(test->args)))) !=
			NIL)
		return NULL;
	search->may_be_null = tested;
	return (Expr *) test;
}

/* Two that bound one value from both sides rule out the most. */
static int
merit_of_pair(const Inequality *a, const Inequality *b)
{
	if (a->lesser == b->lesser)
		return 1;
	return 2 + (equal(a->comparands[STREAM].expr, b->comparands[STREAM].expr) ||
				equal(a->comparands[BUILD].expr, b->comparands[BUILD].expr));
}

/* The best Inequalities that follow from some conditions: two at most. */
List *
choose_inequalities(const List *conditions, SideFinder find_side, void *context)
{
	InequalitySearch search = {find_side, context};
	List *best;
	int best_merit = 0;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Expr *test = search.condition = lfirst(cell);

		search.may_be_null = NIL;
		if (is_orclause(test))
			test = past_null_tests(&search, ((BoolExpr *) test)->args);
		if (is_opclause(test) && list_length(((OpExpr *) test)->args) == 2)
			read_operator(&search, (OpExpr *) test);
		else if (is_funcclause(test))
			read_function(&search, (FuncExpr *) test);
	}

	best = search.found = list_truncate(search.found, MAX_COMPARED);
	for (int a = 0; a < list_length(search.found); a++)
		for (int b = a + 1; b < list_length(search.found); b++)
		{
			int merit = merit_of_pair(list_nth(search.found, a),
									  list_nth(search.found, b));

			if (merit > best_merit)
				best = list_make2(list_nth(search.found, a),
								  list_nth(search.found, b));
			best_merit = Max(best_merit, merit);
		}
	return best;
}
