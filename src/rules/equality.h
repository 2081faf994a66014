/*
 * equality.h
 *	  Whether an equality can be hashed, and whether equal values are the same.
 */
#ifndef HASHREL_EQUALITY_H
#define HASHREL_EQUALITY_H

#include "nodes/parsenodes.h"

extern bool equality_is_hashable(Oid equality, Oid left, Oid right,
								 Oid collation);
extern bool clause_is_hashable(const OpExpr *clause);
extern bool grouping_key_is_hashable(const SortGroupClause *clause,
									 const Node *key);
extern bool equality_is_identity(Oid equality, Oid collation);
extern bool equal_values_are_identical(const Node *expression);
extern Oid aggregate_sort_operator(const Aggref *aggref);
extern bool aggregate_is_extreme(const Aggref *aggref);

#endif
