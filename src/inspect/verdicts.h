/*
 * verdicts.h
 *	  Planning a statement while taking note of what became of each join.
 */
#ifndef HASHREL_VERDICTS_H
#define HASHREL_VERDICTS_H

#include "nodes/plannodes.h"

#include "inspect/statement.h"
#include "planner/join/offer.h"
#include "planner/sublink/refusal.h"

typedef struct JoinKey
{
	PlannerInfo *root;
	Relids relids; /* without those of outer joins */
} JoinKey;

/* A constant or parameter, and the scans with a column that must equal it. */
typedef struct EquatedConstant
{
	const Expr *value;
	Bitmapset *scans;
} EquatedConstant;

/*
 * All that our hook said about joining one set of relations, in whatever order.
 */
typedef struct JoinRecord
{
	JoinKey key;
	Verdict serial;	  /* the verdict that came closest to being taken */
	Verdict partial;  /* likewise, if its "partial" is set */
	bool lacked_key;  /* some order had no hashable equality */
	Bitmapset *scans; /* its scans in the plan, by range table index */
	int breadth;	  /* how many relations it has, scanned or not */
	List *constants;  /* of EquatedConstant, if "lacked_key" */
	bool claimed;	  /* by a join of the plan */
} JoinRecord;

extern PlannedStmt *plan_with_verdicts(Query *query, const Statement *source,
									   List **records, List **refusals);
extern void locate_records(List *records, const PlannedStmt *statement,
						   const Bitmapset *scans);
extern const JoinRecord *claim_record(List *records, const Bitmapset *scans);
extern bool join_hook_is_active(void);

#endif
