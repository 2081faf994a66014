/*
 * group_buffer.h
 *	  Sorted rows by their position, with the ends of their groups.
 */
#ifndef HASHREL_GROUP_BUFFER_H
#define HASHREL_GROUP_BUFFER_H

#include "batch/source.h"
#include "keys/key.h"
#include "store/arena.h"
#include "store/record.h"

/*
 * How a row differs from the one before it.  Later values imply earlier ones.
 */
typedef enum Break
{
	BREAK_NONE,
	BREAK_PEERS, /* in some key */
	BREAK_GROUP	 /* in one of the group's keys; the first row does */
} Break;

typedef struct GroupBufferSpec
{
	Source *input;
	TupleDesc columns;
	Bitmapset *stored; /* the columns that are read back, and all keys */
	int nkeys;
	int ngroup_keys; /* the leading ones */
	const KeySpec *keys;
	Size memory_limit;
	const Arena *arena;
	int64 *disk_bytes;
} GroupBufferSpec;

typedef struct GroupBuffer GroupBuffer;

/* A source without next(), whose batch is the rows [first, first + count). */
typedef struct BufferCursor
{
	Source source;
	GroupBuffer *buffer;
	const RecordLayout *layout;
	int64 first;
	int count;
	Allocation copy; /* of a block that is on disk */
	const char *fields[BATCH_ROWS];
} BufferCursor;

extern GroupBuffer *group_buffer_create(const GroupBufferSpec *spec);
extern bool group_buffer_reach(GroupBuffer *self, int64 position,
							   Demand demand);
extern void group_buffer_release(GroupBuffer *self, int64 position);
extern void group_buffer_reset(GroupBuffer *self);

extern BufferCursor *buffer_cursor_create(GroupBuffer *buffer);
extern void buffer_cursor_move(BufferCursor *self, int64 position);
extern int64 buffer_cursor_find_break(const BufferCursor *self, int row,
									  Break wanted, int64 limit, Demand demand);

/* Bring a position that has been reached into the batch, and return its row. */
static inline RowIndex
buffer_cursor_seek(BufferCursor *self, int64 position)
{
	if (position < self->first || position >= self->first + self->count)
		buffer_cursor_move(self, position);
	return (RowIndex) (position - self->first);
}

static inline Break
buffer_cursor_break(const BufferCursor *self, int row)
{
	return (Break) record_word(self->fields[row]);
}

#endif
