/*
 * verdicts.h
 *	  Planning a statement while taking note of what became of each step.
 */
#ifndef HASHREL_VERDICTS_H
#define HASHREL_VERDICTS_H

#include "nodes/plannodes.h"
#include "utils/hsearch.h"

#include "inspect/statement.h"
#include "planner/common/verdict.h"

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
	Verdict partial;  /* the closest for workers, if its "partial" is set */
	bool lacked_key;  /* some order had no hashable equality */
	Bitmapset *scans; /* its scans in the plan, by range table index */
	int breadth;	  /* how many relations it has, scanned or not */
	List *constants;  /* of EquatedConstant, if "lacked_key" */
	bool claimed;	  /* by a join of the plan */
} JoinRecord;

/*
 * The last verdict on a query level's GROUP BY, aggregates, DISTINCT or set
 * operation.
 */
typedef struct Aggregation
{
	Verdict verdict;
	bool taken;
} Aggregation;

typedef struct Notes
{
	MemoryContext context;
	HTAB *by_key;
	List *records;		/* JoinRecords */
	List *refusals;		/* the first Outcome for each of the subplans */
	List *aggregations; /* from the bottom up; also the set operations */
	List *outcomes;		/* of the scans, sorts and windows, by plan node id */
} Notes;

extern PlannedStmt *plan_with_verdicts(Query *query, const Statement *source,
									   Notes *notes);
extern void locate_records(List *records, const PlannedStmt *statement,
						   const Bitmapset *scans);
extern const JoinRecord *claim_record(List *records, const Bitmapset *scans);
extern bool join_hook_is_active(void);

#endif
