/*
 * expr.h
 *	  Evaluating several expressions over the rows of a batch.
 *
 * An evaluator has a list of results, each with an expression over a source's
 * columns.  What the expressions have in common, such as a column, is read or
 * computed once.
 *
 * Kernels do most of the work, a column at a time.  They never raise an error.
 * A row for which a kernel has no answer (an overflow, a zero divisor, a NaN)
 * is left "unsettled", as is every row of an expression that has no kernels.
 * Core's interpreter then settles these, row by row and within a row in the
 * order of the results.  So values, errors and side effects are core's.
 */
#ifndef HASHREL_EXPR_H
#define HASHREL_EXPR_H

#include "batch/source.h"
#include "expr/decimal.h"

typedef struct Evaluator Evaluator;

typedef enum ResultForm
{
	RESULT_DATUMS,	 /* a Vector, as from source_read() */
	RESULT_TYPED,	 /* a Vector, as from source_read_typed() */
	RESULT_DECIMALS, /* Decimals; for numeric only */
	RESULT_TRUTH	 /* whether each row is true; for boolean only */
} ResultForm;

/* The guard of a result that is wanted for every row. */
#define NO_GUARD (-1)

/*
 * Both of these must be called while "node" is being initialized, because
 * privileges are checked then.  A Var of any varno stands for the source's
 * column varattno - 1 - first_column; there must be no system columns.
 *
 * evaluator_add() returns the number of the result, which is an earlier one if
 * that is the same and not volatile.  "guard" may name an earlier result: rows
 * for which that is not true (RESULT_TRUTH) or is NULL (any other form) are
 * not evaluated, and come out as NULL.
 */
extern Evaluator *evaluator_create(PlanState *node, Source *source,
								   int first_column);
extern int evaluator_add(Evaluator *evaluator, Expr *expr, ResultForm form,
						 int guard);

/*
 * Evaluate every result for some rows of the source's current batch, all of
 * which must be wanted.  Returns how many of the leading rows were done.  That
 * is at least one, and all of them unless the values take much memory; call
 * again for the others.
 */
extern int evaluator_run(Evaluator *evaluator, const RowIndex *rows, int count);

/*
 * As evaluator_run(), for rows that may never be wanted.  It stops before the
 * first one that might raise an error or have an effect, and so may return
 * zero.
 */
extern int evaluator_run_ahead(Evaluator *evaluator, const RowIndex *rows,
							   int count);

/*
 * Element i of a result belongs to rows[i].  Results last until the next run,
 * or the source's next batch if that comes first.
 */
extern const Vector *evaluator_vector(const Evaluator *evaluator, int result);
extern const Decimals *evaluator_decimals(const Evaluator *evaluator,
										  int result);
extern const bool *evaluator_truth(const Evaluator *evaluator, int result);

/*
 * For the planner: do all steps have kernels?  Parts without columns must be
 * infallible.
 */
extern bool expression_has_kernels(Expr *expr);

/* Give up the results' memory, and read parameters anew in the next run. */
extern void evaluator_reset(Evaluator *evaluator);

#endif
