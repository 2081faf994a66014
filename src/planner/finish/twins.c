/*
 * twins.c
 *	  Finding joins that would build the same relation.
 *
 * Such "twins" share a parameter, in which the executor lists them.  Each then
 * attaches to a relation that another has sealed, if there is one by its turn.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"

#include "keys/inequality.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "plan/join_desc.h"
#include "planner/finish/twins.h"

/* Each join is compared with so many others at most. */
#define MAX_FAMILIES 100

/* Joins with equal descriptions of their builds. */
typedef struct Family
{
	const Plan *gather; /* whose shared memory they use, if any */
	List *description;
	List *joins;
} Family;

/* Make the Vars of different scans of a table, or of different joins, equal. */
static Node *
without_place(Node *node, void *first_column)
{
	const Var *var = (const Var *) node;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, without_place, first_column);
	return (Node *) makeVar(
		1, (AttrNumber) (var->varattno - *(int *) first_column), var->vartype,
		var->vartypmod, var->varcollid, 0);
}

/* What decides the rows of a scan, in a form for equal(); or NIL. */
static List *
describe_scan(const PlanEdit *edit, const Plan *plan)
{
	List *expressions =
		list_make2(get_tlist_exprs(plan->targetlist, true), plan->qual);
	Oid source;

	if (IsA(plan, CteScan))
		source = ((const CteScan *) plan)->ctePlanId;
	else if (IsA(plan, SeqScan) || IsA(plan, BitmapHeapScan))
		source =
			rt_fetch(((const Scan *) plan)->scanrelid, edit->statement->rtable)
				->relid;
	else if (IsA(plan, IndexScan))
		source = ((const IndexScan *) plan)->indexid;
	else
		return NIL;
	expressions =
		list_concat(expressions, list_copy_tail(plan_expressions(plan), 2));
	return list_make2(list_make2_oid(nodeTag(plan), source),
					  without_place((Node *) expressions, &(int){0}));
}

static bool
may_change(const PlanEdit *edit, const Plan *scan)
{
	return IsA(scan, CteScan) &&
		   !bms_is_empty(
			   (*edit_subplan_place(edit, ((const CteScan *) scan)->ctePlanId))
				   ->extParam);
}

/*
 * What decides a join's relation, in a form for equal(); or NIL if it must be
 * its own.
 */
static List *
describe_build(PlanEdit *edit, const CustomScan *join)
{
	const JoinDesc *desc = join_desc_load(join);
	const Plan *build = list_nth(join->custom_plans, BUILD);
	int first_column = list_length(
		((Plan *) list_nth(join->custom_plans, STREAM))->targetlist);
	List *scan = describe_scan(edit, build);
	List *expressions = NIL;
	List *rules = NIL;
	ListCell *cell;

	foreach(cell, desc->keys)
	{
		const KeyDesc *key = lfirst(cell);

		expressions = lappend(expressions, key->expr[BUILD]);
		rules = lappend(
			rules, list_make3_oid(key->opno, key->collation, key->null_rule));
	}
	foreach(cell, desc->inequalities)
	{
		const Inequality *test = lfirst(cell);
		const Comparand *stored = &test->comparands[BUILD];

		expressions = lappend(expressions, stored->expr);
		rules = lappend(
			rules, list_make2(list_make2_oid(stored->ordering, test->collation),
							  list_make5_int(stored->part, stored->null_passes,
											 stored->empty_passes, test->lesser,
											 test->is_strict)));
	}

	/*
	 * A relation is lent until the statement ends, so nothing may outdate it.
	 */
	if (scan == NIL || desc->replaces_loop ||
		desc->kind == KIND_NULL_AWARE_ANTI || may_change(edit, build) ||
		exec_params_in(list_make2(plan_expressions(build), expressions)) !=
			NULL ||
		contain_subplans(
			(Node *) list_make2(plan_expressions(build), expressions)) ||
		must_repeat_plan(edit, build) ||
		must_repeat_expression(edit, expressions))
		return NIL;
	return list_make3(scan, rules,
					  without_place((Node *) expressions, &first_column));
}

static void
join_family(PlanEdit *edit, CustomScan *join, const Plan *gather,
			List **families)
{
	Family wanted = {gather, describe_build(edit, join), list_make1(join)};
	ListCell *cell;

	foreach(cell, *families)
	{
		Family *family = lfirst(cell);

		if (family->gather == gather &&
			equal(family->description, wanted.description))
		{
			family->joins = lappend(family->joins, join);
			return;
		}
	}
	if (wanted.description != NIL && list_length(*families) < MAX_FAMILIES)
		*families = lappend(
			*families, memcpy(palloc(sizeof(Family)), &wanted, sizeof(Family)));
}

static void
find_families(PlanEdit *edit, Plan *plan, const Plan *gather, List **families)
{
	List *children = plan_children(plan);
	ListCell *cell;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (plan_kind(plan) == NODE_JOIN)
		join_family(edit, (CustomScan *) plan,
					plan->parallel_aware ? gather : NULL, families);
	foreach(cell, children)
		find_families(edit, lfirst(cell),
					  IsA(plan, Gather) || IsA(plan, GatherMerge) ? plan
																  : gather,
					  families);
}

/* Tell each join of the statement that has twins where to find them. */
void
pair_twin_joins(PlanEdit *edit)
{
	List *plans = statement_plans(edit->statement);
	List *families = NIL;
	int nbroadcasts = 0;
	ListCell *cell;

	foreach(cell, plans)
		find_families(edit, lfirst(cell), NULL, &families);
	foreach(cell, families)
	{
		const List *joins = ((Family *) lfirst(cell))->joins;
		const Param *listing;
		ListCell *join;

		if (list_length(joins) < 2)
			continue;
		listing = edit_add_param(
			edit, (Node *) makeNullConst(INTERNALOID, -1, InvalidOid));
		nbroadcasts++;
		foreach(join, joins)
		{
			JoinDesc *desc = join_desc_load(lfirst(join));

			desc->broadcast = nbroadcasts;
			desc->twins_param = listing->paramid;
			join_desc_store(desc, lfirst(join));
		}
	}
}
