/*
 * window_node.c
 *	  The BatchWindow, which stands in for the WindowAgg below it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "compat.h"
#include "executor/node.h"
#include "executor/row_nodes.h"
#include "plan/registry.h"
#include "plan/window_desc.h"
#include "scan/stand_in.h"
#include "window/window.h"

typedef struct WindowStats
{
	int64 peak_bytes; /* in one process */
	int64 disk_bytes;
} WindowStats;

typedef struct WindowNode
{
	BatchNode node;
	Source *rows;
} WindowNode;

static NodeRows
window_begin(BatchNode *node)
{
	WindowNode *self = (WindowNode *) node;
	const Plan *plan = node->css.ss.ps.plan;
	const WindowDesc *desc = plan_description((const CustomScan *) plan, NULL);
	PlanState *window = node_child(node, 0);
	List *outputs = get_tlist_exprs(window->plan->targetlist, true);
	WindowInput input = {node_source_of(node, outerPlanState(window)),
						 ExecGetResultType(outerPlanState(window)),
						 .is_harmless = desc->input_is_harmless};
	WindowStats *stats = node->stats;
	Source *rows;

	input.wanted = expression_columns(list_make2(plan->targetlist, plan->qual),
									  0, input.columns->natts);
	rows = window_source_create(
		&node->css.ss.ps, castNode(WindowAgg, window->plan),
		list_copy_tail(outputs, input.columns->natts), input,
		arena_create((Size) work_mem * 1024, &stats->peak_bytes),
		&stats->disk_bytes);
	self->rows =
		stand_in_bypass(stand_in_create(window, rows, NIL, false), NIL);
	return (NodeRows){self->rows, list_length(outputs), plan->qual};
}

/* Close any temporary file. */
static void
window_discard(BatchNode *node)
{
	source_reset(((WindowNode *) node)->rows);
}

static void
window_merge_stats(void *total, const void *part)
{
	WindowStats *sum = total;
	const WindowStats *stats = part;

	sum->peak_bytes = Max(sum->peak_bytes, stats->peak_bytes);
	sum->disk_bytes += stats->disk_bytes;
}

static void
window_count(const BatchNode *node, Counts *counts)
{
	count_spill(counts, ((const WindowStats *) node->stats)->disk_bytes);
}

static void
window_explain(BatchNode *node, List *ancestors, ExplainState *es)
{
	const WindowStats *stats = node->stats;

	if (node_has_analysis(node, es))
		explain_memory(stats->peak_bytes, stats->disk_bytes, es);
}

static const NodeType window_type = {.kind = NODE_WINDOW,
									 .state_size = sizeof(WindowNode),
									 .stats_size = sizeof(WindowStats),
									 .begin = window_begin,
									 .rescan = node_restart_children,
									 .discard = window_discard,
									 .merge_stats = window_merge_stats,
									 .count = window_count,
									 .explain = window_explain};

void
window_node_register(void)
{
	node_type_register(&window_type);
}
