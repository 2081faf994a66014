/*
 * row_store.h
 *	  Records collected in a list of chunks.
 */
#ifndef HASHREL_ROW_STORE_H
#define HASHREL_ROW_STORE_H

#include "store/arena.h"
#include "store/record.h"

/*
 * A 32-bit reference to a record is its chunk's position in the list, then
 * its offset there in words.  A record too large for that has its own chunk.
 */
#define REFERENCE_OFFSET_BITS 18
#define REFERENCE_UNIT sizeof(uint32)
#define MAX_CHUNK_BYTES (REFERENCE_UNIT << REFERENCE_OFFSET_BITS)
#define MAX_CHUNKS (1 << (32 - REFERENCE_OFFSET_BITS))

/* A keyless row has a NULL key.  It is kept to be emitted, never to match. */
typedef enum RowClass
{
	ROWS_KEYED,
	ROWS_KEYLESS
} RowClass;

#define NUM_ROW_CLASSES 2

typedef struct Chunk
{
	ArenaPointer next;
	uint32 size; /* of the allocation */
	uint32 used; /* header included */
	int32 count;
} Chunk;

#define CHUNK_HEADER_BYTES MAXALIGN(sizeof(Chunk))

typedef struct ChunkList
{
	ArenaPointer head;
	int nchunks;
	int64 nrows;
	int64 bytes;
} ChunkList;

typedef struct RowStore
{
	const Arena *arena;
	ChunkList lists[NUM_ROW_CLASSES];
	Chunk *last[NUM_ROW_CLASSES];
} RowStore;

typedef struct ChunkCursor
{
	const Arena *arena;
	ArenaPointer next;
	RecordSpan rest;
} ChunkCursor;

extern Size row_store_room(RowStore *store, RowClass row_class, Size at_least,
						   Size headroom);
extern char *row_store_claim(RowStore *store, RowClass row_class, Size bytes,
							 int count);
extern void row_store_hand_over(RowStore *store, ChunkList *lists);

extern void chunk_list_free(ChunkList *list, const Arena *arena);
extern Chunk **chunk_list_addresses(const ChunkList *list, const Arena *arena);
extern ChunkCursor chunk_cursor(const ChunkList *list, const Arena *arena);
extern int chunk_cursor_next(ChunkCursor *cursor, const RecordLayout *layout,
							 const char **fields);

static inline RecordSpan
chunk_records(const Chunk *chunk)
{
	return (RecordSpan){(const char *) chunk + CHUNK_HEADER_BYTES,
						chunk->count};
}

/* The reference to a record in the chunk at "position" of its list. */
static inline uint32
record_reference(int position, const Chunk *chunk, const char *fields)
{
	Size offset = fields - RECORD_WORD_BYTES - (const char *) chunk;

	Assert(position < MAX_CHUNKS && offset < MAX_CHUNK_BYTES);
	return (uint32) position << REFERENCE_OFFSET_BITS | offset / REFERENCE_UNIT;
}

/* Follow a reference.  "chunks" comes from chunk_list_addresses(). */
static inline const char *
reference_fields(Chunk *const *chunks, uint32 reference)
{
	uint32 offset = reference & ((1 << REFERENCE_OFFSET_BITS) - 1);

	return (const char *) chunks[reference >> REFERENCE_OFFSET_BITS] +
		   offset * REFERENCE_UNIT + RECORD_WORD_BYTES;
}

#endif
