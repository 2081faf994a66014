/*
 * workspace.h
 *	  Memory that all batch expressions of a query share.
 */
#ifndef HASHREL_WORKSPACE_H
#define HASHREL_WORKSPACE_H

#include "lib/ilist.h"
#include "nodes/execnodes.h"

typedef struct Workspace
{
	MemoryContext memory; /* the query's */
	slist_head free_blocks;
	List *day_tables; /* see kernels/day_table.c */

	dlist_node link;
	MemoryContextCallback on_reset;
} Workspace;

/* Short-lived arrays, which are given up all at once. */
typedef struct Scratch
{
	Workspace *workspace;
	slist_head blocks;
	char *next;
	Size left;
} Scratch;

extern Workspace *workspace_of(EState *estate);
extern void scratch_grow(Scratch *scratch, Size size);
extern void scratch_release(Scratch *scratch);

/* "size" may be that of a value for each row of a batch, but not much more. */
static inline void *
scratch_alloc(Scratch *scratch, Size size)
{
	char *result;

	size = TYPEALIGN(32, size);
	if (unlikely(size > scratch->left))
		scratch_grow(scratch, size);
	result = scratch->next;
	scratch->next += size;
	scratch->left -= size;
	return result;
}

#endif
