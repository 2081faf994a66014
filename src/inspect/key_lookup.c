/*
 * key_lookup.c
 *	  Recognizing a join that only fetches what belongs to one row.
 *
 * If one side is a single row, found through a unique index, and the other is
 * looked up or tiny, then no hash join can do better.  That holds however wrong
 * the estimates are, so we must not suggest forcing ours.
 */
#include "postgres.h"

#include "access/genam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "inspect/key_lookup.h"

#define TINY_SIDE_ROWS 100

/* Do the conditions equate every column of a unique index to a value? */
static bool
fixes_unique_key(Oid index_id, const List *conditions)
{
	Relation index = index_open(index_id, AccessShareLock);
	Bitmapset *fixed = NULL;
	bool result;
	ListCell *cell;

	/* The planner has put the index's column on the left of each. */
	foreach(cell, conditions)
	{
		const OpExpr *test = lfirst(cell);
		const Var *column = is_opclause(test) ? linitial(test->args) : NULL;

		if (column != NULL && IsA(column, Var) &&
			get_op_opfamily_strategy(
				test->opno, index->rd_opfamily[column->varattno - 1]) ==
				BTEqualStrategyNumber)
			fixed = bms_add_member(fixed, column->varattno);
	}
	result =
		index->rd_index->indisunique &&
		bms_num_members(fixed) == IndexRelationGetNumberOfKeyAttributes(index);
	index_close(index, AccessShareLock);
	return result;
}

static bool
returns_at_most_one_row(const Plan *plan)
{
	check_stack_depth();
	switch (nodeTag(plan))
	{
		case T_IndexScan:
			return fixes_unique_key(((const IndexScan *) plan)->indexid,
									((const IndexScan *) plan)->indexqual);
		case T_IndexOnlyScan:
			return fixes_unique_key(((const IndexOnlyScan *) plan)->indexid,
									((const IndexOnlyScan *) plan)->indexqual);
		case T_Hash:
			return returns_at_most_one_row(outerPlan(plan));
		case T_NestLoop:
			return returns_at_most_one_row(outerPlan(plan)) &&
				   (((const Join *) plan)->inner_unique ||
					returns_at_most_one_row(innerPlan(plan)));
		default:
			return false;
	}
}

/* Does one of core's joins only fetch what belongs to a single row? */
bool
join_is_key_lookup(const Plan *plan)
{
	const Plan *outer = outerPlan(plan);
	const Plan *inner = innerPlan(plan);
	bool looks_up =
		IsA(plan, NestLoop) && ((const NestLoop *) plan)->nestParams != NIL;

	if (returns_at_most_one_row(outer))
		return looks_up || inner->plan_rows <= TINY_SIDE_ROWS;
	return !looks_up && returns_at_most_one_row(inner) &&
		   outer->plan_rows <= TINY_SIDE_ROWS;
}
