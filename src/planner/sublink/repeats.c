/*
 * repeats.c
 *	  Putting our nodes on the parts of a finished plan that run many times.
 *
 * Other optimizers turn a correlated subquery into a join, and must then take
 * care over empty groups, second rows, and errors in rows that nobody asked
 * for. We leave core's SubPlan to deal with all that, and remove the repeated
 * work beneath it with two nodes:
 *
 *	SubqueryCache	runs the subquery once for each value of its parameters.
 *	HashedRescan	lets each of those runs read only its own rows.
 *
 * Together they take the linear time of a join.  Both decide while the query
 * runs whether to do anything, so they need no costs, and can be added when
 * planning is over.  Expressions then refer to a node's inputs by position, so
 * a node with the columns of its input can go anywhere.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

#include "base/settings.h"
#include "pg/plan_walk.h"
#include "plan/agg_desc.h"
#include "plan/join_desc.h"
#include "plan/pipeline_member.h"
#include "plan/registry.h"
#include "plan/subquery_desc.h"
#include "planner/sublink/repeats.h"
#include "rules/effects.h"
#include "rules/state.h"

/* Costs, in multiples of cpu_operator_cost. */
#define TRIVIAL_STATEMENT_OPS 20000 /* setting up a node would be noticed */
#define TRIVIAL_SUBQUERY_OPS 40		/* as quick as looking its result up */
#define CHEAP_SUBQUERY_OPS 80000	/* see CacheDesc */

void (*refusal_listener)(MemoryContext planning, int plan_id, Refusal refusal);

static bool
collect_references(Node *node, void *context)
{
	Repeats *repeats = context;
	ListCell *cell;

	if (node == NULL)
		return false;
	if (IsA(node, SubPlan) && ((SubPlan *) node)->setParam == NIL)
	{
		repeats->references = lappend(repeats->references, node);
		foreach(cell, ((SubPlan *) node)->parParam)
			repeats->varying =
				bms_add_member(repeats->varying, lfirst_int(cell));
	}
	return expression_tree_walker(node, collect_references, repeats);
}

static void
survey_plans(Repeats *repeats, List *plans)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, plans)
	{
		Plan *plan = lfirst(cell);
		ListCell *param;

		CHECK_FOR_INTERRUPTS();
		repeats->last_node_id = Max(repeats->last_node_id, plan->plan_node_id);
		if (repeats->statement->subplans != NIL)
			collect_references((Node *) plan_expressions(plan), repeats);
		while (list_length(repeats->callers) < list_length(repeats->references))
			repeats->callers = lappend(repeats->callers, plan);
		if (IsA(plan, NestLoop))
			foreach(param, ((const NestLoop *) plan)->nestParams)
				repeats->varying =
					bms_add_member(repeats->varying,
								   lfirst_node(NestLoopParam, param)->paramno);
		survey_plans(repeats, plan_children(plan));
	}
}

/* Count one more place against the statement's limit. */
bool
repeats_may_consider(Repeats *repeats)
{
	return ++repeats->nconsidered <= MAX_SUBQUERIES;
}

static List *
refer_to_columns(List *targetlist, int varno)
{
	List *references = NIL;
	ListCell *cell;

	foreach(cell, targetlist)
	{
		TargetEntry *column = flatCopyTargetEntry(lfirst(cell));

		column->expr = (Expr *) makeVarFromTargetEntry(varno, column);
		references = lappend(references, column);
	}
	return references;
}

/* Replace "*place" by a new node, which gets it as lefttree, and its columns.
 */
void
repeats_insert(Repeats *repeats, Plan *node, Plan **place)
{
	Plan *plan = *place;
	NodeTag type = nodeTag(node);

	*node = *plan;
	node->type = type;
	node->plan_node_id = ++repeats->last_node_id;
	node->parallel_aware = node->async_capable = false;
	node->targetlist = refer_to_columns(plan->targetlist, OUTER_VAR);
	node->qual = node->initPlan = NIL;
	node->lefttree = plan;
	node->righttree = NULL;
	node->extParam = bms_copy(plan->extParam);
	node->allParam = bms_copy(plan->allParam);
	*place = node;
}

/* The same for a node of ours, in which the caller must store a description. */
CustomScan *
repeats_cover(Repeats *repeats, Plan **place)
{
	CustomScan *scan = makeNode(CustomScan);
	Plan *cover = &scan->scan.plan;

	repeats_insert(repeats, cover, place);

	/* With a scan tuple that is the result, core compiles no projection. */
	scan->custom_scan_tlist = cover->targetlist;
	cover->targetlist = refer_to_columns(cover->targetlist, INDEX_VAR);
	return scan;
}

static bool
looks_up_keys(const Plan *plan)
{
	return plan_kind(plan) == NODE_JOIN &&
		   join_desc_load((const CustomScan *) plan)->lookup_indexes != NIL;
}

/* "gets_keys" says that a join above may turn the scans here into lookups. */
static void
hash_rescans(Repeats *repeats, Plan **place, const Plan *parent, bool gets_keys)
{
	Plan *plan = *place;
	List *places =
		plan_has_trait(plan, TRAIT_ANY_CHILD) ? plan_child_places(plan) : NIL;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	for (int n = 0; n < list_length(places); n++)
		hash_rescans(repeats, list_nth(places, n), plan,
					 gets_keys || (n == STREAM && looks_up_keys(plan)));
	if (IsA(plan, NestLoop))
		hash_inner_side(repeats, (NestLoop *) plan);
	else if (places == NIL && !gets_keys &&
			 bms_overlap(plan->allParam, repeats->varying))
		hash_scan(repeats, place, parent);
}

Plan **
repeats_subplan_place(const Repeats *repeats, int plan_id)
{
	return (Plan **) &lfirst(
		list_nth_cell(repeats->statement->subplans, plan_id - 1));
}

/* Is a call about as quick as a few index lookups? */
bool
subplan_is_cheap(const SubPlan *subplan)
{
	return subplan->per_call_cost < CHEAP_SUBQUERY_OPS * cpu_operator_cost;
}

static Refusal
cache_results(Repeats *repeats, const SubPlan *subplan)
{
	Plan **place = repeats_subplan_place(repeats, subplan->plan_id);
	CacheDesc desc = {.is_exists = subplan->subLinkType == EXISTS_SUBLINK,
					  .is_cheap = subplan_is_cheap(subplan)};
	ListCell *id;
	ListCell *value;

	if (!desc.is_exists && subplan->subLinkType != EXPR_SUBLINK &&
		subplan->subLinkType != ROWCOMPARE_SUBLINK)
		return REFUSAL_MANY_ROWS;
	if (!enable_memoize)
		return REFUSAL_MEMOIZE_DISABLED;

	/* EXPLAIN's counts would tell whether hidden rows have equal values. */
	if (repeats->hides_rows)
		return REFUSAL_HIDDEN_ROWS;
	if ((*place)->total_cost < TRIVIAL_SUBQUERY_OPS * cpu_operator_cost &&
		!hashrel_force)
		return REFUSAL_TRIVIAL;
	if (!repeats_may_consider(repeats))
		return REFUSAL_TOO_MANY;
	if (repeats_plan_is_volatile(repeats, *place))
		return REFUSAL_VOLATILE;
	desc.reads_state = plan_state_use(*place, repeats->statement).reads != 0;

	forboth(id, subplan->parParam, value, subplan->args)
		desc.params = lappend(desc.params,
							  make_exec_param(lfirst_int(id), lfirst(value)));
	cache_desc_store(&desc, repeats_cover(repeats, place));
	return REFUSAL_NONE;
}

/* The executor's parameter "id", for values of the type of "value". */
Param *
make_exec_param(int id, const Node *value)
{
	Param *param = makeNode(Param);

	param->paramkind = PARAM_EXEC;
	param->paramid = id;
	param->paramtype = exprType(value);
	param->paramtypmod = exprTypmod(value);
	param->paramcollid = exprCollation(value);
	param->location = -1;
	return param;
}

static void
report(int plan_id, Refusal refusal)
{
	if (refusal_listener != NULL)
		refusal_listener(CurrentMemoryContext, plan_id, refusal);
}

/* A list that core hashes is read once, but that may be most of the work. */
static void
read_in_batches(Repeats *repeats, const SubPlan *subplan)
{
	Plan **place = repeats_subplan_place(repeats, subplan->plan_id);
	Plan *scan = *place;
	CustomScan *input;

	if (!IsA(scan, SeqScan) || scan->qual == NIL ||
		(scan->total_cost < TRIVIAL_STATEMENT_OPS * cpu_operator_cost &&
		 !hashrel_force) ||
		plan_effects(scan, repeats->statement->subplans, NULL) !=
			EFFECTS_NONE ||
		pipeline_member_kind(T_SeqScan, false, scan->targetlist) == MEMBER_NONE)
		return;
	input = repeats_cover(repeats, place);
	input->scan.plan.lefttree = NULL;
	input->custom_plans = list_make1(scan);
	input->custom_scan_tlist = copyObject(scan->targetlist);
	plan_set_description(input, NODE_INPUT, NIL);
}

static void
cover_subplans(Repeats *repeats)
{
	Bitmapset *done = NULL;
	ListCell *cell;

	foreach(cell, repeats->references)
	{
		const SubPlan *subplan = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (bms_is_member(subplan->plan_id, done))
			continue;
		done = bms_add_member(done, subplan->plan_id);
		if (subplan->useHashTable)
		{
			report(subplan->plan_id, REFUSAL_HASHED);
			read_in_batches(repeats, subplan);
		}
		else if (subplan->parParam != NIL)
			report(subplan->plan_id, cache_results(repeats, subplan));
		else
			report(subplan->plan_id, hash_list(repeats, subplan));
	}
}

static bool
has_barrier(const PlannedStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->rtable)
		if (lfirst_node(RangeTblEntry, cell)->security_barrier)
			return true;

	return false;
}

/* Add our nodes to the statement's plans, in place. */
void
finish_plan(PlannedStmt *statement, bool has_policies)
{
	Repeats repeats = {statement};
	int nsubplans = list_length(statement->subplans);
	bool is_trivial =
		!hashrel_force && statement->planTree->total_cost <
							  TRIVIAL_STATEMENT_OPS * cpu_operator_cost;

	if (statement->parallelModeNeeded || !is_trivial)
		survey_plans(&repeats, statement_plans(statement));
	if (statement->parallelModeNeeded)
		mend_gathers(&repeats);
	for (int id = 1; is_trivial && id <= nsubplans; id++)
		report(id, REFUSAL_TRIVIAL);
	if (is_trivial || !hashrel_enable_subqueries)
		return;

	/* Of the policies within an inlined function, only dependsOnRole shows. */
	repeats.has_barrier = has_barrier(statement);
	repeats.hides_rows =
		repeats.has_barrier || has_policies || statement->dependsOnRole;
	if (enable_hashjoin)
	{
		ListCell *cell;

		/* A second reference finds our node on top, and leaves it alone. */
		foreach(cell, repeats.references)
			if (lfirst_node(SubPlan, cell)->parParam != NIL)
				hash_all_keys(&repeats, lfirst(cell));
		hash_rescans(&repeats, &statement->planTree, NULL, false);
		while (++repeats.plan_id <= nsubplans)
		{
			Plan **place = repeats_subplan_place(&repeats, repeats.plan_id);

			if (*place != NULL)
				hash_rescans(&repeats, place, NULL, false);
		}
	}
	cover_subplans(&repeats);
}
