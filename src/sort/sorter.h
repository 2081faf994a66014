/*
 * sorter.h
 *	  Sorting any number of rows within a memory limit.
 */
#ifndef HASHREL_SORTER_H
#define HASHREL_SORTER_H

#include "storage/dsm.h"

#include "batch/source.h"
#include "sort/spec.h"

typedef struct Sorter Sorter;
typedef struct SharedSort SharedSort;

/* sorter.c */
extern Sorter *sorter_create(const SortSpec *spec);
extern void sorter_start(Sorter *self, SharedSort *shared, dsa_area *dsa);
extern void sorter_add(Sorter *self, Source *source, const RowIndex *rows,
					   int count);
extern void sorter_end_input(Sorter *self);
extern Source *sorter_results(Sorter *self);
extern const Threshold *sorter_threshold(const Sorter *self);
extern void sorter_rewind(Sorter *self);
extern void sorter_discard(Sorter *self);

/* shared_sort.c */
extern Size shared_sort_size(const SortSpec *spec, int nparticipants);
extern void shared_sort_init(SharedSort *shared, const SortSpec *spec,
							 int nparticipants, dsm_segment *segment);
extern void shared_sort_attach(SharedSort *shared, dsm_segment *segment);
extern void shared_sort_reset(SharedSort *shared, dsa_area *dsa);

#endif
