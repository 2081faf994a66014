/*
 * batches.h
 *	  Putting our nodes in place of a finished plan's scans, sorts and windows.
 */
#ifndef HASHREL_BATCHES_H
#define HASHREL_BATCHES_H

#include "plan/sort_desc.h"
#include "planner/common/verdict.h"
#include "planner/finish/edit.h"

/* That only the first rows of a node are of use, or the first of each group. */
typedef struct Bound
{
	bool exists;
	bool varies; /* in a way that only core's own sort can follow */
	int64 count; /* as in a SortDesc */
	List *count_terms;
	Counting counting;
	List *group_keys; /* of KeySpec */
	List *peer_keys;
} Bound;

/* How the nodes above use a node. */
typedef struct Use
{
	const Plan *parent;
	Bound bound;
	bool is_on_top;	  /* a portal can see its scan, and ask it to go backward */
	bool needs_marks; /* for a merge join */
	bool is_repeated;
	bool may_stop_early;
	bool is_in_pipeline;
	bool feeds_window;
	double groups;	/* the rows that are expected of a Unique */
	bool ties_show; /* an aggregate depends on the order of a group's rows */
	bool skipped_rows_show; /* a window computes with rows before it drops them
							 */
} Use;

/* batches.c */
extern void put_in_batches(PlanEdit *edit);

/* bounds.c */
extern Bound bound_of_child(const Plan *plan, Bound bound);
extern void bound_to_limit(Bound bound, SortDesc *desc);

/* sorts.c */
extern Outcome replace_sort(PlanEdit *edit, Plan **place, Use use);

/* windows.c */
extern List *window_functions(const WindowAgg *window);
extern bool window_outputs_have_effects(const WindowAgg *window);
extern Outcome cover_window(PlanEdit *edit, Plan **place, Use use);

#endif
