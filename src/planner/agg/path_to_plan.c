/*
 * path_to_plan.c
 *	  Making a path of a candidate, and a plan of the path that won.
 *
 * Since version 18, a key of grouping sets has its Vars marked as nullable
 * above the aggregation.  We list that form, and rewrite the aggregates' inputs
 * to it; see scan_tuple.c.
 */
#include "postgres.h"

#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"

#include "compat.h"
#include "pg/node_traits.h"
#include "pg/planner_state.h"
#include "planner/agg/candidate.h"
#include "planner/common/scan_tuple.h"
#include "rules/hidden_rows.h"
#include "rules/isolation.h"

/* A path is never copied or printed, so it can point to its candidate. */
typedef struct AggregatePath
{
	CustomPath custom;
	const AggCandidate *candidate;
} AggregatePath;

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
		  List *targetlist, List *scan_clauses, List *children)
{
	const AggCandidate *candidate = ((AggregatePath *) path)->candidate;
	AggDesc desc = candidate->desc;
	CustomScan *scan = makeNode(CustomScan);
	List *columns = NIL;
	ListCell *cell;

	isolation_note_plan(root->glob);
	foreach(cell, ((Plan *) linitial(children))->targetlist)
		columns = lappend(columns, lfirst_node(TargetEntry, cell)->expr);

	/* A Sort may have added columns to those that its path had. */
	if (desc.top.column >= list_length(candidate->input_target->exprs))
		desc.top.column +=
			list_length(columns) - list_length(candidate->input_target->exprs);
	foreach(cell, candidate->output_keys)
		lfirst(list_nth_cell(columns,
							 desc.keys[foreach_current_index(cell)].column)) =
			lfirst(cell);
	if (candidate->output_keys != NIL)
		desc.aggregates =
			(List *) refer_to_columns((Node *) desc.aggregates, columns);
	desc.refuses_filters |= level_hides_rows(root);

	scan->scan.plan.targetlist = targetlist;
	scan->scan.plan.qual = restrictions_in_order(root, candidate->having);
	scan->flags = path->flags;
	scan->custom_plans = children;
	scan->custom_scan_tlist = make_scan_targetlist(
		list_concat(list_concat(columns, candidate->desc.aggregates),
					candidate->grouping_funcs));
	agg_desc_store(&desc, scan);
	report_verdict((Verdict){
		OUTCOME_TAKEN, candidate->is_distinct ? STEP_DISTINCT : STEP_GROUPING,
		root});
	return &scan->scan.plan;
}

static CustomPathMethods path_methods = {.PlanCustomPath = make_plan};

/* A copy of one of our paths, which reads the same columns from "input". */
Path *
agg_path_with_input(const Path *path, Path *input)
{
	return agg_candidate_path(((const AggregatePath *) path)->candidate, input,
							  false);
}

/*
 * Make a costed path that aggregates "input", which must not be parameterized.
 * The candidate must be measured, and last as long as the path.
 */
Path *
agg_candidate_path(const AggCandidate *candidate, Path *input, bool partial)
{
	AggregatePath *ours =
		(AggregatePath *) newNode(sizeof(AggregatePath), T_CustomPath);
	Path *path = &ours->custom.path;

	Assert(input->param_info == NULL);
	path->pathtype = T_CustomScan;
	path->parent = candidate->output;
	path->pathtarget = candidate->target;
	path->parallel_aware = partial;
	path->parallel_safe =
		candidate->output->consider_parallel && input->parallel_safe;
	path->parallel_workers = partial ? input->parallel_workers : 0;
	agg_cost_path(path, candidate, input);
	path_inherit_disabled(path, input, &(Path){0}, false);

	ours->custom.flags = CUSTOMPATH_SUPPORT_PROJECTION;
	ours->custom.custom_paths = list_make1(input);
	path_methods.CustomName = node_kind_name(NODE_AGGREGATE);
	ours->custom.methods = &path_methods;
	ours->candidate = candidate;
	return path;
}
