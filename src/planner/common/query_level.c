/*
 * query_level.c
 *	  What the surroundings of the query level that is being planned allow.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"

#include "agg/accumulator.h"
#include "base/settings.h"
#include "pg/planner_state.h"
#include "planner/common/query_level.h"
#include "rules/effects.h"
#include "rules/isolation.h"

/* Times cpu_operator_cost.  No plan with a node of ours costs less. */
#define COSTLY_CONDITION_OPS 400

/* In the same unit; see CacheDesc. */
#define CHEAP_SUBQUERY_OPS 80000

/* Core is done with so many pages before a node of ours has been set up. */
#define MAX_TINY_PAGES 3

StatementFacts statement_facts;

/* What the whole statement that is being planned reads and changes. */
StateUse
statement_state_use(const PlannerInfo *root)
{
	while (root->parent_root != NULL)
		root = root->parent_root;
	if (!statement_facts.knows_state)
		statement_facts.state =
			expression_state_use(root->parse, root->glob->subplans);
	statement_facts.knows_state = true;
	return statement_facts.state;
}

/*
 * May one of this level's rows set a variable that the conditions of the next
 * row read?  A batch would have tested them already.
 */
static bool
rows_set_variables(const PlannerInfo *root)
{
	StateUse use;
	int at_risk;

	if (root->glob->maxParallelHazard == PROPARALLEL_SAFE)
		return false;
	use = statement_state_use(root);
	at_risk = use.calls_set_config	 ? STATE_SETTINGS | STATE_VARIABLES
			  : root->parse->hasAggs ? 0
									 : STATE_VARIABLES;
	return (use.reads & use.changes & at_risk) != 0 &&
		   (expression_state_use(root->parse->jointree, NIL).reads & at_risk) !=
			   0;
}

/*
 * Might an input of a join at this query level call a volatile function?  The
 * function can see what the nodes above have done so far, as they can see what
 * it did, so it must not be called ahead of its turn.
 */
static bool
find_volatile_inputs(const PlannerInfo *root)
{
	Query inputs = *root->parse;
	ListCell *cell;

	/* The select list is computed above the joins, and often has nextval(). */
	inputs.targetList = NIL;
	if (expression_is_volatile(&inputs, NIL))
		return true;

	/* Sublinks and CTEs have been planned apart. */
	foreach(cell, root->glob->subroots)
		if (lfirst(cell) != NULL &&
			expression_is_volatile(lfirst_node(PlannerInfo, cell)->parse, NIL))
			return true;
	return false;
}

/* Is this query level run again for each row of an outer one? */
bool
is_correlated(const PlannerInfo *root)
{
	for (; root->parent_root != NULL; root = root->parent_root)
		if (root->parent_root->plan_params != NIL ||
			root->parent_root->hasRecursion)
			return true;
	return false;
}

/*
 * A Gather runs the uncorrelated subqueries of its workers before it starts
 * them, whether or not a row will reach one.  Could that raise an error?
 */
bool
initplans_may_fail(const PlannerInfo *root)
{
	ListCell *cell;

	for (; root != NULL; root = root->parent_root)
		foreach(cell, root->init_plans)
			if (lfirst_node(SubPlan, cell)->subLinkType != CTE_SUBLINK &&
				expression_effects(lfirst(cell), root->glob->subplans, NULL) !=
					EFFECTS_NONE)
				return true;
	return false;
}

/*
 * Could a Gather that core's plan lacks raise an error?  Core does not see that
 * a domain's check may change what parallel mode forbids to change.
 */
bool
gather_may_fail(const PlannerInfo *root)
{
	return initplans_may_fail(root) ||
		   (root->glob->maxParallelHazard == PROPARALLEL_RESTRICTED &&
			statement_state_use(root).changes != 0);
}

static bool
heeds_row_order(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
		return aggregate_traits((Aggref *) node).heeds_row_order;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, heeds_row_order, context, 0);
	return (IsA(node, SubLink) &&
			((SubLink *) node)->subLinkType == ARRAY_SUBLINK) ||
		   expression_tree_walker(node, heeds_row_order, context);
}

/* May this level's rows go, unsorted, to a sum of floats or into an array? */
bool
row_order_matters(const PlannerInfo *root)
{
	for (; root != NULL; root = root->parent_root)
	{
		const Query *query = root->parse;
		const PlannerInfo *reader = root->parent_root;

		if (query->hasAggs)
			return heeds_row_order(
				(Node *) list_make2(query->targetList, query->havingQual),
				NULL);
		if (query->sortClause != NIL)
			break;

		/* We cannot tell where in its query a CTE or a sublink is read. */
		if (reader != NULL && part_being_planned(reader) != PART_FROM &&
			heeds_row_order((Node *) reader->parse, NULL))
			return true;
	}
	return false;
}

/*
 * May we bring workers to a scan or a join for which core has none?  They read
 * ahead, and return their rows in any order.
 */
bool
may_add_workers(const PlannerInfo *root)
{
	return (hashrel_force || !may_stop_early(root)) &&
		   !row_order_matters(root) && !gather_may_fail(root);
}

static bool
add_procost(Oid function, void *cost)
{
	add_function_cost(NULL, function, NULL, cost);
	return ((QualCost *) cost)->per_tuple >=
		   COSTLY_CONDITION_OPS * cpu_operator_cost;
}

static bool
is_costly(Node *node, void *cost)
{
	if (node == NULL)
		return false;
	if (IsA(node, SubPlan))
		return !((SubPlan *) node)->useHashTable;
	if (IsA(node, SubLink) &&
		(((SubLink *) node)->testexpr != NULL ||
		 contain_vars_of_level(((SubLink *) node)->subselect, 1)))
		return true;
	return check_functions_in_node(node, add_procost, cost) ||
		   expression_tree_walker(node, is_costly, cost);
}

/* A walker that stops at the second costly condition. */
static bool
count_costly_conditions(Node *node, void *count)
{
	QualCost cost = {0};

	if (node == NULL)
		return false;
	if (IsA(node, List) || IsA(node, FromExpr) || IsA(node, JoinExpr) ||
		is_andclause(node))
		return expression_tree_walker(node, count_costly_conditions, count);
	*(int *) count += is_costly(node, &cost);
	return *(int *) count > 1;
}

/*
 * Core tests conditions in the order of their costs.  Is this level part of a
 * correlated subquery that, made cheaper, might overtake a condition that
 * guards it?  Then it must keep the cost that core gives it.
 */
bool
cost_orders_conditions(const PlannerInfo *root)
{
	while ((root = root->parent_root) != NULL)
	{
		List *conditions;
		int count = 0;
		ListCell *cell;

		if (root->plan_params == NIL ||
			part_being_planned(root) != PART_SUBLINK)
			continue;
		conditions = list_make2(root->parse->jointree, root->parse->havingQual);
		foreach(cell, root->parse->rtable)
			conditions = lappend(
				conditions, lfirst_node(RangeTblEntry, cell)->securityQuals);
		if (count_costly_conditions((Node *) conditions, &count))
			return true;
	}
	return false;
}

/*
 * Could core look up rows at this level, in a transaction in which a scan in
 * their place would conflict with every write to the table?
 */
static bool
scans_add_conflicts(const PlannerInfo *root)
{
	for (int id = 1;
		 reads_take_predicate_locks() && id < root->simple_rel_array_size; id++)
	{
		const RelOptInfo *rel = root->simple_rel_array[id];

		if (rel != NULL && rel->indexlist != NIL && rel->ppilist != NIL)
			return true;
	}
	return false;
}

/* Does the level read only a few pages?  Their number is no estimate. */
bool
level_is_tiny(const PlannerInfo *root)
{
	if (hashrel_force || root->total_table_pages > MAX_TINY_PAGES)
		return false;
	for (int id = 1; id < root->simple_rel_array_size; id++)
		if (root->simple_rel_array[id] != NULL &&
			(root->simple_rel_array[id]->rtekind != RTE_RELATION ||
			 root->simple_rel_array[id]->fdwroutine != NULL))
			return false;
	return true;
}

/*
 * Every pair of relations asks the same, so the answers are kept.  Call this
 * only when the level's tables have their paths.
 */
JoinLevel
join_level(const PlannerInfo *root)
{
	if (statement_facts.joining != root)
		statement_facts.level = (JoinLevel){
			.is_guarded = cost_orders_conditions(root),
			.sets_variables = rows_set_variables(root),
			.stops_early = may_stop_early(root),
			.is_tiny = level_is_tiny(root),
			.is_correlated = is_correlated(root),
			.scans_add_conflicts = scans_add_conflicts(root),
		};
	statement_facts.joining = root;
	return statement_facts.level;
}

/* As find_volatile_inputs(), which is slow, and which most joins never need. */
bool
inputs_may_be_volatile(const PlannerInfo *root)
{
	JoinLevel *level = &statement_facts.level;

	if (!join_level(root).knows_inputs)
		level->has_volatile_inputs = find_volatile_inputs(root);
	level->knows_inputs = true;
	return level->has_volatile_inputs;
}

/* Is it a table that a SeqScan can read by itself? */
bool
is_plain_table(const RangeTblEntry *entry)
{
	return entry->rtekind == RTE_RELATION && !entry->inh &&
		   entry->relkind != RELKIND_FOREIGN_TABLE &&
		   entry->tablesample == NULL;
}

/* Is a call about as quick as a few index lookups? */
bool
subplan_is_cheap(const SubPlan *subplan)
{
	return subplan->per_call_cost < CHEAP_SUBQUERY_OPS * cpu_operator_cost;
}
