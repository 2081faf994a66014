/*
 * set_operations.c
 *	  Offering a BatchSetOp for a UNION, an INTERSECT or an EXCEPT.
 *
 * Core tells the hook nothing but the paths that it has made, so we read the
 * operation and its inputs from the cheapest of those.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "parser/parse_oper.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "compat.h"
#include "pg/node_traits.h"
#include "plan/set_desc.h"
#include "planner/agg/candidate.h"
#include "planner/agg/offer.h"
#include "planner/common/input_cost.h"
#include "planner/common/query_level.h"
#include "planner/common/scan_tuple.h"
#include "planner/common/sort_cost.h"
#include "rules/demand.h"
#include "rules/early_joins.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "rules/isolation.h"

typedef struct SetCandidate
{
	AggCandidate grouping;
	SetDesc desc;
	bool is_union;
	List *inputs; /* RelOptInfos */
	double input_rows;
	bool streams; /* core gets some input in order, without a sort */
} SetCandidate;

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
		  List *targetlist, List *scan_clauses, List *children)
{
	CustomScan *scan =
		make_cover_plan(targetlist, linitial(children),
						list_length(children) > 1 ? lsecond(children) : NULL);

	set_desc_store(linitial(path->custom_private), scan);
	isolation_note_plan(root->glob);
	report_verdict((Verdict){OUTCOME_TAKEN, STEP_SET_OPERATION, root, rel});
	return &scan->scan.plan;
}

static CustomPathMethods path_methods = {.PlanCustomPath = make_plan};

static void
find_inputs(SetCandidate *candidate, Path *path, bool needs_order)
{
	List *inputs = path_inputs(path);
	ListCell *cell;

	/* Before 17, the last steps of a UNION have a parent without relids. */
	if (path->parent != candidate->grouping.output &&
		!bms_is_empty(path->parent->relids))
	{
		candidate->inputs = lappend(candidate->inputs, path->parent);
		candidate->input_rows += path->parent->cheapest_total_path->rows;
		candidate->streams |=
			needs_order && path->startup_cost < path->total_cost / 2;
		return;
	}
	if (IsA(path, SortPath))
		needs_order = false;
	foreach(cell, inputs)
		find_inputs(candidate, lfirst(cell), needs_order);
}

/* Returns false if the path is no such operation, as that of a UNION ALL. */
static bool
read_operation(SetCandidate *candidate, Path *theirs)
{
	const SetOpPath *operation = (const SetOpPath *) theirs;

	/* Core may have made it convert its rows for an enclosing operation. */
	if (!equal(theirs->pathtarget->exprs,
			   candidate->grouping.output->reltarget->exprs))
		return false;
	candidate->is_union = IsA(theirs, AggPath) || IsA(theirs, UpperUniquePath);
	if (candidate->is_union)
		candidate->desc.nkeys = list_length(theirs->pathtarget->exprs);
	else if (IsA(theirs, SetOpPath))
		candidate->desc =
			(SetDesc){operation->cmd, set_operation_keys(operation)};
	else
		return false;
	find_inputs(candidate, theirs,
				candidate->is_union ? IsA(theirs, UpperUniquePath)
									: operation->strategy == SETOP_SORTED);
	return candidate->desc.nkeys > 0;
}

/* Do all inputs spell equal values of a column alike?  1.0 may meet 1.000. */
static bool
inputs_agree(const SetCandidate *candidate, int column)
{
	const Node *key = list_nth(candidate->grouping.target->exprs, column);
	ListCell *cell;

	if (!equal_values_are_identical(key))
		return false;
	if (getBaseType(exprType(key)) != NUMERICOID &&
		getBaseType(exprType(key)) != BPCHAROID)
		return true;
	foreach(cell, candidate->inputs)
	{
		const Node *theirs =
			list_nth(lfirst_node(RelOptInfo, cell)->reltarget->exprs, column);

		if (exprType(theirs) != exprType(key) ||
			exprTypmod(theirs) != exprTypmod(key))
			return false;
	}
	return true;
}

static Outcome
examine_keys(SetCandidate *candidate)
{
	AggCandidate *grouping = &candidate->grouping;
	SetDesc *desc = &candidate->desc;

	if (desc->nkeys > MAX_KEYS_AND_AGGREGATES)
		return OUTCOME_TOO_WIDE;
	desc->keys = palloc0(desc->nkeys * sizeof(KeySpec));
	for (int k = 0; k < desc->nkeys; k++)
	{
		Node *key = list_nth(grouping->target->exprs, k);
		SortGroupClause clause = {T_SortGroupClause};

		/* The parser has taken the same operator. */
		get_sort_group_operators(exprType(key), false, true, false, NULL,
								 &clause.eqop, NULL, &clause.hashable);
		if (!grouping_key_is_hashable(&clause, key))
			return OUTCOME_UNHASHABLE;
		desc->keys[k] = (KeySpec){k, clause.eqop, exprCollation(key)};
		grouping->key_exprs = lappend(grouping->key_exprs, key);
		grouping->heeds_row_order |= !inputs_agree(candidate, k);
	}
	return OUTCOME_OFFERED;
}

/* Could a merge join above read only the first of core's rows? */
static bool
may_be_merged_in_part(const PlannerInfo *root, const Path *theirs)
{
	return root->parent_root != NULL &&
		   (bms_membership(root->parent_root->all_baserels) == BMS_MULTIPLE ||
			cte_may_be_merged(root)) &&
		   theirs->startup_cost < theirs->total_cost / 2;
}

static Outcome
check_candidate(SetCandidate *candidate, const Path *theirs)
{
	const PlannerInfo *root = candidate->grouping.root;

	if (!hashrel_enabled)
		return OUTCOME_DISABLED;
	if (!hashrel_enable_setop)
		return OUTCOME_SETOP_DISABLED;
	if (!enable_hashagg)
		return OUTCOME_HASHAGG_DISABLED;
	if (!hashrel_force &&
		input_is_small(candidate->input_rows, theirs->total_cost))
		return OUTCOME_SMALL_INPUT;
	if (!hashrel_force && is_correlated(root))
		return OUTCOME_GUESSED_INPUT;
	if (cost_orders_conditions(root))
		return OUTCOME_GUARDED;
	if (expression_is_volatile(root->parse, root->glob->subplans))
		return OUTCOME_VOLATILE;

	/* A sorted INTERSECT or EXCEPT may end with one of its inputs. */
	if (candidate->streams &&
		(!candidate->is_union || root->parse->limitCount != NULL ||
		 sorted_rows_may_be_read_in_part(root) ||
		 may_be_merged_in_part(root, theirs)))
		return OUTCOME_STREAMS;

	/* Unlike core, we make groups of the right input's rows too. */
	if (!sort_suits_temp_file_limit(candidate->input_rows,
									theirs->pathtarget->width))
		return OUTCOME_TEMP_FILE_LIMIT;
	return examine_keys(candidate);
}

/* The right input is taken to repeat its rows as often as the left one. */
static void
measure(SetCandidate *candidate, const Path *theirs)
{
	AggCandidate *grouping = &candidate->grouping;

	grouping->input = linitial(candidate->inputs);
	grouping->desc = (AggDesc){candidate->desc.nkeys, candidate->desc.keys};
	agg_cost_measure(grouping);
	if (!candidate->is_union)
		grouping->groups = ((const SetOpPath *) theirs)->numGroups *
						   candidate->input_rows /
						   Max(grouping->input->cheapest_total_path->rows, 1);
	candidate->desc.expected_groups = (int) Min(grouping->groups, PG_INT32_MAX);
	candidate->desc.collide_hashes = hashrel_collide_hashes;
}

static bool
may_use_workers(const SetCandidate *candidate)
{
	const PlannerInfo *root = candidate->grouping.root;
	bool is_large = hashrel_force;
	ListCell *cell;

	foreach(cell, candidate->inputs)
	{
		const RelOptInfo *input = lfirst(cell);

		if (input->partial_pathlist == NIL)
			return false;
		is_large |= reads_large_table(linitial(input->partial_pathlist));
	}
	return is_large && !candidate->grouping.heeds_row_order &&
		   !gather_may_fail(root) &&
		   (root->parse->sortClause != NIL ||
			!row_order_matters(root->parent_root));
}

static Path *
make_path(SetCandidate *candidate, bool partial)
{
	PlannerInfo *root = candidate->grouping.root;
	RelOptInfo *output = candidate->grouping.output;
	CustomPath *ours = makeNode(CustomPath);
	Path *path = &ours->path;
	Path inputs = {T_Path, T_Result, output,
				   output->reltarget}; /* all as one */
	ListCell *cell;

	*path = (Path){T_CustomPath,
				   T_CustomScan,
				   output,
				   output->reltarget,
				   .parallel_aware = partial,
				   .parallel_safe = true};
	foreach(cell, candidate->inputs)
	{
		const RelOptInfo *rel = lfirst(cell);
		Path *input = partial ? linitial(rel->partial_pathlist)
							  : rel->cheapest_total_path;

		ours->custom_paths = lappend(ours->custom_paths, input);
		inputs.rows += input->rows;
		inputs.total_cost += cost_of_input(root, input);
		path->parallel_safe &= input->parallel_safe;
		path->parallel_workers =
			Max(path->parallel_workers, input->parallel_workers);
		path_inherit_disabled(&inputs, &inputs, input, false);
	}
	if (candidate->is_union)
		ours->custom_paths = list_make1(
			create_append_path(root, output, partial ? NIL : ours->custom_paths,
							   partial ? ours->custom_paths : NIL, NIL, NULL,
							   path->parallel_workers, false, -1));
	agg_cost_path(path, &candidate->grouping, &inputs);
	path_inherit_disabled(path, &inputs, &(Path){0}, false);
	ours->custom_private = list_make1(&candidate->desc);
	path_methods.CustomName = node_kind_name(NODE_SET_OPERATION);
	ours->methods = &path_methods;
	return path;
}

/* Returns the cost of the cheapest path that was offered. */
static Cost
offer_paths(SetCandidate *candidate)
{
	RelOptInfo *output = candidate->grouping.output;
	Path *path = make_path(candidate, false);
	Cost cost = path->total_cost;

	if (hashrel_force)
		output->pathlist = NIL;
	add_path(output, path);
	if (!may_use_workers(candidate))
		return cost;

	/* Core does not ask this of an INTERSECT or EXCEPT. */
	output->consider_parallel = true;
	path = make_path(candidate, true);
	add_partial_path(output, path);
	path =
		&create_gather_path(candidate->grouping.root, output, path,
							output->reltarget, NULL, &candidate->grouping.rows)
			 ->path;
	cost = Min(cost, path->total_cost);
	add_path(output, path);
	return cost;
}

/* Add our paths, after core has added its own for one operation. */
void
offer_set_operation(PlannerInfo *root, RelOptInfo *output)
{
	Path *theirs = linitial(output->pathlist);
	SetCandidate *candidate = palloc0(sizeof(SetCandidate));
	Verdict verdict = {.step = STEP_SET_OPERATION,
					   root,
					   output,
					   .rival_cost = theirs->total_cost};

	candidate->grouping = (AggCandidate){.root = root,
										 .output = output,
										 .is_distinct = true,
										 .input_target = output->reltarget,
										 .target = output->reltarget};
	if (!IS_UPPER_REL(output) || !read_operation(candidate, theirs))
		return;
	verdict.outcome = check_candidate(candidate, theirs);
	if (verdict.outcome == OUTCOME_OFFERED)
	{
		measure(candidate, theirs);
		verdict.total_cost = offer_paths(candidate);
	}
	report_verdict(verdict);
}
