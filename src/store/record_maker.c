/*
 * record_maker.c
 *	  Making records of some rows of a batch.
 */
#include "postgres.h"

#include "store/record_maker.h"

/* The maker lives in the current context. */
RecordMaker *
record_maker_create(const RecordLayout *layout)
{
	RecordMaker *self = palloc(sizeof(RecordMaker));
	Vector *vectors = palloc(layout->nfields * sizeof(Vector));

	self->layout = layout;
	self->count = self->next = 0;
	self->values = palloc(layout->nfields * sizeof(Vector *));
	for (int f = 0; f < layout->nfields; f++)
		self->values[f] = &vectors[f];
	return self;
}

/*
 * Read and measure rows.  The current context must last until all are written.
 */
void
record_maker_read(RecordMaker *self, Source *source, const RowIndex *rows,
				  int count)
{
	for (int f = 0; f < self->layout->nfields; f++)
		source_read(source, self->layout->fields[f].column, rows, count,
					self->values[f]);
	records_measure(self->layout, self->values, all_rows, count, self->sizes);
	self->count = count;
	self->next = 0;
}

/*
 * How many of the next records fit in "room", at least one; and their *bytes.
 */
int
record_maker_fit(const RecordMaker *self, Size room, Size *bytes)
{
	return records_fit(self->sizes + self->next, self->count - self->next, room,
					   bytes);
}

/* Write the next records, as record_maker_fit() has measured them. */
void
record_maker_write(RecordMaker *self, int count, Size bytes, char *destination)
{
	memset(destination, 0, bytes);
	records_write(self->layout, self->values, all_rows + self->next,
				  self->words + self->next, self->sizes + self->next, count,
				  destination);
	self->next += count;
}
