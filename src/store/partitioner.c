/*
 * partitioner.c
 *	  Distributing records among the chains of a spill file.
 */
#include "postgres.h"

#include "store/partitioner.h"

#define MIN_BLOCK_BYTES 1024
#define MAX_BLOCK_BYTES 65536
#define MIN_FANOUT 4
#define MAX_FANOUT 512

typedef struct Block
{
	char *records;
	Size bytes;
	int count;
} Block;

struct Partitioner
{
	Partitioning to;
	Allocation buffers;
	Size block_bytes;
	Block blocks[FLEXIBLE_ARRAY_MEMBER]; /* the last is for keyless rows */
};

/* The part of the budget that is kept free in case the rows must be spilled. */
Size
partition_buffer_bytes(Size memory_limit)
{
	return Min(Max(memory_limit / 8, (MIN_FANOUT + 1) * MIN_BLOCK_BYTES),
			   MAX_FANOUT * MAX_BLOCK_BYTES);
}

/* Aim at partitions that fit in memory with their index, with some to spare. */
int
partition_fanout(Size memory_limit, Size data_bytes, int at_least)
{
	Size wanted = Max(data_bytes / (memory_limit / 2) + 1, (Size) at_least);
	Size possible = partition_buffer_bytes(memory_limit) / MIN_BLOCK_BYTES - 1;

	return Min(Max(wanted, MIN_FANOUT), Min(possible, MAX_FANOUT));
}

Partitioner *
partitioner_begin(const Partitioning *partitioning)
{
	int nblocks = partitioning->fanout + 1;
	Partitioner *self =
		palloc0(offsetof(Partitioner, blocks) + nblocks * sizeof(Block));
	char *buffers;

	self->to = *partitioning;
	self->block_bytes =
		MAXALIGN_DOWN(Min(self->to.buffer_bytes / nblocks, MAX_BLOCK_BYTES));
	self->buffers = arena_alloc(self->to.arena, nblocks * self->block_bytes);
	buffers = arena_address(self->to.arena, self->buffers.pointer);
	for (int b = 0; b < nblocks; b++)
		self->blocks[b].records = buffers + b * self->block_bytes;
	return self;
}

static Chain *
chain_of_block(Partitioner *self, int b)
{
	if (b == self->to.fanout)
		b = KEYLESS_PARTITION(self->to.fanout, self->to.side);
	return &self->to.chains[b];
}

static void
flush_block(Partitioner *self, int b)
{
	Block *block = &self->blocks[b];

	if (block->count > 0)
		chain_append(self->to.files, chain_of_block(self, b), block->records,
					 block->bytes, block->count);
	block->bytes = 0;
	block->count = 0;
}

static void
add_records(Partitioner *self, const char *const *fields, int count,
			RowClass row_class)
{
	/* With the relation's own hash, a partition would crowd its table. */
	const uint64 seed = hash_spread(self->to.depth + 1);

	for (int i = 0; i < count; i++)
	{
		const char *record = fields[i] - RECORD_WORD_BYTES;
		Size size = record_size(self->to.layout, fields[i]);
		uint64 hash = hash_spread(hash_absorb(seed, record_word(fields[i])));
		int b =
			row_class == ROWS_KEYLESS
				? self->to.fanout
				: (int) hash_reduce(hash & self->to.hash_mask, self->to.fanout);
		Block *block = &self->blocks[b];

		if (size > self->block_bytes)
		{
			chain_append(self->to.files, chain_of_block(self, b), record, size,
						 1);
			continue;
		}
		if (block->bytes + size > self->block_bytes)
			flush_block(self, b);
		memcpy(block->records + block->bytes, record, size);
		block->bytes += size;
		block->count++;
	}
}

void
partitioner_add_span(Partitioner *self, RecordSpan span, RowClass row_class)
{
	const char *fields[BATCH_ROWS];
	int count;

	while ((count = record_span_next(self->to.layout, &span, fields)) > 0)
		add_records(self, fields, count, row_class);
}

/* Write out and free a list of chunks for each class of rows. */
void
partitioner_take_chunks(Partitioner *self, ChunkList *lists, const Arena *arena)
{
	for (int row_class = 0; row_class < NUM_ROW_CLASSES; row_class++)
	{
		ChunkCursor cursor = chunk_cursor(&lists[row_class], arena);
		const char *fields[BATCH_ROWS];
		int count;

		while ((count = chunk_cursor_next(&cursor, self->to.layout, fields)) >
			   0)
			add_records(self, fields, count, row_class);
		chunk_list_free(&lists[row_class], arena);
	}
}

void
partitioner_end(Partitioner *self)
{
	for (int b = 0; b <= self->to.fanout; b++)
		flush_block(self, b);
	arena_free(self->to.arena, &self->buffers);
	pfree(self);
}
