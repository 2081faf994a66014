/*
 * reason.c
 *	  Why a step is or is not ours, in plain words.
 *
 * Where our planner hook refused a join, its verdict is the reason.  Where it
 * offered a path that lost, core does not say why, so we infer that from the
 * costs and from how the plan uses the join that won.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "inspect/key_lookup.h"
#include "inspect/reason.h"
#include "pg/node_traits.h"
#include "plan/join_desc.h"

static const Reason refusals[] = {
	[OUTCOME_NONE] =
		{"the subquery stands where hashrel does not look for one"},
	[OUTCOME_TOO_MANY] =
		{"the statement has too many subqueries, or nests them too deeply"},
	[OUTCOME_RECHECKED] =
		{"the query locks, updates or deletes rows, and may have to run the subquery again for a changed row"},
	[OUTCOME_CURSOR] =
		{"with a join, the cursor could not be read backward or used in WHERE CURRENT OF"},
	[OUTCOME_UNHASHABLE_TEST] =
		{"the comparison is not one that hashrel can hash here"},
	[OUTCOME_CORRELATION] =
		{"the subquery depends on the outer row in another way than by equalities with the columns of one table"},
	[OUTCOME_MUST_REPEAT] =
		{"a volatile function or a row lock would be reached a different number of times"},
	[OUTCOME_MAY_FAIL] =
		{"an expression could fail on a row that PostgreSQL might never reach"},
	[OUTCOME_INPUT] =
		{"the table or the subquery is read in a way that hashrel cannot take over"},
	[OUTCOME_RESCANNED] =
		{"the query is run repeatedly, and PostgreSQL hashes the list only once",
		 "hashrel.force"},
	[OUTCOME_COSTLIER] = {"the subplan is part of a cheaper plan",
						  "hashrel.force"},
	[OUTCOME_HASHED] =
		{"PostgreSQL hashes the subquery, and so runs it only once"},
	[OUTCOME_MANY_ROWS] =
		{"the subquery returns a list for each outer row, and has no scan that hashing would shorten"},
	[OUTCOME_HIDDEN_ROWS] =
		{"a cache could tell of rows that a policy or a security barrier hides"},
	[OUTCOME_TRIVIAL] =
		{"the subquery or the statement is too cheap to gain anything",
		 "hashrel.force"},
	[OUTCOME_MEMOIZE_DISABLED] = {"caching is switched off", "enable_memoize"},
	[OUTCOME_AGGREGATE_DISABLED] = {"batch aggregates are switched off",
									"hashrel.enable_aggregate"},
	[OUTCOME_HASHAGG_DISABLED] = {"hashed aggregation is switched off",
								  "enable_hashagg"},
	[OUTCOME_STREAMS] =
		{"PostgreSQL makes the groups one by one, and may not need them all"},
	[OUTCOME_SMALL_INPUT] = {"the input is too small to repay setting up",
							 "hashrel.force"},
	[OUTCOME_GUESSED_INPUT] =
		{"the input depends on an outer row, and may be too small to repay setting up",
		 "hashrel.force"},
	[OUTCOME_OTHER_EXTENSION] = {"the input is another extension's node"},
	[OUTCOME_DISTINCT_ON] =
		{"DISTINCT ON is done by a sort, which keeps the first row of each group"},
	[OUTCOME_WINDOW] = {"the query has window functions"},
	[OUTCOME_RECORD_INPUT] =
		{"the input has a column of the anonymous type record"},
	[OUTCOME_TOO_WIDE] = {"there are too many keys and aggregates"},
	[OUTCOME_UNHASHABLE] =
		{"a key, or an argument with DISTINCT, has a type that cannot be hashed"},
	[OUTCOME_VOLATILE] = {"a key or an aggregate calls a volatile function"},
	[OUTCOME_SUBQUERY] = {"an aggregate has a subquery in it"},
	[OUTCOME_ORDERED] = {"hashrel lacks this ordered aggregate"},
	[OUTCOME_SLOW_COMPARISON] =
		{"its time goes into comparisons that are no quicker in batches",
		 "hashrel.force"},
	[OUTCOME_INEXACT_MERGE] =
		{"an aggregate cannot be put together from parts, as DISTINCT or grouping sets require"},
	[OUTCOME_SET_KEYS] =
		{"the grouping sets have a constant or repeated key, or a column beside their keys"},
	[OUTCOME_LARGE_STATES] =
		{"an aggregate may collect more than fits in memory", "work_mem"},
	[OUTCOME_SETOP_DISABLED] = {"batch set operations are switched off",
								"hashrel.enable_setop"},
	[OUTCOME_SCAN_DISABLED] = {"batch scans are switched off",
							   "hashrel.enable_scan"},
	[OUTCOME_SORT_DISABLED] = {"batch sorts are switched off",
							   "hashrel.enable_sort"},
	[OUTCOME_WINDOW_DISABLED] = {"batch windows are switched off",
								 "hashrel.enable_window"},
	[OUTCOME_IN_PIPELINE] = {"it is read in batches by the node above"},
	[OUTCOME_NO_CONDITION] =
		{"it has no condition, and the node above takes a row at a time"},
	[OUTCOME_STOPS_EARLY] =
		{"only its first rows may be wanted, which PostgreSQL returns sooner"},
	[OUTCOME_SYSTEM_COLUMNS] =
		{"it needs a subquery, a system column, the whole row or a volatile function for each row"},
	[OUTCOME_STEPS_BACK] = {"a merge join or a cursor may go back in its rows"},
	[OUTCOME_VARYING_LIMIT] =
		{"the LIMIT above is computed while the query runs"},
	[OUTCOME_TIES_SHOW] =
		{"an aggregate above depends on the order of rows with equal keys"},
	[OUTCOME_MANY_COLUMNS] = {"its rows are too wide, or have too many columns",
							  "hashrel.force"},
	[OUTCOME_TEMP_FILE_LIMIT] = {"it might write more than the limit allows",
								 "temp_file_limit"},
	[OUTCOME_NOT_SORTED] = {"its rows do not come from a batch sort"},
	[OUTCOME_FRAME] = {"hashrel lacks its kind of frame"},
	[OUTCOME_FUNCTION] =
		{"hashrel lacks one of its functions, or needs a constant argument"},
	[OUTCOME_DISABLED] = {"hashrel is switched off", "hashrel.enabled"},
	[OUTCOME_TINY] = {"its tables have too few pages for it to pay"},
	[OUTCOME_GUARDED] =
		{"a cheaper subquery could be tested ahead of a condition that guards it"},
	[OUTCOME_SINGLE_ROWS] =
		{"its input would come a row at a time, which PostgreSQL's join is quicker at"},
	[OUTCOME_INDEX_ORDER] =
		{"an index has the arguments of an aggregate in order"},
	[OUTCOME_LOSES_WORKERS] =
		{"PostgreSQL shares its costly expressions among workers, and hashrel could not"},
	[OUTCOME_VARIABLES] =
		{"the statement may change a setting that its conditions read"},
	[OUTCOME_ROW_LOCKS] =
		{"the query writes or locks rows, and joins a UNION ALL or foreign tables, or merges into a view"},
	[OUTCOME_DEDUPLICATED] =
		{"a subquery is made unique and joined early, which hashrel leaves to PostgreSQL"},
	[OUTCOME_LATERAL] =
		{"one side is computed anew from each row of another table (LATERAL)"},
	[OUTCOME_RECORD_COLUMN] =
		{"one side has a column of the anonymous type record"},
	[OUTCOME_NO_KEY] =
		{"no hashable equality between the two sides, and no inequality that can be searched"},
	[OUTCOME_FAST_START] =
		{"the query may want only its first rows, which the chosen join returns sooner",
		 "hashrel.force"},
	[OUTCOME_BETTER_INDEX] =
		{"a nested loop can search an index in a way that hashrel cannot",
		 "hashrel.force"},
	[OUTCOME_HASHJOIN_DISABLED] = {"hash joins are switched off",
								   "enable_hashjoin"},
};

static char *
pretty_size(double bytes)
{
	/* Estimates know no bounds. */
	int64 whole = (int64) Min(bytes, (double) (PG_INT64_MAX / 2));

	return TextDatumGetCString(
		DirectFunctionCall1(pg_size_pretty, Int64GetDatum(whole)));
}

static Reason
too_large(const Verdict *verdict)
{
	return (Reason){
		psprintf("the build side is estimated at %s, above the threshold of %s",
				 pretty_size(verdict->relation_bytes),
				 pretty_size(hashrel_broadcast_threshold * 1024.0)),
		"hashrel.broadcast_threshold"};
}

/*
 * Does the join take values from a nested loop above it?  We offer no such
 * path.  The parameters of a whole LATERAL subquery do not count, because they
 * are no obstacle to our joins inside it.
 */
static bool
is_parameterized(const PlanJoin *join, const PlannerInfo *root)
{
	return bms_overlap(
		join->plan->extParam,
		bms_difference(join->position.loop_params, root->outer_params));
}

/*
 * A finished node's cost includes its output expressions and initplans, which a
 * path's does not yet.  We add them to our path's, to compare like with like.
 */
static Cost
cost_beyond_join(const Plan *plan)
{
	QualCost output;
	Cost cost;
	ListCell *cell;

	cost_qual_eval_node(&output, (Node *) plan->targetlist, NULL);
	cost = output.startup + output.per_tuple * plan->plan_rows;
	foreach(cell, plan->initPlan)
		cost += lfirst_node(SubPlan, cell)->startup_cost +
				lfirst_node(SubPlan, cell)->per_call_cost;
	return cost;
}

/* Our path was offered and lost. */
static Reason
passed_over(const PlanJoin *join, const PlannerInfo *root, Cost path_cost)
{
	const Plan *plan = join->plan;
	Cost cost = path_cost + cost_beyond_join(plan);
	char *costs = psprintf("%.2f against %.2f", cost, plan->total_cost);
	const char *setting = hashrel_force ? NULL : "hashrel.force";
	const char *merit;

	if (is_parameterized(join, root))
		return (Reason){
			"the join is repeated for each row of a nested loop, and looks up only that row's matches"};
	if (cost >= plan->total_cost)
		return (Reason){psprintf("costlier than the chosen join: %s", costs),
						setting};

	if (!IsA(plan, HashJoin) &&
		(root->query_pathkeys != NIL || join->position.merged))
		merit = "returns rows in an order that a later step needs";
	else if (root->tuple_fraction > 0)
		merit = "returns its first rows sooner";
	else
		merit = "does as well in the plan as a whole";
	return (Reason){
		psprintf("cheaper (%s), but the chosen join %s", costs, merit),
		setting};
}

/* Is it a nested loop that neither looks rows up nor tests an equality? */
static bool
is_keyless_loop(const Plan *plan)
{
	ListCell *cell;

	if (!IsA(plan, NestLoop) || ((const NestLoop *) plan)->nestParams != NIL)
		return false;
	foreach(cell, ((const Join *) plan)->joinqual)
	{
		const OpExpr *test = lfirst(cell);

		if (is_opclause(test) &&
			op_hashjoinable(test->opno, exprType(linitial(test->args))))
			return false;
	}
	return true;
}

/*
 * Given "a.k = b.k AND a.k = 5", core tests each side against 5 and drops the
 * equality between them.
 */
static Reason
reason_for_no_key(const PlanJoin *join, const JoinRecord *record)
{
	ListCell *cell;

	foreach(cell, record->constants)
	{
		const Bitmapset *scans = ((EquatedConstant *) lfirst(cell))->scans;

		if (bms_overlap(scans, join->outer_scans) &&
			bms_nonempty_difference(scans, join->outer_scans))
			return (Reason){
				"both sides are equated to the same constant, which leaves no key to hash"};
	}
	return refusals[OUTCOME_NO_KEY];
}

static Reason
never_offered(void)
{
	if (!join_hook_is_active())
		return (Reason){
			"another library has displaced hashrel's join hook: see hashrel_status()"};
	return (Reason){
		"the planner kept the join from extensions, as PostgreSQL 15 and 16 do if it has a condition without columns"};
}

/* "record" is NULL if the hook never heard of the join. */
Reason
reason_for_join(const PlanJoin *join, const JoinRecord *record)
{
	const Verdict *verdict;

	if (plan_kind(join->plan) == NODE_JOIN)
		return (Reason){hashrel_force ? "forced by hashrel.force"
									  : "part of the cheapest plan"};
	if (join->is_hashed)
		return (Reason){"the inner side is hashed if the loop reads it often"};
	if (IsA(join->plan, ForeignScan))
		return (Reason){"the join runs on the foreign server"};
	if (record == NULL)
		return never_offered();

	/* The best verdict may be about another order of the same tables. */
	if (record->lacked_key && is_keyless_loop(join->plan))
		return reason_for_no_key(join, record);

	verdict = join->position.partial && record->partial.partial
				  ? &record->partial
				  : &record->serial;
	if (verdict->outcome == OUTCOME_NO_KEY)
		return reason_for_no_key(join, record);
	if (verdict->outcome >= OUTCOME_TOO_LARGE &&
		join_is_key_lookup(join->plan) &&
		!is_parameterized(join, record->key.root))
		return (Reason){
			"one side is a single row, found by a unique key, so hashing has nothing to gain"};
	if (verdict->outcome == OUTCOME_OFFERED)
		return passed_over(join, record->key.root, verdict->total_cost);
	if (verdict->outcome == OUTCOME_TOO_LARGE)
		return too_large(verdict);
	return refusals[verdict->outcome];
}

/* The reason for every join and aggregate of a query that is excluded. */
Reason
reason_for_exclusion(const Query *query)
{
	return (Reason){
		psprintf("the query id %lld is excluded", (long long) query->queryId),
		"hashrel.excluded_query_ids"};
}

/* "outcome" is the first that the planner reported for the subplan. */
Reason
reason_for_subquery(const PlanJoin *join, Outcome outcome)
{
	if (join->is_cached && join->is_hashed)
		return (Reason){
			"its results are cached, and its rows are hashed if it runs often"};
	if (join->is_cached)
		return (Reason){"its results are cached"};
	if (join->is_hashed)
		return (Reason){"its rows are hashed if it runs often"};
	if (!hashrel_enabled)
		return (Reason){"hashrel is switched off", "hashrel.enabled"};
	if (!hashrel_enable_subqueries)
		return (Reason){"hashrel leaves all subqueries to PostgreSQL",
						"hashrel.enable_subqueries"};
	if (join->is_not_in && outcome == OUTCOME_HASHED)
		return enable_hashjoin
				   ? (Reason){"the NOT IN is not a condition by itself on the rows of one table"}
				   : refusals[OUTCOME_HASHJOIN_DISABLED];
	return refusals[outcome];
}

/* Why an aggregation is or is not ours. */
Reason
reason_for_aggregation(const Aggregation *aggregation)
{
	const Verdict *verdict = &aggregation->verdict;
	Reason reason;

	if (aggregation->taken)
		return hashrel_force ? (Reason){"forced", "hashrel.force"}
							 : (Reason){"the cheapest way to aggregate"};
	if (verdict->outcome == OUTCOME_OFFERED)
		return (Reason){
			psprintf(
				verdict->total_cost >= verdict->rival_cost
					? "costlier than PostgreSQL's own: %.2f against %.2f"
					: "cheaper (%.2f against %.2f), but another way does better in the plan as a whole",
				verdict->total_cost, verdict->rival_cost),
			hashrel_force ? NULL : "hashrel.force"};

	reason = refusals[verdict->outcome];
	if (verdict->culprit != NULL && IsA(verdict->culprit, Aggref))
		reason.text =
			psprintf("%s: %s", reason.text,
					 quote_identifier(get_func_name(
						 ((const Aggref *) verdict->culprit)->aggfnoid)));
	return reason;
}

/* Why a scan, a sort or a window is or is not ours. */
Reason
reason_for_node(const Plan *plan, Outcome outcome)
{
	if (outcome == OUTCOME_TAKEN)
		return (Reason){"it runs in batches"};
	if (outcome != OUTCOME_NONE)
		return refusals[outcome];
	if (!hashrel_enabled)
		return refusals[OUTCOME_DISABLED];
	if (IsA(plan, IncrementalSort))
		return (Reason){
			"its rows are partly in order, so PostgreSQL sorts a few at a time"};
	return (Reason){
		"the statement is too cheap to gain anything, or the step is part of a cached subquery"};
}
