/*
 * builder.h
 *	  A relation that is being sealed.
 */
#ifndef HASHREL_BUILDER_H
#define HASHREL_BUILDER_H

#include "relation/index.h"

typedef struct Builder
{
	HashedRelation *relation;
	const RelationSpec *spec;
	const Arena *arena;
	bool must_succeed;
	int copy_width; /* of an entry that is a copy, or -1 if none may be */
	Vector *key_values;

	/* The current batch of a pass over the records. */
	ChunkCursor cursor;
	const char *fields[BATCH_ROWS];
	uint64 words[BATCH_ROWS];
	uint32 indexes[BATCH_ROWS];
} Builder;

/* builder.c */
extern void builder_begin_pass(Builder *builder, RowClass row_class);
extern void builder_read_keys(Builder *builder, int count);
extern int builder_next_batch(Builder *builder);
extern Size builder_room(const Builder *builder, Size row_limit);
extern void *builder_allocate(Builder *builder, Allocation *allocation,
							  Size size);
extern void builder_choose_entries(Builder *builder, Size count, Size bytes);
extern void builder_write_entries(Builder *builder, int count, char *entries,
								  Size stride);
extern void builder_find_key_indexes(Builder *builder, int count);
extern void builder_count_rows_of_keys(Builder *builder, int count,
									   char *counters, Size stride);
extern void builder_group_rows(Builder *builder, char *counters, Size stride,
							   uint32 ncounters);
extern Size builder_least_entry_width(const Builder *builder);

/* seal_dense.c and seal_sparse.c.  False means that there is no room. */
extern bool seal_dense(Builder *builder);
extern bool seal_sparse(Builder *builder, bool exact);
extern void seal_bloom(Builder *builder);

#endif
