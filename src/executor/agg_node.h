/*
 * agg_node.h
 *	  The plan nodes that make groups: BatchAggregate and BatchSetOp.
 */
#ifndef HASHREL_AGG_NODE_H
#define HASHREL_AGG_NODE_H

#include "agg/aggregator.h"
#include "executor/node.h"
#include "plan/agg_desc.h"

typedef struct AggNode
{
	BatchNode node;
	Source source;
	const AggDesc *desc;
	AggSpec spec;
	Aggregator *aggregator;
	Source *groups; /* the aggregator's, less any that a LIMIT cannot want */

	bool running;
	bool has_run;
	bool reusable; /* as far as parameters go, the last run's groups hold */
	List *filters; /* runtime filters that have gone to the input */
	int64 filters_epoch; /* the sum of their epochs at the last run */
} AggNode;

/* agg_node.c */
extern const NodeType agg_type;
extern void agg_node_register(void);
extern Source *agg_node_set_up(AggNode *agg, const AggDesc *desc, Source *input,
							   TupleDesc columns, Bitmapset *kept);

/* set_node.c */
extern void set_node_register(void);

/* agg_explain.c */
extern void agg_count(const BatchNode *node, Counts *counts);
extern void agg_explain(BatchNode *node, List *ancestors,
						struct ExplainState *es);

#endif
