/*
 * append.c
 *	  An Append or Parallel Append, its children taken in batches.
 *
 * The Append's own choose_next_subplan() says which child is next, so core
 * still does its pruning and shares the children among workers.  On top of
 * that we skip partitions in which no runtime filter would leave a row, unless
 * reading them calls a volatile function.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "filter/partition_reach.h"
#include "pg/executor_state.h"
#include "rules/effects.h"
#include "scan/scan.h"
#include "scan/stand_in.h"

typedef struct PushedFilter
{
	RuntimeFilter *filter;
	const int *columns;
	int64 epoch;			/* of the keys that "unreachable" was found with */
	Bitmapset *unreachable; /* children */
} PushedFilter;

typedef struct AppendSource
{
	Source source;
	AppendState *node;

	List *filters; /* of PushedFilter */
	Source **children;
	Source *current;
	int number; /* of the current child */
} AppendSource;

static void
find_unreachable(AppendState *node, PushedFilter *pushed)
{
	RuntimeFilter *filter = pushed->filter;

	bms_free(pushed->unreachable);
	pushed->unreachable =
		unreachable_partitions(filter->view, node, pushed->columns);
	pushed->epoch = filter->epoch;
	*filter->partitions_skipped =
		Max(*filter->partitions_skipped, bms_num_members(pushed->unreachable));
}

static bool
child_is_unreachable(AppendSource *append, int child)
{
	ListCell *cell;

	foreach(cell, append->filters)
	{
		PushedFilter *pushed = lfirst(cell);

		if (pushed->filter->view == NULL)
			continue;
		if (pushed->epoch != pushed->filter->epoch)
			find_unreachable(append->node, pushed);
		if (bms_is_member(child, pushed->unreachable))
			return true;
	}
	return false;
}

static int
append_next(Source *source, Demand demand)
{
	AppendSource *append = (AppendSource *) source;
	AppendState *node = append->node;

	for (;;)
	{
		int count = 0;

		/* A join may have begun to read the child before it had its keys. */
		if (append->current != NULL &&
			child_is_unreachable(append, append->number))
			source_reset(append->current);
		else if (append->current != NULL)
			count = source_next(append->current, demand);
		if (count > 0)
			return count;
		append->current = NULL;
		if ((append->number = append_choose_child(node)) < 0)
			return 0;
		append->current = append->children[append->number];
	}
}

static void
append_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	source_pass_read(((AppendSource *) source)->current, column, all_rows, rows,
					 count, result);
}

static void
append_reset(Source *source)
{
	AppendSource *append = (AppendSource *) source;
	ListCell *cell;

	/* Core's own pruning may leave other children next time. */
	foreach(cell, append->filters)
		if (append->node->as_prune_state != NULL)
			((PushedFilter *) lfirst(cell))->epoch = -1;
	append->current = NULL;
	for (int child = 0; child < append->node->as_nplans; child++)
		source_reset(append->children[child]);
}

static bool
append_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				   int ncolumns)
{
	AppendSource *append = (AppendSource *) source;
	const PlanState *node = &append->node->ps;
	PushedFilter *pushed = palloc(sizeof(PushedFilter));

	*pushed = (PushedFilter){.filter = filter, .columns = columns, .epoch = -1};
	if (plan_effects(node->plan, node->state->es_plannedstmt->subplans, NULL) !=
		EFFECTS_VOLATILE)
		append->filters = lappend(append->filters, pushed);
	for (int child = 0; child < append->node->as_nplans; child++)
		source_push_filter(append->children[child], filter, columns, ncolumns);
	return true;
}

static const SourceOps append_ops = {.next = append_next,
									 .read = append_read,
									 .reset = append_reset,
									 .push_filter = append_push_filter};

/*
 * The Append's rows; "children" has a source for each of its subplans.  From
 * now on the Append must not be called through ExecProcNode().
 */
Source *
append_source_create(AppendState *node, Source **children)
{
	AppendSource *append = palloc0(sizeof(AppendSource));

	append->source.ops = &append_ops;
	append->node = node;
	append->children = children;
	return stand_in_bypass(
		stand_in_create(&node->ps, &append->source, NIL, false), NIL);
}
