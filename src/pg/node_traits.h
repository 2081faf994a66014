/*
 * node_traits.h
 *	  What is known about each kind of plan node, ours and core's.
 */
#ifndef HASHREL_NODE_TRAITS_H
#define HASHREL_NODE_TRAITS_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* Our kinds of node. */
typedef enum NodeKind
{
	NODE_JOIN,
	NODE_AGGREGATE,
	NODE_INPUT,
	NODE_SORT,
	NODE_WINDOW,
	NODE_SET_OPERATION,
	NODE_CACHE,
	NODE_RESCAN,
	NODE_NOT_OURS
} NodeKind;

#define NUM_NODE_KINDS NODE_NOT_OURS

/* The leading kinds work in batches. */
#define NUM_BATCH_KINDS NODE_CACHE

/* These describe a node apart from its expressions and its children. */
typedef enum NodeTrait
{
	TRAIT_CANNOT_FAIL = 1 << 0,
	TRAIT_VOLATILE = 1 << 1,	   /* it writes or locks rows */
	TRAIT_RUNS_IN_WORKER = 1 << 2, /* it needs no state of the leader's */
	TRAIT_PASSES_BOUND = 1 << 3,   /* of a LIMIT; see ExecSetTupleBound() */
	TRAIT_PASSES_FILTERS = 1 << 4, /* see executor/sorted_groups.c */
	TRAIT_ANY_CHILD = 1 << 5,	   /* a node of ours may replace any child */
	TRAIT_SEE_THROUGH = 1 << 6	   /* to backward scans and WHERE CURRENT OF */
} NodeTrait;

/* How much of a child a node reads, once it has begun to. */
typedef enum Reading
{
	READS_SOME,
	READS_ALONG_UNLESS_EMPTY, /* but one row, if its other child is empty */
	READS_ALONG,			  /* all, if all its own rows are fetched */
	READS_FIRST				  /* all, before it returns a row */
} Reading;

/* In a CustomScan's flags, above any of core's: an aggregate without keys. */
#define FLAG_ONE_GROUP 0x40000000

/* Likewise: a join whose stream a loop would read only up to its matches. */
#define FLAG_STOPS_AT_MATCHES 0x20000000

extern const char *node_kind_name(NodeKind kind);
extern NodeKind plan_kind(const Plan *plan);
extern NodeKind path_kind(const Path *path);
extern bool plan_has_trait(const Plan *plan, NodeTrait trait);
extern Reading plan_reading(const Plan *plan, int child);
extern bool plan_has_one_row(const Plan *plan);
extern List *plan_child_places(const Plan *plan);
extern List *plan_children(const Plan *plan);
extern List *plan_expressions(const Plan *plan);
extern List *path_inputs(const Path *path);

#endif
