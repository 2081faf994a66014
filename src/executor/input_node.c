/*
 * input_node.c
 *	  The BatchInput, which runs a scan in batches for one of core's nodes.
 */
#include "postgres.h"

#include "executor/node.h"
#include "executor/row_nodes.h"
#include "scan/scan.h"

static NodeRows
input_begin(BatchNode *node)
{
	ScanState *scan = &castNode(SeqScanState, node_child(node, 0))->ss;

	return (NodeRows){node_child_source(node, 0),
					  list_length(scan->ps.plan->targetlist),
					  .are_tuples = scan->ps.ps_ProjInfo == NULL &&
									scan->ps.state->es_epq_active == NULL &&
									heap_source_can_read(scan)};
}

static const NodeType input_type = {.kind = NODE_INPUT,
									.state_size = sizeof(BatchNode),
									.begin = input_begin,
									.rescan = node_restart_children};

void
input_node_register(void)
{
	node_type_register(&input_type);
}
