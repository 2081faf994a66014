/*
 * stored_rows.c
 *	  Reading records back, from memory and from disk.
 *
 * Records in memory are read where they are.  Those on disk pass through a
 * buffer that holds one block.
 */
#include "postgres.h"

#include "store/stored_rows.h"

/* The number of records, in memory and on disk.  None of them is read. */
int64
stored_rows_count(const StoredRows *rows)
{
	int64 count = 0;

	for (int i = 0; i < rows->nlists; i++)
		count += rows->lists[i].nrows;
	for (int i = 0; i < rows->nchains; i++)
		count += rows->chains[i].nrows;
	return count;
}

/* The buffer will be in the memory context that is current now. */
void
record_reader_init(RecordReader *reader, const RecordLayout *layout)
{
	*reader = (RecordReader){.layout = layout, .context = CurrentMemoryContext};
}

/* Begin on some rows, whether or not the last ones were read to their end. */
void
record_reader_start(RecordReader *reader, StoredRows rows)
{
	reader->rest = rows;
	reader->chunks = (ChunkCursor){0};
	reader->next_block = (BlockAddress){0};
	reader->span = (RecordSpan){0};
}

static void
read_block(RecordReader *reader)
{
	if ((Size) reader->next_block.bytes > reader->block_capacity)
	{
		record_reader_end(reader);
		reader->block =
			MemoryContextAllocHuge(reader->context, reader->next_block.bytes);
		reader->block_capacity = reader->next_block.bytes;
	}
	reader->span = (RecordSpan){reader->block, reader->next_block.count};
	chain_read(reader->rest.buckets, &reader->next_block, reader->block);
}

/*
 * Find the fields of up to BATCH_ROWS more records, which stay valid until the
 * next call.  Returns zero at the end.
 */
int
record_reader_next(RecordReader *reader, const char **fields)
{
	StoredRows *rest = &reader->rest;

	for (;;)
	{
		int count = chunk_cursor_next(&reader->chunks, reader->layout, fields);

		if (count > 0)
			return count;
		if (reader->span.count > 0)
			return record_span_next(reader->layout, &reader->span, fields);

		if (reader->next_block.count > 0)
			read_block(reader);
		else if (rest->nlists > 0)
		{
			reader->chunks = chunk_cursor(rest->lists++, rest->arena);
			rest->nlists--;
		}
		else if (rest->nchains > 0)
		{
			reader->next_block = (rest->chains++)->newest;
			rest->nchains--;
		}
		else
			return 0;
	}
}

/* Free the buffer.  The reader may be started again. */
void
record_reader_end(RecordReader *reader)
{
	if (reader->block != NULL)
		pfree(reader->block);
	reader->block = NULL;
	reader->block_capacity = 0;
}
