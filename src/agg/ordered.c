/*
 * ordered.c
 *	  Aggregates that take the rows of a group in some order.
 *
 * Their arguments are sorted by the group's keys and then by that order.  Each
 * group is finished as it comes by, and its results go to the totals as one
 * row.  So the rows spill and are shared out as those of any sort, and an
 * aggregate need not be able to merge its states.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "agg/given.h"
#include "agg/ordered.h"
#include "agg/percentiles.h"
#include "base/privileges.h"

/* One of the aggregates.  It either picks its result, or is given the rows. */
typedef struct OrderedCall
{
	Selection *selection;
	Aggregate aggregate;
	Vector results; /* for the groups in hand */
} OrderedCall;

struct Ordered
{
	/* A stretch of the input's rows, with the arguments as further columns. */
	Source unsorted;
	const AggSpec *spec;
	const RowIndex *input_rows;
	Evaluator *evaluator;
	List *arguments; /* the expressions of those columns ... */
	List *results;	 /* ... and the evaluator's numbers for them */
	int filter;
	bool drops_nulls;
	bool is_distinct;
	bool may_be_large; /* a group's results */

	SortSpec sort;
	Sorter *sorter;
	GroupBuffer *buffer;

	/* From the sorted rows to the states of the groups in hand. */
	BufferCursor *rows;
	Feed *feed;
	GroupLayout layout;
	ExprContext *memory;

	/* The groups in hand: their first rows' columns, and then their results. */
	Source finished;
	BufferCursor *first_rows;
	RowIndex firsts[BATCH_ROWS];
	Feed *to_totals;
	int ncalls;
	OrderedCall *calls;
};

#define ORDERED_OF(pointer) \
	((Ordered *) ((char *) (pointer) -offsetof(Ordered, finished)))

/* With DISTINCT, core sorts by all arguments, those of an ORDER BY first. */
static List *
sort_clauses(const Aggref *aggref)
{
	return aggref->aggdistinct != NIL ? aggref->aggdistinct : aggref->aggorder;
}

static Expr *
sorted_expression(const Aggref *aggref, int n)
{
	return (Expr *) get_sortgroupclause_expr(list_nth(sort_clauses(aggref), n),
											 aggref->args);
}

/* Can two aggregates that need a sort take their rows from the same one? */
bool
ordered_inputs_match(const Aggref *a, const Aggref *b)
{
	if (a->aggkind != b->aggkind ||
		(a->aggdistinct == NIL) != (b->aggdistinct == NIL) ||
		list_length(sort_clauses(a)) != list_length(sort_clauses(b)) ||
		!equal(a->aggfilter, b->aggfilter))
		return false;

	for (int n = 0; n < list_length(sort_clauses(a)); n++)
	{
		const SortGroupClause *of_a = list_nth(sort_clauses(a), n);
		const SortGroupClause *of_b = list_nth(sort_clauses(b), n);

		if (of_a->sortop != of_b->sortop ||
			of_a->nulls_first != of_b->nulls_first ||
			!equal(sorted_expression(a, n), sorted_expression(b, n)))
			return false;
	}
	return true;
}

static void
read_unsorted(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	Ordered *self = (Ordered *) source;
	int argument = column - self->spec->columns->natts;

	if (argument < 0)
		source_pass_read(self->spec->input, column, self->input_rows, rows,
						 count, result);
	else
		vector_gather(evaluator_vector(self->evaluator,
									   list_nth_int(self->results, argument)),
					  rows, count, result);
}

static void
read_finished(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	Ordered *self = ORDERED_OF(source);
	int call = column - self->spec->columns->natts;

	if (call < 0)
		source_pass_read(&self->first_rows->source, column, self->firsts, rows,
						 count, result);
	else
		vector_gather(&self->calls[call].results, rows, count, result);
}

static const SourceOps unsorted_ops = {.read = read_unsorted};
static const SourceOps finished_ops = {.read = read_finished};

static Var *
column_like(int column, const Expr *expr)
{
	const Node *node = (const Node *) expr;

	return makeVar(INDEX_VAR, (AttrNumber) (column + 1), exprType(node),
				   exprTypmod(node), exprCollation(node), 0);
}

/*
 * The column of the sorted rows that has an argument.  It is added if need be.
 */
static int
column_of(Ordered *self, Expr *argument)
{
	int n = 0;

	while (n < list_length(self->arguments) &&
		   !equal(list_nth(self->arguments, n), argument))
		n++;
	if (n == list_length(self->arguments))
	{
		self->arguments = lappend(self->arguments, argument);
		self->results = lappend_int(self->results,
									evaluator_add(self->evaluator, argument,
												  RESULT_DATUMS, self->filter));
	}
	return self->spec->columns->natts + n;
}

/* A constant, such as a delimiter, need not be stored with each row. */
static bool
is_stored(const TargetEntry *argument)
{
	return !IsA(argument->expr, Const) || argument->ressortgroupref != 0;
}

static void
describe_sort(Ordered *self, const Aggref *aggref, KeySpec *keys)
{
	const AggSpec *spec = self->spec;
	SortSpec *sort = &self->sort;
	ListCell *cell;

	sort->columns = columns_with(spec->columns, self->arguments);
	sort->stored = bms_copy(spec->kept);
	for (int column = spec->columns->natts; column < sort->columns->natts;
		 column++)
		sort->stored = bms_add_member(sort->stored, column);

	sort->keys = palloc((spec->nkeys + list_length(sort_clauses(aggref))) *
						sizeof(OrderSpec));
	for (int k = 0; k < spec->nkeys; k++)
	{
		keys[k] = spec->keys[k];
		sort->keys[sort->nkeys++] =
			(OrderSpec){keys[k].column, keys[k].ordering, keys[k].collation,
						.any_order = true};
		sort->stored = bms_add_member(sort->stored, keys[k].column);
	}
	foreach(cell, sort_clauses(aggref))
	{
		const SortGroupClause *clause = lfirst(cell);
		Expr *key = sorted_expression(aggref, foreach_current_index(cell));
		Oid collation = exprCollation((Node *) key);

		/* Core compares a single column without asking for the right to. */
		if (list_length(aggref->aggdistinct) > 1)
			check_equality_permission(get_opcode(clause->eqop));
		keys[sort->nkeys] =
			(KeySpec){column_of(self, key), clause->eqop, collation};
		sort->keys[sort->nkeys++] =
			(OrderSpec){column_of(self, key), clause->sortop, collation,
						clause->nulls_first};
	}

	sort->sharing = spec->nkeys > 0 ? SHARE_GROUPS : SHARE_RUNS;
	sort->nshared_keys = spec->nkeys;
	sort->expected_bytes =
		spec->expected_rows *
		(double) (sizeof(Datum) * (bms_num_members(sort->stored) + 2));
	sort->arena = spec->arena;
	sort->disk_bytes = &spec->stats->disk_bytes;
}

/* The same aggregate of the sorted rows, as they come. */
static Aggref *
without_order(Ordered *self, const Aggref *aggref)
{
	Aggref *plain = makeNode(Aggref);
	ListCell *cell;

	*plain = *aggref;
	plain->aggorder = plain->aggdistinct = plain->args = NIL;
	plain->aggfilter = NULL;
	foreach(cell, aggref->args)
	{
		TargetEntry *argument = flatCopyTargetEntry(lfirst(cell));

		if (is_stored(argument))
			argument->expr = (Expr *) column_like(
				column_of(self, argument->expr), argument->expr);
		if (!argument->resjunk)
			plain->args = lappend(plain->args, argument);
	}
	return plain;
}

/* All of "aggrefs" must have matching inputs. */
Ordered *
ordered_create(const AggSpec *spec, List *aggrefs, Size memory_limit)
{
	Ordered *self = palloc0(sizeof(Ordered));
	const Aggref *first = linitial(aggrefs);
	KeySpec *keys = palloc((spec->nkeys + list_length(sort_clauses(first))) *
						   sizeof(KeySpec));
	bool needs_peers = first->aggdistinct != NIL;
	ListCell *cell;
	ListCell *argument;

	self->unsorted.ops = &unsorted_ops;
	self->finished.ops = &finished_ops;
	self->spec = spec;
	self->drops_nulls = first->aggkind != AGGKIND_NORMAL;
	self->is_distinct = first->aggdistinct != NIL;
	self->evaluator = evaluator_create(spec->node, spec->input, 0);
	self->filter = first->aggfilter == NULL
					   ? NO_GUARD
					   : evaluator_add(self->evaluator, first->aggfilter,
									   RESULT_TRUTH, NO_GUARD);
	foreach(cell, aggrefs)
	{
		needs_peers |= self->drops_nulls &&
					   lfirst_node(Aggref, cell)->aggdirectargs == NIL;
		foreach(argument, lfirst_node(Aggref, cell)->args)
			if (is_stored(lfirst(argument)))
				column_of(self, lfirst_node(TargetEntry, argument)->expr);
	}

	describe_sort(self, first, keys);
	self->sort.memory_limit = memory_limit - memory_limit / 4;
	self->sorter = sorter_create(&self->sort);
	self->buffer = group_buffer_create(&(GroupBufferSpec){
		sorter_results(self->sorter), self->sort.columns, self->sort.stored,
		needs_peers ? self->sort.nkeys : spec->nkeys, spec->nkeys, keys,
		memory_limit / 4, spec->arena, self->sort.disk_bytes});
	self->rows = buffer_cursor_create(self->buffer);
	self->first_rows = buffer_cursor_create(self->buffer);
	self->feed = feed_create(spec->node, &self->rows->source);
	self->to_totals = feed_create(spec->node, &self->finished);
	self->memory = CreateWorkExprContext(spec->node->state);
	self->calls = palloc(list_length(aggrefs) * sizeof(OrderedCall));
	return self;
}

/* Compute one of the aggregates, whose result goes in "layout". */
Aggregate
ordered_add_aggregate(Ordered *self, GroupLayout *layout, const Aggref *aggref)
{
	Var *result = column_like(self->spec->columns->natts + self->ncalls,
							  (const Expr *) aggref);
	OrderedCall *call = &self->calls[self->ncalls++];

	call->selection = NULL;
	self->may_be_large |= !get_typbyval(aggref->aggtype);
	if (self->drops_nulls)
	{
		call->selection =
			selection_create(aggref, self->buffer, self->spec->columns->natts);
		return given_create(self->to_totals, layout, result, NULL, NULL);
	}
	call->aggregate = feed_add_aggregate(self->feed, &self->layout,
										 without_order(self, aggref));
	return given_create(self->to_totals, layout, result, &call->aggregate,
						&self->layout);
}

const SortSpec *
ordered_sort_spec(const Ordered *self)
{
	return &self->sort;
}

/* The owner starts this sorter, and ends its input. */
Sorter *
ordered_sorter(const Ordered *self)
{
	return self->sorter;
}

/* Take in the input's current batch. */
void
ordered_add_rows(Ordered *self, int count)
{
	for (int first = 0, done; first < count; first += done)
	{
		const bool *passes = NULL;
		const bool *isnull = NULL;
		RowIndex rows[BATCH_ROWS];
		int nrows = 0;

		self->input_rows = all_rows + first;
		done = evaluator_run(self->evaluator, self->input_rows, count - first);
		if (self->filter != NO_GUARD)
			passes = evaluator_truth(self->evaluator, self->filter);
		if (self->drops_nulls)
			isnull =
				evaluator_vector(self->evaluator, linitial_int(self->results))
					->isnull;
		for (int i = 0; i < done; i++)
		{
			rows[nrows] = i;
			nrows +=
				(passes == NULL || passes[i]) && (isnull == NULL || !isnull[i]);
		}
		sorter_add(self->sorter, &self->unsorted,
				   nrows == done ? all_rows : rows, nrows);
	}
}

/*
 * Take in hand up to "limit" groups that end in the batch where the first one
 * starts, or else that one alone.  Sets their ends, and returns their number.
 */
static int
take_groups(Ordered *self, int64 start, int limit, int64 *ends)
{
	BufferCursor *cursor = self->first_rows;
	int row = buffer_cursor_seek(cursor, start);
	int ngroups = 0;

	self->firsts[0] = row;
	while (ngroups < limit && ++row < cursor->count)
		if (buffer_cursor_break(cursor, row) == BREAK_GROUP)
		{
			ends[ngroups++] = cursor->first + row;
			self->firsts[ngroups] = row;
		}
	if (ngroups == 0)
		ends[ngroups++] = buffer_cursor_find_break(
			cursor, row - 1, BREAK_GROUP, PG_INT64_MAX, DEMAND_ALL_ROWS);
	return ngroups;
}

/* Add the rows at positions [start, end) to their groups' states. */
static void
accumulate(Ordered *self, int64 start, int64 end, char *const *states)
{
	BufferCursor *cursor = self->rows;
	int group = -1;

	while (start < end)
	{
		RowIndex rows[BATCH_ROWS];
		char *targets[BATCH_ROWS];
		int count = 0;

		for (int row = buffer_cursor_seek(cursor, start);
			 row < cursor->count && start < end; row++, start++)
		{
			Break found = buffer_cursor_break(cursor, row);

			group += found == BREAK_GROUP;
			Assert(group >= 0);
			rows[count] = row;
			targets[count] = states[group];
			count += !self->is_distinct || found != BREAK_NONE;
		}
		for (int done = 0, ran; done < count; done += ran)
		{
			ran =
				evaluator_run(self->feed->evaluator, rows + done, count - done);
			feed_accumulate(self->feed,
							&(Targets){targets + done, ran, self->memory});
		}
	}
}

static void
finish_groups(Ordered *self, int64 start, const int64 *ends, int ngroups)
{
	char *memory = palloc0((Size) ngroups * self->layout.size);
	char *states[BATCH_ROWS] = {0};

	for (int g = 0; g < ngroups; g++)
		states[g] = memory + (Size) g * self->layout.size;
	if (self->feed->accumulators != NIL)
		accumulate(self, start, ends[ngroups - 1], states);

	for (int c = 0; c < self->ncalls; c++)
	{
		OrderedCall *call = &self->calls[c];

		if (call->selection == NULL)
			aggregate_finish(&call->aggregate,
							 &(Targets){states, ngroups, self->memory},
							 &call->results);
		for (int g = 0; call->selection != NULL && g < ngroups; g++)
		{
			NullableDatum result = selection_compute(
				call->selection, g > 0 ? ends[g - 1] : start, ends[g]);

			call->results.values[g] = result.value;
			call->results.isnull[g] = result.isnull;
		}
	}
}

/*
 * After the sorter's input has ended, add the results of each group to
 * "totals".
 */
void
ordered_pass_on(Ordered *self, Grouper *totals)
{
	int64 ends[BATCH_ROWS];
	int64 start = 0;
	const bool may_be_large =
		self->may_be_large || self->layout.has_unbounded_states;
	int limit = may_be_large ? 1 : BATCH_ROWS;

	while (group_buffer_reach(self->buffer, start, DEMAND_ALL_ROWS))
	{
		int ngroups = take_groups(self, start, limit, ends);
		MemoryContext caller =
			MemoryContextSwitchTo(self->memory->ecxt_per_tuple_memory);

		finish_groups(self, start, ends, ngroups);
		MemoryContextSwitchTo(caller);
		grouper_add_rows(totals, self->to_totals, all_rows, ngroups);
		if (may_be_large)
			limit =
				next_states_limit(limit, self->memory->ecxt_per_tuple_memory);
		ReScanExprContext(self->memory);
		group_buffer_release(self->buffer, start = ends[ngroups - 1]);
	}
	ordered_reset(self);
}

/* Drop all rows, before a rescan or at the end. */
void
ordered_reset(Ordered *self)
{
	evaluator_reset(self->evaluator);
	evaluator_reset(self->feed->evaluator);
	evaluator_reset(self->to_totals->evaluator);
	group_buffer_reset(self->buffer);
	sorter_discard(self->sorter);
}
