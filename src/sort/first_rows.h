/*
 * first_rows.h
 *	  Keeping only the first rows of each group.
 */
#ifndef HASHREL_FIRST_ROWS_H
#define HASHREL_FIRST_ROWS_H

#include "batch/source.h"
#include "sort/order.h"
#include "sort/spec.h"

/* Where we stand in a sequence of sorted records. */
typedef struct Trimmer
{
	const RecordOrder *order;
	const SortLimit *limit;
	const char *previous; /* the fields of the last record that was kept */
	int64 nrows;		  /* kept of its group */
	int64 npeer_groups;
	bool is_past_limit;
	char *copy; /* of that record, once its own memory may be gone */
} Trimmer;

/*
 * The last row that is wanted of each group that has enough rows already.  A
 * group is looked for in one slot only, so a few have no cutoff.
 */
typedef struct Cutoffs
{
	const RecordOrder *order;
	const SortLimit *limit;
	const Arena *arena;
	Allocation slots; /* where the fields lie from some base, or zero */
	uint32 nslots;
} Cutoffs;

extern Size trimmer_run(Trimmer *self, SortEntry *entries, Size count);
extern void trimmer_pause(Trimmer *self);
extern void trimmer_restart(Trimmer *self);

extern void cutoffs_begin(Cutoffs *self, Size ngroups);
extern void cutoffs_add(Cutoffs *self, const char *base, const char *fields);
extern int cutoffs_absorb(Cutoffs *self, char *base, Size start, int count,
						  Size *end);
extern int cutoffs_select(const Cutoffs *self, const char *base, Source *source,
						  RowIndex *rows, int count);
extern void cutoffs_clear(Cutoffs *self);
extern int select_best_of_batch(const OrderKey *key, const SortLimit *limit,
								Source *source, RowIndex *rows, int count,
								Threshold *threshold);

#endif
