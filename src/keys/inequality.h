/*
 * inequality.h
 *	  An order that must hold between a value of each side of a join.
 *
 * An inequality follows from one of the join's conditions, but need not say all
 * of it.  So it only rules pairs out, and the condition is still tested.
 */
#ifndef HASHREL_KEYS_INEQUALITY_H
#define HASHREL_KEYS_INEQUALITY_H

#include "nodes/primnodes.h"

#include "base/join_kind.h"

/* Rows are ordered by the first inequality, and summarized by the second. */
#define MAX_INEQUALITIES 2

/* Which value is taken from the result of an expression. */
typedef enum ComparedPart
{
	PART_WHOLE,
	PART_START, /* of a range or a network */
	PART_END
} ComparedPart;

typedef struct Comparand
{
	Expr *expr;
	ComparedPart part;
	Oid ordering; /* the "<" of the value's type; none for a network */
	bool null_passes;
	bool empty_passes; /* as an empty range is contained in any other */
} Comparand;

typedef struct Inequality
{
	Comparand comparands[NUM_SIDES];
	Side lesser;
	bool is_strict;
	Oid collation;
	Expr *condition; /* that it follows from */
} Inequality;

#endif
