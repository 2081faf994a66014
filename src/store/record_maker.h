/*
 * record_maker.h
 *	  Making records of some rows of a batch.
 */
#ifndef HASHREL_RECORD_MAKER_H
#define HASHREL_RECORD_MAKER_H

#include "batch/source.h"
#include "store/record.h"

typedef struct RecordMaker
{
	const RecordLayout *layout;
	Vector **values; /* for each field */
	int count;		 /* of the rows that were read */
	int next;		 /* of those, the first without a record */
	uint32 sizes[BATCH_ROWS];
	uint64 words[BATCH_ROWS]; /* for the caller to fill in */
} RecordMaker;

extern RecordMaker *record_maker_create(const RecordLayout *layout);
extern void record_maker_read(RecordMaker *self, Source *source,
							  const RowIndex *rows, int count);
extern int record_maker_fit(const RecordMaker *self, Size room, Size *bytes);
extern void record_maker_write(RecordMaker *self, int count, Size bytes,
							   char *destination);

/* The values of one column, in the rows that were read. */
static inline const Vector *
record_maker_column(const RecordMaker *self, int column)
{
	return self->values[self->layout->field_of_column[column]];
}

#endif
