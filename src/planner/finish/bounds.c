/*
 * bounds.c
 *	  Finding out that only the first rows of a sort are of use.
 *
 * That follows from a LIMIT, from a Unique, or from a window whose ranks have
 * an upper bound.  The node itself stays in the plan and still decides which
 * rows come out, so a sort may always return more than its bound.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/types.h"
#include "pg/node_traits.h"
#include "planner/finish/batches.h"
#include "rules/effects.h"
#include "window/spec.h"

static List *
list_keys(int count, const AttrNumber *columns, const Oid *equalities,
		  const Oid *collations)
{
	KeySpec *keys = palloc(count * sizeof(KeySpec));
	List *list = NIL;

	for (int k = 0; k < count; k++)
	{
		keys[k] = (KeySpec){columns[k] - 1, equalities[k], collations[k]};
		list = lappend(list, &keys[k]);
	}
	return list;
}

/* May the sort evaluate it too, in a worker if need be? */
static bool
is_plain_value(const void *expression)
{
	return expression_effects(expression, NIL, NULL) == EFFECTS_NONE;
}

static Bound
bound_of_limit(const Limit *limit)
{
	Bound bound = {limit->limitCount != NULL,
				   .count_terms = list_make1(limit->limitCount)};

	if (limit->limitOffset != NULL)
		bound.count_terms = lappend(bound.count_terms, limit->limitOffset);
	if (limit->limitOption == LIMIT_OPTION_WITH_TIES)
	{
		bound.counting = COUNT_RANK;
		bound.peer_keys =
			list_keys(limit->uniqNumCols, limit->uniqColIdx,
					  limit->uniqOperators, limit->uniqCollations);
	}
	if (bound.exists && !is_plain_value(bound.count_terms))
		return (Bound){.varies = bound.counting == COUNT_ROWS};
	return bound;
}

/* The bound, without its keys, that one of a window's run conditions sets. */
static Bound
bound_of_condition(const WindowAgg *window, const OpExpr *condition)
{
	const bool rank_is_left = IsA(linitial(condition->args), Var);
	const Var *column = list_nth(condition->args, !rank_is_left);
	Node *value = list_nth(condition->args, rank_is_left);
	Comparison comparison =
		comparison_info(get_opcode(condition->opno), InvalidOid);
	StrategyNumber strategy =
		rank_is_left ? comparison.strategy
					 : BTMaxStrategyNumber + 1 - comparison.strategy;
	const WindowFunc *function;

	if (!IsA(column, Var) || comparison.left->class != CLASS_INTEGER ||
		(strategy != BTLessStrategyNumber &&
		 strategy != BTLessEqualStrategyNumber) ||
		!is_plain_value(value))
		return (Bound){0};
	function = (const WindowFunc *) list_nth_node(
				   TargetEntry, window->plan.targetlist, column->varattno - 1)
				   ->expr;
	if (!IsA(function, WindowFunc) ||
		(function->winfnoid != F_ROW_NUMBER && function->winfnoid != F_RANK_ &&
		 function->winfnoid != F_DENSE_RANK_))
		return (Bound){0};
	return (Bound){true, .count = strategy == BTLessStrategyNumber ? -1 : 0,
				   list_make1(value),
				   function->winfnoid == F_ROW_NUMBER ? COUNT_ROWS
				   : function->winfnoid == F_RANK_	  ? COUNT_RANK
													  : COUNT_DENSE_RANK};
}

/* No function may look past its own row, and no window above at the others. */
static Bound
bound_of_window(const WindowAgg *window)
{
	Bound bound = {0};
	WindowSpec spec;

	for (int c = 0; c < list_length(window->runCondition) && !bound.exists; c++)
		bound = bound_of_condition(
			window, list_nth_node(OpExpr, window->runCondition, c));
	if (!bound.exists || !window->topWindow ||
		window_examine(window, window_functions(window), &spec) !=
			WINDOW_IS_FIT ||
		spec.rows_ahead > 0 || spec.needs_peers_end)
		return (Bound){0};
	bound.group_keys = list_keys(window->partNumCols, window->partColIdx,
								 window->partOperators, window->partCollations);
	bound.peer_keys = list_keys(window->ordNumCols, window->ordColIdx,
								window->ordOperators, window->ordCollations);
	return bound;
}

/* The same keys in the input of a node that only picks columns. */
static List *
keys_below(const Plan *plan, const List *keys)
{
	List *below = NIL;
	ListCell *cell;

	foreach(cell, keys)
	{
		KeySpec *key =
			memcpy(palloc(sizeof(KeySpec)), lfirst(cell), sizeof(KeySpec));

		key->column =
			castNode(
				Var,
				list_nth_node(TargetEntry, plan->targetlist, key->column)->expr)
				->varattno -
			1;
		below = lappend(below, key);
	}
	return below;
}

static bool
only_picks_columns(const Plan *plan)
{
	ListCell *cell;

	foreach(cell, plan->targetlist)
		if (!IsA(lfirst_node(TargetEntry, cell)->expr, Var))
			return false;
	return true;
}

/* Given the bound on a node's rows, that on its children's. */
Bound
bound_of_child(const Plan *plan, Bound bound)
{
	const Unique *unique = (const Unique *) plan;

	if (IsA(plan, Limit))
		return bound_of_limit((const Limit *) plan);
	if (IsA(plan, WindowAgg))
		return bound_of_window((const WindowAgg *) plan);
	if (IsA(plan, Unique))
		return (Bound){true, .count = 1,
					   .group_keys = list_keys(
						   unique->numCols, unique->uniqColIdx,
						   unique->uniqOperators, unique->uniqCollations)};
	if (!plan_has_trait(plan, TRAIT_PASSES_BOUND) || plan->qual != NIL)
		return (Bound){0};
	if (!bound.exists ||
		(bound.group_keys == NIL && bound.counting == COUNT_ROWS))
		return (Bound){bound.exists, bound.varies, bound.count,
					   bound.count_terms};
	if (!only_picks_columns(plan))
		return (Bound){0};
	bound.group_keys = keys_below(plan, bound.group_keys);
	bound.peer_keys = keys_below(plan, bound.peer_keys);
	return bound;
}

static bool
keys_agree(const OrderSpec *sorted, const KeySpec *key)
{
	return key->column == sorted->column &&
		   key->collation == sorted->collation &&
		   key->equality ==
			   get_equality_op_for_ordering_op(sorted->ordering, NULL);
}

/* Where the sort's keys from "first" on stop being among "keys". */
static int
end_of_keys(const SortDesc *desc, int first, const List *keys)
{
	for (int k = 0; first < desc->nkeys && k < list_length(keys);)
		if (keys_agree(&desc->keys[first], list_nth(keys, k++)))
		{
			first++;
			k = 0;
		}
	return first;
}

/*
 * Give a sort the limit that follows from its bound, if one does.  Its groups
 * must be the bound's.  Its peers may be coarser, which only keeps more rows.
 */
void
bound_to_limit(Bound bound, SortDesc *desc)
{
	SortLimit limit = {bound.count, bound.counting,
					   end_of_keys(desc, 0, bound.group_keys), desc->nkeys};
	ListCell *cell;

	if (bound.counting != COUNT_ROWS)
		limit.npeer_keys =
			end_of_keys(desc, limit.ngroup_keys, bound.peer_keys);
	if (!bound.exists ||
		(bound.counting != COUNT_ROWS && limit.npeer_keys == limit.ngroup_keys))
		return;
	foreach(cell, bound.group_keys)
	{
		int k = 0;

		while (k < limit.ngroup_keys &&
			   !keys_agree(&desc->keys[k], lfirst(cell)))
			k++;
		if (k == limit.ngroup_keys)
			return;
	}
	desc->limit = limit;
	desc->count_terms = copyObject(bound.count_terms);
}
