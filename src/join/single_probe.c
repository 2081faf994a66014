/*
 * single_probe.c
 *	  Probing an ordered relation with one stream row at a time.
 *
 * This serves a subquery, which must answer each call at once.  So the relation
 * cannot spill: if it does not fit in memory, there is none.
 */
#include "postgres.h"

#include "join/broadcast.h"
#include "join/single_probe.h"

#define SAMPLED_ROWS 32

struct SingleProbe
{
	Source source; /* the build side, as far as it fits, and then each row's
					  number */
	Source *input;
	int32 nrows; /* before the current batch */
	int count;
	bool is_cut;

	const JoinSpec *spec;
	Broadcast broadcast;
	RelationView *view;
	Vector *keys;
	Candidates found;
	ComparandWords words;
};

static int
numbered_next(Source *source, Demand demand)
{
	SingleProbe *self = (SingleProbe *) source;

	self->nrows += self->count;
	self->is_cut = broadcast_is_nearly_full(&self->broadcast, self->nrows) ||
				   self->broadcast.shared->spilled;
	return self->count = self->is_cut ? 0 : source_next(self->input, demand);
}

static void
numbered_read(Source *source, int column, const RowIndex *rows, int count,
			  Vector *result)
{
	SingleProbe *self = (SingleProbe *) source;

	if (column < self->spec->input[BUILD].ncolumns - 1)
	{
		source_pass_read(self->input, column, all_rows, rows, count, result);
		return;
	}
	vector_clear_nulls(result, count);
	for (int i = 0; i < count; i++)
		result->values[i] = Int32GetDatum(self->nrows + rows[i]);
}

static const SourceOps numbered_ops = {.next = numbered_next,
									   .read = numbered_read};

/*
 * The build side's last column is not its source's: it is an int32 that counts
 * the rows.  The stream's source must have one row to read, and no next batch.
 */
SingleProbe *
single_probe_create(JoinSpec *spec)
{
	SingleProbe *self = palloc0(sizeof(SingleProbe));

	self->source.ops = &numbered_ops;
	self->input = spec->input[BUILD].source;
	spec->input[BUILD].source = &self->source;
	self->spec = spec;
	self->keys = palloc(spec->keys->count * sizeof(Vector));
	broadcast_init(&self->broadcast, spec);
	self->broadcast.relation_spec.orders_always = true;
	return self;
}

/* Read the build side.  Returns NULL if it does not fit. */
const RelationView *
single_probe_build(SingleProbe *self)
{
	Broadcast *broadcast = &self->broadcast;

	self->nrows = self->count = 0;
	broadcast_attach(broadcast, NULL, NULL);
	broadcast_build(broadcast, 0);
	source_reset(self->input);
	if (self->is_cut || broadcast->shared->spilled)
		single_probe_discard(self);
	else
		self->view = relation_attach(&broadcast->shared->relation,
									 &broadcast->relation_spec,
									 &broadcast->relation_arena);
	return self->view;
}

/*
 * Set *range to the rows that may match the stream's row.  Their keys may yet
 * differ.  Returns false if computing one of its values may fail.
 */
bool
single_probe_search(SingleProbe *self, RowRange *range)
{
	const JoinInput *stream = &self->spec->input[STREAM];
	const RelationView *view = self->view;
	Candidates *found = &self->found;

	*range = (RowRange){0};
	if (!comparands_read(self->spec->comparands[STREAM], stream->source, 1,
						 self->words))
		return false;
	if (view->relation.nrows == 0)
		return true;
	source_read_columns(stream->source, stream->key_columns,
						self->spec->keys->count, all_rows, 1, self->keys);
	if (relation_lookup(view, self->keys, 1, found) == 0)
		return true;
	if (view->order == NULL)
		found->end[0] = found->first[0] + 1;
	else
		relation_narrow(view, self->words, found, 1);
	*range = (RowRange){found->first[0], found->end[0]};
	return true;
}

/*
 * The first row of a part of the latest range that is not ruled out, or its
 * end.
 */
uint32
single_probe_skip(const SingleProbe *self, RowRange range)
{
	if (self->view->tree_height == 0)
		return range.first;
	return relation_skip(self->view, range.first, range.end, self->words[1][0]);
}

/* About how many rows of the latest range are not ruled out. */
double
single_probe_estimate(const SingleProbe *self, RowRange range)
{
	const uint64 length = range.end - range.first;
	int passed = 0;

	if (self->view->tree_height == 0 || length < SAMPLED_ROWS)
		return (double) length;
	for (int n = 0; n < SAMPLED_ROWS; n++)
		passed +=
			self->view
				->second_words[0][range.first + length * n / SAMPLED_ROWS] <=
			self->words[1][0];
	return (double) length * passed / SAMPLED_ROWS;
}

/* Free the relation, if there is one. */
void
single_probe_discard(SingleProbe *self)
{
	if (self->view != NULL)
		relation_detach(self->view);
	self->view = NULL;
	broadcast_release(&self->broadcast);
}
