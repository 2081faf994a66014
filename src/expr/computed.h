/*
 * computed.h
 *	  A source with the results of expressions as further columns.
 */
#ifndef HASHREL_COMPUTED_H
#define HASHREL_COMPUTED_H

#include "expr/expr.h"

extern Source *computed_source_create(Source *input, int ncolumns,
									  Evaluator *evaluator, List *results,
									  Effects effects);

#endif
