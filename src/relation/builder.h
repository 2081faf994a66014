/*
 * builder.h
 *	  A relation that is being sealed, as the files that do it share it.
 *
 * Functions named task_* do one region's part of a SealStep, in any
 * participant.  They may write to that region of the index and report in the
 * SealPlan.  Only the sealer changes the HashedRelation, between steps.
 */
#ifndef HASHREL_BUILDER_H
#define HASHREL_BUILDER_H

#include "portability/instr_time.h"

#include "relation/index.h"
#include "relation/seal_team.h"

/* The records of one region in one chunk. */
typedef struct Run
{
	uint32 offset; /* from the start of the chunk */
	int32 count;
} Run;

#define ALL_REGIONS (-1)

/* One participant's state. */
typedef struct Builder
{
	HashedRelation *relation;
	const RelationSpec *spec;
	const Arena *arena;
	SealTeam *team; /* NULL in a serial join */
	SealPlan *plan;
	Chunk **chunks; /* of keyed records; found on first use */
	Vector *key_values;

	/* In the sealer only. */
	bool must_succeed;
	const StoredRows *on_disk; /* the records, if they are not in chunks */
	RecordReader reader;
	int copy_width; /* of an entry that is a copy, or -1 if none may be */
	instr_time shared_time; /* spent in steps that others could help with */

	/* A pass over the records of "region" in the chunks before "end_chunk". */
	int region;
	int chunk; /* that the current batch is from */
	int end_chunk;
	RecordSpan rest;

	/* The current batch. */
	const char *fields[BATCH_ROWS];
	uint64 words[BATCH_ROWS];
	uint32 indexes[BATCH_ROWS];
} Builder;

/* Where a task's even share of "total" things begins. */
static inline uint64
share_start(const Builder *builder, uint64 total, int task)
{
	Assert(task >= 0 && task <= builder->plan->nregions);
	return total * task / builder->plan->nregions;
}

/* builder.c */
extern void builder_begin(Builder *builder, HashedRelation *relation,
						  const RelationSpec *spec, const Arena *arena,
						  SealTeam *team, SealPlan *plan);
extern void builder_end(Builder *builder);
extern void builder_begin_chunks(Builder *builder, int first, int end);
extern void builder_begin_region(Builder *builder, int region);
extern void builder_read_keys(Builder *builder, int count);
extern int builder_next_batch(Builder *builder);
extern Size builder_room(const Builder *builder, Size row_limit);
extern void builder_allocate_zeroed(Builder *builder, Allocation *allocation,
									Size size);
extern uint32 builder_accumulate_totals(Builder *builder);
extern void task_clear(Builder *builder, int task);

/* entries.c */
extern Size builder_least_entry_width(const Builder *builder);
extern void builder_choose_entries(Builder *builder, Size count, Size bytes);
extern void builder_write_entries(Builder *builder, int count, char *entries,
								  Size stride);
extern void builder_count_rows(Builder *builder, int count);
extern void builder_place_rows(Builder *builder);
extern void task_count_rows(Builder *builder, int region);
extern void task_sum_counts(Builder *builder, int task);
extern void task_accumulate(Builder *builder, int task);
extern void task_place_rows(Builder *builder, int region);

/* ordering.c */
extern void seal_order(HashedRelation *relation, const RelationSpec *spec,
					   const Arena *arena);
extern void attach_order(RelationView *view);

/* regions.c */
extern void regions_choose(Builder *builder);
extern void regions_sort(Builder *builder);
extern void regions_abandon(Builder *builder);
extern void task_sort_chunks(Builder *builder, int task);

/* seal.c */
extern void task_survey(Builder *builder, int task);

/* seal_dense.c */
extern bool seal_dense(Builder *builder);
extern void task_set_bits(Builder *builder, int region);
extern void task_rank(Builder *builder, int region);

/* seal_sparse.c */
extern bool seal_sparse(Builder *builder, bool exact);
extern void seal_bloom(Builder *builder);
extern void task_insert(Builder *builder, int region);
extern void task_bloom(Builder *builder, int region);

/* seal_team.c */
extern void builder_run_step(Builder *builder, SealStep step);

#endif
