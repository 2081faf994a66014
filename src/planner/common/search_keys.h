/*
 * search_keys.h
 *	  Finding the equalities by which a rescan can search for its rows.
 */
#ifndef HASHREL_SEARCH_KEYS_H
#define HASHREL_SEARCH_KEYS_H

#include "nodes/primnodes.h"

typedef struct KeyFinder
{
	/*
	 * An expression depends on the outer row if it has one of these parameters
	 * or an OUTER_VAR.  Any other Var is a column of the row that is searched
	 * for.
	 */
	const Bitmapset *varying;

	/*
	 * The test that core evaluates first for each row, or NULL.  It alone may
	 * become a key even if it can raise an error.
	 */
	const Node *first_test;
} KeyFinder;

extern List *sublink_equalities(const SubPlan *subplan);
extern const Node *first_test_of(const Node *condition);
extern List *find_alternatives(const KeyFinder *finder, List *conditions);

#endif
