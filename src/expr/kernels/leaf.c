/*
 * leaf.c
 *	  Ops without arguments: columns, constants and other operands.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "base/types.h"
#include "expr/kernels/kernels.h"
#include "rules/infallible.h"

typedef struct Operand
{
	ExprState *state; /* NULL for a constant */
	bool can_fail;
	uint64 epoch; /* in which the value was computed */
	Datum value;
	bool isnull;
} Operand;

static void
read_column(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	Vector *vector = scratch_alloc(&frame->program->scratch, sizeof(Vector));
	VectorType type = op->lane == LANE_INT16   ? VECTOR_INT16
					  : op->lane == LANE_INT32 ? VECTOR_INT32
					  : op->lane == LANE_INT64 ? VECTOR_INT64
											   : VECTOR_DATUM;

	source_read_typed(frame->program->source, op->variant, frame->rows,
					  frame->count, type, vector);
	result->data = vector->values;
	result->isnull = vector->has_nulls ? vector->isnull : NULL;
	result->vector = vector;
}

/* Integers, dates and times come in their own width, and the rest as Datums. */
Op *
op_column(Program *program, const Var *var)
{
	const TypeInfo *type = type_info(var->vartype);
	Op column = {.kernel = read_column,
				 .lane = LANE_DATUM,
				 .variant = var->varattno - 1 - program->first_column};

	if (var->varattno < 1)
		return NULL;
	Assert(column.variant >= 0);
	if (type->class == CLASS_INTEGER)
		column.lane = type->form == FORM_INT16	 ? LANE_INT16
					  : type->form == FORM_INT32 ? LANE_INT32
												 : LANE_INT64;
	column.cost = program_column_cost(program, column.variant);
	return program_add(program, &column);
}

static void
read_decimal_column(Op *op, Frame *frame, const Values *const *args,
					Values *result)
{
	Vector *vector = scratch_alloc(&frame->program->scratch, sizeof(Vector));

	source_read_numerics(frame->program->source, op->variant, frame->rows,
						 frame->count, vector);
	result->isnull = vector->has_nulls ? vector->isnull : NULL;
	if (vector->type == VECTOR_DECIMAL)
	{
		result->longs = vector->int64s;
		result->scale = vector->scale;
		result->bits = vector->bits;
		return;
	}
	result->longs = frame_array(frame, int64);
	decode_numerics(frame,
					&(Values){LANE_DATUM, .datums = vector->values,
							  .isnull = result->isnull},
					result);
}

/*
 * If "op" reads a column of numerics, an op that reads it as decimals; else
 * NULL.
 */
Op *
op_column_as_decimals(Program *program, const Op *op, double cost)
{
	if (op->kernel != read_column)
		return NULL;
	return program_add(program, &(Op){.kernel = read_decimal_column,
									  .lane = LANE_DECIMAL,
									  .variant = op->variant,
									  .cost = op->cost + cost});
}

/* The reverse, for an op that op_column_as_decimals() has made; else NULL. */
Op *
op_column_as_datums(Program *program, const Op *op)
{
	if (op->kernel != read_decimal_column)
		return NULL;
	return program_add(
		program, &(Op){.kernel = read_column,
					   .lane = LANE_DATUM,
					   .variant = op->variant,
					   .cost = program_column_cost(program, op->variant)});
}

/* Might evaluating the operand now raise an error? */
static bool
operand_can_fail(const Program *program, const Op *op)
{
	const Param *param = (const Param *) strip_relabel(op->expr);

	/* Once an initplan has run, its result is a parameter like any other. */
	if (IsA(param, Param) && param->paramkind == PARAM_EXEC)
		return program->node->state->es_param_exec_vals[param->paramid]
				   .execPlan != NULL;
	return ((const Operand *) op->state)->can_fail;
}

static void
compute_operand(Program *program, const Op *op)
{
	Operand *operand = op->state;
	Datum value = ExecEvalExprSwitchContext(
		operand->state, program->node->ps_ExprContext, &operand->isnull);
	MemoryContext caller;
	int16 length;
	bool by_value;

	operand->epoch = program->epoch;
	operand->value = value;
	program->nready++;
	get_typlenbyval(exprType((const Node *) op->expr), &length, &by_value);
	if (by_value || operand->isnull)
		return;
	caller = MemoryContextSwitchTo(program_epoch_memory(program));
	if (length == -1)
		operand->value = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));
	else
		operand->value = datumCopy(value, false, length);
	MemoryContextSwitchTo(caller);
}

static void
read_operand(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	Program *program = frame->program;
	Operand *operand = op->state;

	Assert(frame->count == 1);
	if (operand->state != NULL && operand->epoch != program->epoch)
	{
		if (program->rows_wanted == WANTED_NONE &&
			operand_can_fail(program, op))
		{
			values_unsettle_all(frame, result);
			return;
		}
		compute_operand(program, op);
	}
	result->datums = &operand->value;
	result->isnull = operand->isnull ? &operand->isnull : NULL;
}

/* "expr" has no columns, subplans or volatile functions.  Yields a Datum. */
Op *
op_operand(Program *program, Expr *expr)
{
	Op *op = program_add(program, &(Op){.kernel = read_operand,
										.lane = LANE_DATUM,
										.expr = expr,
										.is_uniform = true});
	Operand *operand;

	if (op == NULL || op->state != NULL)
		return op;
	op->state = operand = palloc0(sizeof(Operand));
	if (IsA(expr, Const))
	{
		Const *constant = (Const *) expr;

		operand->isnull = constant->constisnull;
		operand->value = constant->constvalue;
		if (constant->constlen == -1 && !constant->constisnull)
			operand->value = PointerGetDatum(PG_DETOAST_DATUM(operand->value));
		return op;
	}
	operand->state = ExecInitExpr(expr, NULL);
	op->is_lazy = operand->can_fail = !expression_is_infallible((Node *) expr);
	program->noperands++;
	return op;
}

static void
read_integer(Op *op, Frame *frame, const Values *const *args, Values *result)
{
	Assert(frame->count == 1);
	result->longs = &op->low;
}

/* A constant that is not part of the expression. */
Op *
op_integer(Program *program, int64 value)
{
	return program_add(program, &(Op){.kernel = read_integer,
									  .lane = LANE_INT64,
									  .low = value,
									  .is_uniform = true});
}
