/*
 * sort_cost.h
 *	  Whether a batch sort suits some rows, and what it costs.
 */
#ifndef HASHREL_SORT_COST_H
#define HASHREL_SORT_COST_H

#include "nodes/pathnodes.h"

#include "planner/common/verdict.h"

/* What is expected to be sorted. */
typedef struct SortInput
{
	double rows;
	int width;
	int ncolumns;
	bool is_batched;	/* the rows come from a pipeline */
	bool is_top;		/* only a few of them are kept */
	bool stores_little; /* it drops most rows, or core's window would store them
						   too */
} SortInput;

/* Core copies a wider row as a whole, which outweighs our quicker sort. */
#define MAX_SORTED_WIDTH 160

/* A sort that keeps this share of its rows drops most. */
#define SMALL_SHARE_KEPT 0.125

extern bool sort_suits_temp_file_limit(double rows, int width);
extern Outcome sort_obstacle(SortInput input);
extern Cost cost_of_sorting(const Path *theirs, double kept);
extern bool ordering_has_words(Oid type, Oid collation);

#endif
