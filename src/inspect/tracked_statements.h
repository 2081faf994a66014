/*
 * tracked_statements.h
 *	  The shared table behind pg_stat_hashrel_statements.
 */
#ifndef HASHREL_INSPECT_TRACKED_STATEMENTS_H
#define HASHREL_INSPECT_TRACKED_STATEMENTS_H

/* As in pg_stat_statements. */
typedef struct StatementKey
{
	Oid database;
	Oid role;
	int64 id; /* never zero */
	bool is_top_level;
} StatementKey;

typedef struct TrackedCall
{
	StatementKey key;
	bool with_hashrel;
	double milliseconds;
	uint32 node_kinds; /* a bit for each NodeKind */
} TrackedCall;

extern void tracked_statements_add(const TrackedCall *call);

#endif
