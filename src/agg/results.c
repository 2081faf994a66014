/*
 * results.c
 *	  Finished groups as a source.
 *
 * An aggregate's value is formed only when it is read, so a group that HAVING
 * or a join rejects costs little.  The exception is one with a final function,
 * which core calls once for each group that it returns or rejects.
 *
 * A runtime filter that has gone to the input is applied here once more; see
 * filter/whole_groups.c.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "agg/results.h"
#include "agg/rollup.h"
#include "filter/whole_groups.h"

/* The values that one aggregate has so far been asked for in this batch. */
typedef struct Formed
{
	bool is_formed[BATCH_ROWS];
	Vector vector;
} Formed;

typedef struct Results
{
	Source source;
	const AggSpec *spec;
	Grouper *totals;
	const Aggregate *aggregates;
	int naggregates;
	bool can_fail;
	List *filters;		   /* of GroupFilter */
	List *grouping_values; /* for each call, an array by set */

	/* Our batch is a stretch of the grouper's. */
	GroupBatch *batch;
	int first;
	int count;
	Formed **formed; /* NULL where nothing is */
	MemoryContext batch_context;
} Results;

/* Each value is formed once, however often it is read. */
static const Vector *
form_values(Results *self, int a, const RowIndex *rows, int count)
{
	MemoryContext caller = MemoryContextSwitchTo(self->batch_context);
	Formed *formed = self->formed[a];
	char *groups[BATCH_ROWS];
	RowIndex needed[BATCH_ROWS];
	Targets targets = {groups, 0, grouper_memory(self->totals)};
	Vector values;

	if (formed == NULL)
	{
		formed = self->formed[a] = palloc(sizeof(Formed));
		memset(formed->is_formed, false, self->count);
	}
	for (int i = 0; i < count; i++)
	{
		if (formed->is_formed[rows[i]])
			continue;
		formed->is_formed[rows[i]] = true;
		needed[targets.count] = rows[i];
		groups[targets.count++] = self->batch->groups[self->first + rows[i]];
	}
	aggregate_finish(&self->aggregates[a], &targets, &values);
	for (int n = 0; n < targets.count; n++)
	{
		formed->vector.values[needed[n]] = values.values[n];
		formed->vector.isnull[needed[n]] = values.isnull[n];
	}
	MemoryContextSwitchTo(caller);
	return &formed->vector;
}

static void
apply_filter(const GroupFilter *filter, GroupBatch *batch)
{
	RowIndex passed[BATCH_ROWS];

	memcpy(passed, all_rows, batch->count * sizeof(RowIndex));
	batch->count =
		group_filter_run(filter, &batch->source, passed, batch->count);
	for (int i = 0; i < batch->count; i++)
		batch->groups[i] = batch->groups[passed[i]];
}

static GroupBatch *
next_groups(Results *self)
{
	GroupBatch *batch;

	while ((batch = grouper_next(self->totals)) != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(self->batch_context);
		ListCell *cell;

		foreach(cell, self->filters)
			apply_filter(lfirst(cell), batch);
		MemoryContextSwitchTo(caller);
		if (batch->count > 0)
			break;
	}
	return batch;
}

static int
results_next(Source *source, Demand demand)
{
	Results *self = (Results *) source;

	MemoryContextReset(self->batch_context);
	memset(self->formed, 0, self->naggregates * sizeof(Formed *));
	self->first += self->count;
	if (self->batch == NULL || self->first == self->batch->count)
	{
		self->first = self->count = 0;
		if ((self->batch = next_groups(self)) == NULL)
			return 0;
	}
	self->count = self->can_fail && demand == DEMAND_NEXT_ROW
					  ? 1
					  : self->batch->count - self->first;
	self->spec->stats->groups += self->count;

	for (int a = 0; a < self->naggregates; a++)
		if (self->aggregates[a].finishes_once)
			form_values(self, a, all_rows, self->count);
	return self->count;
}

static void
read_grouping(Results *self, const int32 *values, const RowIndex *rows,
			  int count, Vector *result)
{
	const KeyBits set_number = self->batch->layout->set_number;

	for (int i = 0; i < count; i++)
		result->values[i] = Int32GetDatum(values[group_bits(
			self->batch->groups[self->first + rows[i]], set_number)]);
	vector_clear_nulls(result, count);
}

static void
results_read(Source *source, int column, const RowIndex *rows, int count,
			 Vector *result)
{
	Results *self = (Results *) source;
	int a = column - self->spec->columns->natts;

	if (a < 0)
		source_pass_read(&self->batch->source, column, all_rows + self->first,
						 rows, count, result);
	else if (a < self->naggregates)
		vector_gather(form_values(self, a, rows, count), rows, count, result);
	else
		read_grouping(self,
					  list_nth(self->grouping_values, a - self->naggregates),
					  rows, count, result);
}

/* The grouper is its owner's to start over. */
static void
results_reset(Source *source)
{
	Results *self = (Results *) source;

	self->batch = NULL;
	self->first = self->count = 0;
	MemoryContextReset(self->batch_context);
}

/* The columns must be keys, and the filter must have no opaque ones. */
static bool
results_push_filter(Source *source, RuntimeFilter *filter, const int *columns,
					int ncolumns)
{
	Results *self = (Results *) source;

	self->filters =
		lappend(self->filters, group_filter_create(filter, columns));
	return true;
}

static const SourceOps results_ops = {.next = results_next,
									  .read = results_read,
									  .reset = results_reset,
									  .push_filter = results_push_filter};

/* AggSpec describes the columns.  "aggregates" go with the spec's. */
Source *
results_create(const AggSpec *spec, Grouper *totals,
			   const Aggregate *aggregates)
{
	Results *self = palloc0(sizeof(Results));
	ListCell *cell;

	self->source.ops = &results_ops;
	self->spec = spec;
	self->totals = totals;
	self->aggregates = aggregates;
	self->naggregates = list_length(spec->aggregates);
	self->formed = palloc0(self->naggregates * sizeof(Formed *));
	self->batch_context = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel aggregates", ALLOCSET_DEFAULT_SIZES);
	for (int a = 0; a < self->naggregates; a++)
		self->can_fail |= aggregates[a].finishes_once;
	foreach(cell, spec->grouping_calls)
		self->grouping_values =
			lappend(self->grouping_values, grouping_values(spec, lfirst(cell)));
	return &self->source;
}
