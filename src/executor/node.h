/*
 * node.h
 *	  What all of our plan nodes have in common.
 *
 * A kind of node is a NodeType: it turns its plan into a Source, and says what
 * it needs of shared memory and shows in EXPLAIN.  Everything else is done
 * here: the calls of the CustomScan interface, the children's life cycle, the
 * node's conditions and projection, and the statistics of workers.
 *
 * Set-up runs one way, in ExecInitNode(): the children are initialized, the
 * type's begin() reads the plan's description and stacks its sources on the
 * children's, and the parent may then take ours.  So all expressions are
 * compiled with the rights of whoever starts the query, as in core.
 */
#ifndef HASHREL_NODE_H
#define HASHREL_NODE_H

#include "access/parallel.h"

#include "batch/row_loader.h"
#include "cache/directory.h"
#include "executor/counters.h"
#include "plan/registry.h"

/* The room for a type's statistics, which workers pass to the leader. */
#define MAX_NODE_STATS_BYTES 192

typedef struct NodeType NodeType;
typedef struct StatsExchange StatsExchange;

/* What a type's begin() makes. */
typedef struct NodeRows
{
	Source *source; /* the leading columns of the scan tuple */
	int ncolumns;
	List *conditions;	/* on those columns; must be plan.qual, if any */
	List *placeholders; /* expressions for the scan tuple's other columns */
	bool
		are_tuples; /* "source" is a heap scan, whose tuples go to core whole */
} NodeRows;

/* The first member of each type's state. */
typedef struct BatchNode
{
	CustomScanState css;
	List *children;	 /* the custom_ps, or else the lefttree and righttree */
	bool may_rewind; /* core would keep its rows for a rescan */
	const NodeType *type;
	void *stats;	  /* the type's, zeroed at first */
	PageCounts pages; /* of the scans that it reads through the column cache */

	/* Set while the node is part of a parallel query and has shared memory. */
	void *shared; /* the type's part of it */
	dsa_area *dsa;

	/* The rest is private to the files that all types share. */
	int ncolumns;
	List *child_sources;
	List *shared_scans; /* SharedScans, of parallel scans in child_sources */
	Source *rows;		/* the type's source, after the conditions */
	List *placeholders; /* ExprStates */
	StatsExchange *exchange;
	bool leader_wants_all; /* only the leader sees the plan above a Gather */

	/* The batch that is being handed to core a row at a time. */
	Source *tuples; /* see NodeRows */
	RowLoader *loader;
	bool projects; /* else "loader" fills the result slot */
	Demand demand;
	int next_row;
	int nrows;
} BatchNode;

struct NodeType
{
	NodeKind kind;
	Size state_size;
	Size stats_size;

	NodeRows (*begin)(BatchNode *node);

	/*
	 * The node is being rescanned.  Changed parameters have been passed on to
	 * the children; node_restart_child() is for the type to call, now or when
	 * it finds that it cannot reuse its work.  Under Gather this may come at
	 * any time, so it must leave shared memory alone.
	 */
	void (*rescan)(BatchNode *node);

	/* The rest are optional. */

	/* Let go of memory, files and shared memory, until the next rescan. */
	void (*discard)(BatchNode *node);

	/*
	 * A parallel-aware node's shared memory, if the type has any.  The leader
	 * initializes it, and resets it between runs when no worker is there.
	 */
	Size (*shared_size)(BatchNode *node, int nparticipants);
	void (*shared_init)(BatchNode *node, int nparticipants,
						dsm_segment *segment);
	void (*shared_reset)(BatchNode *node);
	void (*shared_attach)(BatchNode *node, dsm_segment *segment);

	/* Called under a spinlock. */
	void (*merge_stats)(void *total, const void *part);

	/* Turn the statistics into pg_stat_hashrel's counts, when the node ends. */
	void (*count)(const BatchNode *node, Counts *counts);

	void (*explain)(BatchNode *node, List *ancestors, struct ExplainState *es);
};

/* node.c */
extern void node_type_register(const NodeType *type);
extern const NodeType *plan_node_type(const Plan *plan);

/* children.c */
extern Source *node_child_source(BatchNode *node, int n);
extern Source *node_source_of(BatchNode *node, PlanState *below);
extern bool node_child_is_unchanged(const BatchNode *node, int n);
extern void node_restart_child(BatchNode *node, int n, Source *source);
extern void node_restart_children(BatchNode *node);

/* explain.c */
extern char *describe_column(const BatchNode *node, int column, List *ancestors,
							 struct ExplainState *es);
extern bool node_has_analysis(const BatchNode *node,
							  const struct ExplainState *es);
extern void explain_pages(PageCounts pages, struct ExplainState *es);
extern void explain_memory(int64 peak_bytes, int64 disk_bytes,
						   struct ExplainState *es);
extern void explain_inequalities(List *inequalities, const PlanState *node,
								 List *ancestors, struct ExplainState *es);
extern void explain_conditions(const char *label, List *conditions,
							   const PlanState *node, List *ancestors,
							   struct ExplainState *es);
extern void explain_count(const char *label, const char *unit, double count,
						  struct ExplainState *es);

static inline PlanState *
node_child(const BatchNode *node, int n)
{
	return list_nth(node->children, n);
}

static inline int64
kilobytes(int64 bytes)
{
	return (bytes + 1023) / 1024;
}
/* The node whose state has "source" as its member of that name. */
#define NODE_OF(type, source) \
	((type *) ((char *) (source) -offsetof(type, source)))

/* For a type's count(). */
static inline void
count_spill(Counts *counts, int64 disk_bytes)
{
	counts->of[COUNTER_SPILLS] = disk_bytes > 0;
	counts->of[COUNTER_SPILL_BYTES] = disk_bytes;
}

#endif
