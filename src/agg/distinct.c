/*
 * distinct.c
 *	  Removing the repeated arguments of aggregates with DISTINCT.
 *
 * A grouper of its own has the argument as a further key, and no accumulators.
 * Each of its groups is then one row for the aggregates.  So the values spill,
 * and are shared out in a parallel query, however few the real groups are.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "agg/distinct.h"
#include "agg/group_keys.h"

/* Nothing tells how many distinct values a group has. */
#define ASSUMED_VALUES_PER_GROUP 1000

struct Distinct
{
	/* A stretch of the input's rows, with the argument as a last column. */
	Source source;
	const AggSpec *spec;
	const RowIndex *input_rows;
	Evaluator *evaluator;
	int argument;
	Var *column;

	Feed collect; /* from that source to the grouper */
	Grouper *grouper;
	GroupBatch *unique;
	Feed *aggregate; /* from that batch to the aggregates */
};

static void
distinct_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	Distinct *self = (Distinct *) source;
	const Vector *values;

	if (column < self->spec->columns->natts)
	{
		source_pass_read(self->spec->input, column, self->input_rows, rows,
						 count, result);
		return;
	}
	values = evaluator_vector(self->evaluator, self->argument);
	for (int i = 0; i < count; i++)
		result->values[i] = values->values[rows[i]];
	vector_clear_nulls(result, count);
}

static const SourceOps distinct_ops = {.read = distinct_read};

/* Can two aggregates with DISTINCT take their rows from the same Distinct? */
bool
distinct_arguments_match(const Aggref *a, const Aggref *b)
{
	return equal(a->args, b->args) && equal(a->aggfilter, b->aggfilter) &&
		   equal(a->aggdistinct, b->aggdistinct);
}

static GroupLayout *
lay_out(const AggSpec *spec, Var *argument, Oid equality)
{
	int ncolumns = spec->columns->natts;
	TupleDesc columns = columns_with(spec->columns, list_make1(argument));
	KeySpec *keys = palloc((spec->nkeys + 1) * sizeof(KeySpec));
	GroupLayout *layout;

	memcpy(keys, spec->keys, spec->nkeys * sizeof(KeySpec));
	keys[spec->nkeys] = (KeySpec){ncolumns, equality, argument->varcollid};

	layout = layout_for_keys(keys, spec->nkeys + 1, 1, columns,
							 spec->collide_hashes);

	/* One of our groups may be the first that a real group meets. */
	for (int c = -1; (c = bms_next_member(spec->kept, c)) >= 0;)
		layout_keep_column(layout, columns, c);
	return layout;
}

/* The aggregate must have one argument, and ignore NULLs. */
Distinct *
distinct_create(const AggSpec *spec, Aggref *aggref, Size memory_limit)
{
	Distinct *self = palloc0(sizeof(Distinct));
	Node *argument = (Node *) linitial_node(TargetEntry, aggref->args)->expr;
	int filter = NO_GUARD;
	GroupLayout *layout;

	self->source.ops = &distinct_ops;
	self->spec = spec;
	self->evaluator = evaluator_create(spec->node, spec->input, 0);
	if (aggref->aggfilter != NULL)
		filter = evaluator_add(self->evaluator, aggref->aggfilter, RESULT_TRUTH,
							   NO_GUARD);
	self->argument = evaluator_add(self->evaluator, (Expr *) argument,
								   RESULT_DATUMS, filter);
	self->column = makeVar(INDEX_VAR, (AttrNumber) (spec->columns->natts + 1),
						   exprType(argument), exprTypmod(argument),
						   exprCollation(argument), 0);

	layout = lay_out(spec, self->column,
					 linitial_node(SortGroupClause, aggref->aggdistinct)->eqop);
	self->collect.source = &self->source;
	self->grouper =
		grouper_create(spec, layout, memory_limit,
					   spec->expected_groups * ASSUMED_VALUES_PER_GROUP);
	self->unique = group_batch_create(layout);
	self->aggregate = feed_create(spec->node, &self->unique->source);
	return self;
}

/* Compute an aggregate, whose states go in "layout", from our values. */
Aggregate
distinct_add_aggregate(Distinct *self, GroupLayout *layout,
					   const Aggref *aggref)
{
	Aggref *plain = copyObject(unconstify(Aggref *, aggref));

	/* Each Distinct passes on all its values before the next one begins. */
	layout->has_sparse_states = true;
	plain->aggfilter = NULL;
	plain->aggdistinct = NIL;
	linitial_node(TargetEntry, plain->args)->expr = (Expr *) self->column;
	return feed_add_aggregate(self->aggregate, layout, plain);
}

/* The grouper that holds the distinct values. */
Grouper *
distinct_grouper(const Distinct *self)
{
	return self->grouper;
}

/* Take in the input's current batch. */
void
distinct_add_rows(Distinct *self, int count)
{
	for (int first = 0, done; first < count; first += done)
	{
		const Vector *values;
		RowIndex present[BATCH_ROWS];
		int npresent = 0;

		self->input_rows = all_rows + first;
		done = evaluator_run(self->evaluator, self->input_rows, count - first);
		values = evaluator_vector(self->evaluator, self->argument);
		if (!values->has_nulls)
		{
			grouper_add_rows(self->grouper, &self->collect, all_rows, done);
			continue;
		}
		for (int i = 0; i < done; i++)
		{
			present[npresent] = i;
			npresent += !values->isnull[i];
		}
		grouper_add_rows(self->grouper, &self->collect, present, npresent);
	}
}

/* After our grouper's input has ended, add each value once to "totals". */
void
distinct_pass_on(Distinct *self, Grouper *totals)
{
	const GroupBatch *batch;

	while ((batch = grouper_next(self->grouper)) != NULL)
	{
		self->unique->count = batch->count;
		memcpy(self->unique->groups, batch->groups,
			   batch->count * sizeof(char *));
		grouper_add_rows(totals, self->aggregate, all_rows, batch->count);
	}
	grouper_discard(self->grouper);
}

/* Drop all values, before a rescan or at the end. */
void
distinct_reset(Distinct *self)
{
	evaluator_reset(self->evaluator);
	evaluator_reset(self->aggregate->evaluator);
	grouper_discard(self->grouper);
}
