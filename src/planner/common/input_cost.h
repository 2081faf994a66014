/*
 * input_cost.h
 *	  What a child of our node costs, in the planner's units.
 */
#ifndef HASHREL_INPUT_COST_H
#define HASHREL_INPUT_COST_H

#include "nodes/pathnodes.h"

/* Handing a row to a parent, in multiples of cpu_operator_cost. */
#define EMIT_OPS 0.3

/* The paths that remove_ties() leaves, because their order may be of use. */
typedef enum KeptTies
{
	KEEP_NONE,
	KEEP_SORTED_AND_EARLY,
	KEEP_SORTED
} KeptTies;

extern double parallel_divisor(int workers);

extern Cost cost_in_batches(Cost per_row);
extern Cost cost_of_input(const PlannerInfo *root, const Path *path);
extern Path *cheapest_input(PlannerInfo *root, Path *path);
extern Path *cheapest_whole_input(PlannerInfo *root, const RelOptInfo *rel);
extern void remove_ties(RelOptInfo *rel, const Path *ours, KeptTies kept);
extern bool has_slow_work(Node *node, void *context);
extern bool gives_up_index(const Path *path);
extern bool reads_large_table(const Path *path);
extern bool input_is_small(double rows, Cost cost);

#endif
