/*
 * aggregator.c
 *	  An aggregation, from its input to its finished groups.
 *
 *	  input -+-------------------------------+-> totals -> results
 *			 +-> finest groups -> each set --+	 (with grouping sets)
 *			 +-> distinct values ------------+	 (for each DISTINCT argument)
 *			 +-> sorted arguments -----------+	 (for each ORDER BY)
 *
 * In a parallel query each participant aggregates its part of the input, and
 * hands its groups to an exchange.  Each bucket is then finished by whoever
 * claims it.  So a group comes out once and complete, and HAVING, sorts and
 * joins above can stay in the workers.  A barrier separates the phases:
 *
 *	  PHASE_INPUT	  read the input; write out the distinct and sorted values
 *	  PHASE_TOTALS	  claim buckets of those; write out the totals
 *	  PHASE_RESULTS	  claim buckets of totals, and return their groups
 *
 * A participant may arrive in any phase, and skips those that are over: the
 * others have then read all of the input.  Nobody waits for a participant that
 * has returned a row, since all leave the barrier before they do.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/barrier.h"

#include "agg/aggregator.h"
#include "agg/distinct.h"
#include "agg/group_keys.h"
#include "agg/ordered.h"
#include "agg/results.h"
#include "agg/rollup.h"
#include "batch/row_loader.h"
#include "compat.h"

/* However many groupers share the budget, each gets this much. */
#define MIN_GROUPER_BYTES (32 * 1024)

/* Core spills a hash and a header with each row. */
#define CORE_ROW_OVERHEAD 20

enum
{
	PHASE_INPUT,
	PHASE_TOTALS,
	PHASE_RESULTS
};

/*
 * An Exchange for the totals follows, one for each Distinct, and the
 * SharedSorts.
 */
struct SharedAggregation
{
	Barrier barrier;
	int nexchanges;
	Size exchange_bytes;
	int nsorts;
	Size sort_bytes;
};

struct Aggregator
{
	const AggSpec *spec;
	GroupLayout *layout; /* of both "finest" and "totals" */
	Feed *feed;
	Feed *spilled_feed; /* NULL unless rows are spilled */
	List *distincts;
	List *ordereds;
	Grouper *finest; /* NULL unless there are several sets */
	Grouper *totals;
	Aggregate *aggregates;
	Source *results;
};

static bool
has_sets(const AggSpec *spec)
{
	return list_length(spec->sets) > 1;
}

static bool
needs_sort(const Aggref *aggref)
{
	return (aggref->aggorder != NIL || aggref->aggdistinct != NIL) &&
		   aggregate_traits(aggref).needs_sort;
}

/* The position of the list whose first aggregate matches this one, if any. */
static int
find_match(const List *lists, const Aggref *aggref)
{
	int n = 0;

	while (
		n < list_length(lists) &&
		!(needs_sort(aggref) ? ordered_inputs_match : distinct_arguments_match)(
			aggref, linitial(list_nth_node(List, lists, n))))
		n++;
	return n;
}

/* Lists of the aggregates that share a sort, or else that share a Distinct. */
static List *
find_sharers(const AggSpec *spec, bool of_sorts)
{
	List *lists = NIL;
	ListCell *cell;

	foreach(cell, spec->aggregates)
	{
		Aggref *aggref = lfirst(cell);
		int n;

		if (needs_sort(aggref) != of_sorts ||
			(!of_sorts && aggref->aggdistinct == NIL))
			continue;
		if ((n = find_match(lists, aggref)) == list_length(lists))
			lists = lappend(lists, NIL);
		lfirst(list_nth_cell(lists, n)) = lappend(list_nth(lists, n), aggref);
	}
	return lists;
}

static Aggregate
add_aggregate(Aggregator *self, List *distinct, List *sorted, Aggref *aggref)
{
	if (!self->spec->is_implicit)
		check_aggregate_permissions(aggref, self->spec->parallel &&
												!needs_sort(aggref));
	if (needs_sort(aggref))
		return ordered_add_aggregate(
			list_nth(self->ordereds, find_match(sorted, aggref)), self->layout,
			aggref);
	if (aggref->aggdistinct != NIL)
		return distinct_add_aggregate(
			list_nth(self->distincts, find_match(distinct, aggref)),
			self->layout, aggref);
	return feed_add_aggregate(self->feed, self->layout, aggref);
}

/*
 * Would merging states give other results than core's serial plan does?  With
 * an ordered aggregate that plan sorts, and leaves a group's rows in no fixed
 * order.
 */
static bool
needs_rows_in_order(const Aggregator *self)
{
	const AggSpec *spec = self->spec;
	ListCell *cell;

	if (spec->parallel || spec->nkeys == 0 || self->ordereds != NIL)
		return false;
	foreach(cell, spec->aggregates)
		if (aggregate_traits(lfirst(cell)).merging < MERGING_IN_ORDER)
			return true;
	return false;
}

/*
 * Let the grouper set rows aside, if it must or if they may take less room than
 * their groups.  They come back through the same accumulators, from a second
 * evaluator.
 */
static void
prepare_to_spill_rows(Aggregator *self, Grouper *grouper)
{
	const AggSpec *spec = self->spec;
	RowSpill spill = {self->feed, .row_bytes = CORE_ROW_OVERHEAD,
					  .is_required = needs_rows_in_order(self)};
	Bitmapset *columns = bms_add_members(
		expression_columns(spec->aggregates, 0, spec->columns->natts),
		spec->kept);
	GroupLayout unused = {0};
	GroupLayout *layout;
	ListCell *cell;

	for (int k = 0; k < spec->nkeys; k++)
		columns = bms_add_member(columns, spec->keys[k].column);
	spill.row_bytes += (double) sizeof(Datum) * bms_num_members(columns);
	spill.is_fallback = !spill.is_required &&
						!self->layout->has_opaque_states &&
						self->layout->size <= 2 * spill.row_bytes;
	if (spill.is_fallback && !self->layout->has_open_numerics)
		return;

	layout = layout_for_keys(NULL, 0, 1, spec->columns, false);
	for (int c = -1; (c = bms_next_member(columns, c)) >= 0;)
		layout_keep_column(layout, spec->columns, c);
	spill.rows = group_batch_create(layout);

	/* The same calls give its results the same numbers. */
	spill.feed = self->spilled_feed =
		feed_create(spec->node, &spill.rows->source);
	foreach(cell, spec->aggregates)
		if (lfirst_node(Aggref, cell)->aggdistinct == NIL &&
			lfirst_node(Aggref, cell)->aggorder == NIL)
			feed_add_aggregate(spill.feed, &unused, lfirst(cell));
	spill.feed->accumulators = self->feed->accumulators;
	grouper_spill_rows(grouper, spill);
}

/* This must be called while the spec's node is being initialized. */
Aggregator *
aggregator_create(const AggSpec *spec)
{
	Aggregator *self = palloc0(sizeof(Aggregator));
	List *distinct = find_sharers(spec, false);
	List *sorted = find_sharers(spec, true);
	int ngroupers = (spec->nkeys > 0) + has_sets(spec) + list_length(distinct) +
					list_length(sorted);
	Size share =
		Max(spec->arena->budget->limit / Max(ngroupers, 1), MIN_GROUPER_BYTES);
	ListCell *cell;

	Assert(spec->sets != NIL &&
		   !(has_sets(spec) && (distinct != NIL || sorted != NIL)));
	self->spec = spec;
	self->layout =
		layout_for_keys(spec->keys, spec->nkeys, list_length(spec->sets),
						spec->columns, spec->collide_hashes);
	for (int c = -1; (c = bms_next_member(spec->kept, c)) >= 0;)
		layout_keep_column(self->layout, spec->columns, c);
	self->feed = feed_create(spec->node, spec->input);
	foreach(cell, distinct)
		self->distincts = lappend(
			self->distincts,
			distinct_create(spec, linitial(lfirst_node(List, cell)), share));
	foreach(cell, sorted)
		self->ordereds =
			lappend(self->ordereds, ordered_create(spec, lfirst(cell), share));
	self->aggregates =
		palloc(list_length(spec->aggregates) * sizeof(Aggregate));
	foreach(cell, spec->aggregates)
		self->aggregates[foreach_current_index(cell)] =
			add_aggregate(self, distinct, sorted, lfirst(cell));

	self->totals =
		grouper_create(spec, self->layout, share, spec->expected_groups);
	if (has_sets(spec))
		self->finest =
			grouper_create(spec, self->layout, share, spec->expected_groups);
	if (spec->nkeys > 0)
		prepare_to_spill_rows(self,
							  has_sets(spec) ? self->finest : self->totals);
	self->results = results_create(spec, self->totals, self->aggregates);
	return self;
}

/* The groups, once aggregator_run() has been called. */
Source *
aggregator_results(const Aggregator *self)
{
	return self->results;
}

static Exchange *
exchange_of(SharedAggregation *shared, int n)
{
	if (shared == NULL)
		return NULL;
	Assert(n < shared->nexchanges);
	return (Exchange *) ((char *) shared + MAXALIGN(sizeof(SharedAggregation)) +
						 n * shared->exchange_bytes);
}

static SharedSort *
sort_of(SharedAggregation *shared, int n)
{
	if (shared == NULL)
		return NULL;
	Assert(n < shared->nsorts);
	return (SharedSort *) ((char *) exchange_of(shared, 0) +
						   shared->nexchanges * shared->exchange_bytes +
						   n * shared->sort_bytes);
}

/* The grouper that uses the n'th exchange. */
static Grouper *
grouper_of(const Aggregator *self, int n)
{
	return n == 0 ? self->totals
				  : distinct_grouper(list_nth(self->distincts, n - 1));
}

static void
read_input(Aggregator *self)
{
	const AggSpec *spec = self->spec;
	Grouper *first = self->finest != NULL ? self->finest : self->totals;
	ListCell *cell;
	int count;

	if (self->finest != NULL)
		grouper_start(self->finest, NULL, NULL);
	while ((count = source_next(spec->input, DEMAND_ALL_ROWS)) > 0)
	{
		spec->stats->input_rows += count;
		grouper_add_rows(first, self->feed, all_rows, count);
		foreach(cell, self->distincts)
			distinct_add_rows(lfirst(cell), count);
		foreach(cell, self->ordereds)
			ordered_add_rows(lfirst(cell), count);
	}
	if (self->finest != NULL)
	{
		grouper_end_input(self->finest);
		roll_up(spec, self->finest, self->totals);
	}
	if (!spec->needs_input)
		add_empty_sets(spec, self->layout, self->totals);
}

/*
 * Wait for the others who are in this phase, if we were in time for it.
 * Returns true in exactly one participant.
 */
static bool
end_phase(SharedAggregation *shared, int phase)
{
	static uint32 wait_event;

	if (shared == NULL || BarrierPhase(&shared->barrier) != phase)
		return shared == NULL;
	if (wait_event == 0)
		wait_event = WaitEventExtensionNew("HashrelAggregate");
	return BarrierArriveAndWait(&shared->barrier, wait_event);
}

/*
 * Read all of the input.  With "shared", other processes may read some of it,
 * and will return some of the groups.
 */
void
aggregator_run(Aggregator *self, SharedAggregation *shared, dsa_area *dsa)
{
	int arrival =
		shared != NULL ? BarrierAttach(&shared->barrier) : PHASE_INPUT;
	bool has_second_input = self->distincts != NIL || self->ordereds != NIL;
	ListCell *cell;

	Assert(shared == NULL || self->spec->parallel);
	for (int n = 0; n <= list_length(self->distincts); n++)
		grouper_start(grouper_of(self, n), exchange_of(shared, n), dsa);
	foreach(cell, self->ordereds)
		sorter_start(ordered_sorter(lfirst(cell)),
					 sort_of(shared, foreach_current_index(cell)), dsa);

	if (arrival == PHASE_INPUT)
		read_input(self);
	foreach(cell, self->distincts)
		grouper_end_input(distinct_grouper(lfirst(cell)));
	foreach(cell, self->ordereds)
		sorter_end_input(ordered_sorter(lfirst(cell)));
	if (!has_second_input)
		grouper_end_input(self->totals);
	if (end_phase(shared, PHASE_INPUT))
		self->spec->stats->runs++;

	foreach(cell, self->distincts)
		if (arrival <= PHASE_TOTALS)
			distinct_pass_on(lfirst(cell), self->totals);
	foreach(cell, self->ordereds)
		if (arrival <= PHASE_TOTALS)
			ordered_pass_on(lfirst(cell), self->totals);
	if (has_second_input)
		grouper_end_input(self->totals);
	end_phase(shared, PHASE_TOTALS);

	if (shared != NULL)
	{
		Assert(BarrierPhase(&shared->barrier) == PHASE_RESULTS);
		BarrierDetach(&shared->barrier);
	}
}

/* Start the results over without reading the input again, if that can be. */
bool
aggregator_rewind(Aggregator *self)
{
	for (int a = 0; a < list_length(self->spec->aggregates); a++)
		if (self->aggregates[a].finishes_once)
			return false;
	source_reset(self->results);
	return grouper_rewind(self->totals);
}

/* Give up memory and files, until the next run.  Shared state is left alone. */
void
aggregator_discard(Aggregator *self)
{
	ListCell *cell;

	source_reset(self->results);
	evaluator_reset(self->feed->evaluator);
	if (self->spilled_feed != NULL)
		evaluator_reset(self->spilled_feed->evaluator);
	foreach(cell, self->distincts)
		distinct_reset(lfirst(cell));
	foreach(cell, self->ordereds)
		ordered_reset(lfirst(cell));
	if (self->finest != NULL)
		grouper_discard(self->finest);
	grouper_discard(self->totals);
}

/* All exchanges get the room of the largest. */
static Size
exchange_bytes(const Aggregator *self, int nparticipants)
{
	int fanout = 0;

	for (int n = 0; n <= list_length(self->distincts); n++)
		fanout = Max(fanout, grouper_exchange_buckets(grouper_of(self, n),
													  nparticipants));
	return exchange_size(fanout);
}

/* So do all sorts. */
static Size
sort_bytes(const Aggregator *self, int nparticipants)
{
	Size bytes = 0;
	ListCell *cell;

	foreach(cell, self->ordereds)
		bytes = Max(bytes, shared_sort_size(ordered_sort_spec(lfirst(cell)),
											nparticipants));
	return bytes;
}

/* The bytes that shared_aggregation_init() needs. */
Size
shared_aggregation_size(const Aggregator *self, int nparticipants)
{
	return MAXALIGN(sizeof(SharedAggregation)) +
		   (list_length(self->distincts) + 1) *
			   exchange_bytes(self, nparticipants) +
		   list_length(self->ordereds) * sort_bytes(self, nparticipants);
}

/* In the leader, for shared_aggregation_size() bytes, before workers start. */
void
shared_aggregation_init(const Aggregator *self, SharedAggregation *shared,
						int nparticipants, dsm_segment *segment)
{
	BarrierInit(&shared->barrier, 0);
	shared->nexchanges = list_length(self->distincts) + 1;
	shared->exchange_bytes = exchange_bytes(self, nparticipants);
	for (int n = 0; n < shared->nexchanges; n++)
		exchange_init(
			exchange_of(shared, n),
			grouper_exchange_buckets(grouper_of(self, n), nparticipants),
			nparticipants, segment);

	shared->nsorts = list_length(self->ordereds);
	shared->sort_bytes = sort_bytes(self, nparticipants);
	for (int n = 0; n < shared->nsorts; n++)
		shared_sort_init(sort_of(shared, n),
						 ordered_sort_spec(list_nth(self->ordereds, n)),
						 nparticipants, segment);
}

/* Files are deleted when the last process that may use them detaches. */
void
shared_aggregation_attach(SharedAggregation *shared, dsm_segment *segment)
{
	for (int n = 0; n < shared->nexchanges; n++)
		SharedFileSetAttach(&exchange_of(shared, n)->fileset, segment);
	for (int n = 0; n < shared->nsorts; n++)
		shared_sort_attach(sort_of(shared, n), segment);
}

/* Prepare for another run.  No other process may be attached. */
void
shared_aggregation_reset(SharedAggregation *shared, dsa_area *dsa)
{
	BarrierInit(&shared->barrier, 0);
	for (int n = 0; n < shared->nexchanges; n++)
		exchange_clear(exchange_of(shared, n), dsa);
	for (int n = 0; n < shared->nsorts; n++)
		shared_sort_reset(sort_of(shared, n), dsa);
}
