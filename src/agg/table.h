/*
 * table.h
 *	  Groups in memory, and finding them by their keys.
 */
#ifndef HASHREL_TABLE_H
#define HASHREL_TABLE_H

#include "agg/group_keys.h"
#include "store/arena.h"

/* Finds a group's number; see table_index.c. */
typedef struct GroupIndex
{
	uint32 *slots; /* zero is empty */
	Allocation memory;
	uint32 nslots;
	uint32 number_mask; /* the bits of a slot that hold the number plus one */
	bool dense;
	uint64 first_word; /* that a dense index has a slot for */
} GroupIndex;

typedef struct GroupTable
{
	const GroupLayout *layout;
	Size memory_limit;
	const Arena *arena;

	char *groups;	   /* back to back, in the order in which they were met */
	Allocation memory; /* of those */
	uint32 ngroups;
	uint32 capacity;
	int64 rows_admitted;  /* since it was emptied, at most */
	uint32 groups_before; /* the last of those were admitted */
	GroupIndex index;

	/* What references point to.  Transition functions expect this form. */
	ExprContext *values;
	Size empty_context_bytes;
	Size value_bytes; /* beyond those, when they were last charged */
	char *free_space; /* for kept values, in that context */
	Size free_bytes;
} GroupTable;

extern GroupTable *table_create(const GroupLayout *layout, EState *estate,
								const Arena *arena);
extern int table_make_room(GroupTable *table, int wanted);
extern void table_find(GroupTable *table, KeyBatch *keys, bool insert,
					   char **groups);
extern void table_list_groups(const GroupTable *table, uint32 first,
							  GroupBatch *batch);
extern Size table_bytes(GroupTable *table);
extern Size table_used_bytes(GroupTable *table);
extern void table_clear(GroupTable *table);
extern void table_release(GroupTable *table);

/* For table.c alone. */
extern Size index_bytes_for(uint32 capacity);
extern void index_rebuild(GroupTable *table);
extern int index_find(GroupTable *table, KeyBatch *keys, bool insert,
					  char **groups, RowIndex *created);
extern char *index_find_exactly(GroupTable *table, const KeyBatch *keys, int i,
								bool insert);

static inline char *
table_group(const GroupTable *table, uint32 number)
{
	return table->groups + (Size) number * table->layout->size;
}

#endif
