/*
 * replay.c
 *	  Stored records as a source again.
 *
 * Its columns are those of the source that the records were made from.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "store/replay.h"

typedef struct ReplaySource
{
	Source source;
	const RecordLayout *layout;
	StoredRows rest; /* lists and chains not yet begun */
	ChunkCursor chunks;
	BlockAddress next_block;
	char *block;
	Size block_capacity;
	RecordSpan span; /* what is left of "block" */
	const char *fields[BATCH_ROWS];
	int nfields;

	/* Our batch is a stretch of "fields". */
	Hazard hazard;
	int start;
	int end;
} ReplaySource;

static void
read_block(ReplaySource *self)
{
	if ((Size) self->next_block.bytes > self->block_capacity)
	{
		if (self->block != NULL)
			pfree(self->block);
		self->block_capacity = self->next_block.bytes;
		self->block = MemoryContextAllocHuge(GetMemoryChunkContext(self),
											 self->block_capacity);
	}
	self->span = (RecordSpan){self->block, self->next_block.count};
	chain_read(self->rest.files, &self->next_block, self->block);
}

static int
find_records(ReplaySource *self)
{
	StoredRows *rest = &self->rest;

	for (;;)
	{
		int count =
			chunk_cursor_next(&self->chunks, self->layout, self->fields);

		if (count > 0)
			return count;
		if (self->span.count > 0)
			return record_span_next(self->layout, &self->span, self->fields);

		if (self->next_block.count > 0)
			read_block(self);
		else if (rest->nlists > 0)
		{
			self->chunks = chunk_cursor(rest->lists++, rest->arena);
			rest->nlists--;
		}
		else if (rest->nchains > 0)
		{
			self->next_block = (rest->chains++)->newest;
			rest->nchains--;
		}
		else
			return 0;
	}
}

static int
replay_next(Source *source, Demand demand)
{
	ReplaySource *self = (ReplaySource *) source;

	if (self->end == self->nfields)
	{
		self->nfields = find_records(self);
		self->end = 0;
	}
	self->start = self->end;
	self->end = needs_single_rows(self->hazard, demand)
					? Min(self->start + 1, self->nfields)
					: self->nfields;
	return self->end - self->start;
}

static void
replay_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	ReplaySource *self = (ReplaySource *) source;

	records_read(self->layout, column, self->fields + self->start, rows, count,
				 true, result);
}

static const SourceOps replay_ops = {.next = replay_next, .read = replay_read};

/* "hazard" is that of what the consumer does with a row. */
Source *
replay_source_create(const RecordLayout *layout, Hazard hazard)
{
	ReplaySource *self = palloc0(sizeof(ReplaySource));

	self->source.ops = &replay_ops;
	self->layout = layout;
	self->hazard = hazard;
	return &self->source;
}

void
replay_source_start(Source *source, StoredRows rows)
{
	ReplaySource *self = (ReplaySource *) source;

	self->rest = rows;
	self->nfields = self->end = 0;
	self->chunks = (ChunkCursor){0};
	self->next_block = (BlockAddress){0};
	self->span = (RecordSpan){0};
}

void
replay_source_free(Source *source)
{
	ReplaySource *self = (ReplaySource *) source;

	if (self->block != NULL)
		pfree(self->block);
	pfree(self);
}
