/*
 * join_node.h
 *	  The state of a BroadcastHashJoin, shared by the join_* files.
 */
#ifndef HASHREL_JOIN_NODE_H
#define HASHREL_JOIN_NODE_H

#include "executor/node.h"
#include "join/rounds.h"
#include "plan/join_desc.h"

typedef struct JoinNode
{
	BatchNode node;
	Source source; /* the stream's columns, then the build side's */

	JoinDesc *desc;
	int ncolumns[NUM_SIDES];
	JoinSpec spec;
	Joiner *joiner;
	Rounds *rounds; /* if the join replaces an index loop */
	Sieve *residual;
	Source *partial_match;
	Source *joined; /* partial_match if there is one, or else the joiner */

	bool running;
	bool has_run;
	uint64 call; /* of the executor, in which we first ran */
	bool build_params_changed;
	List *build_filters; /* other joins' filters that thin out our build side */
	int64 filters_epoch; /* the sum of their epochs when we last began */
} JoinNode;

/* Where a side's columns begin in the scan tuple. */
static inline int
first_column(const JoinNode *join, Side side)
{
	return side == BUILD ? join->ncolumns[STREAM] : 0;
}

/* join_node.c */
extern void join_node_register(void);

/* join_setup.c */
extern void join_set_up(JoinNode *join);

/* join_explain.c */
extern void join_count(const BatchNode *node, Counts *counts);
extern void join_explain(BatchNode *node, List *ancestors, ExplainState *es);

#endif
