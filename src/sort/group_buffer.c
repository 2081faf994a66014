/*
 * group_buffer.c
 *	  Sorted rows by their position, with the ends of their groups.
 *
 * Windows and ordered aggregates look ahead in a group, and back.  The input is
 * read only as far as someone has asked, into blocks of records whose word is
 * their Break.  A block for which there is no room goes to disk: it is the one
 * furthest from being used up.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "compat.h"
#include "sort/group_buffer.h"
#include "store/exchange.h"
#include "store/record_maker.h"

/* A block takes no more than this part of the memory, unless it is one row. */
#define MIN_BLOCKS_IN_MEMORY 8

typedef struct Block
{
	int64 first;
	int count;
	int first_break[BREAK_GROUP + 1]; /* the row, or "count" if it has none */
	Size bytes;
	Allocation memory; /* if it has none, it is in the file */
	int64 file_position;
} Block;

struct GroupBuffer
{
	GroupBufferSpec spec;
	const RecordLayout *layout;
	Key *keys;
	List *cursors;
	MemoryContext context;

	/* These are made for the first row. */
	RecordMaker *maker;
	MemoryContext scratch;
	MemoryContext previous_context;

	NullableDatum *previous; /* the last row's keys */
	int64 nrows;
	bool is_exhausted;
	List *blocks;
	int nreleased; /* the leading elements of that list */
	Size memory_bytes;
	BufFile *file;
	int64 file_bytes;
	int nblocks_on_disk;
};

/* Nothing is read yet.  The buffer lives in the current context. */
GroupBuffer *
group_buffer_create(const GroupBufferSpec *spec)
{
	GroupBuffer *self = palloc0(sizeof(GroupBuffer));

	self->spec = *spec;
	self->context = CurrentMemoryContext;
	self->layout = record_layout_for_columns(spec->columns, spec->stored);
	self->keys = palloc0(spec->nkeys * sizeof(Key));
	self->previous = palloc0(spec->nkeys * sizeof(NullableDatum));
	for (int k = 0; k < spec->nkeys; k++)
	{
		const KeySpec *key = &spec->keys[k];
		Expr *operand = (Expr *) makeNullConst(
			TupleDescAttr(spec->columns, key->column)->atttypid, -1,
			key->collation);

		key_init_unhashed(&self->keys[k], key->equality, key->collation,
						  (Expr *[]){operand, operand}, true);
	}
	return self;
}

/* As in core, a key is compared only where the earlier ones are equal. */
static pg_attribute_always_inline void
mark_changes(Key *key, bool is_long, NullableDatum previous,
			 const Vector *values, int count, Break found, uint64 *breaks)
{
	const KeyForm form = key->form[BUILD];

	for (int i = 0; i < count; i++)
	{
		NullableDatum value = {values->values[i], values->isnull[i]};
		bool differs;

		if (value.isnull || previous.isnull)
			differs = value.isnull != previous.isnull;
		else if (is_long)
			differs = datum_to_long(form, value.value) !=
					  datum_to_long(form, previous.value);
		else
			differs = breaks[i] == BREAK_NONE &&
					  !key_values_equal(key, previous.value, value.value);
		breaks[i] = Max(breaks[i], (uint64) (differs ? found : BREAK_NONE));
		previous = value;
	}
}

static void
find_breaks(GroupBuffer *self)
{
	const GroupBufferSpec *spec = &self->spec;
	RecordMaker *maker = self->maker;
	const int last = maker->count - 1;
	MemoryContext caller;

	memset(maker->words, 0, maker->count * sizeof(uint64));
	if (self->nrows == 0)
		maker->words[0] = BREAK_GROUP;
	for (int k = 0; k < spec->nkeys; k++)
	{
		const Vector *values = record_maker_column(maker, spec->keys[k].column);
		Break found = k < spec->ngroup_keys ? BREAK_GROUP : BREAK_PEERS;
		Key *key = &self->keys[k];

		self->previous[k].isnull |= self->nrows == 0;
		if (key->class < KEY_BYTES)
			mark_changes(key, true, self->previous[k], values, maker->count,
						 found, maker->words);
		else
			mark_changes(key, false, self->previous[k], values, maker->count,
						 found, maker->words);
	}

	MemoryContextReset(self->previous_context);
	caller = MemoryContextSwitchTo(self->previous_context);
	for (int k = 0; k < spec->nkeys; k++)
	{
		const Vector *values = record_maker_column(maker, spec->keys[k].column);
		Form_pg_attribute type =
			TupleDescAttr(spec->columns, spec->keys[k].column);

		self->previous[k].isnull = values->isnull[last];
		if (!values->isnull[last])
			self->previous[k].value =
				datumCopy(values->values[last], type->attbyval, type->attlen);
	}
	MemoryContextSwitchTo(caller);
}

static void
move_to_disk(GroupBuffer *self, Block *block)
{
	const Arena *arena = self->spec.arena;

	if (self->file == NULL)
		self->file = BufFileCreateTemp(false);
	if (self->nblocks_on_disk++ == 0)
		self->file_bytes = 0;
	block->file_position = self->file_bytes;
	temp_file_seek(self->file, block->file_position);
	BufFileWrite(self->file, arena_address(arena, block->memory.pointer),
				 block->bytes);
	self->file_bytes += (int64) block->bytes;
	*self->spec.disk_bytes += (int64) block->bytes;
	arena_free(arena, &block->memory);
}

/* Make a block of the maker's next rows. */
static void
add_block(GroupBuffer *self)
{
	const Size limit = self->spec.memory_limit;
	const uint64 *breaks = self->maker->words + self->maker->next;
	Block *block = palloc0(sizeof(Block));
	int row = 0;

	block->first = self->nrows;
	block->count = record_maker_fit(self->maker, limit / MIN_BLOCKS_IN_MEMORY,
									&block->bytes);
	for (Break wanted = BREAK_PEERS; wanted <= BREAK_GROUP; wanted++)
	{
		while (row < block->count && breaks[row] < wanted)
			row++;
		block->first_break[wanted] = row;
	}
	block->memory = arena_alloc(self->spec.arena, block->bytes);
	record_maker_write(self->maker, block->count, block->bytes,
					   arena_address(self->spec.arena, block->memory.pointer));

	/*
	 * Half is left for the cursors' copies.  Large rows get two blocks anyway.
	 */
	if (self->memory_bytes + block->bytes > limit / 2 &&
		list_length(self->blocks) - self->nreleased >= 2)
		move_to_disk(self, block);
	else
		self->memory_bytes += block->bytes;
	self->blocks = lappend(self->blocks, block);
	self->nrows += block->count;
}

static void
read_batch(GroupBuffer *self, Demand demand)
{
	MemoryContext caller = MemoryContextSwitchTo(self->context);
	int count = source_next(self->spec.input, demand);

	CHECK_FOR_INTERRUPTS();
	self->is_exhausted = count == 0;
	if (count > 0 && self->maker == NULL)
	{
		self->maker = record_maker_create(self->layout);
		self->scratch = AllocSetContextCreate(
			self->context, "hashrel group buffer", ALLOCSET_DEFAULT_SIZES);
		self->previous_context = AllocSetContextCreate(
			self->context, "hashrel previous keys", ALLOCSET_SMALL_SIZES);
	}
	if (count > 0)
	{
		MemoryContextSwitchTo(self->scratch);
		record_maker_read(self->maker, self->spec.input, all_rows, count);
		find_breaks(self);
		MemoryContextSwitchTo(self->context);
		while (self->maker->next < count)
			add_block(self);
		MemoryContextReset(self->scratch);
	}
	MemoryContextSwitchTo(caller);
}

/* Read the input up to a position.  Returns whether it has such a row. */
bool
group_buffer_reach(GroupBuffer *self, int64 position, Demand demand)
{
	while (position >= self->nrows && !self->is_exhausted)
		read_batch(self, demand);
	return position < self->nrows;
}

/* Say that no row before this position will be sought again. */
void
group_buffer_release(GroupBuffer *self, int64 position)
{
	for (; self->nreleased < list_length(self->blocks); self->nreleased++)
	{
		Block *block = list_nth(self->blocks, self->nreleased);

		if (block->first + block->count > position)
			break;
		self->memory_bytes -= block->memory.size;
		self->nblocks_on_disk -= block->memory.pointer == 0;
		arena_free(self->spec.arena, &block->memory);
		pfree(block);
	}
	if (self->nreleased > list_length(self->blocks) / 2)
	{
		self->blocks = list_delete_first_n(self->blocks, self->nreleased);
		self->nreleased = 0;
	}
}

/* Give up memory and files.  The input is its owner's to start over. */
void
group_buffer_reset(GroupBuffer *self)
{
	ListCell *cell;

	group_buffer_release(self, PG_INT64_MAX);
	if (self->file != NULL)
		BufFileClose(self->file);
	self->file = NULL;
	self->nrows = 0;
	self->is_exhausted = false;
	foreach(cell, self->cursors)
	{
		BufferCursor *cursor = lfirst(cell);

		cursor->count = 0;
		arena_free(self->spec.arena, &cursor->copy);
	}
}

/* The place in the list of the block that has this position. */
static int
find_block(const GroupBuffer *self, int64 position)
{
	int low = self->nreleased;
	int high = list_length(self->blocks) - 1;

	Assert(position < self->nrows &&
		   position >= ((Block *) list_nth(self->blocks, low))->first);
	while (low < high)
	{
		int middle = low + (high - low + 1) / 2;

		if (((Block *) list_nth(self->blocks, middle))->first <= position)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static void
cursor_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	BufferCursor *self = (BufferCursor *) source;

	records_read(self->layout, column, self->fields, rows, count, true, result);
}

static const SourceOps cursor_ops = {.read = cursor_read};

/* A cursor with an empty batch, in the current context. */
BufferCursor *
buffer_cursor_create(GroupBuffer *buffer)
{
	BufferCursor *self = palloc(sizeof(BufferCursor));

	memset(self, 0, offsetof(BufferCursor, fields));
	self->source.ops = &cursor_ops;
	self->buffer = buffer;
	self->layout = buffer->layout;
	buffer->cursors = lappend(buffer->cursors, self);
	return self;
}

/* The part of buffer_cursor_seek() that is not inlined. */
void
buffer_cursor_move(BufferCursor *self, int64 position)
{
	GroupBuffer *buffer = self->buffer;
	const Arena *arena = buffer->spec.arena;
	const Block *block = list_nth(buffer->blocks, find_block(buffer, position));
	char *records = arena_address(arena, block->memory.pointer);

	CHECK_FOR_INTERRUPTS();
	if (records == NULL)
	{
		records = arena_resize(arena, &self->copy,
							   Max(block->bytes, self->copy.size));
		temp_file_seek(buffer->file, block->file_position);
		BufFileReadExact(buffer->file, records, block->bytes);
	}
	self->first = block->first;
	self->count = record_span_next(
		self->layout, &(RecordSpan){records, block->count}, self->fields);
}

/*
 * The first position after a row of the batch that has at least this break, or
 * the end of the input.  Returns "limit" instead of anything later.
 */
int64
buffer_cursor_find_break(const BufferCursor *self, int row, Break wanted,
						 int64 limit, Demand demand)
{
	GroupBuffer *buffer = self->buffer;
	int64 position;

	while (++row < self->count && buffer_cursor_break(self, row) < wanted)
		;
	position = self->first + row;
	while (row >= self->count && position < limit &&
		   group_buffer_reach(buffer, position, demand))
	{
		const Block *block =
			list_nth(buffer->blocks, find_block(buffer, position));

		position += block->first_break[wanted];
		if (block->first_break[wanted] < block->count)
			break;
	}
	return Min(position, limit);
}
