/*
 * not_in.c
 *	  Offering a null-aware anti join in the place of a NOT IN.
 *
 * Core makes a subplan of a NOT IN, and tests it among the conditions of a
 * scan, in an order that their costs and security levels decide:
 *
 *		Scan (earlier AND x NOT IN (list) AND later)
 *
 * When core has made the paths of such a relation, we offer one more:
 *
 *		Null-Aware Anti join (later)
 *			Scan (earlier)
 *			list
 *
 * Each condition sees the same rows as before, and the join stands where the
 * scan would, below the query's own joins.  effects.h has the rule by which the
 * remaining differences are judged.  The statement is planned only once.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "pg/planner_state.h"
#include "planner/common/portals.h"
#include "planner/common/query_level.h"
#include "planner/common/search_keys.h"
#include "planner/join/candidate.h"
#include "planner/join/clauses.h"
#include "planner/join/not_in.h"
#include "planner/join/not_in_list.h"
#include "planner/join/offer.h"
#include "planner/join/partway.h"
#include "rules/infallible.h"
#include "rules/isolation.h"
#include "rules/state.h"

/*
 * A list is examined and planned again for each NOT IN around it, and a
 * relation's paths are made again for each NOT IN on it.
 */
#define MAX_QUERY_LEVEL 8
#define MAX_JOINS_PER_REL 8

/* With so many, the quickest searches would take as long as our build. */
#define MIN_VALUES_PER_LISTED_ROW 0.25

/* A NOT IN, and where it stands among a relation's conditions. */
typedef struct NotIn
{
	PlannerInfo *root;
	RelOptInfo *rel;

	const SubPlan *subplan;
	List *equalities;
	List *earlier; /* RestrictInfos, in the order in which core tests them */
	List *later;
	NotInList list;
	bool offered;
} NotIn;

static void offer_joins(PlannerInfo *root, RelOptInfo *rel, int max_joins);

/* The subplan of NOT (x = ANY (...)) or of x <> ALL (...), or else NULL. */
static SubPlan *
not_in_subplan(const Node *condition)
{
	bool negated = is_notclause(condition);
	const Node *test =
		negated ? (Node *) get_notclausearg(condition) : condition;

	if (!IsA(test, SubPlan) || ((const SubPlan *) test)->subLinkType !=
								   (negated ? ANY_SUBLINK : ALL_SUBLINK))
		return NULL;
	return (SubPlan *) unconstify(Node *, test);
}

/* The subplan's comparisons as hashable equalities, or NIL. */
static List *
find_equalities(const SubPlan *subplan)
{
	List *equalities = sublink_equalities(subplan);
	ListCell *cell;

	if (list_length(equalities) > MAX_NULL_AWARE_KEYS)
		return NIL;
	foreach(cell, equalities)
		if (!contain_var_clause(linitial(lfirst_node(OpExpr, cell)->args)))
			return NIL;
	return equalities;
}

static Outcome
check_level(const NotIn *not_in)
{
	const PlannerInfo *root = not_in->root;

	/* A recheck runs a subplan again, but sees a joined row as it was. */
	if (root->rowMarks != NIL || root->parse->commandType == CMD_UPDATE ||
		root->parse->commandType == CMD_DELETE ||
		root->parse->commandType == CMD_MERGE)
		return OUTCOME_RECHECKED;
	if (cost_orders_conditions(root))
		return OUTCOME_GUARDED;
	if (!may_hide_scan(root))
		return OUTCOME_CURSOR;
	if (!bms_is_empty(not_in->rel->lateral_relids))
		return OUTCOME_INPUT;
	if (not_in->subplan->useHashTable && is_correlated(root) && !hashrel_force)
		return OUTCOME_RESCANNED;
	return OUTCOME_NONE;
}

static bool
has_params(Node *node, void *context)
{
	return node != NULL && !IsA(node, SubPlan) &&
		   (IsA(node, Param) ||
			expression_tree_walker(node, has_params, context));
}

/* Might core prune partitions by these RestrictInfos when the query runs? */
static bool
prunes_late(RelOptInfo *rel, List *restrictions)
{
	Node *conditions = (Node *) extract_actual_clauses(restrictions, false);

	return IS_PARTITIONED_REL(rel) && (contain_mutable_functions(conditions) ||
									   has_params(conditions, NULL));
}

/*
 * The stream is planned without the later conditions.  Would core use one of
 * them to read fewer rows, in an index or among partitions?
 */
static bool
later_conditions_narrow_scan(const NotIn *not_in)
{
	return not_in->later != NIL &&
		   (prunes_late(not_in->rel, not_in->later) ||
			((Path *) linitial(not_in->rel->pathlist))->pathtype == T_TidScan ||
			index_path_of(linitial(not_in->rel->pathlist)) != NULL);
}

/* Could one row change what the conditions give for a later one? */
static bool
conditions_read_changing_state(const NotIn *not_in)
{
	const PlannerInfo *root = not_in->root;
	List *subplans = root->glob->subplans;
	List *read = list_make3(not_in->earlier, not_in->later, not_in->equalities);
	int reads;

	/* Core too reads an uncorrelated list only once. */
	if (not_in->subplan->parParam != NIL)
		read = lappend(read, list_nth_node(PlannerInfo, root->glob->subroots,
										   not_in->subplan->plan_id - 1)
								 ->parse);
	reads = expression_state_use(read, subplans).reads;
	return reads != 0 && (reads & statement_state_use(root).changes) != 0;
}

/*
 * May the join evaluate the earlier conditions and the NOT IN's operands, for
 * the rows and at the times that it would?  Returns OUTCOME_NONE if so.
 */
static Outcome
check_stream(const NotIn *not_in)
{
	List *subplans = not_in->root->glob->subplans;
	List *operands = NIL;
	Effects of_operands;
	Effects of_stream;
	ListCell *cell;

	foreach(cell, not_in->equalities)
		operands = lappend(operands, linitial(lfirst_node(OpExpr, cell)->args));
	of_operands = expression_effects(operands, subplans, NULL);
	of_stream = expression_effects(list_make2(operands, not_in->earlier),
								   subplans, NULL);

	/* If the list has a NULL, the join need not read its stream at all. */
	if (of_stream == EFFECTS_VOLATILE ||
		conditions_read_changing_state(not_in) ||
		(not_in->rel->rtekind != RTE_RELATION &&
		 inputs_may_be_volatile(not_in->root)))
		return OUTCOME_MUST_REPEAT;
	if (later_conditions_narrow_scan(not_in) &&
		(of_stream == EFFECTS_MAY_FAIL || reads_take_predicate_locks()))
		return OUTCOME_MAY_FAIL;
	if ((not_in->subplan->parParam != NIL && reads_take_predicate_locks()) ||
		(!hashrel_force && prunes_late(not_in->rel, not_in->later)))
		return OUTCOME_INPUT;

	/* A join that spills or sets rows aside reads past what a LIMIT wants. */
	if (of_stream == EFFECTS_MAY_FAIL && not_in->rel->consider_startup)
		return OUTCOME_MAY_FAIL;

	/*
	 * A subplan that is not hashed computes an operand only when it compares
	 * it: not after an unequal column, nor for an outer row with an empty list.
	 */
	if (of_operands == EFFECTS_MAY_FAIL && !not_in->subplan->useHashTable &&
		(list_length(operands) > 1 || not_in->subplan->parParam != NIL))
		return OUTCOME_MAY_FAIL;
	return OUTCOME_NONE;
}

/*
 * Core charges a subplan for every row of the table, also for those that the
 * earlier conditions reject.  Could the join beat what it really costs?
 */
static bool
is_worth_building(const NotIn *not_in, const RelOptInfo *stream)
{
	const SubPlan *subplan = not_in->subplan;
	const Plan *plan =
		list_nth(not_in->root->glob->subplans, subplan->plan_id - 1);
	Cost whole_list = not_in->list.path->total_cost;

	if (hashrel_force)
		return true;
	if (subplan->parParam == NIL &&
		(may_stop_early(not_in->root) || level_is_tiny(not_in->root)))
		return false;
	if (subplan->useHashTable)
		return true;

	/*
	 * Core stops at a value's first match.  For few values, rescans.c is safer.
	 */
	if (subplan->parParam == NIL &&
		stream->rows < not_in->list.path->rows * MIN_VALUES_PER_LISTED_ROW)
		return false;

	/* Do not give up index lookups for a number of rows that is a guess. */
	if (plan->total_cost < whole_list / 2 && not_in->earlier != NIL)
		return false;
	return whole_list <
		   subplan->startup_cost + stream->rows * subplan->per_call_cost;
}

/*
 * Offer the join, and set not_in->offered if so.  The result is the reason to
 * report should the finished plan lack the join.  Once it is offered, that can
 * only be a cheaper path.
 */
static Outcome
offer_anti_join(NotIn *not_in, int max_joins)
{
	PlannerInfo *root = not_in->root;
	RelOptInfo *rel = not_in->rel;
	SubplanJoin join = {.root = root, .rel = rel, .subplan = not_in->subplan};
	List *later = extract_actual_clauses(not_in->later, false);
	ListCell *cell;

	join.stream =
		partway_rel(root, rel, not_in->earlier,
					list_make4(rel->reltarget->exprs, later, not_in->equalities,
							   not_in->subplan->args));
	if (join.stream == NULL)
		return OUTCOME_INPUT;
	if (!is_worth_building(not_in, join.stream))
		return OUTCOME_COSTLIER;
	offer_joins(root, join.stream, max_joins - 1);
	set_cheapest(join.stream);

	join.build =
		not_in_list_add_rel(&not_in->list, root, rel, &join.restrictions);
	foreach(cell, not_in->later)
	{
		RestrictInfo *restriction = palloc(sizeof(RestrictInfo));

		*restriction = *lfirst_node(RestrictInfo, cell);
		restriction->is_pushed_down = true;
		join.restrictions = lappend(join.restrictions, restriction);
	}
	join.parallel_safe = (rel->consider_parallel || may_add_workers(root)) &&
						 join.stream->consider_parallel &&
						 join.build->consider_parallel &&
						 is_parallel_safe(root, (Node *) join.restrictions) &&
						 is_parallel_safe(root, (Node *) rel->reltarget->exprs);

	/* Participants that share a build start it before they have a row. */
	join.private_builds = not_in->list.effects != EFFECTS_NONE;

	not_in->offered = true;
	if (offer_subplan_join(&join) && IS_PARTITIONED_REL(rel) &&
		!prunes_late(rel, not_in->earlier) &&
		bms_membership(root->all_baserels) == BMS_SINGLETON)
		keep_paths_of_partitioned_rel(rel);

	/* Core visits the new relation too, and must not replace its paths. */
	join.build->partial_pathlist = NIL;
	return OUTCOME_COSTLIER;
}

/*
 * May a later condition be tested before the NOT IN?  It must be cheap, unable
 * to fail, and of no higher security level.
 */
static bool
may_go_first(const RestrictInfo *restriction, const RestrictInfo *not_in)
{
	List *columns;
	ListCell *cell;

	if (restriction->security_level > not_in->security_level ||
		!expression_is_infallible((Node *) restriction->clause))
		return false;
	columns = pull_var_clause((Node *) restriction->clause, 0);
	foreach(cell, columns)
		if (!get_typbyval(lfirst_node(Var, cell)->vartype))
			return false;
	return true;
}

/*
 * Split the relation's conditions, which "ordered" has in core's order, around
 * the n'th, a NOT IN.  Offer a join for it if that is safe.
 */
static Outcome
consider_not_in(NotIn *not_in, List *ordered, int n, int max_joins)
{
	Outcome outcome = check_level(not_in);
	bool may_overtake = true;

	if (outcome != OUTCOME_NONE)
		return outcome;
	not_in->equalities = find_equalities(not_in->subplan);
	if (not_in->equalities == NIL)
		return OUTCOME_UNHASHABLE_TEST;

	for (int i = 0; i < list_length(ordered); i++)
	{
		RestrictInfo *restriction = list_nth(ordered, i);

		if (i < n || (i > n && may_overtake &&
					  may_go_first(restriction, list_nth(ordered, n))))
			not_in->earlier = lappend(not_in->earlier, restriction);
		else if (i > n)
		{
			not_in->later = lappend(not_in->later, restriction);
			may_overtake &= !expression_is_volatile(
				restriction->clause, not_in->root->glob->subplans);
		}
	}

	outcome = check_stream(not_in);
	if (outcome == OUTCOME_NONE)
		outcome = not_in_list_examine(&not_in->list, not_in->root,
									  not_in->subplan, not_in->equalities);
	return outcome != OUTCOME_NONE ? outcome
								   : offer_anti_join(not_in, max_joins);
}

/* Core tests a condition without columns in a node above the scan. */
static List *
conditions_in_order(PlannerInfo *root, const RelOptInfo *rel)
{
	List *restrictions = NIL;
	ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
		if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
			restrictions = lappend(restrictions, lfirst(cell));
	return restrictions_in_order(root, restrictions);
}

/*
 * Offer a join for the last NOT IN that qualifies.  Any earlier NOT INs are
 * then conditions of that join's stream, and get their turn there.
 */
static void
offer_joins(PlannerInfo *root, RelOptInfo *rel, int max_joins)
{
	List *ordered = conditions_in_order(root, rel);

	for (int n = list_length(ordered) - 1; n >= 0; n--)
	{
		Expr *clause = list_nth_node(RestrictInfo, ordered, n)->clause;
		NotIn not_in = {root, rel, not_in_subplan((Node *) clause)};
		Outcome outcome = OUTCOME_TOO_MANY;

		if (not_in.subplan == NULL)
			continue;
		CHECK_FOR_INTERRUPTS();
		if (max_joins > 0 && root->query_level <= MAX_QUERY_LEVEL &&
			list_length(root->glob->subplans) <= MAX_SUBQUERIES)
			outcome = consider_not_in(&not_in, ordered, n, max_joins--);
		report_verdict((Verdict){outcome, STEP_SUBQUERY, root,
								 .plan_id = not_in.subplan->plan_id});
		if (not_in.offered)
			return;
	}
}

/* Offer joins for the NOT INs among a base relation's conditions. */
void
not_in_add_paths(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *cell;

	if (!enable_hashjoin || rel->reloptkind != RELOPT_BASEREL ||
		IS_DUMMY_REL(rel))
		return;
	foreach(cell, rel->baserestrictinfo)
	{
		if (not_in_subplan((Node *) lfirst_node(RestrictInfo, cell)->clause))
		{
			offer_joins(root, rel, MAX_JOINS_PER_REL);
			return;
		}
	}
}
