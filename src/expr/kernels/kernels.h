/*
 * kernels.h
 *	  What the compiler and the families of kernels know of each other.
 *
 * Each function here that returns an op returns NULL if it cannot make one,
 * and that includes being given NULL for an op.
 */
#ifndef HASHREL_KERNELS_H
#define HASHREL_KERNELS_H

#include "pgtime.h"

#include "expr/program.h"

/* A call of a function or operator, with its arguments compiled. */
typedef struct Call
{
	Program *program;
	Expr *expr; /* for the function's fn_expr */
	Oid function;
	Oid collation;
	List *args;
	Op *ops[MAX_STRICT_ARGS]; /* in whichever lanes they came */
} Call;

/* The arguments of an Op that is being described to program_add(). */
#define ARGS(...) \
	.nargs = lengthof(((Op *[]){__VA_ARGS__})), .args = (Op *[]) \
	{ \
		__VA_ARGS__ \
	}

/* Each of these makes the ops for a call, if the function is of its family. */
extern Op *compile_arithmetic(const Call *call);
extern Op *compile_calendar(const Call *call);
extern Op *compile_comparison(const Call *call);
extern Op *compile_like(const Call *call);
extern Op *compile_numeric(const Call *call);
extern Op *compile_rounding(const Call *call);
extern Op *compile_direct_call(const Call *call);

/* arithmetic.c */
typedef enum Arithmetic
{
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	MODULO,
	NEGATE,
	ABSOLUTE,
	CAST
} Arithmetic;

extern Op *op_integers(Program *program, Arithmetic operation, Op *a, Op *b);
extern Op *op_within(Program *program, Op *arg, int64 low, int64 high);
extern Op *op_fit_form(Program *program, Op *arg, KeyForm form);
extern Op *op_integer_to_float(Program *program, Op *arg, KeyForm form);

/* arrays.c */
extern Op *op_in_array(const Call *call, Comparison equality);

/* calendar.c */
extern Op *op_date_to_timestamptz(Program *program, Op *date);

/* call.c */
extern FunctionCallInfo prepare_call(Oid function, int nargs, Oid collation,
									 Expr *expr);
extern Op *op_call(const Call *call, Op **args);

/* clock.c */
extern Op *op_ordinary_time(Program *program, Op *time, Oid type);
extern Op *op_count_units(Program *program, Op *timestamp, int64 unit);
extern Op *op_local_time(Program *program, Op *timestamptz, pg_tz *zone);
extern Op *op_date_to_timestamp(Program *program, Op *date);
extern Op *op_add_interval(Program *program, Arithmetic operation, Op *time,
						   Oid type, Op *interval);

/* compare.c */
extern void compare_longs(StrategyNumber strategy, const int64 *a,
						  const int64 *b, int count, bool *result);
extern Op *op_distinct(Program *program, Op *equal, Op *a, Op *b);

/* convert.c */
extern Op *op_convert(Program *program, Op *op, KeyForm form, Lane lane);
extern Op *call_arg(const Call *call, int n, Lane lane);
extern const Const *call_constant(const Call *call, int n);

/* decode.c */
extern void decode_numerics(Frame *frame, const Values *datums, Values *result);

/* leaf.c */
extern Op *op_column(Program *program, const Var *var);
extern Op *op_column_as_decimals(Program *program, const Op *op, double cost);
extern Op *op_column_as_datums(Program *program, const Op *op);
extern Op *op_operand(Program *program, Expr *expr);
extern Op *op_integer(Program *program, int64 value);

/* list.c */
extern Op *op_in_list(Program *program, Comparison equality, Op *value,
					  Op *array);

/* logic.c */
extern Op *op_not(Program *program, Op *arg);
extern Op *op_is_null(Program *program, Op *arg);
extern Op *op_is_true(Program *program, Op *arg);
extern Op *op_and_or(Program *program, BoolExprType type, List *args);
extern Op *op_case(Program *program, Lane lane, List *args);
extern Op *op_coalesce(Program *program, Lane lane, List *args);

/* numeric.c */
extern Op *op_compare_decimals(Program *program, StrategyNumber strategy, Op *a,
							   Op *b);

/* rounding.c */
extern Op *op_integer_to_decimal(Program *program, Op *arg, int scale);

/* scaled.c */
extern Values rescale_decimals(Frame *frame, const Values *values, int scale);
extern void widen_decimals(Frame *frame, Values *values);
extern void narrow_decimals(Frame *frame, Values *values);
extern int count_magnitude_bits(const int64 *longs, int count);

/* spelling.c */
extern Op *op_cast_by_spelling(Program *program, const CoerceViaIO *cast,
							   Op *arg);

/* text.c */
extern Op *op_bytes_equal(Program *program, Comparison equality, Op *a, Op *b);

#endif
