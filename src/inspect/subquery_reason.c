/*
 * subquery_reason.c
 *	  Why a subplan does or does not have a node of ours, in plain words.
 */
#include "postgres.h"

#include "optimizer/cost.h"

#include "base/settings.h"
#include "inspect/reason.h"

static const Reason refusals[] = {
	[REFUSAL_NONE] =
		{"the subquery stands where hashrel does not look for one"},
	[REFUSAL_TOO_MANY] =
		{"the statement has too many subqueries, or nests them too deeply"},
	[REFUSAL_ROW_LOCKS] =
		{"the query locks, updates or deletes rows, and may have to run the subquery again for a changed row"},
	[REFUSAL_CURSOR] =
		{"with a join, the cursor could not be read backward or used in WHERE CURRENT OF"},
	[REFUSAL_GUARDED] =
		{"a cheaper subquery could be tested ahead of a condition that guards it"},
	[REFUSAL_NO_KEY] = {"the comparison is not one that hashrel can hash here"},
	[REFUSAL_CORRELATION] =
		{"the subquery depends on the outer row in another way than by equalities with the columns of one table"},
	[REFUSAL_VOLATILE] =
		{"a volatile function or a row lock would be reached a different number of times"},
	[REFUSAL_MAY_FAIL] =
		{"an expression could fail on a row that PostgreSQL might never reach"},
	[REFUSAL_INPUT] =
		{"the table or the subquery is read in a way that hashrel cannot take over"},
	[REFUSAL_RESCANNED] =
		{"the query is run repeatedly, and PostgreSQL hashes the list only once",
		 "hashrel.force"},
	[REFUSAL_COSTLIER] = {"the subplan is part of a cheaper plan",
						  "hashrel.force"},
	[REFUSAL_HASHED] =
		{"PostgreSQL hashes the subquery, and so runs it only once"},
	[REFUSAL_MANY_ROWS] =
		{"the subquery returns a list for each outer row, and has no scan that hashing would shorten"},
	[REFUSAL_HIDDEN_ROWS] =
		{"a cache could tell of rows that a policy or a security barrier hides"},
	[REFUSAL_TRIVIAL] =
		{"the subquery or the statement is too cheap to gain anything",
		 "hashrel.force"},
	[REFUSAL_HASHJOIN_DISABLED] = {"hash joins are switched off",
								   "enable_hashjoin"},
	[REFUSAL_MEMOIZE_DISABLED] = {"caching is switched off", "enable_memoize"},
};

/* "refusal" is the first that the planner reported for the subplan. */
Reason
reason_for_subquery(const PlanJoin *join, Refusal refusal)
{
	if (join->is_cached && join->is_hashed)
		return (Reason){
			"its results are cached, and its rows are hashed if it runs often"};
	if (join->is_cached)
		return (Reason){"its results are cached"};
	if (join->is_hashed)
		return (Reason){"its rows are hashed if it runs often"};
	if (!hashrel_enabled)
		return (Reason){"hashrel is switched off", "hashrel.enabled"};
	if (!hashrel_enable_subqueries)
		return (Reason){"hashrel leaves all subqueries to PostgreSQL",
						"hashrel.enable_subqueries"};
	if (join->is_not_in && refusal == REFUSAL_HASHED)
		return enable_hashjoin
				   ? (Reason){"the NOT IN is not a condition by itself on the rows of one table"}
				   : refusals[REFUSAL_HASHJOIN_DISABLED];
	return refusals[refusal];
}
