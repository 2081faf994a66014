/*
 * examine.c
 *	  Whether our node can do an aggregation, and its description if so.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "agg/accumulator.h"
#include "agg/percentiles.h"
#include "base/settings.h"
#include "base/types.h"
#include "compat.h"
#include "pg/node_traits.h"
#include "planner/agg/candidate.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/common/scan_tuple.h"
#include "planner/common/sort_cost.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "rules/infallible.h"

/* A heap of this many values is small, and rejects most groups. */
#define MAX_TOP_COUNT 1000

/* A query with more aggregates, or more with DISTINCT, counts as a pivot. */
#define MAX_USUAL_AGGREGATES 8
#define MAX_USUAL_DISTINCTS 3

/* What core's sort writes for a row besides its values. */
#define SORTED_ROW_OVERHEAD 16

static Outcome
blame(AggCandidate *candidate, const void *culprit, Outcome outcome)
{
	candidate->culprit = culprit;
	return outcome;
}

static int
find_sortgroupref(const PathTarget *target, Index reference)
{
	for (int c = 0; c < list_length(target->exprs); c++)
		if (get_pathtarget_sortgroupref(target, c) == reference)
			return c;
	return -1;
}

static Outcome
examine_keys(AggCandidate *candidate, const PathTarget *input)
{
	AggDesc *desc = &candidate->desc;

	desc->nkeys = list_length(candidate->clauses);
	desc->keys = palloc(desc->nkeys * sizeof(KeySpec));
	for (int k = 0; k < desc->nkeys; k++)
	{
		const SortGroupClause *clause = list_nth(candidate->clauses, k);
		int column = find_sortgroupref(input, clause->tleSortGroupRef);
		Node *key;

		if (column < 0)
			elog(ERROR, "grouping expression not found in input target");
		key = list_nth(input->exprs, column);
		if (!grouping_key_is_hashable(clause, key))
			return blame(candidate, key, OUTCOME_UNHASHABLE);

		/* We could not tell two equal calls apart in our output. */
		if (expression_is_volatile(key, candidate->root->glob->subplans))
			return blame(candidate, key, OUTCOME_VOLATILE);
		candidate->heeds_row_order |= !equal_values_are_identical(key);
		desc->keys[k] =
			(KeySpec){column, clause->eqop, exprCollation(key), clause->sortop};
		candidate->key_exprs = lappend(candidate->key_exprs, key);
	}
	return OUTCOME_OFFERED;
}

/* Turn a list of sortgrouprefs into positions among the keys. */
static List *
key_positions(const AggCandidate *candidate, const List *references)
{
	List *positions = NIL;

	for (int r = 0; r < list_length(references); r++)
		for (int k = 0; k < list_length(candidate->clauses); k++)
			if (list_nth_node(SortGroupClause, candidate->clauses, k)
					->tleSortGroupRef == (Index) list_nth_int(references, r))
				positions = lappend_int(positions, k);
	return positions;
}

static bool
collect_calls(Node *node, void *context)
{
	AggCandidate *candidate = context;

	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
		candidate->desc.aggregates =
			list_append_unique(candidate->desc.aggregates, node);
	else if (IsA(node, GroupingFunc))
		candidate->grouping_funcs =
			list_append_unique(candidate->grouping_funcs, node);
	else if (!IsA(node, PlaceHolderVar))
		return expression_tree_walker(node, collect_calls, context);
	return list_length(candidate->desc.aggregates) + candidate->desc.nkeys >
		   MAX_KEYS_AND_AGGREGATES;
}

/* Is there a column outside the keys and the aggregates? */
static bool
has_loose_column(Node *node, void *keys)
{
	if (node == NULL || IsA(node, Aggref) || IsA(node, GroupingFunc) ||
		list_member(keys, node))
		return false;
	return IsA(node, Var) || IsA(node, PlaceHolderVar) ||
		   expression_tree_walker(node, has_loose_column, keys);
}

/*
 * Core matches a custom node's outputs to its columns by their expressions.
 * With grouping sets that must lead to the right key, which may be NULL.
 */
static Outcome
examine_sets(AggCandidate *candidate)
{
	List *outputs = NIL;
	ListCell *cell;

	for (int k = 0; k < candidate->desc.nkeys; k++)
	{
		const SortGroupClause *clause = list_nth(candidate->clauses, k);
		int output =
			find_sortgroupref(candidate->target, clause->tleSortGroupRef);
		Node *key = list_nth(candidate->key_exprs, k);

		if (output < 0 || !has_loose_column(key, NIL) ||
			list_member(list_copy_tail(candidate->key_exprs, k + 1), key))
			return blame(candidate, key, OUTCOME_SET_KEYS);
		outputs = lappend(outputs, list_nth(candidate->target->exprs, output));
	}
	if (has_loose_column(
			(Node *) list_make2(candidate->target->exprs, candidate->having),
			outputs))
		return OUTCOME_SET_KEYS;

	candidate->output_keys = outputs;
	foreach(cell, candidate->root->parse->groupingSets)
		candidate->desc.sets = lappend(candidate->desc.sets,
									   key_positions(candidate, lfirst(cell)));
	return OUTCOME_OFFERED;
}

static bool
is_sorted_by_comparing(const Aggref *aggref)
{
	Node *key = get_sortgroupclause_expr(linitial(aggref->aggorder != NIL
													  ? aggref->aggorder
													  : aggref->aggdistinct),
										 aggref->args);

	return !ordering_has_words(exprType(key), exprCollation(key));
}

/* Might a value be far wider than the input's columns let us expect? */
static bool
may_outgrow_columns(const Expr *value)
{
	const Const *constant = (const Const *) strip_relabel(value);

	if (IsA(constant, Var) || get_typlen(exprType((const Node *) value)) > 0)
		return false;
	return !IsA(constant, Const) ||
		   (!constant->constisnull &&
			datumGetSize(constant->constvalue, false, constant->constlen) >
				SORTED_ROW_OVERHEAD);
}

/* Its result is computed in one place, so there is nothing to merge. */
static Outcome
examine_ordered(AggCandidate *candidate, const Aggref *aggref)
{
	ListCell *cell;

	if (!hashrel_enable_sort || !enable_sort)
		return OUTCOME_SORT_DISABLED;
	if (list_length(candidate->desc.sets) > 1)
		return OUTCOME_INEXACT_MERGE;
	if ((aggref->aggkind != AGGKIND_NORMAL &&
		 !aggregate_is_selection(aggref)) ||
		!grouping_is_sortable(candidate->clauses) ||
		!grouping_is_sortable(aggref->aggdistinct))
		return OUTCOME_ORDERED;

	/* It would show which of 1.0 and 1.00 a DISTINCT has kept. */
	foreach(cell, aggref->args)
		if (aggref->aggdistinct != NIL &&
			!equal_values_are_identical(
				(Node *) lfirst_node(TargetEntry, cell)->expr))
			return OUTCOME_ORDERED;
	/*
	 * We store the arguments and results of all groups, and core those of one.
	 */
	foreach(cell, aggref->args)
		if (temp_file_limit >= 0 &&
			may_outgrow_columns(lfirst_node(TargetEntry, cell)->expr))
			return OUTCOME_TEMP_FILE_LIMIT;
	if (!hashrel_force && candidate->input_target->width > MAX_SORTED_WIDTH)
		return OUTCOME_MANY_COLUMNS;
	if (!hashrel_force && candidate->clauses == NIL &&
		is_sorted_by_comparing(aggref))
		return OUTCOME_SLOW_COMPARISON;
	candidate->nordered++;
	return OUTCOME_OFFERED;
}

static Outcome
examine_aggregate(AggCandidate *candidate, const Aggref *aggref,
				  Merging *merging)
{
	Node *inputs = (Node *) list_make2(aggref->args, aggref->aggfilter);
	AggregateTraits traits = aggregate_traits(aggref);

	if (expression_is_volatile(aggref, NIL))
		return OUTCOME_VOLATILE;
	if (contain_subplans(inputs))
		return OUTCOME_SUBQUERY;
	if (spread_lacks_rights(aggref->aggfnoid))
		return OUTCOME_FUNCTION;
	if (traits.needs_sort)
		return examine_ordered(candidate, aggref);
	if (aggref->aggdistinct != NIL)
	{
		if (!grouping_key_is_hashable(
				linitial(aggref->aggdistinct),
				(Node *) linitial_node(TargetEntry, aggref->args)->expr))
			return OUTCOME_UNHASHABLE;
		if (list_length(candidate->desc.sets) > 1)
			return OUTCOME_INEXACT_MERGE;
		candidate->ndistinct++;
	}
	candidate->heeds_row_order |= traits.heeds_row_order;
	if (traits.merging < *merging)
	{
		*merging = traits.merging;
		candidate->culprit = (const Node *) aggref;
	}
	return OUTCOME_OFFERED;
}

/*
 * A state that cannot be merged may be one that collects its rows, and cannot
 * be spilled either.  After a sort, core would hold only one at a time.
 */
static bool
states_may_outgrow_memory(const AggCandidate *candidate, const Path *input)
{
	return candidate->desc.nkeys > 0 && !hashrel_force &&
		   input->rows * (input->pathtarget->width + (double) sizeof(Datum)) >
			   (double) get_hash_memory_limit();
}

/*
 * Would we write more than twice what core does, which sorts the rows once?
 * Each DISTINCT spills values of its own, and totals that come from those or
 * from finer groups have no rows to set aside in place of their states.
 */
static bool
may_flood_disk(AggCandidate trial, const Path *input)
{
	int nsets = list_length(trial.desc.sets);
	double row_bytes = input->pathtarget->width + SORTED_ROW_OVERHEAD;
	double rows_written = 0;
	List *columns = NIL;
	double groups;
	bool spills;
	ListCell *cell;

	/* Half of a grouper's share, as the sizes are only estimates. */
	double room = (double) get_hash_memory_limit() / 2 /
				  ((trial.desc.nkeys > 0) + (nsets > 1) + trial.ndistinct);

	/* No discount for expressions takes away the groups of plain columns. */
	agg_cost_measure(&trial);
	foreach(cell, trial.key_exprs)
		if (IsA(strip_relabel(lfirst(cell)), Var))
			columns = lappend(columns, lfirst(cell));
	groups = Max(trial.groups, estimate_num_groups(trial.root, columns,
												   input->rows, NULL, NULL));
	spills = groups * Min(nsets, 2) * trial.group_bytes > room;
	if (spills)
		rows_written =
			input->rows + groups * nsets * trial.group_bytes / row_bytes;

	foreach(cell, trial.desc.aggregates)
	{
		const Aggref *aggref = lfirst(cell);
		double rows = input->rows;
		double values;

		if (aggref->aggdistinct == NIL)
			continue;

		/* An estimate may evaluate parts of the condition. */
		if (aggref->aggfilter != NULL &&
			expression_is_infallible((Node *) aggref->aggfilter))
			rows *= clause_selectivity(trial.root, (Node *) aggref->aggfilter,
									   0, JOIN_INNER, NULL);
		values = groups * estimate_num_groups(
							  trial.root, get_tlist_exprs(aggref->args, false),
							  rows, NULL, NULL);
		if (spills || Min(values, rows) * row_bytes > room)
			rows_written += rows;
	}
	return rows_written > 2 * input->rows;
}

/* Other queries gain more than they lose, unless a limit makes it an error. */
static bool
must_spare_disk(const AggCandidate *candidate)
{
	if (candidate->ndistinct == 0 && list_length(candidate->desc.sets) <= 1)
		return false;
	return temp_file_limit >= 0 ||
		   (!hashrel_force &&
			(candidate->ndistinct > MAX_USUAL_DISTINCTS ||
			 list_length(candidate->desc.aggregates) > MAX_USUAL_AGGREGATES));
}

static Outcome
examine_aggregates(AggCandidate *candidate, const Path *input)
{
	Merging merging = MERGING_EXACT;
	ListCell *cell;

	foreach(cell, candidate->desc.aggregates)
	{
		Outcome outcome = examine_aggregate(candidate, lfirst(cell), &merging);

		if (outcome != OUTCOME_OFFERED)
			return blame(candidate, lfirst(cell), outcome);
	}
	/* Core would give that order to the keys and the other aggregates too. */
	foreach(cell, candidate->desc.aggregates)
		if (candidate->heeds_row_order &&
			lfirst_node(Aggref, cell)->aggorder != NIL &&
			aggregate_is_presorted(lfirst_node(Aggref, cell)))
			return blame(candidate, lfirst(cell), OUTCOME_ORDERED);
	if ((merging < MERGING_EXACT && list_length(candidate->desc.sets) > 1) ||
		(merging <
			 (candidate->nordered > 0 ? MERGING_INEXACT : MERGING_IN_ORDER) &&
		 candidate->ndistinct + candidate->nordered > 0 &&
		 candidate->desc.nkeys > 0))
		return OUTCOME_INEXACT_MERGE;
	if (merging == MERGING_IMPOSSIBLE &&
		states_may_outgrow_memory(candidate, input))
		return OUTCOME_LARGE_STATES;
	candidate->can_merge = merging != MERGING_IMPOSSIBLE;
	candidate->culprit = NULL;
	if (candidate->nordered > 0 &&
		!sort_suits_temp_file_limit(input->rows * candidate->nordered,
									input->pathtarget->width))
		return OUTCOME_TEMP_FILE_LIMIT;
	if (must_spare_disk(candidate) && may_flood_disk(*candidate, input))
		return OUTCOME_LARGE_STATES;
	return OUTCOME_OFFERED;
}

/* A constant LIMIT or OFFSET; "absent" if there is none; else -1. */
static int64
constant_count(const Node *node, int64 absent)
{
	if (node == NULL)
		return absent;
	if (!IsA(node, Const) || ((const Const *) node)->constisnull)
		return -1;
	return Min(DatumGetInt64(((const Const *) node)->constvalue), PG_INT32_MAX);
}

/*
 * See whether our groups go straight to an ORDER BY with a small LIMIT.  Those
 * that we then drop are never projected, so that must be unable to fail.
 */
static void
examine_limit(AggCandidate *candidate, const PathTarget *input)
{
	const Query *query = candidate->root->parse;
	int64 limit = constant_count(query->limitCount, -1);
	int64 offset = constant_count(query->limitOffset, 0);
	const SortGroupClause *order;
	List *columns;
	int output;
	ListCell *cell;

	if (query->sortClause == NIL || limit <= 0 || offset < 0 ||
		limit + offset > MAX_TOP_COUNT || candidate->desc.nkeys == 0 ||
		candidate->having != NIL || candidate->desc.has_grouping_sets ||
		query->hasWindowFuncs || query->hasTargetSRFs ||
		(query->distinctClause != NIL && !candidate->is_distinct))
		return;
	order = linitial(query->sortClause);
	output = find_sortgroupref(candidate->target, order->tleSortGroupRef);
	columns = list_concat_copy(input->exprs, candidate->desc.aggregates);
	foreach(cell, candidate->target->exprs)
		if (!list_member(columns, lfirst(cell)) &&
			!expression_is_infallible(lfirst(cell)))
			return;

	foreach(cell, columns)
	{
		if (output < 0 ||
			!equal(lfirst(cell), list_nth(candidate->target->exprs, output)))
			continue;
		candidate->desc.top = (TopSpec){
			(int) (limit + offset), foreach_current_index(cell), order->sortop,
			exprCollation(lfirst(cell)), order->nulls_first};
		return;
	}
}

/*
 * Such a node's owner may look for it in the plan, and not find it under ours.
 */
static bool
is_other_extension(const Path *path)
{
	if (IsA(path, ProjectionPath))
		path = ((const ProjectionPath *) path)->subpath;
	return IsA(path, CustomPath) && path_kind(path) == NODE_NOT_OURS;
}

static Outcome
examine_query(const AggCandidate *candidate, const Path *input)
{
	const Query *query = candidate->root->parse;

	if (is_other_extension(input))
		return OUTCOME_OTHER_EXTENSION;
	if (candidate->is_distinct && query->hasDistinctOn)
		return OUTCOME_DISTINCT_ON;

	/* Core then reads one row, or all if the server is too old to know that. */
	if (candidate->is_distinct && candidate->clauses == NIL)
		return OUTCOME_STREAMS;

	/* EXPLAIN could not show these as columns of our scan tuple. */
	if (candidate->is_distinct && query->hasWindowFuncs)
		return OUTCOME_WINDOW;
	if (has_anonymous_record(input->pathtarget))
		return OUTCOME_RECORD_INPUT;
	if (list_length(candidate->clauses) > MAX_KEYS_AND_AGGREGATES)
		return OUTCOME_TOO_WIDE;
	return OUTCOME_OFFERED;
}

/* Fill in the candidate's description, or say why there is none. */
Outcome
agg_examine(AggCandidate *candidate)
{
	const Query *query = candidate->root->parse;
	const Path *input = candidate->input->cheapest_total_path;
	AggDesc *desc = &candidate->desc;
	Outcome outcome = examine_query(candidate, input);
	ListCell *cell;

	if (outcome == OUTCOME_OFFERED)
		outcome = examine_keys(candidate, input->pathtarget);
	if (outcome != OUTCOME_OFFERED)
		return outcome;

	desc->collide_hashes = hashrel_collide_hashes;

	/* Groups can be kept for the next run only if no join has thinned them. */
	desc->refuses_filters = !hashrel_force &&
							candidate->root->parent_root != NULL &&
							is_correlated(candidate->root->parent_root);
	desc->has_grouping_sets =
		!candidate->is_distinct && query->groupingSets != NIL;
	desc->needs_input = candidate->is_distinct ||
						(query->groupClause != NIL && !desc->has_grouping_sets);
	if (!candidate->is_distinct &&
		collect_calls(
			(Node *) list_make2(candidate->target->exprs, candidate->having),
			candidate))
		return OUTCOME_TOO_WIDE;

	if (desc->has_grouping_sets)
		outcome = examine_sets(candidate);
	else
	{
		List *all_keys = NIL;

		for (int k = 0; k < desc->nkeys; k++)
			all_keys = lappend_int(all_keys, k);
		desc->sets = list_make1(all_keys);
	}
	if (outcome == OUTCOME_OFFERED)
		outcome = examine_aggregates(candidate, input);
	if (outcome != OUTCOME_OFFERED)
		return outcome;

	/* Without sets, every key is present and GROUPING() is zero. */
	foreach(cell, candidate->grouping_funcs)
		desc->grouping_calls = lappend(
			desc->grouping_calls,
			key_positions(candidate, lfirst_node(GroupingFunc, cell)->refs));
	examine_limit(candidate, input->pathtarget);
	return OUTCOME_OFFERED;
}
