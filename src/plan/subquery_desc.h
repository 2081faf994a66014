/*
 * subquery_desc.h
 *	  What the planner tells the executor about a plan that runs many times.
 *
 * Both nodes described here are put on top of a finished plan of core's, which
 * becomes their lefttree.  They return the same rows as that plan.
 */
#ifndef HASHREL_SUBQUERY_DESC_H
#define HASHREL_SUBQUERY_DESC_H

#include "nodes/plannodes.h"

/* Remembers the result of a subquery for each value of its parameters. */
typedef struct CacheDesc
{
	List *params;	  /* the Params that the outer row sets */
	bool is_exists;	  /* only whether there is a row matters */
	bool is_cheap;	  /* so it is not worth remembering without hits */
	bool reads_state; /* that may change between fetches; rules/state.h */
} CacheDesc;

/*
 * For a subquery that aggregates the rows of one key, or tests for one, and
 * finds them in an index.  The righttree does that for all keys at once.  Work
 * is counted in visits to a buffer page.
 */
typedef struct GroupsDesc
{
	int grouping_work;
	int table_pages; /* the size that grouping_work assumes */
	int search_work;
	List *no_group; /* the righttree's row for a key without rows; else NIL */
	List *having;
} GroupsDesc;

/* What a HashedRescan's lefttree is. */
typedef enum RescanMode
{
	/*
	 * The lefttree's own rows are hashed, and whoever reads the node tests the
	 * keys again.
	 */
	RESCAN_LOOP, /* the inner side of a nested loop */
	RESCAN_LIST, /* the list of an IN */

	/* A righttree is hashed; "conditions" and "projection" make rows of it. */
	RESCAN_SCAN,  /* the righttree lacks the conditions on the probes */
	RESCAN_GROUPS /* see GroupsDesc */
} RescanMode;

/*
 * Hashes rows that are searched again and again.
 *
 * A key is an equality between an expression of the row and a "probe", which is
 * an expression of parameters.  A row is of use only if it satisfies all keys
 * of at least one alternative.
 */
typedef struct RescanDesc
{
	RescanMode mode;
	List *alternatives; /* each a list of OpExprs */
	List *conditions;
	List *projection;
	int patience;	  /* how many full scans to make before hashing */
	int memory_share; /* the budget is split between this many nodes */
	bool reads_state; /* as in a CacheDesc */

	/*
	 * For RESCAN_LIST.  These are parameter ids.  The
	 * subplan computes the probes only once the node has set "wanted_param".
	 */
	int probe_param; /* of the first key */
	int wanted_param;
	bool shows_unknown; /* the IN must tell NULL from false */
	GroupsDesc groups;

	/* How many scans there will be, if the node "caller_id" is read in full. */
	int sure_calls;
	int caller_id;
	Index counted_table; /* whose statistics gave that figure */
} RescanDesc;

extern void cache_desc_store(const CacheDesc *desc, CustomScan *scan);
extern CacheDesc cache_desc_load(const CustomScan *scan);
extern void rescan_desc_store(const RescanDesc *desc, CustomScan *scan);
extern RescanDesc rescan_desc_load(const CustomScan *scan);

#endif
