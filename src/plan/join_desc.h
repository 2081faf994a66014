/*
 * join_desc.h
 *	  What the planner tells the executor about a join.
 *
 * The node's scan tuple is the stream child's columns, then the build
 * child's, then the placeholders that the join computes.  All expressions
 * refer to that tuple.
 */
#ifndef HASHREL_JOIN_DESC_H
#define HASHREL_JOIN_DESC_H

#include "nodes/plannodes.h"

#include "filter/runtime_filter.h"

typedef struct KeyDesc
{
	Oid opno;
	Oid function; /* the operator's */
	Oid collation;
	NullRule null_rule;
	bool stream_is_left;
	Expr *expr[NUM_SIDES];
	Expr *clause; /* as the user wrote it */
} KeyDesc;

typedef struct JoinDesc
{
	JoinKind kind;
	List *keys;			/* of KeyDesc */
	List *inequalities; /* that follow from the conditions below */
	List *join_quals;	/* decide a match */
	List *output_quals; /* EXPLAIN would show plan.qual without aliases */
	List *placeholders; /* expressions of the computed columns */
	bool partial_build; /* each participant sees a part of the build side */
	bool has_volatile;	/* a volatile call may be in or below the join */
	bool collide_hashes;
	bool hides_rows[NUM_SIDES]; /* by a security barrier or a policy */
	int expected_kb;			/* the relation's estimated size */
	char *build_name;

	int broadcast;	 /* if set, joins with this number have equal build sides */
	int twins_param; /* and are listed in this parameter */

	List *lookup_indexes; /* of LookupIndex, for the stream's tables */
	bool builds_first; /* the stream may be too large to look at without keys */

	/*
	 * The join has the inputs of a nested loop: in a parallel plan the build
	 * side is partial, and each participant reads the whole stream.
	 */
	bool replaces_loop;
} JoinDesc;

extern void join_desc_store(const JoinDesc *desc, CustomScan *scan);
extern JoinDesc *join_desc_load(const CustomScan *scan);

extern const char *join_kind_name(JoinKind kind);

#endif
