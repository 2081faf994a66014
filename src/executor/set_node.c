/*
 * set_node.c
 *	  The BatchSetOp, which is an aggregation by all columns.
 *
 * It shares all but its set-up and its EXPLAIN with the BatchAggregate.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "agg/set_operation.h"
#include "compat.h"
#include "executor/agg_node.h"
#include "plan/set_desc.h"

static bool
is_union(const BatchNode *node)
{
	return list_length(node->children) == 1;
}

static NodeRows
set_begin(BatchNode *node)
{
	Plan *plan = node->css.ss.ps.plan;
	const SetDesc *set = set_desc_load((CustomScan *) plan);
	SetInput input = {node_child_source(node, 0),
					  ExecGetResultType(node_child(node, 0))};
	const int ncolumns = input.columns->natts;
	AggDesc *desc = palloc(sizeof(AggDesc));
	List *all_keys = NIL;
	Source *rows;

	if (!is_union(node))
		input = set_input_create(input.source, node_child_source(node, 1),
								 input.columns);
	for (int k = 0; k < set->nkeys; k++)
		all_keys = lappend_int(all_keys, k);
	*desc = (AggDesc){set->nkeys,
					  set->keys,
					  input.aggregates,
					  list_make1(all_keys),
					  .needs_input = true,
					  .collide_hashes = set->collide_hashes,
					  .refuses_filters = true,
					  .expected_groups = set->expected_groups};
	rows = agg_node_set_up((AggNode *) node, desc, input.source, input.columns,
						   bms_add_range(NULL, 0, ncolumns - 1));
	if (!is_union(node))
		rows = set_results_create(rows, set->command, input.columns->natts);
	return (NodeRows){rows, ncolumns};
}

static void
set_explain(BatchNode *node, List *ancestors, ExplainState *es)
{
	static const char *const names[] = {[SETOPCMD_INTERSECT] = "Intersect",
										[SETOPCMD_INTERSECT_ALL] =
											"Intersect All",
										[SETOPCMD_EXCEPT] = "Except",
										[SETOPCMD_EXCEPT_ALL] = "Except All"};
	const SetDesc *set = set_desc_load((CustomScan *) node->css.ss.ps.plan);
	const AggStats *stats = node->stats;

	ExplainPropertyText("Command",
						is_union(node) ? "Union" : names[set->command], es);
	if (!node_has_analysis(node, es))
		return;
	ExplainPropertyInteger("Groups", NULL, stats->groups, es);
	explain_memory(stats->peak_bytes, stats->disk_bytes, es);
}

/* Call this once, when the library is loaded. */
void
set_node_register(void)
{
	static NodeType set_type;

	set_type = agg_type;
	set_type.kind = NODE_SET_OPERATION;
	set_type.begin = set_begin;
	set_type.explain = set_explain;
	node_type_register(&set_type);
}
