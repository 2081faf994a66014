/*
 * row_store.c
 *	  Records collected in a list of chunks.
 *
 * Shared memory cannot be reallocated, so rows are collected in chunks and
 * indexed once their number and range are known.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "store/row_store.h"

#define MIN_CHUNK_BYTES 4096

/* Chunks grow with the list, so that few are needed and little is unused. */
static Size
next_chunk_size(const RowStore *store, RowClass row_class, Size at_least)
{
	Size size = Min((Size) store->lists[row_class].bytes / 16,
					store->arena->budget->limit / 32);

	/* Leave space for several records of this size, not to waste the tail. */
	size = Max(size, Min(4 * at_least, store->arena->budget->limit / 8));
	size = Min(TYPEALIGN(MIN_CHUNK_BYTES, size), MAX_CHUNK_BYTES);
	return Max(size, CHUNK_HEADER_BYTES + at_least);
}

/*
 * Return how many contiguous bytes can be claimed, at least "at_least", or
 * zero if that would leave less than "headroom" in the budget.  Without any
 * headroom the budget may be exceeded, and this always succeeds.
 */
Size
row_store_room(RowStore *store, RowClass row_class, Size at_least,
			   Size headroom)
{
	ChunkList *list = &store->lists[row_class];
	Chunk *chunk = store->last[row_class];
	Size size;
	Allocation allocation;

	if (chunk != NULL && chunk->size - chunk->used >= at_least)
		return chunk->size - chunk->used;

	size = next_chunk_size(store, row_class, at_least);
	if (headroom == 0)
		allocation = arena_alloc(store->arena, size);
	else
		allocation = arena_try_alloc(store->arena, size, headroom);
	if (allocation.pointer == 0)
		return 0;

	if (chunk != NULL)
		chunk->next = allocation.pointer;
	else
		list->head = allocation.pointer;
	list->nchunks++;
	list->bytes += size;
	chunk = store->last[row_class] =
		arena_address(store->arena, allocation.pointer);
	*chunk = (Chunk){.size = size, .used = CHUNK_HEADER_BYTES};
	return chunk->size - chunk->used;
}

/* Claim room for "count" records, which the caller then writes. */
char *
row_store_claim(RowStore *store, RowClass row_class, Size bytes, int count)
{
	Chunk *chunk = store->last[row_class];
	char *start = (char *) chunk + chunk->used;

	Assert(chunk->used + bytes <= chunk->size && bytes == MAXALIGN(bytes));
	chunk->used += bytes;
	chunk->count += count;
	store->lists[row_class].nrows += count;
	return start;
}

/* Move all chunks to the front of "lists".  May be called under a spinlock. */
void
row_store_hand_over(RowStore *store, ChunkList *lists)
{
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
	{
		ChunkList *own = &store->lists[row_class];

		if (own->head == 0)
			continue;
		Assert(store->last[row_class]->next == 0);
		store->last[row_class]->next = lists[row_class].head;
		lists[row_class].head = own->head;
		lists[row_class].nchunks += own->nchunks;
		lists[row_class].nrows += own->nrows;
		lists[row_class].bytes += own->bytes;
		*own = (ChunkList){0};
		store->last[row_class] = NULL;
	}
}

/* Free all chunks of a list, which becomes empty. */
void
chunk_list_free(ChunkList *list, const Arena *arena)
{
	while (list->head != 0)
	{
		Chunk *chunk = arena_address(arena, list->head);
		Allocation allocation = {list->head, chunk->size};

		list->head = chunk->next;
		arena_free(arena, &allocation);
	}
	*list = (ChunkList){0};
}

/* The chunks' addresses in this process, in a palloc'd array. */
Chunk **
chunk_list_addresses(const ChunkList *list, const Arena *arena)
{
	Chunk **chunks =
		MemoryContextAlloc(arena->context, list->nchunks * sizeof(Chunk *));
	ArenaPointer pointer = list->head;

	for (int i = 0; i < list->nchunks; i++)
	{
		chunks[i] = arena_address(arena, pointer);
		pointer = chunks[i]->next;
	}
	Assert(pointer == 0);
	return chunks;
}

/* A cursor before the first record.  The list must not change under it. */
ChunkCursor
chunk_cursor(const ChunkList *list, const Arena *arena)
{
	return (ChunkCursor){.arena = arena, .next = list->head};
}

/* Fetch the next batch of records, all from one chunk.  Zero ends the list. */
int
chunk_cursor_next(ChunkCursor *cursor, const RecordLayout *layout,
				  const char **fields)
{
	CHECK_FOR_INTERRUPTS();
	while (cursor->rest.count == 0)
	{
		const Chunk *chunk;

		if (cursor->next == 0)
			return 0;
		chunk = arena_address(cursor->arena, cursor->next);
		cursor->next = chunk->next;
		cursor->rest = chunk_records(chunk);
	}
	return record_span_next(layout, &cursor->rest, fields);
}
