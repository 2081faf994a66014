/*
 * transition.c
 *	  The accumulator for any aggregate: it calls the aggregate's functions.
 *
 * The rules for NULLs and strict functions are those of CREATE AGGREGATE.  Many
 * transition functions insist on being called by an Agg node, to learn where to
 * keep their state, so they are shown an AggState that has just what the
 * functions of fmgr.h look at.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "parser/parse_agg.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "agg/accumulator.h"
#include "pg/executor_state.h"

/* What a group's flag says of its state.  Only a value is not zero. */
enum
{
	STATE_INITIAL,
	STATE_NULL,
	STATE_VALUE
};

typedef struct Transition
{
	Accumulator base; /* its argument is the FILTER */
	int nargs;
	int *arguments;

	bool internal;
	bool by_value;
	int16 length;
	NullableDatum initial;

	/* All but the first may be NULL. */
	FunctionCallInfo advance;
	FunctionCallInfo final;
	FunctionCallInfo combine;
	FunctionCallInfo serialize;
	FunctionCallInfo deserialize;
	int16 result_length;

	AggState *caller;
} Transition;

static void
enter(Transition *self, const Targets *targets)
{
	mock_agg_state_enter(self->caller, targets->memory);
}

static NullableDatum
call(FunctionCallInfo function)
{
	NullableDatum result;

	function->isnull = false;
	result.value = FunctionCallInvoke(function);
	result.isnull = function->isnull;
	return result;
}

static bool
has_null_argument(FunctionCallInfo function, int first)
{
	for (int a = first; a < function->nargs; a++)
		if (function->args[a].isnull)
			return true;
	return false;
}

/* Call a function, unless it is strict and an argument is NULL. */
static NullableDatum
call_if_defined(FunctionCallInfo function)
{
	if (function->flinfo->fn_strict && has_null_argument(function, 0))
		return (NullableDatum){.isnull = true};
	return call(function);
}

static NullableDatum
get_state(const Transition *self, const char *group)
{
	return (NullableDatum){GROUP_FIELD(const Datum, group, self->base.state),
						   group[self->base.flags] != STATE_VALUE};
}

/* Take over a by-reference value, whose predecessor was "old". */
static Datum
adopt(const Transition *self, NullableDatum state, Datum old)
{
	MemoryContext context = self->caller->curaggcontext->ecxt_per_tuple_memory;
	MemoryContext caller = MemoryContextSwitchTo(context);

	/* A function that works on an expanded object has put it here already. */
	if (!state.isnull &&
		!(DatumIsReadWriteExpandedObject(state.value, false, self->length) &&
		  MemoryContextGetParent(DatumGetEOHP(state.value)->eoh_context) ==
			  context))
		state.value = datumCopy(state.value, false, self->length);
	MemoryContextSwitchTo(caller);

	if (DatumIsReadWriteExpandedObject(old, old == (Datum) 0, self->length))
		DeleteExpandedObject(old);
	else if (old != (Datum) 0)
		pfree(DatumGetPointer(old));
	return state.value;
}

static void
set_state(const Transition *self, char *group, NullableDatum state)
{
	Datum *value = &GROUP_FIELD(Datum, group, self->base.state);

	if (state.isnull)
		state.value = (Datum) 0;
	if (!self->by_value && state.value != *value)
		state.value = adopt(self, state, *value);
	*value = state.value;
	group[self->base.flags] = state.isnull ? STATE_NULL : STATE_VALUE;
}

/* Apply a transition or combine function, whose other arguments are set. */
static void
advance(const Transition *self, FunctionCallInfo function, char *group)
{
	bool strict = function->flinfo->fn_strict;

	if (strict && has_null_argument(function, 1))
		return;
	if (group[self->base.flags] == STATE_INITIAL)
	{
		bool takes_first_input = strict && self->initial.isnull;

		set_state(self, group,
				  takes_first_input ? function->args[1] : self->initial);
		if (takes_first_input)
			return;
	}
	function->args[0] = get_state(self, group);
	if (!strict || !function->args[0].isnull)
		set_state(self, group, call(function));
}

static void
transition_add(Accumulator *accumulator, const Evaluator *evaluator,
			   const Targets *targets)
{
	Transition *self = (Transition *) accumulator;
	MemoryContext scratch = self->caller->tmpcontext->ecxt_per_tuple_memory;
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const bool *wanted = accumulator->argument != NO_GUARD
							 ? evaluator_truth(evaluator, accumulator->argument)
							 : NULL;
	const Vector *vectors[FUNC_MAX_ARGS];

	enter(self, targets);
	for (int a = 0; a < self->nargs; a++)
		vectors[a] = evaluator_vector(evaluator, self->arguments[a]);
	for (int i = 0; i < targets->count; i++)
	{
		if (wanted != NULL && !wanted[i])
			continue;
		for (int a = 0; a < self->nargs; a++)
			self->advance->args[a + 1] =
				(NullableDatum){vectors[a]->values[i], vectors[a]->isnull[i]};
		advance(self, self->advance, targets->groups[i]);
		CHECK_FOR_INTERRUPTS();
		if (!scratch->isReset || scratch->firstchild != NULL)
			MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
}

/* The sealed states are made in the current context. */
static void
transition_seal(Accumulator *accumulator, const Targets *targets)
{
	Transition *self = (Transition *) accumulator;

	enter(self, targets);
	for (int i = 0; i < targets->count; i++)
	{
		char *group = targets->groups[i];
		NullableDatum state = get_state(self, group);

		if (state.isnull || (self->by_value && !self->internal))
			continue;
		if (self->internal)
		{
			self->serialize->args[0] = state;
			state = call(self->serialize);
		}
		GROUP_FIELD(Datum, group, accumulator->state) =
			state.isnull ? (Datum) 0
						 : flatten_value(state.value,
										 self->internal ? -1 : self->length);
		group[accumulator->flags] = state.isnull ? STATE_NULL : STATE_VALUE;
	}
}

static void
transition_merge(Accumulator *accumulator, char *const *others,
				 const Targets *targets)
{
	Transition *self = (Transition *) accumulator;
	MemoryContext scratch = self->caller->tmpcontext->ecxt_per_tuple_memory;
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	enter(self, targets);
	for (int i = 0; i < targets->count; i++)
	{
		char *group = targets->groups[i];
		NullableDatum other = get_state(self, others[i]);

		if (others[i][accumulator->flags] == STATE_INITIAL)
			continue;
		if (self->internal && !other.isnull)
		{
			self->deserialize->args[0] = other;
			other = call(self->deserialize);
		}
		self->combine->args[1] = other;
		advance(self, self->combine, group);
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
}

static void
transition_finish(Accumulator *accumulator, const Targets *targets,
				  Vector *result)
{
	Transition *self = (Transition *) accumulator;

	enter(self, targets);
	for (int i = 0; i < targets->count; i++)
	{
		char *group = targets->groups[i];
		NullableDatum value;

		if (group[accumulator->flags] == STATE_INITIAL)
			set_state(self, group, self->initial);
		value = get_state(self, group);
		value.value =
			MakeExpandedObjectReadOnly(value.value, value.isnull, self->length);
		if (self->final != NULL)
		{
			CHECK_FOR_INTERRUPTS();
			self->final->args[0] = value;
			value = call_if_defined(self->final);
		}
		result->values[i] = MakeExpandedObjectReadOnly(
			value.value, value.isnull, self->result_length);
		result->isnull[i] = value.isnull;
	}
}

static const AccumulatorOps transition_ops = {.state_bytes = sizeof(Datum),
											  .flag_bytes = 1,
											  .add = transition_add,
											  .seal = transition_seal,
											  .merge = transition_merge,
											  .finish = transition_finish};

/* "expression" tells a polymorphic function its types.  Arguments are NULL. */
static FunctionCallInfo
prepare_call(Transition *self, Expr *expression, Oid collation)
{
	const FuncExpr *function = castNode(FuncExpr, expression);
	int nargs = list_length(function->args);
	FunctionCallInfo fcinfo = palloc0(SizeForFunctionCallInfo(nargs));
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function->funcid, info);
	fmgr_info_set_expr((Node *) expression, info);
	InitFunctionCallInfoData(*fcinfo, info, nargs, collation,
							 (Node *) self->caller, NULL);
	for (int a = 0; a < nargs; a++)
		fcinfo->args[a].isnull = true;
	return fcinfo;
}

static void
prepare_calls(Transition *self, Aggref *aggref, Form_pg_aggregate form)
{
	Oid types[FUNC_MAX_ARGS];
	int ntypes = get_aggregate_argtypes(aggref, types);
	Oid state_type = aggref->aggtranstype;
	Oid collation = aggref->inputcollid;
	Expr *expression;

	build_aggregate_transfn_expr(types, ntypes, 0, aggref->aggvariadic,
								 state_type, collation, form->aggtransfn,
								 InvalidOid, &expression, NULL);
	self->advance = prepare_call(self, expression, collation);
	if (OidIsValid(form->aggfinalfn))
	{
		build_aggregate_finalfn_expr(
			types, form->aggfinalextra ? ntypes + 1 : 1, state_type,
			aggref->aggtype, collation, form->aggfinalfn, &expression);
		self->final = prepare_call(self, expression, collation);
	}
	if (aggregate_traits(aggref).merging == MERGING_IMPOSSIBLE)
		return;

	build_aggregate_transfn_expr(&state_type, 1, 0, aggref->aggvariadic,
								 state_type, collation, form->aggcombinefn,
								 InvalidOid, &expression, NULL);
	self->combine = prepare_call(self, expression, collation);
	if (!self->internal)
		return;
	build_aggregate_serialfn_expr(form->aggserialfn, &expression);
	self->serialize = prepare_call(self, expression, InvalidOid);
	build_aggregate_deserialfn_expr(form->aggdeserialfn, &expression);
	self->deserialize = prepare_call(self, expression, InvalidOid);
	self->deserialize->args[1].isnull = false;
}

static NullableDatum
initial_state(HeapTuple aggregate, Oid type)
{
	NullableDatum state;
	Oid input;
	Oid parameter;

	state.value = SysCacheGetAttr(AGGFNOID, aggregate,
								  Anum_pg_aggregate_agginitval, &state.isnull);
	if (state.isnull)
		return state;
	getTypeInputInfo(type, &input, &parameter);
	state.value = OidInputFunctionCall(input, TextDatumGetCString(state.value),
									   parameter, -1);
	return state;
}

/* Core's aggregates of numbers keep a few numbers.  Any other may keep more. */
static bool
state_is_unbounded(const Aggref *aggref)
{
	ListCell *cell;

	foreach(cell, aggref->aggargtypes)
		if (lfirst_oid(cell) != NUMERICOID && get_typlen(lfirst_oid(cell)) < 0)
			return true;
	return aggref->aggfnoid >= FirstGenbkiObjectId;
}

/* "filter" is the feed's result for the aggregate's FILTER, or NO_GUARD. */
Aggregate
transition_create(Feed *feed, GroupLayout *layout, Aggref *aggref, int filter)
{
	Transition *self = palloc0(sizeof(Transition));
	HeapTuple tuple = find_aggregate(aggref->aggfnoid);

	self->base = (Accumulator){.ops = &transition_ops, .argument = filter};
	self->nargs = list_length(aggref->args);
	self->arguments = palloc(self->nargs * sizeof(int));
	for (int a = 0; a < self->nargs; a++)
		self->arguments[a] = evaluator_add(
			feed->evaluator, list_nth_node(TargetEntry, aggref->args, a)->expr,
			RESULT_DATUMS, filter);

	self->internal = aggref->aggtranstype == INTERNALOID;
	get_typlenbyval(aggref->aggtranstype, &self->length, &self->by_value);
	self->result_length = get_typlen(aggref->aggtype);
	self->initial = initial_state(tuple, aggref->aggtranstype);
	self->caller = mock_agg_state(feed->node, aggref);
	prepare_calls(self, aggref, (Form_pg_aggregate) GETSTRUCT(tuple));
	ReleaseSysCache(tuple);

	feed_add_accumulator(feed, layout, &self->base);
	if (self->internal || !self->by_value)
	{
		layout_add_reference(layout, self->base.state,
							 self->internal ? -1 : self->length);
		layout->has_opaque_states = true;
		layout->has_unbounded_states |= state_is_unbounded(aggref);
	}
	return (Aggregate){&self->base, .finishes_once = self->final != NULL};
}
