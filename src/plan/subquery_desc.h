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
 * What it takes to read a whole table, in which core's plan looks rows up by an
 * index.  Work is counted in visits to a buffer page.
 */
typedef struct TableWork
{
	int reading;   /* zero if core's plan reads the table too */
	int pages;	   /* the size that "reading" assumes */
	int searching; /* for one call, afterwards */
} TableWork;

/*
 * For a subquery that aggregates the rows of one key, or tests for one.  The
 * righttree does that for all keys at once.
 */
typedef struct GroupsDesc
{
	List *no_group; /* the righttree's row for a key without rows; else NIL */
	List *having;
} GroupsDesc;

/* In which order a search by inequalities must return its rows. */
typedef enum FoundOrder
{
	FOUND_ANY_ORDER,
	FOUND_AS_READ,
	FOUND_NEAREST_FIRST /* as from an index, which alone can order equal rows */
} FoundOrder;

/* For a search of an ordered relation.  The probes are the STREAM side. */
typedef struct RangeDesc
{
	List *inequalities; /* NIL if there is no such search */
	FoundOrder order;
	int nearest; /* if set, only so many rows that are nearest by the first are
					of use */
} RangeDesc;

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
	List *
		alternatives; /* each a list of OpExprs; none if inequalities must do */
	List *conditions;
	List *projection;
	int patience;		/* how many full scans to make before hashing */
	int range_patience; /* and before ordering */
	int memory_share;	/* the budget is split between this many nodes */
	bool reads_state;	/* as in a CacheDesc */

	/*
	 * For RESCAN_LIST.  These are parameter ids.  The
	 * subplan computes the probes only once the node has set "wanted_param".
	 */
	int probe_param; /* of the first key */
	int wanted_param;
	bool shows_unknown; /* the IN must tell NULL from false */
	GroupsDesc groups;
	RangeDesc range;
	TableWork work;

	/* How many scans there will be, if the node "caller_id" is read in full. */
	int sure_calls;
	int caller_id;
	Index counted_table; /* whose statistics gave that figure */
} RescanDesc;

extern void cache_desc_store(const CacheDesc *desc, CustomScan *scan);
extern CacheDesc cache_desc_load(const CustomScan *scan);
extern void rescan_desc_store(const RescanDesc *desc, CustomScan *scan);
extern RescanDesc rescan_desc_load(const CustomScan *scan);
extern List *row_operands(const List *alternatives);

#endif
