/*
 * all_keys.c
 *	  Planning a HashedRescan that answers a subquery for all keys at once.
 *
 * The subquery aggregates the rows of a key, or only tests whether an index
 * has one.  The node's second child is a BatchAggregate over the
 * whole table, grouped by that key.  It computes groups that nobody may ask
 * for, so by the rule in effects.h nothing in it may fail.  The select list and
 * HAVING are evaluated by the node, for one group at a time.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "agg/accumulator.h"
#include "base/settings.h"
#include "base/types.h"
#include "filter/whole_groups.h"
#include "pg/node_traits.h"
#include "pg/plan_walk.h"
#include "plan/agg_desc.h"
#include "plan/pipeline_member.h"
#include "planner/common/scan_tuple.h"
#include "planner/common/search_keys.h"
#include "planner/finish/repeats.h"
#include "planner/finish/whole_table.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "rules/infallible.h"

/* Work, as in whole_table.c. */
#define GROUP_WORK 0.8
#define SEARCH_WORK_ON_DISK 6

/* Grouping takes as long as so many scans, if keys repeat and if all differ. */
#define SCANS_WORTH_FEW_GROUPS 6
#define SCANS_WORTH_MANY_GROUPS 30

typedef struct AllKeys
{
	PlanEdit *edit;
	Plan *scan;

	/* The lists refer to the table's columns. */
	List *fixed; /* conditions that do not depend on the outer row */
	List *equalities;
	List *columns; /* that are read; the keys come first */
	List *aggregates;
} AllKeys;

/* The operand of a key that is the table's, and the "=" of its own type. */
static Expr *
key_column(const OpExpr *equality, Oid *grouping)
{
	bool is_left = contain_var_clause(linitial(equality->args));
	Expr *column = strip_relabel(list_nth(equality->args, !is_left));
	Oid operators[2];

	if (!outputs_suit_batches(list_make1(column)) ||
		!get_compatible_hash_operators(equality->opno, &operators[0],
									   &operators[1]))
		return NULL;
	*grouping = operators[!is_left];
	return equality_is_identity(*grouping, equality->inputcollid) ? column
																  : NULL;
}

/*
 * Sort the conditions into keys and fixed ones.  Returns false if one is
 * neither.
 */
static bool
examine_conditions(AllKeys *all)
{
	KeyFinder finder = {all->edit->varying};
	List *conditions = (List *) refer_to_table(
		(Node *) list_concat_copy(index_conditions(all->scan), all->scan->qual),
		all->scan);
	List *alternatives;
	ListCell *cell;
	Oid grouping;

	/* We group only after core's scan has computed this for every row. */
	foreach(cell, conditions)
		if (IsA(all->scan, SeqScan) && finder.first_test == NULL &&
			exec_params_in(lfirst(cell)) != NULL)
			finder.first_test = lfirst(cell);
	alternatives = find_alternatives(&finder, conditions);
	if (list_length(alternatives) != 1)
		return false;
	all->equalities = linitial(alternatives);
	all->fixed = list_difference_ptr(conditions, all->equalities);
	foreach(cell, all->equalities)
	{
		Expr *column = key_column(lfirst(cell), &grouping);

		if (column == NULL || list_member(all->columns, column))
			return false;
		all->columns = lappend(all->columns, column);
	}
	return expression_is_infallible((Node *) all->fixed);
}

static bool
add_aggregate(AllKeys *all, Aggref *aggref)
{
	AggregateTraits traits = aggregate_traits(aggref);
	List *inputs =
		lappend(get_tlist_exprs(aggref->args, true), aggref->aggfilter);

	List *used = pull_var_clause((Node *) inputs, 0);

	ListCell *cell;

	if (!traits.has_kernel || traits.merging != MERGING_EXACT ||
		!expression_is_infallible((Node *) aggref))
		return false;
	foreach(cell, used)
	{
		if (lfirst_node(Var, cell)->varattno < 1)
			return false;
		all->columns = list_append_unique(all->columns, lfirst(cell));
	}
	all->aggregates = list_append_unique(all->aggregates, aggref);
	return true;
}

static bool
has_unfit_aggregate(Node *node, void *all)
{
	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
		return !add_aggregate(all, (Aggref *) node);
	return IsA(node, Var) || IsA(node, GroupingFunc) || IsA(node, SubPlan) ||
		   expression_tree_walker(node, has_unfit_aggregate, all);
}

static Var *
column_var(int varno, int column, const Node *value)
{
	return makeVar(varno, (AttrNumber) (column + 1), exprType(value),
				   exprTypmod(value), exprCollation(value), 0);
}

typedef struct Listing
{
	int varno;
	List *columns;
} Listing;

/* Replace the expressions that are in a list by references to their place. */
static Node *
refer_to_listing(Node *node, void *context)
{
	const Listing *listing = context;

	for (int column = 0; column < list_length(listing->columns); column++)
		if (equal(list_nth(listing->columns, column), node))
			return (Node *) column_var(listing->varno, column, node);
	Assert(node == NULL || !(IsA(node, Var) || IsA(node, Aggref)));
	return expression_tree_mutator(node, refer_to_listing, context);
}

/* The keys and the aggregates, which are the BatchAggregate's result. */
static List *
group_columns(const AllKeys *all)
{
	return list_concat(
		list_truncate(list_copy(all->columns), list_length(all->equalities)),
		all->aggregates);
}

static Plan *
make_grouping(const AllKeys *all, Plan *scan, double groups)
{
	CustomScan *node = makeNode(CustomScan);
	Listing scan_tuple = {INDEX_VAR,
						  list_concat_copy(all->columns, all->aggregates)};
	AggDesc desc = {.nkeys = list_length(all->equalities),
					.needs_input = true,
					.always_restarts = true,
					.collide_hashes = hashrel_collide_hashes,
					.expected_groups = (int) Min(groups, PG_INT32_MAX)};
	List *all_keys = NIL;
	ListCell *cell;

	desc.keys = palloc(desc.nkeys * sizeof(KeySpec));
	for (int k = 0; k < desc.nkeys; k++)
	{
		const OpExpr *equality = list_nth(all->equalities, k);

		desc.keys[k] =
			(KeySpec){.column = k, .collation = equality->inputcollid};
		key_column(equality, &desc.keys[k].equality);
		all_keys = lappend_int(all_keys, k);
	}
	desc.sets = list_make1(all_keys);
	foreach(cell, all->aggregates)
		desc.aggregates = lappend(
			desc.aggregates, expression_tree_mutator(
								 lfirst(cell), refer_to_listing, &scan_tuple));

	node->scan.plan.plan_node_id = edit_new_node_id(all->edit);
	node->scan.plan.plan_rows = groups;
	node->scan.plan.targetlist = make_scan_targetlist(
		(List *) refer_to_listing((Node *) group_columns(all), &scan_tuple));
	node->custom_plans = list_make1(scan);
	node->custom_scan_tlist = make_scan_targetlist(scan_tuple.columns);
	agg_desc_store(&desc, node);
	return &node->scan.plan;
}

/*
 * The aggregates' results for a key without rows.  Of the aggregates that we
 * take, count() gives zero and all others NULL.
 */
static List *
row_of_no_group(const AllKeys *all)
{
	List *row = group_columns(all);
	ListCell *cell;

	foreach(cell, row)
	{
		const Node *value = lfirst(cell);
		Oid function = IsA(value, Aggref) ? ((const Aggref *) value)->aggfnoid
										  : InvalidOid;

		if (function == F_COUNT_ || function == F_COUNT_ANY)
			lfirst(cell) = makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
									 Int64GetDatum(0), false, FLOAT8PASSBYVAL);
		else
			lfirst(cell) = makeNullConst(exprType(value), exprTypmod(value),
										 exprCollation(value));
	}
	return make_scan_targetlist(row);
}

/* Returns the plan that does the grouping, and says in *desc when to run it. */
static Plan *
plan_all_groups(const AllKeys *all, RescanDesc *desc)
{
	Plan *scan = make_table_scan(all->edit, all->scan, all->fixed);
	double groups = clamp_row_est(scan->plan_rows / all->scan->plan_rows);
	double distinct_share = Min(groups / Max(scan->plan_rows, 1), 1);
	double bytes =
		groups * (STORED_ROW_OVERHEAD +
				  (double) sizeof(Datum) * list_length(group_columns(all)));

	scan->targetlist = make_scan_targetlist(all->columns);
	if (IsA(all->scan, SeqScan))
		desc->patience =
			Min(desc->patience,
				Max(SCANS_WORTH_FEW_GROUPS,
					(int) (SCANS_WORTH_MANY_GROUPS * distinct_share)));
	else
		desc->work =
			estimate_table_work(all->edit, scan, GROUP_WORK * distinct_share);
	if (bytes > (double) get_hash_memory_limit() && !hashrel_force)
		desc->work.searching = SEARCH_WORK_ON_DISK;
	return make_grouping(all, scan, groups);
}

/* Write an expression of our aggregate as core's would have it. */
static Node *
in_cores_form(Node *node, void *context)
{
	const CustomScan *aggregate = context;
	int ninputs = list_length(
		((const Plan *) linitial(aggregate->custom_plans))->targetlist);
	int column;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, in_cores_form, context);
	column = ((Var *) node)->varattno - 1;
	if (column < ninputs)
		return (Node *) column_var(OUTER_VAR, column, node);
	return in_cores_form(
		list_nth(agg_desc_load(aggregate)->aggregates, column - ninputs),
		context);
}

/*
 * If the plan makes one group of all its input, returns that input and sets
 * *outputs to its target list and HAVING.  Else returns the plan itself.
 */
static Plan *
aggregated_input(Plan *plan, List **outputs)
{
	const Agg *agg = (const Agg *) plan;
	const AggDesc *desc = plan_kind(plan) == NODE_AGGREGATE
							  ? agg_desc_load((CustomScan *) plan)
							  : NULL;

	*outputs = list_make2(plan->targetlist, plan->qual);
	if (IsA(plan, Agg) && agg->aggstrategy == AGG_PLAIN &&
		agg->groupingSets == NIL && agg->aggsplit == AGGSPLIT_SIMPLE)
		return plan->lefttree;
	if (desc != NULL && desc->nkeys == 0 && !desc->has_grouping_sets &&
		!desc->needs_input && desc->grouping_calls == NIL)
	{
		*outputs = (List *) in_cores_form((Node *) *outputs, plan);
		return linitial(((CustomScan *) plan)->custom_plans);
	}
	*outputs = list_make2(plan->targetlist, NIL);
	return plan;
}

/*
 * Put a HashedRescan on top of a correlated subplan, if the subplan is of the
 * kind that this file handles.  Otherwise leave it as it is.
 */
void
hash_all_keys(PlanEdit *edit, const SubPlan *subplan)
{
	Plan **place = edit_subplan_place(edit, subplan->plan_id);
	Plan *top = *place;
	List *outputs;
	AllKeys all = {edit, aggregated_input(top, &outputs)};
	Listing result = {INNER_VAR};
	RescanDesc desc;
	Plan *grouping;
	CustomScan *cover;

	if (all.scan == top &&
		(subplan->subLinkType != EXISTS_SUBLINK || IsA(top, SeqScan)))
		return;

	/* EXPLAIN's count of groups would tell of hidden rows. */
	if (edit->hiding != HIDES_NOTHING || !enable_seqscan || !enable_hashagg ||
		!hashrel_enable_aggregate || top->initPlan != NIL ||
		(IsA(all.scan, SeqScan) ? all.scan->parallel_aware
								: index_conditions(all.scan) == NIL) ||
		!edit_may_consider(edit) || must_repeat_plan(edit, top) ||
		!examine_conditions(&all))
		return;
	outputs = (List *) refer_to_table((Node *) outputs, all.scan);
	if (has_unfit_aggregate((Node *) outputs, &all))
		return;

	result.columns = group_columns(&all);
	desc = rescan_describe(
		edit, RESCAN_GROUPS,
		list_make1(refer_to_listing((Node *) all.equalities, &result)), top, 0);
	desc.conditions = linitial(desc.alternatives);
	desc.projection = (List *) refer_to_listing(linitial(outputs), &result);
	desc.groups.having = (List *) refer_to_listing(lsecond(outputs), &result);
	desc.groups.no_group = all.scan != top ? row_of_no_group(&all) : NIL;
	describe_subplan_calls(&desc, edit, subplan->plan_id);
	grouping = plan_all_groups(&all, &desc);

	cover = edit_cover(edit, place);
	cover->scan.plan.righttree = grouping;
	rescan_desc_store(&desc, cover);
}
