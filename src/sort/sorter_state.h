/*
 * sorter_state.h
 *	  What the files of a sorter share.
 */
#ifndef HASHREL_SORTER_STATE_H
#define HASHREL_SORTER_STATE_H

#include "sort/first_rows.h"
#include "sort/merge.h"
#include "sort/sorter.h"
#include "store/bucket_writer.h"
#include "store/record_maker.h"

/* The records that are sorted together, in the order in which they came. */
typedef struct Fill
{
	Allocation memory;
	Size bytes;
	Size nrows;
	Size limit;		   /* for the records and their entries */
	Size rows_to_trim; /* with so many, the SortLimit is applied again */
	Allocation entries;
} Fill;

struct Sorter
{
	Source source;
	const SortSpec *spec;
	const RecordLayout *layout;

	/* These are made when we first start. */
	MemoryContext context;
	MemoryContext scratch;
	RecordOrder *order;
	RecordMaker *maker;

	Fill fill;
	Trimmer trimmer;
	Cutoffs cutoffs;
	Threshold threshold;

	List *runs; /* OpenRuns, oldest first */
	int64 run_bytes;
	Arena run_arena; /* for those in memory ... */
	Size run_memory; /* ... which may take this much more */
	RunFile *file;	 /* for the others */

	/* In a parallel query; see shared_sort.c. */
	SharedSort *shared;
	dsa_area *dsa;
	bool hands_over;
	Arena others_arena; /* has the runs that were handed to us */
	Buckets *buckets;
	BucketWriter *writer;
	Size shared_bytes; /* of our blocks in those, as charged */

	/* The results.  Our batch is taken from a stretch of sorted entries. */
	bool is_returning;
	Merge *merge;
	Size nsorted; /* without a merge, the fill's entries are all there is */
	SortEntry *stretch;
	Size nleft;
	const char *fields[BATCH_ROWS];
};

/* fill.c */
extern void fill_start(Sorter *self);
extern void fill_add_rows(Sorter *self);
extern void fill_add_records(Sorter *self, RecordSpan span);
extern Size fill_sort(Sorter *self, SortEntry **entries);
extern void fill_make_run(Sorter *self);
extern void fill_free(Sorter *self);

/* sorter.c */
extern void sorter_clear(Sorter *self);

/* shared_sort.c */
extern void sharing_start(Sorter *self);
extern BufFile *sharing_create_file(const Sorter *self);
extern void sharing_send_rows(Sorter *self);
extern void sharing_end_input(Sorter *self);
extern bool sharing_receive(Sorter *self);
extern void sharing_end(Sorter *self);

#endif
