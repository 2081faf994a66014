/*
 * spread.c
 *	  Variances and standard deviations of integers and numerics.
 *
 * They follow from the count, the sum and the sum of squares, which are exact.
 * Core's own division then gives a variance its scale.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "agg/accumulator.h"
#include "base/privileges.h"

/* With more digits, a square or a root might reach numeric's own limits. */
#define MAX_PRECISION 100

#define OF_EXACT_TYPES(name) \
	F_##name##_INT2 : case F_##name##_INT4 : case F_##name##_INT8 \
		: case F_##name##_NUMERIC

static Expr *
argument_of(const Aggref *aggref)
{
	return linitial_node(TargetEntry, aggref->args)->expr;
}

static bool
has_few_digits(const Node *argument)
{
	int32 typmod = exprTypmod(argument) - VARHDRSZ;

	/* The scale is in the low bits, where a negative one looks large. */
	return exprType(argument) != NUMERICOID ||
		   (typmod >= 0 && typmod >> 16 <= MAX_PRECISION &&
			(typmod & 0xffff) <= MAX_PRECISION);
}

static int
flags_of(Oid aggregate)
{
	switch (aggregate)
	{
		case OF_EXACT_TYPES(VAR_POP):
			return 0;
		case OF_EXACT_TYPES(VAR_SAMP):
		case OF_EXACT_TYPES(VARIANCE):
			return SPREAD_OF_SAMPLE;
		case OF_EXACT_TYPES(STDDEV_POP):
			return SPREAD_ROOT;
		case OF_EXACT_TYPES(STDDEV_SAMP):
		case OF_EXACT_TYPES(STDDEV):
			return SPREAD_OF_SAMPLE | SPREAD_ROOT;
		default:
			return -1;
	}
}

/* The SPREAD_ flags of an aggregate that is computed here, or else -1. */
int
exact_spread_of(const Aggref *aggref)
{
	int flags = flags_of(aggref->aggfnoid);

	/* Without kernels, the argument would be computed again for the square. */
	return flags >= 0 && has_few_digits((Node *) argument_of(aggref)) &&
				   (IsA(argument_of(aggref), Var) ||
					expression_has_kernels(argument_of(aggref)))
			   ? flags
			   : -1;
}

/* Might we call functions for this aggregate that a user may not? */
bool
spread_lacks_rights(Oid aggregate)
{
	return flags_of(aggregate) >= 0 &&
		   !(may_execute(F_NUMERIC_MUL) && may_execute(F_NUMERIC_INT2) &&
			 may_execute(F_NUMERIC_INT4) && may_execute(F_NUMERIC_INT8));
}

static Expr *
numeric_call(Oid function, List *args)
{
	return (Expr *) makeFuncExpr(function, NUMERICOID, args, InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

/* The aggregate's argument as a numeric, or its square. */
Expr *
spread_argument(const Aggref *aggref, bool squared)
{
	Expr *value = argument_of(aggref);
	Oid type = exprType((Node *) value);

	if (type != NUMERICOID)
		value = numeric_call(type == INT2OID   ? F_NUMERIC_INT2
							 : type == INT4OID ? F_NUMERIC_INT4
											   : F_NUMERIC_INT8,
							 list_make1(value));
	return squared ? numeric_call(F_NUMERIC_MUL, list_make2(value, value))
				   : value;
}

static inline Datum
numeric_of(int64 value)
{
	return NumericGetDatum(int64_to_numeric(value));
}

/*
 * The root, rounded to the variance's scale.  It is never so close to half a
 * unit that rounding it first at the finer scale could change the result.
 */
static Datum
root_of(Datum variance)
{
	Datum scale = DirectFunctionCall1(numeric_scale, variance);
	int digits = (int) strlen(
		DatumGetCString(DirectFunctionCall1(numeric_out, variance)));
	Datum finer =
		DirectFunctionCall2(numeric_round, variance,
							Int32GetDatum(DatumGetInt32(scale) + digits + 4));

	return DirectFunctionCall2(numeric_round,
							   DirectFunctionCall1(numeric_sqrt, finer), scale);
}

static Datum
spread_of(int flags, int64 count, Datum sum, Datum squares)
{
	Datum excess = DirectFunctionCall2(
		numeric_sub,
		DirectFunctionCall2(numeric_mul, numeric_of(count), squares),
		DirectFunctionCall2(numeric_mul, sum, sum));
	Datum variance;

	if (numeric_is_nan(DatumGetNumeric(excess)))
		return excess;
	if (DatumGetBool(DirectFunctionCall2(numeric_le, excess, numeric_of(0))))
		return numeric_of(0);
	variance = DirectFunctionCall2(
		numeric_div, excess,
		DirectFunctionCall2(
			numeric_mul, numeric_of(count),
			numeric_of(flags & SPREAD_OF_SAMPLE ? count - 1 : count)));
	return flags & SPREAD_ROOT ? root_of(variance) : variance;
}

/* Turn the groups' sums, which "result" has, into their spreads. */
void
spread_finish(const Aggregate *aggregate, const Targets *targets,
			  Vector *result)
{
	Vector squares;

	aggregate->squares->ops->finish(aggregate->squares, targets, &squares);
	for (int i = 0; i < targets->count; i++)
	{
		int64 count = count_in_group(aggregate->divisor, targets->groups[i]);

		result->isnull[i] =
			count <= (aggregate->spread & SPREAD_OF_SAMPLE ? 1 : 0);
		result->has_nulls |= result->isnull[i];
		if (!result->isnull[i])
			result->values[i] = spread_of(aggregate->spread, count,
										  result->values[i], squares.values[i]);
	}
}
