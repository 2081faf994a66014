/*
 * replay.c
 *	  Stored records as a source again.
 *
 * Its columns are those of the source that the records were made from.
 */
#include "postgres.h"

#include "store/replay.h"

typedef struct ReplaySource
{
	Source source;
	RecordReader reader;
	const char *fields[BATCH_ROWS];
	int nfields;

	/* Our batch is a stretch of "fields". */
	Effects effects;
	int start;
	int end;
} ReplaySource;

static int
replay_next(Source *source, Demand demand)
{
	ReplaySource *self = (ReplaySource *) source;

	if (self->end == self->nfields)
	{
		self->nfields = record_reader_next(&self->reader, self->fields);
		self->end = 0;
	}
	self->start = self->end;
	self->end = needs_single_rows(self->effects, demand)
					? Min(self->start + 1, self->nfields)
					: self->nfields;
	return self->end - self->start;
}

static void
replay_read(Source *source, int column, const RowIndex *rows, int count,
			Vector *result)
{
	ReplaySource *self = (ReplaySource *) source;

	records_read(self->reader.layout, column, self->fields + self->start, rows,
				 count, true, result);
}

static const SourceOps replay_ops = {.next = replay_next, .read = replay_read};

/*
 * A source of records in "layout"; replay_source_start() gives it rows.
 * "effects" are those of what the consumer does with a row.
 */
Source *
replay_source_create(const RecordLayout *layout, Effects effects)
{
	ReplaySource *self = palloc0(sizeof(ReplaySource));

	self->source.ops = &replay_ops;
	record_reader_init(&self->reader, layout);
	self->effects = effects;
	return &self->source;
}

/* Begin on some rows, which must stay as they are while they are read. */
void
replay_source_start(Source *source, StoredRows rows)
{
	ReplaySource *self = (ReplaySource *) source;

	record_reader_start(&self->reader, rows);
	self->nfields = self->end = 0;
}

/* Free the source and its buffer, but not the rows that it was reading. */
void
replay_source_free(Source *source)
{
	ReplaySource *self = (ReplaySource *) source;

	record_reader_end(&self->reader);
	pfree(self);
}
