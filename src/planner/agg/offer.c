/*
 * offer.c
 *	  Offering batch aggregates to the planner.
 *
 * The hook runs after core has made its own paths for a GROUP BY, for plain
 * aggregates or for a DISTINCT.  We take the cheapest input, whatever its
 * order, and add a serial path and a partial one.  The partial path returns
 * finished groups, so it needs only a Gather, here or further up.  Where the
 * query wants the groups in order, we sort them rather than their rows.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "base/settings.h"
#include "compat.h"
#include "pg/plan_walk.h"
#include "planner/agg/candidate.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "rules/early_joins.h"
#include "rules/isolation.h"

/* How many times the expected number of groups may have to be sorted. */
#define SORT_MARGIN 3

/* The order that a later step wants, if one of core's paths has it; or NIL. */
static List *
wanted_order(const AggCandidate *candidate)
{
	List *next = order_of_next_step(candidate);
	List *order = NIL;
	ListCell *cell;

	if (next == NIL || candidate->desc.nkeys == 0)
		return NIL;

	/* Any more keys than are wanted would only make the sort slower. */
	foreach(cell, candidate->output->pathlist)
	{
		Path *rival = lfirst(cell);

		if (pathkeys_contained_in(next, rival->pathkeys))
			order = next;
	}
	return order;
}

/* Does the path leave the work to an index, a remote server or partitions? */
static bool
is_special(const Path *path)
{
	return IsA(path, MinMaxAggPath) || IsA(path, ForeignPath) ||
		   IsA(path, AppendPath);
}

static void
remove_rivals(RelOptInfo *output)
{
	ListCell *cell;

	foreach(cell, output->pathlist)
		if (!is_special(lfirst(cell)))
			output->pathlist = foreach_delete_current(output->pathlist, cell);
}

/*
 * Like add_partial_path(), but frees none of the relation's other partial
 * paths: core's Gathers already point to them.
 */
static void
insert_partial_path(RelOptInfo *rel, Path *path)
{
	int place = 0;

	while (place < list_length(rel->partial_pathlist) &&
		   ((Path *) list_nth(rel->partial_pathlist, place))->total_cost <=
			   path->total_cost)
		place++;
	rel->partial_pathlist = list_insert_nth(rel->partial_pathlist, place, path);
}

/*
 * Our node, under the Sort and Gather that make it a complete path in the given
 * order.  The Sort and Gather are priced for the number of groups that we think
 * likely, but report core's estimate.
 */
static Path *
complete_path(const AggCandidate *candidate, Path *input, bool partial,
			  List *order)
{
	PlannerInfo *root = candidate->root;
	RelOptInfo *output = candidate->output;
	Path *node = agg_candidate_path(candidate, input, partial);
	double node_rows = node->rows;
	double likely_rows = clamp_row_est(candidate->rows * candidate->discount);
	Path *sorted = node;
	Path *path;

	node->rows = clamp_row_est(node_rows * candidate->discount);
	if (order != NIL)
		sorted = &create_sort_path(root, output, node, order, -1)->path;
	if (!partial)
		path = sorted;
	else if (order != NIL)
		path =
			&create_gather_merge_path(root, output, sorted, candidate->target,
									  order, NULL, &likely_rows)
				 ->path;
	else
		path = &create_gather_path(root, output, node, candidate->target, NULL,
								   &likely_rows)
					->path;
	node->rows = sorted->rows = node_rows;
	path->rows = candidate->rows;
	return path;
}

/* Do the rows that a path of core's aggregates come from workers? */
static bool
reads_from_workers(const Path *path)
{
	List *inputs;

	while (!IsA(path, GatherPath) && !IsA(path, GatherMergePath) &&
		   list_length(inputs = path_inputs(path)) == 1)
		path = linitial(inputs);
	return IsA(path, GatherPath) || IsA(path, GatherMergePath);
}

/* Does core share work among workers that our batches make no quicker? */
static bool
must_keep_workers(const AggCandidate *candidate)
{
	return !hashrel_force &&
		   reads_from_workers(linitial(candidate->output->pathlist)) &&
		   has_slow_work((Node *) list_make2(candidate->input_target->exprs,
											 candidate->desc.aggregates),
						 NULL);
}

/*
 * The cheaper of a serial path over "whole" and a parallel one over "part",
 * which may be NULL.  A partition gets only the serial one: core gathers
 * partitions above their Append, not one by one.
 */
static Path *
cheapest_path(const AggCandidate *candidate, Path *whole, Path *part,
			  List *order)
{
	Path *serial = complete_path(candidate, whole, false, order);
	Path *parallel;

	if (part == NULL || IS_OTHER_REL(candidate->output))
		return serial;
	parallel = complete_path(candidate, part, true, order);
	return compare_path_costs(parallel, serial, TOTAL_COST) < 0 ||
				   must_keep_workers(candidate)
			   ? parallel
			   : serial;
}

static bool
may_use_workers(const AggCandidate *candidate)
{
	const PlannerInfo *root = candidate->root;
	const Path *rival = linitial(candidate->output->pathlist);

	if (!candidate->can_merge || !candidate->output->consider_parallel ||
		candidate->input->partial_pathlist == NIL)
		return false;

	/*
	 * Core computes the select list and HAVING in the leader, where an initplan
	 * runs only when it is reached.  A Gather would run it first.
	 */
	if (exec_params_in(
			list_make2(candidate->target->exprs, candidate->having)) != NULL &&
		initplans_may_fail(root))
		return false;
	if (reads_from_workers(rival))
		return true;
	/* Workers would make the groups anew for each outer row. */
	if (is_correlated(root) && !hashrel_force)
		return false;
	if (candidate->heeds_row_order || gather_may_fail(root) ||
		(root->parse->sortClause == NIL && candidate->clauses != NIL &&
		 row_order_matters(root->parent_root)))
		return false;

	/*
	 * Workers take milliseconds to start, which is too much to risk if the
	 * input's size is a guess.
	 */
	return hashrel_force || !rival->parallel_safe ||
		   (agg_input_guess(root, candidate->input) == GUESS_NONE &&
			reads_large_table(rival));
}

/*
 * The path by which to read all rows in one process.  We keep core's choice if
 * the order of the rows shows in the result, or if a scan could conflict with
 * more writes under SERIALIZABLE.
 */
static Path *
whole_input(const AggCandidate *candidate)
{
	Path *rival = linitial(candidate->output->pathlist);
	Path *input = IsA(rival, AggPath) ? ((AggPath *) rival)->subpath : NULL;

	if (!candidate->heeds_row_order && !reads_take_predicate_locks())
		return cheapest_whole_input(candidate->root, candidate->input);
	return list_member_ptr(candidate->input->pathlist, input)
			   ? input
			   : candidate->input->cheapest_total_path;
}

/*
 * Offer a path that computes the select list only for the groups that are read.
 * "columns" and "order" come from target_before_select_list().
 */
static Cost
offer_with_late_select_list(const AggCandidate *candidate, Path *whole,
							Path *part, PathTarget *columns, List *order)
{
	AggCandidate *bare = palloc(sizeof(AggCandidate));
	Path *path;
	Cost cost;

	*bare = *candidate;
	bare->target = columns;
	path = &create_projection_path(candidate->root, candidate->output,
								   cheapest_path(bare, whole, part, order),
								   candidate->target)
				->path;
	cost = path->total_cost;
	if (hashrel_force)
		remove_rivals(candidate->output);
	add_path(candidate->output, path);
	return cost;
}

/* Do core's groups come in order straight from an index? */
static bool
streams_from_index(const Path *rival)
{
	return IsA(rival, AggPath) && rival->pathkeys != NIL &&
		   IsA(((const AggPath *) rival)->subpath, IndexPath);
}

/* Returns the cost of the cheapest path that was offered. */
static Cost
offer_paths(const AggCandidate *candidate)
{
	PlannerInfo *root = candidate->root;
	RelOptInfo *input = candidate->input;
	RelOptInfo *output = candidate->output;
	Path *whole = whole_input(candidate);
	Path *part = NULL;
	List *order = wanted_order(candidate);
	const Path *rival = linitial(output->pathlist);
	Path *path;
	Path *ordered;
	Path *serial = NULL;
	Path *partial = NULL;
	Cost cost;
	List *read_order;
	PathTarget *columns = target_before_select_list(candidate, &read_order);

	if (may_use_workers(candidate))
		part = cheapest_input(root, linitial(input->partial_pathlist));
	if (columns != NULL)
		return offer_with_late_select_list(candidate, whole, part, columns,
										   read_order);
	path = cheapest_path(candidate, whole, part, NIL);
	ordered =
		order != NIL ? cheapest_path(candidate, whole, part, order) : NULL;
	cost = path->total_cost;

	/*
	 * Core's plan over an index needs no sort, so too low an estimate of groups
	 * cannot hurt it.  It can hurt ours.
	 */
	if (ordered != NULL && streams_from_index(rival) && !hashrel_force)
	{
		Cost at_worst = cost + SORT_MARGIN * (ordered->total_cost - cost);

		if (at_worst > rival->total_cost)
			return at_worst;
	}
	/* What contains a Gather cannot run in a worker of an outer query. */
	if (!path->parallel_safe && whole->parallel_safe &&
		!must_keep_workers(candidate) && output->consider_parallel &&
		(root->query_level > 1 || IS_OTHER_REL(output)))
		serial = complete_path(candidate, whole, false, NIL);
	if (part != NULL && candidate->desc.nkeys > 0 && !may_stop_early(root))
		partial = agg_candidate_path(candidate, part, true);

	/* Our paths are priced by core's, of which none may be left after this. */
	if (hashrel_force)
		remove_rivals(output);
	else if (!output->consider_startup || !may_stop_early(root))
	{
		/* "ordered" has this level's order; an outer one may want another. */
		KeptTies kept =
			root->parent_root != NULL ? KEEP_SORTED_AND_EARLY : KEEP_NONE;

		remove_ties(output, path, kept);
		if (ordered != NULL)
			remove_ties(output, ordered, kept);
	}
	if (ordered != NULL)
		add_path(output, ordered);

	if (serial != NULL)
		add_path(output, serial);
	add_path(output, path);
	if (partial != NULL)
		insert_partial_path(output, partial);
	return cost;
}

/*
 * Since 16, core needs no sort for a DISTINCT or an ORDER BY whose values come
 * in order.
 */
static bool
has_arguments_in_order(const AggCandidate *candidate)
{
	List *order = candidate->root->group_pathkeys;
	const Path *path = linitial(candidate->output->pathlist);

	while (IsA(path, AggPath) || IsA(path, ProjectionPath))
		path = linitial(path_inputs(path));
	return (candidate->ndistinct > 0 || candidate->nordered > 0) &&
		   list_length(order) > list_length(candidate->clauses) &&
		   (candidate->nordered > 0 ? IsA(path, IndexPath)
									: path->pathtype == T_IndexOnlyScan) &&
		   pathkeys_contained_in(order, path->pathkeys);
}

static Outcome
check_candidate(AggCandidate *candidate)
{
	Outcome outcome;
	if (!hashrel_enabled)
		return OUTCOME_DISABLED;
	if (!hashrel_enable_aggregate)
		return OUTCOME_AGGREGATE_DISABLED;
	if (!enable_hashagg && candidate->clauses != NIL)
		return OUTCOME_HASHAGG_DISABLED;
	if (cost_orders_conditions(candidate->root))
		return OUTCOME_GUARDED;
	if (!hashrel_force &&
		(input_is_small(candidate->input->cheapest_total_path->rows,
						candidate->input->cheapest_total_path->total_cost) ||
		 (IS_SIMPLE_REL(candidate->input) && level_is_tiny(candidate->root))))
		return OUTCOME_SMALL_INPUT;
	if (!hashrel_force && agg_input_guess(candidate->root, candidate->input) ==
							  GUESS_FOR_EACH_OUTER_ROW)
		return OUTCOME_GUESSED_INPUT;
	outcome = agg_examine(candidate);
	if (outcome != OUTCOME_OFFERED)
		return outcome;
	if (!hashrel_force && has_arguments_in_order(candidate))
		return OUTCOME_INDEX_ORDER;
	if (must_keep_workers(candidate) && !may_use_workers(candidate))
		return OUTCOME_LOSES_WORKERS;
	if (!hashrel_force &&
		step_streams_to_early_join(candidate->root, candidate->output))
		return OUTCOME_STREAMS;
	return would_fail_early(candidate) ? OUTCOME_STREAMS : OUTCOME_OFFERED;
}

static void
consider(AggCandidate candidate)
{
	Verdict verdict = {check_candidate(&candidate),
					   candidate.is_distinct ? STEP_DISTINCT : STEP_GROUPING,
					   candidate.root};

	if (verdict.outcome == OUTCOME_OFFERED)
	{
		AggCandidate *lasting = palloc(sizeof(AggCandidate));

		agg_cost_measure(&candidate);
		*lasting = candidate;
		verdict.rival_cost =
			((Path *) linitial(candidate.output->pathlist))->total_cost;
		verdict.total_cost = offer_paths(lasting);
	}
	verdict.culprit = candidate.culprit;
	report_verdict(verdict);
}

/* Add our paths, after core has added its own for this stage. */
void
offer_aggregate(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				RelOptInfo *output, void *extra)
{

	/* A partition has its own HAVING, with its own columns. */
	if (stage == UPPERREL_GROUP_AGG)
		consider((AggCandidate){
			.root = root,
			.input = input,
			.output = output,
			.input_target = input->cheapest_total_path->pathtarget,
			.target = output->reltarget,
			.clauses = group_clauses(root),
			.having = (List *) ((GroupPathExtraData *) extra)->havingQual});
	else if (stage == UPPERREL_DISTINCT)
		consider((AggCandidate){
			.root = root,
			.input = input,
			.output = output,
			.is_distinct = true,
			.input_target = input->cheapest_total_path->pathtarget,
			.target = input->cheapest_total_path->pathtarget,
			.clauses = distinct_clauses(root)});
	else if (stage == UPPERREL_ORDERED && hashrel_enabled)
		keep_postponed_in_leader(root, output);
}
