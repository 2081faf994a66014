/*
 * append.c
 *	  An Append or Parallel Append, its children taken in batches.
 *
 * The Append's own choose_next_subplan() says which child is next, so core
 * still does its pruning and shares the children among workers.  On top of
 * that we skip partitions in which no runtime filter would leave a row.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "filter/partition_reach.h"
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
	bool drained;
	SourceFactory factory;
	List *filters;	   /* of PushedFilter */
	Source **children; /* made on first use */
	Source *current;
} AppendSource;

static void
find_unreachable(AppendState *node, PushedFilter *pushed)
{
	RuntimeFilter *filter = pushed->filter;

	bms_free(pushed->unreachable);
	pushed->unreachable = NULL;
	pushed->epoch = filter->epoch;
	for (int child = 0; child < node->as_nplans; child++)
		if (!keys_reach_partition(filter->view, node->appendplans[child],
								  pushed->columns))
			pushed->unreachable = bms_add_member(pushed->unreachable, child);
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

static Source *
child_source(AppendSource *append, int child)
{
	ListCell *cell;

	if (append->children[child] != NULL)
		return append->children[child];
	append->children[child] =
		append->factory(append->node->appendplans[child], append->drained);
	foreach(cell, append->filters)
	{
		PushedFilter *pushed = lfirst(cell);

		source_push_filter(append->children[child], pushed->filter,
						   pushed->columns, pushed->filter->keys->count);
	}
	return append->children[child];
}

static int
append_next(Source *source)
{
	AppendSource *append = (AppendSource *) source;
	AppendState *node = append->node;

	for (;;)
	{
		int count = append->current != NULL ? source_next(append->current) : 0;

		if (count > 0)
			return count;
		append->current = NULL;
		if (node->as_nplans == 0 || !node->choose_next_subplan(node))
			return 0;
		if (!child_is_unreachable(append, node->as_whichplan))
			append->current = child_source(append, node->as_whichplan);
	}
}

static void
append_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	source_read(((AppendSource *) source)->current, column, rows, count,
				result);
}

static void
append_reset(Source *source)
{
	AppendSource *append = (AppendSource *) source;

	append->current = NULL;
	for (int child = 0; child < append->node->as_nplans; child++)
		if (append->children[child] != NULL)
			source_reset(append->children[child]);
}

/* Filters arrive before the first batch is fetched. */
static bool
append_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
				   int ncolumns)
{
	AppendSource *append = (AppendSource *) source;
	PushedFilter *pushed = palloc(sizeof(PushedFilter));

	*pushed = (PushedFilter){.filter = filter, .columns = columns, .epoch = -1};
	append->filters = lappend(append->filters, pushed);
	return true;
}

static const SourceOps append_ops = {.next = append_next,
									 .read = append_read,
									 .reset = append_reset,
									 .push_filter = append_push_filter};

Source *
append_source_create(AppendState *node, bool drained, SourceFactory factory)
{
	AppendSource *append;

	if (node->as_nasyncplans > 0)
		return NULL;
	append = palloc0(sizeof(AppendSource));
	append->source.ops = &append_ops;
	append->node = node;
	append->drained = drained;
	append->factory = factory;
	append->children = palloc0(node->as_nplans * sizeof(Source *));
	return fused_source_create(&node->ps, &append->source, NIL, NULL, 0);
}
