/*
 * sorted_groups.c
 *	  Passing a runtime filter through core's nodes that work on sorted groups.
 *
 * A window's result for one partition does not depend on the others, and the
 * same holds for the groups of a sorted aggregate or of DISTINCT ON.  So a
 * filter on the keys of those groups may be applied by a BatchSort below.  The
 * sort reads all its input at once, so the filter applies to all rows or to
 * none.  planner/join/grouped_stream.c makes plans for this.
 */
#include "postgres.h"

#include "base/types.h"
#include "executor/node.h"
#include "executor/row_nodes.h"
#include "filter/whole_groups.h"
#include "pg/node_traits.h"
#include "rules/effects.h"
#include "rules/equality.h"
#include "scan/scan.h"

typedef struct SortedGroups
{
	Source source;
	PlanState *top;
	Source *rows; /* of "top" */
} SortedGroups;

/* The keys by which a node groups its input. */
typedef struct GroupKeys
{
	int count;
	const AttrNumber *columns;
	const Oid *equalities;
	const Oid *collations;
} GroupKeys;

/* Returns false if the node does not work on sorted groups. */
static bool
find_group_keys(const Plan *plan, GroupKeys *keys)
{
	const WindowAgg *window = (const WindowAgg *) plan;
	const Unique *unique = (const Unique *) plan;
	const Agg *agg = (const Agg *) plan;

	if (IsA(plan, WindowAgg))
		*keys = (GroupKeys){window->partNumCols, window->partColIdx,
							window->partOperators, window->partCollations};
	else if (IsA(plan, Unique))
		*keys = (GroupKeys){unique->numCols, unique->uniqColIdx,
							unique->uniqOperators, unique->uniqCollations};
	else if (IsA(plan, Agg) && agg->aggstrategy == AGG_SORTED &&
			 agg->groupingSets == NIL)
		*keys = (GroupKeys){agg->numCols, agg->grpColIdx, agg->grpOperators,
							agg->grpCollations};
	else
		return false;
	return true;
}

static bool
is_uniform_key(const GroupKeys *keys, int column)
{
	for (int k = 0; k < keys->count; k++)
		if (keys->columns[k] == column + 1)
			return equality_is_identity(keys->equalities[k],
										keys->collations[k]);
	return false;
}

/* The node's input if it may lie on the way to a BatchSort, and else NULL. */
static PlanState *
input_of(const PlanState *node)
{
	GroupKeys keys;

	if (IsA(node, SubqueryScanState))
		return ((const SubqueryScanState *) node)->subplan;

	if (plan_has_trait(node->plan, TRAIT_PASSES_FILTERS) &&
		(!IsA(node, AggState) || find_group_keys(node->plan, &keys)))
		return outerPlanState(node);
	return NULL;
}

/*
 * Turn a node's columns into its input's.  Returns whether a filter may pass.
 */
static bool
pass_through(const Plan *plan, int *columns, int ncolumns)
{
	GroupKeys keys;
	bool has_groups = find_group_keys(plan, &keys);

	for (int c = 0; c < ncolumns; c++)
	{
		const Var *var = (const Var *) strip_relabel(
			list_nth_node(TargetEntry, plan->targetlist, columns[c])->expr);

		if (!IsA(var, Var) || var->varattno < 1)
			return false;
		columns[c] = var->varattno - 1;
		if (has_groups && !is_uniform_key(&keys, columns[c]))
			return false;
	}
	return true;
}

static bool
sorted_groups_push_filter(Source *source, RuntimeFilter *filter,
						  const int *columns, int ncolumns)
{
	PlanState *node = ((SortedGroups *) source)->top;
	int *below =
		memcpy(palloc(ncolumns * sizeof(int)), columns, ncolumns * sizeof(int));

	if (filter->threshold != NULL ||
		plan_effects(node->plan, node->state->es_plannedstmt->subplans, NULL) ==
			EFFECTS_VOLATILE)
		return false;
	for (; input_of(node) != NULL; node = input_of(node))
		if (!pass_through(node->plan, below, ncolumns))
			return false;

	/* The node's own source has the columns of its scan tuple. */
	if (!pass_through(node->plan, below, ncolumns))
		return false;
	return source_push_filter(((BatchNode *) node)->rows, filter, below,
							  ncolumns);
}

static int
sorted_groups_next(Source *source, Demand demand)
{
	return source_next(((SortedGroups *) source)->rows, demand);
}

static void
sorted_groups_read(Source *source, int column, const RowIndex *rows, int count,
				   Vector *result)
{
	source_pass_read(((SortedGroups *) source)->rows, column, all_rows, rows,
					 count, result);
}

static void
sorted_groups_reset(Source *source)
{
	source_reset(((SortedGroups *) source)->rows);
}

static const SourceOps sorted_groups_ops = {.next = sorted_groups_next,
											.read = sorted_groups_read,
											.reset = sorted_groups_reset,
											.push_filter =
												sorted_groups_push_filter};

/*
 * A source of the node's rows that passes filters down to a BatchSort.
 * Returns NULL unless there is one below, with only nodes that input_of()
 * accepts on the way.
 */
Source *
sorted_groups_source_create(PlanState *node)
{
	const PlanState *bottom = node;
	SortedGroups *self;

	while (input_of(bottom) != NULL)
		bottom = input_of(bottom);
	if (bottom == node || (plan_kind(bottom->plan) != NODE_SORT &&
						   plan_kind(bottom->plan) != NODE_WINDOW))
		return NULL;
	self = palloc(sizeof(SortedGroups));
	*self = (SortedGroups){
		{&sorted_groups_ops}, node, any_node_source_create(node, false)};
	return &self->source;
}
