/*
 * condition.h
 *	  Simple conditions that run over a batch without the interpreter.
 */
#ifndef HASHREL_CONDITION_H
#define HASHREL_CONDITION_H

#include "base/infallible.h"
#include "batch/source.h"
#include "expr/like.h"

typedef enum ConditionKind
{
	TEST_NULL,			  /* column IS NULL */
	TEST_INTEGER_RANGE,	  /* column < operand, and the like; a boolean column */
	TEST_INTEGER_COLUMNS, /* column < column, and the like */
	TEST_INTEGER_LIST,	  /* column = operand, column = ANY (operand) */
	TEST_BYTES_LIST,	  /* the same for text */
	TEST_LIKE,			  /* column LIKE constant */
	TEST_CALL			  /* any other infallible operator and an operand */
} ConditionKind;

typedef struct Condition
{
	ConditionKind kind;
	int ncolumns;
	int columns[2];
	KeyForm forms[2]; /* of the column, and of the operand or second column */
	StrategyNumber strategy;
	bool negated;
	double cost; /* rough nanoseconds a row */

	/* The operand is evaluated when the first row gets here. */
	Expr *operand;
	ExprState *operand_state;
	bool operand_is_array;
	MemoryContext memory; /* for what follows */
	bool ready;
	bool rejects_all;
	bool accepts_all;
	int64 low; /* TEST_INTEGER_RANGE */
	int64 high;
	int nitems; /* lists, sorted */
	int64 *integers;
	KeyBytes *strings;

	LikePattern *pattern;  /* TEST_LIKE */
	FunctionCallInfo call; /* TEST_CALL */
	int column_argument;
} Condition;

/* condition_compile.c */
extern Condition *condition_compile(Expr *clause);
extern void condition_evaluate_operand(Condition *condition,
									   ExprContext *context);
extern bool condition_forget_operand(Condition *condition);

/* condition_run.c */
extern int condition_run(Condition *condition, Source *source,
						 ExprContext *context, RowIndex *rows, int count);

/* The order of a list of strings: any will do, so the cheapest. */
static inline int
compare_strings(const void *left, const void *right)
{
	const KeyBytes *a = left;
	const KeyBytes *b = right;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->data, b->data, a->length);
}

#endif
