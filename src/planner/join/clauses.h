/*
 * clauses.h
 *	  Sorting a join's conditions into keys and the rest.
 */
#ifndef HASHREL_CLAUSES_H
#define HASHREL_CLAUSES_H

#include "nodes/pathnodes.h"

#include "plan/join_desc.h"

typedef struct JoinClauses
{
	List *keys;			/* of KeyDesc; null-aware ones come first */
	List *inequalities; /* that follow from the join_quals */
	List *join_quals;	/* RestrictInfos that also decide a match */
	List *output_quals; /* RestrictInfos that filter an outer join's result */
	bool null_aware;	/* some keys are null-aware */
	bool core_can_hash; /* there is an ordinary key */
	bool only_ordinary;
} JoinClauses;

extern JoinClauses classify_clauses(PlannerInfo *root, List *restrictions,
									JoinKind kind, const RelOptInfo *joinrel,
									const RelOptInfo *stream,
									const RelOptInfo *build);

#endif
