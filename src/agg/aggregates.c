/*
 * aggregates.c
 *	  Which accumulators compute an aggregate.
 *
 * We go by the aggregate's own OID, not by its transition function, which it
 * may share with others.  Whatever is not listed here runs through its own
 * functions; see transition.c.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
#include "utils/syscache.h"

#include "agg/accumulator.h"
#include "base/privileges.h"
#include "compat.h"
#include "rules/equality.h"

typedef struct Recipe
{
	const AccumulatorOps *ops; /* NULL if there is no kernel */
	KeyForm form;
	bool wants_greatest;
	const AccumulatorOps *divisor;
} Recipe;

#define SUM(ops, form) ((Recipe){&(ops), form})
#define AVERAGE(ops, form, count) ((Recipe){&(ops), form, false, &(count)})
#define LEAST(form) ((Recipe){&integer_extreme_ops, form, false})
#define GREATEST(form) ((Recipe){&integer_extreme_ops, form, true})

static Recipe
recipe_for(const Aggref *aggref)
{
	if (exact_spread_of(aggref) >= 0)
		return AVERAGE(decimal_sum_ops, FORM_OPAQUE, count_decimals_ops);
	switch (aggref->aggfnoid)
	{
		case F_COUNT_:
			return (Recipe){&count_rows_ops};
		case F_COUNT_ANY:
			return (Recipe){&count_values_ops};
		case F_SUM_INT2:
			return SUM(integer_sum_ops, FORM_INT16);
		case F_SUM_INT4:
			return SUM(integer_sum_ops, FORM_INT32);
		case F_SUM_INT8:
			return SUM(bigint_sum_ops, FORM_INT64);
		case F_SUM_NUMERIC:
			return SUM(decimal_sum_ops, FORM_OPAQUE);
		case F_SUM_FLOAT4:
			return SUM(float_sum_ops, FORM_FLOAT4);
		case F_SUM_FLOAT8:
			return SUM(float_sum_ops, FORM_FLOAT8);
		case F_AVG_INT2:
			return AVERAGE(integer_sum_ops, FORM_INT16, count_values_ops);
		case F_AVG_INT4:
			return AVERAGE(integer_sum_ops, FORM_INT32, count_values_ops);
		case F_AVG_INT8:
			return AVERAGE(bigint_sum_ops, FORM_INT64, count_values_ops);
		case F_AVG_NUMERIC:
			return AVERAGE(decimal_sum_ops, FORM_OPAQUE, count_decimals_ops);
		case F_AVG_FLOAT4:
			return SUM(float_average_ops, FORM_FLOAT4);
		case F_AVG_FLOAT8:
			return SUM(float_average_ops, FORM_FLOAT8);
		case F_STDDEV_FLOAT4:
		case F_STDDEV_POP_FLOAT4:
		case F_STDDEV_SAMP_FLOAT4:
		case F_VAR_POP_FLOAT4:
		case F_VAR_SAMP_FLOAT4:
		case F_VARIANCE_FLOAT4:
			return SUM(float_spread_ops, FORM_FLOAT4);
		case F_STDDEV_FLOAT8:
		case F_STDDEV_POP_FLOAT8:
		case F_STDDEV_SAMP_FLOAT8:
		case F_VAR_POP_FLOAT8:
		case F_VAR_SAMP_FLOAT8:
		case F_VARIANCE_FLOAT8:
			return SUM(float_spread_ops, FORM_FLOAT8);
		case F_CORR:
		case F_COVAR_POP:
		case F_COVAR_SAMP:
		case F_REGR_INTERCEPT:
		case F_REGR_R2:
		case F_REGR_SLOPE:
			return SUM(regression_ops, FORM_FLOAT8);

		case F_BOOL_AND:
		case F_EVERY:
			return LEAST(FORM_CHAR);
		case F_BOOL_OR:
			return GREATEST(FORM_CHAR);
		case F_MIN_INT2:
			return LEAST(FORM_INT16);
		case F_MAX_INT2:
			return GREATEST(FORM_INT16);
		case F_MIN_INT4:
		case F_MIN_DATE:
			return LEAST(FORM_INT32);
		case F_MAX_INT4:
		case F_MAX_DATE:
			return GREATEST(FORM_INT32);
		case F_MIN_INT8:
		case F_MIN_MONEY:
		case F_MIN_TIME:
		case F_MIN_TIMESTAMP:
		case F_MIN_TIMESTAMPTZ:
			return LEAST(FORM_INT64);
		case F_MAX_INT8:
		case F_MAX_MONEY:
		case F_MAX_TIME:
		case F_MAX_TIMESTAMP:
		case F_MAX_TIMESTAMPTZ:
			return GREATEST(FORM_INT64);
		case F_MIN_NUMERIC:
			return (Recipe){&decimal_extreme_ops, FORM_OPAQUE, false};
		case F_MAX_NUMERIC:
			return (Recipe){&decimal_extreme_ops, FORM_OPAQUE, true};
		default:
			return (Recipe){NULL};
	}
}

/* Is it computed without its own transition function? */
bool
aggregate_has_kernel(const Aggref *aggref)
{
	return recipe_for(aggref).ops != NULL;
}

/* The aggregate's catalog row, which the caller must release. */
HeapTuple
find_aggregate(Oid aggregate)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate);
	return tuple;
}

static Merging
merging_of_transition(const Aggref *aggref, Form_pg_aggregate form)
{
	bool built_in = aggref->aggfnoid < FirstGenbkiObjectId;

	if (!OidIsValid(form->aggcombinefn))
		return MERGING_IMPOSSIBLE;
	if (aggref->aggtranstype != INTERNALOID)
		return aggregate_is_extreme(aggref) ? MERGING_EXACT : MERGING_INEXACT;
	if (!OidIsValid(form->aggserialfn) || !OidIsValid(form->aggdeserialfn))
		return MERGING_IMPOSSIBLE;
	if (!built_in)
		return MERGING_INEXACT;

	/* The others collect their input, in an order that users come to expect. */
	return form->aggserialfn == F_NUMERIC_SERIALIZE ||
				   form->aggserialfn == F_NUMERIC_POLY_SERIALIZE
			   ? MERGING_EXACT
			   : MERGING_IMPOSSIBLE;
}

/* What the planner needs to know of an aggregate call. */
AggregateTraits
aggregate_traits(const Aggref *aggref)
{
	Recipe recipe = recipe_for(aggref);
	AggregateTraits traits = {.has_kernel = recipe.ops != NULL};

	if (traits.has_kernel &&
		(recipe.form == FORM_FLOAT4 || recipe.form == FORM_FLOAT8))
		traits.merging = MERGING_INEXACT;
	else if (traits.has_kernel)
		traits.merging = MERGING_EXACT;
	else
	{
		HeapTuple tuple = find_aggregate(aggref->aggfnoid);
		Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);

		traits.merging = merging_of_transition(aggref, form);

		ReleaseSysCache(tuple);
	}
	traits.can_be_distinct =
		traits.merging == MERGING_EXACT && list_length(aggref->args) == 1;

	/* Which of 1.0 and 1.00 is kept shows in the result of all but count(). */
	if (traits.can_be_distinct && aggref->aggfnoid != F_COUNT_ANY &&
		(aggref->aggdistinct != NIL || aggregate_is_extreme(aggref)) &&
		!equal_values_are_identical(
			(Node *) linitial_node(TargetEntry, aggref->args)->expr))
	{
		traits.can_be_distinct = false;
		traits.merging = MERGING_IN_ORDER;
	}
	traits.needs_sort = aggref->aggorder != NIL ||
						(aggref->aggdistinct != NIL && !traits.can_be_distinct);
	traits.heeds_row_order = traits.merging != MERGING_EXACT &&
							 aggref->aggorder == NIL &&
							 aggref->aggdistinct == NIL;
	return traits;
}

/*
 * As in core, the user must be allowed to call the aggregate, and its owner the
 * functions behind it.  "merges" says whether states may be combined.
 */
void
check_aggregate_permissions(const Aggref *aggref, bool merges)
{
	HeapTuple tuple = find_aggregate(aggref->aggfnoid);
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(tuple);
	HeapTuple procedure =
		SearchSysCache1(PROCOID, ObjectIdGetDatum(aggref->aggfnoid));
	Oid owner;

	if (!HeapTupleIsValid(procedure))
		elog(ERROR, "cache lookup failed for function %u", aggref->aggfnoid);
	owner = ((Form_pg_proc) GETSTRUCT(procedure))->proowner;
	ReleaseSysCache(procedure);

	check_execute(aggref->aggfnoid, GetUserId(), OBJECT_AGGREGATE);
	check_execute(form->aggfinalfn, owner, OBJECT_FUNCTION);
	check_execute(form->aggtransfn, owner, OBJECT_FUNCTION);
	if (merges)
	{
		check_execute(form->aggcombinefn, owner, OBJECT_FUNCTION);
		check_execute(form->aggserialfn, owner, OBJECT_FUNCTION);
		check_execute(form->aggdeserialfn, owner, OBJECT_FUNCTION);
	}
	ReleaseSysCache(tuple);
}

/* This must be called while the node is being initialized. */
Feed *
feed_create(PlanState *node, Source *source)
{
	Feed *feed = palloc0(sizeof(Feed));

	feed->node = node;
	feed->source = source;
	feed->evaluator = evaluator_create(node, source, 0);
	return feed;
}

/*
 * Returns the feed's accumulator that is like "wanted", adding it if need be.
 */
static Accumulator *
find_accumulator(Feed *feed, GroupLayout *layout, Accumulator wanted)
{
	Accumulator *accumulator;
	ListCell *cell;

	foreach(cell, feed->accumulators)
	{
		accumulator = lfirst(cell);
		if (accumulator->ops == wanted.ops &&
			accumulator->argument == wanted.argument &&
			accumulator->second_argument == wanted.second_argument &&
			accumulator->final_function == wanted.final_function &&
			accumulator->wants_greatest == wanted.wants_greatest)
			return accumulator;
	}

	accumulator = palloc(sizeof(Accumulator));
	*accumulator = wanted;
	if (wanted.ops == &count_values_ops || wanted.ops == &count_decimals_ops)
		accumulator->rows = find_accumulator(
			feed, layout,
			(Accumulator){.ops = &count_rows_ops, .argument = NO_GUARD});
	feed_add_accumulator(feed, layout, accumulator);
	if (wanted.ops->reference_offset > 0)
		layout_add_reference(
			layout, accumulator->state + wanted.ops->reference_offset, -1);
	return accumulator;
}

/* Give a new accumulator its room in the layout, and its rows. */
void
feed_add_accumulator(Feed *feed, GroupLayout *layout, Accumulator *accumulator)
{
	accumulator->state = layout_reserve(layout, accumulator->ops->state_bytes);
	accumulator->flags = layout_reserve(layout, accumulator->ops->flag_bytes);
	layout->accumulators = lappend(layout->accumulators, accumulator);
	feed->accumulators = lappend(feed->accumulators, accumulator);
}

static Oid
final_function_of(Oid aggregate)
{
	HeapTuple tuple = find_aggregate(aggregate);
	Oid function = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggfinalfn;

	ReleaseSysCache(tuple);
	return function;
}

/* Compute an aggregate from the feed's rows.  DISTINCT is not heeded. */
Aggregate
feed_add_aggregate(Feed *feed, GroupLayout *layout, Aggref *aggref)
{
	Recipe recipe = recipe_for(aggref);
	Accumulator wanted = {.ops = recipe.ops,
						  .argument = NO_GUARD,
						  .form = recipe.form,
						  .wants_greatest = recipe.wants_greatest};
	Aggregate aggregate = {.spread = exact_spread_of(aggref)};
	int filter;

	layout->has_open_numerics |=
		aggref->aggtype == NUMERICOID &&
		list_member_oid(aggref->aggargtypes, NUMERICOID) &&
		exprTypmod((Node *) linitial_node(TargetEntry, aggref->args)->expr) < 0;
	if (aggref->aggfilter != NULL)
		wanted.argument = evaluator_add(feed->evaluator, aggref->aggfilter,
										RESULT_TRUTH, NO_GUARD);
	if (recipe.ops == NULL)
		return transition_create(feed, layout, aggref, wanted.argument);

	filter = wanted.argument;
	if (aggregate.spread >= 0)
	{
		wanted.argument =
			evaluator_add(feed->evaluator, spread_argument(aggref, true),
						  RESULT_DECIMALS, filter);
		aggregate.squares = find_accumulator(feed, layout, wanted);
	}
	if (aggref->args != NIL)
		wanted.argument =
			evaluator_add(feed->evaluator,
						  aggregate.spread >= 0
							  ? spread_argument(aggref, false)
							  : linitial_node(TargetEntry, aggref->args)->expr,
						  recipe.ops->argument_form, filter);
	if (recipe.ops == &regression_ops)
		wanted.second_argument = evaluator_add(
			feed->evaluator, lsecond_node(TargetEntry, aggref->args)->expr,
			RESULT_DATUMS, filter);
	if (recipe.ops == &regression_ops || recipe.ops == &float_spread_ops)
		wanted.final_function = final_function_of(aggref->aggfnoid);
	aggregate.accumulator = find_accumulator(feed, layout, wanted);
	if (recipe.divisor != NULL)
	{
		wanted.ops = recipe.divisor;
		aggregate.divisor = find_accumulator(feed, layout, wanted);
	}
	return aggregate;
}

/* Add row i of the evaluator's last run to group i, in every accumulator. */
void
feed_accumulate(const Feed *feed, const Targets *targets)
{
	ListCell *cell;

	foreach(cell, feed->accumulators)
		((Accumulator *) lfirst(cell))
			->ops->add(lfirst(cell), feed->evaluator, targets);
}

/* Set element i of "result" to the aggregate's value for group i. */
void
aggregate_finish(const Aggregate *aggregate, const Targets *targets,
				 Vector *result)
{
	Accumulator *accumulator = aggregate->accumulator;

	accumulator->ops->finish(accumulator, targets, result);
	result->has_nulls = memchr(result->isnull, true, targets->count) != NULL;
	if (aggregate->squares != NULL)
		spread_finish(aggregate, targets, result);
	if (aggregate->divisor == NULL || aggregate->squares != NULL)
		return;

	/* Core's own division chooses the scale. */
	for (int i = 0; i < targets->count; i++)
	{
		Datum sum = result->values[i];
		int64 count = count_in_group(aggregate->divisor, targets->groups[i]);

		if (result->isnull[i])
			continue;
		if (accumulator->ops == &integer_sum_ops)
			sum = NumericGetDatum(int64_to_numeric(DatumGetInt64(sum)));
		result->values[i] = DirectFunctionCall2(
			numeric_div, sum, NumericGetDatum(int64_to_numeric(count)));
	}
}

/*
 * How many states of any size to work on next, if up to "limit" of them and
 * their results have taken this memory.
 */
int
next_states_limit(int limit, MemoryContext memory)
{
	double share =
		(double) MemoryContextMemAllocated(memory, true) / (work_mem * 1024.0);

	return (int) Min(Max(limit / Max(share, 0.25), 1), BATCH_ROWS);
}
