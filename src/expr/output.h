/*
 * output.h
 *	  One of an evaluator's results.
 */
#ifndef HASHREL_OUTPUT_H
#define HASHREL_OUTPUT_H

#include "expr/expr.h"
#include "expr/program.h"

typedef struct Output
{
	Expr *expr;
	ResultForm form;
	struct Output *guard; /* or NULL */
	Op *op;				  /* NULL if core must do every row */
	int rest;	 /* runs for which core does every row, though there is an op */
	bool ran_op; /* in the current run */
	ExprState *state;
	bool is_volatile;
	int16 length;
	bool by_value;
	VectorType type;

	/* Of the current run. */
	const Values *values;
	Vector *settled; /* core's values, if any row is unsettled */
	const Vector *vector;
	const bool *truth;
	Decimals decimals;
} Output;

extern bool output_holds(const Output *output, int i);
extern void output_finish(Output *output, Frame *frame);

#endif
