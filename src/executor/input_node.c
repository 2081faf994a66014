/*
 * input_node.c
 *	  The BatchInput, as a NodeType and a source.
 *
 * It starts a pipeline where the plan would have none, so that a scan below one
 * of core's nodes tests its conditions in batches and can take runtime filters.
 * Those come from a join above a window or a sorted aggregate; see
 * sorted_groups.c.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "executor/input_node.h"
#include "filter/whole_groups.h"

typedef struct InputNode
{
	BatchNode node;
	Source source;
	Source *child;
	List *filters; /* of GroupFilter */
	RowIndex passed[BATCH_ROWS];
} InputNode;

#define INPUT_OF(pointer) \
	((InputNode *) ((char *) (pointer) -offsetof(InputNode, source)))

static int
apply_filters(InputNode *input, int count)
{
	ListCell *cell;

	memcpy(input->passed, all_rows, count * sizeof(RowIndex));
	foreach(cell, input->filters)
		count =
			group_filter_run(lfirst(cell), input->child, input->passed, count);
	return count;
}

static int
input_next(Source *source, Demand demand)
{
	InputNode *input = INPUT_OF(source);
	int count;

	while ((count = source_next(input->child, demand)) > 0 &&
		   input->filters != NIL && (count = apply_filters(input, count)) == 0)
		CHECK_FOR_INTERRUPTS();
	return count;
}

static void
input_read(Source *source, int column, const RowIndex *rows, int count,
		   Vector *result)
{
	InputNode *input = INPUT_OF(source);

	source_pass_read(input->child, column,
					 input->filters != NIL ? input->passed : all_rows, rows,
					 count, result);
}

static bool
input_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				  int ncolumns)
{
	InputNode *input = INPUT_OF(source);

	input->filters =
		lappend(input->filters, group_filter_create(filter, columns));
	source_push_filter(input->child, filter, columns, ncolumns);
	return true;
}

static const SourceOps input_ops = {
	.next = input_next, .read = input_read, .push_filter = input_push_filter};

static NodeRows
input_begin(BatchNode *node)
{
	InputNode *input = (InputNode *) node;

	input->source.ops = &input_ops;
	input->child = node_child_source(node, 0);
	return (NodeRows){&input->source,
					  list_length(node_child(node, 0)->plan->targetlist)};
}

static void
input_rescan(BatchNode *node)
{
	node_restart_child(node, 0, ((InputNode *) node)->child);
}

static const NodeType input_type = {.kind = NODE_INPUT,
									.state_size = sizeof(InputNode),
									.begin = input_begin,
									.rescan = input_rescan};

/* Call this once, when the library is loaded. */
void
input_node_register(void)
{
	node_type_register(&input_type);
}
