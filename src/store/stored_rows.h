/*
 * stored_rows.h
 *	  Reading records back, from memory and from disk.
 */
#ifndef HASHREL_STORED_ROWS_H
#define HASHREL_STORED_ROWS_H

#include "store/exchange.h"
#include "store/row_store.h"

/* Records in memory, on disk, or both.  They are read in this order. */
typedef struct StoredRows
{
	const Arena *arena;
	const ChunkList *lists;
	int nlists;
	Buckets *buckets;
	const Chain *chains;
	int nchains;
} StoredRows;

typedef struct RecordReader
{
	const RecordLayout *layout;
	MemoryContext context;
	StoredRows rest; /* lists and chains that are not yet begun */
	ChunkCursor chunks;
	BlockAddress next_block;
	char *block;
	Size block_capacity;
	RecordSpan span; /* what is left of "block" */
} RecordReader;

extern int64 stored_rows_count(const StoredRows *rows);

extern void record_reader_init(RecordReader *reader,
							   const RecordLayout *layout);
extern void record_reader_start(RecordReader *reader, StoredRows rows);
extern int record_reader_next(RecordReader *reader, const char **fields);
extern void record_reader_end(RecordReader *reader);

#endif
