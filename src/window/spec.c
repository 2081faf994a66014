/*
 * spec.c
 *	  Which windows we can compute, and how.
 *
 * The planner and the executor both ask, so they cannot disagree.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/fmgroids.h"

#include "agg/accumulator.h"
#include "rules/effects.h"
#include "rules/infallible.h"
#include "window/spec.h"

/* No position comes near overflowing with offsets up to this. */
#define MAX_OFFSET PG_INT32_MAX

static bool
read_constant(const Node *node, int64 least, int64 *value)
{
	const Const *constant = (const Const *) node;

	if (!IsA(constant, Const) || constant->constisnull)
		return false;
	*value = constant->consttype == INT4OID
				 ? DatumGetInt32(constant->constvalue)
				 : DatumGetInt64(constant->constvalue);
	return *value >= least && *value <= MAX_OFFSET;
}

static bool
read_edge(const WindowAgg *window, bool is_unbounded, bool precedes,
		  const Node *offset, Edge *edge)
{
	bool counts_rows = (window->frameOptions & FRAMEOPTION_ROWS) != 0;

	/* Without an ORDER BY, all rows are peers. */
	*edge = (Edge){is_unbounded				 ? EDGE_PARTITION
				   : counts_rows			 ? EDGE_ROW
				   : window->ordNumCols == 0 ? EDGE_PARTITION
											 : EDGE_PEERS};
	if (offset != NULL &&
		!(counts_rows && read_constant(offset, 0, &edge->offset)))
		return false;
	if (precedes)
		edge->offset = -edge->offset;
	return true;
}

static bool
read_frame(const WindowAgg *window, WindowSpec *spec)
{
	int options = window->frameOptions;

	return !(options & FRAMEOPTION_EXCLUSION) &&
		   read_edge(window, options & FRAMEOPTION_START_UNBOUNDED_PRECEDING,
					 options & FRAMEOPTION_START_OFFSET_PRECEDING,
					 window->startOffset, &spec->start) &&
		   read_edge(window, options & FRAMEOPTION_END_UNBOUNDED_FOLLOWING,
					 options & FRAMEOPTION_END_OFFSET_PRECEDING,
					 window->endOffset, &spec->end);
}

static bool
read_neighbor(WindowCall *call, int direction)
{
	const List *args = call->function->args;

	call->kind = WINDOW_NEIGHBOR;
	call->number = 1;
	if (list_length(args) > 1 &&
		!read_constant(lsecond(args), -MAX_OFFSET, &call->number))
		return false;
	call->number *= direction;
	return true;
}

static bool
read_call(WindowCall *call)
{
	const List *args = call->function->args;

	switch (call->function->winfnoid)
	{
		case F_ROW_NUMBER:
			call->kind = WINDOW_ROW_NUMBER;
			return true;
		case F_RANK_:
			call->kind = WINDOW_RANK;
			return true;
		case F_DENSE_RANK_:
			call->kind = WINDOW_DENSE_RANK;
			return true;
		case F_PERCENT_RANK_:
			call->kind = WINDOW_PERCENT_RANK;
			return true;
		case F_CUME_DIST_:
			call->kind = WINDOW_CUME_DIST;
			return true;
		case F_NTILE:
			call->kind = WINDOW_NTILE;
			return read_constant(linitial(args), 1, &call->number);
		case F_LAG_ANYELEMENT:
		case F_LAG_ANYELEMENT_INT4:
		case F_LAG_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
			return read_neighbor(call, -1);
		case F_LEAD_ANYELEMENT:
		case F_LEAD_ANYELEMENT_INT4:
		case F_LEAD_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE:
			return read_neighbor(call, 1);
		case F_FIRST_VALUE:
			*call = (WindowCall){call->function, WINDOW_NTH_VALUE, 1};
			return true;
		case F_NTH_VALUE:
			call->kind = WINDOW_NTH_VALUE;
			return read_constant(lsecond(args), 1, &call->number);
		case F_LAST_VALUE:
			call->kind = WINDOW_LAST_VALUE;
			return true;
		default:
			call->kind = WINDOW_AGGREGATE;
			return call->function->winagg &&
				   aggregate_has_kernel(
					   window_call_as_aggregate(call->function));
	}
}

/*
 * The call of an aggregate with a kernel, in the form that accumulators take.
 */
Aggref *
window_call_as_aggregate(const WindowFunc *function)
{
	Aggref *aggref = makeNode(Aggref);
	ListCell *cell;

	aggref->aggfnoid = function->winfnoid;
	aggref->aggtype = function->wintype;
	aggref->inputcollid = function->inputcollid;
	aggref->aggfilter = function->aggfilter;
	aggref->aggkind = AGGKIND_NORMAL;
	foreach(cell, function->args)
	{
		aggref->aggargtypes =
			lappend_oid(aggref->aggargtypes, exprType(lfirst(cell)));
		aggref->args = lappend(
			aggref->args,
			makeTargetEntry(lfirst(cell),
							(AttrNumber) (foreach_current_index(cell) + 1),
							NULL, false));
	}
	return aggref;
}

/* Might the order in which a partition's rows come show in an aggregate? */
bool
window_calls_heed_row_order(const List *functions)
{
	ListCell *cell;

	foreach(cell, functions)
		if (lfirst_node(WindowFunc, cell)->winagg &&
			aggregate_traits(window_call_as_aggregate(lfirst(cell)))
				.heeds_row_order)
			return true;
	return false;
}

/*
 * We put the states of moving frames together from those of their parts.  A sum
 * of floats allows that only if the second part is one row.
 */
static bool
frame_suits(const WindowSpec *spec, const Aggref *aggref)
{
	bool merges_exactly = aggregate_traits(aggref).merging == MERGING_EXACT;

	if (spec->start.kind == EDGE_PARTITION)
		return merges_exactly || spec->end.kind == EDGE_PARTITION ||
			   aggref->aggfnoid == F_SUM_FLOAT4 ||
			   aggref->aggfnoid == F_SUM_FLOAT8;
	return merges_exactly && spec->start.kind == EDGE_ROW &&
		   spec->end.kind == EDGE_ROW &&
		   spec->end.offset - spec->start.offset < MAX_SLIDING_ROWS;
}

static void
note_edge(WindowSpec *spec, Edge edge, bool is_end)
{
	spec->needs_peers |= edge.kind == EDGE_PEERS;
	spec->needs_peers_end |= edge.kind == EDGE_PEERS && is_end;
	spec->rows_ahead =
		Max(spec->rows_ahead,
			edge.kind == EDGE_PARTITION && is_end ? PG_INT64_MAX : edge.offset);
	spec->rows_behind = Max(spec->rows_behind, -edge.offset);
}

static void
note_needs(WindowSpec *spec, const WindowCall *call)
{
	FunctionKind kind = call->kind;

	spec->needs_peers |= kind >= WINDOW_RANK && kind <= WINDOW_CUME_DIST;
	spec->needs_peers_end |= kind == WINDOW_CUME_DIST;
	if (kind >= WINDOW_PERCENT_RANK && kind <= WINDOW_NTILE)
		spec->rows_ahead = PG_INT64_MAX;
	else if (kind == WINDOW_NEIGHBOR)
		note_edge(spec, (Edge){EDGE_ROW, call->number}, false);
	else if (kind > WINDOW_NEIGHBOR)
	{
		note_edge(spec, spec->start, false);
		note_edge(spec, spec->end, true);
	}
	if (kind == WINDOW_NTH_VALUE && spec->start.kind != EDGE_ROW)
		spec->rows_behind = PG_INT64_MAX;
}

static WindowObstacle
examine_call(WindowSpec *spec, WindowCall *call)
{
	Node *inputs =
		(Node *) list_make2(call->function->args, call->function->aggfilter);
	Aggref *aggref;

	if (!read_call(call))
		return WINDOW_HAS_FUNCTION;
	note_needs(spec, call);
	if (call->kind != WINDOW_AGGREGATE)
		return expression_is_infallible(inputs) ? WINDOW_IS_FIT
												: WINDOW_HAS_ARGUMENT;

	aggref = window_call_as_aggregate(call->function);
	spec->has_aggregates = true;
	if (!frame_suits(spec, aggref))
		return WINDOW_HAS_FRAME;
	if (expression_is_infallible((Node *) aggref))
		return WINDOW_IS_FIT;

	/* Core evaluates the argument of every row, if each is in its own frame. */
	spec->may_fail = true;
	spec->argument_may_fail |= !expression_is_infallible(inputs);
	return spec->start.offset <= 0 && spec->end.offset >= 0 &&
				   !contain_subplans(inputs) &&
				   !expression_is_volatile(inputs, NIL)
			   ? WINDOW_IS_FIT
			   : WINDOW_HAS_ARGUMENT;
}

/* Fill in the spec for some WindowFuncs of a plan, or say why there is none. */
WindowObstacle
window_examine(const WindowAgg *window, List *functions, WindowSpec *spec)
{
	WindowObstacle obstacle = WINDOW_IS_FIT;

	*spec = (WindowSpec){.ncalls = list_length(functions)};
	if (!read_frame(window, spec))
		return WINDOW_HAS_FRAME;
	spec->calls = palloc(spec->ncalls * sizeof(WindowCall));
	for (int c = 0; c < spec->ncalls && obstacle == WINDOW_IS_FIT; c++)
	{
		spec->calls[c] = (WindowCall){list_nth_node(WindowFunc, functions, c)};
		obstacle = examine_call(spec, &spec->calls[c]);
	}
	return obstacle;
}
