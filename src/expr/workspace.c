/*
 * workspace.c
 *	  Memory that all batch expressions of a query share.
 *
 * Intermediate results are cut from blocks, which go back to the query's
 * workspace as soon as a batch is done with.  So the conditions of a thousand
 * partitions take turns with the same few blocks, which stay in the cache.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "expr/workspace.h"

#define BLOCK_BYTES 65536

/*
 * One for each open query that has needed one.  An EState has no place for it.
 */
static dlist_head workspaces = DLIST_STATIC_INIT(workspaces);

static void
forget_workspace(void *workspace)
{
	dlist_delete(&((Workspace *) workspace)->link);
}

/* The query's workspace, which is made on first use and ends with the query. */
Workspace *
workspace_of(EState *estate)
{
	Workspace *workspace;
	dlist_iter iter;

	dlist_foreach(iter, &workspaces)
	{
		workspace = dlist_container(Workspace, link, iter.cur);
		if (workspace->memory == estate->es_query_cxt)
			return workspace;
	}

	workspace = MemoryContextAllocZero(estate->es_query_cxt, sizeof(Workspace));
	workspace->memory = estate->es_query_cxt;
	workspace->on_reset.func = forget_workspace;
	workspace->on_reset.arg = workspace;
	MemoryContextRegisterResetCallback(workspace->memory, &workspace->on_reset);
	dlist_push_head(&workspaces, &workspace->link);
	return workspace;
}

/* Move on to another block. */
void
scratch_grow(Scratch *scratch, Size size)
{
	Workspace *workspace = scratch->workspace;
	slist_node *block;

	if (slist_is_empty(&workspace->free_blocks))
		block = MemoryContextAlloc(workspace->memory, BLOCK_BYTES);
	else
		block = slist_pop_head_node(&workspace->free_blocks);
	slist_push_head(&scratch->blocks, block);
	scratch->next = (char *) CACHELINEALIGN(block + 1);
	scratch->left = (char *) block + BLOCK_BYTES - scratch->next;
	Assert(size <= scratch->left);
}

/* Hand all blocks back to the workspace.  Every array in them is then void. */
void
scratch_release(Scratch *scratch)
{
	while (!slist_is_empty(&scratch->blocks))
		slist_push_head(&scratch->workspace->free_blocks,
						slist_pop_head_node(&scratch->blocks));
	scratch->left = 0;
}
