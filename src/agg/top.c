/*
 * top.c
 *	  Dropping rows that cannot be among the first of an ORDER BY.
 *
 * A heap holds the N best values so far of the first sort key, the worst of
 * them on top.  A row that is worse still is dropped before its other columns
 * are read.  Ties pass, so the Sort above decides all that it would have.
 */
#include "postgres.h"

#include "lib/binaryheap.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/sortsupport.h"

#include "agg/top.h"

typedef struct TopSource
{
	Source source;
	Source *input;
	const TopSpec *spec;
	int16 length;
	bool by_value;
	int64 *rows_dropped;
	SortSupportData order;

	/* The heap is of pointers to NullableDatums, all in "context". */
	MemoryContext context;
	binaryheap *best;
	RowIndex passed[BATCH_ROWS];
} TopSource;

static int
compare_values(Datum a, Datum b, void *order)
{
	const NullableDatum *left = (const NullableDatum *) DatumGetPointer(a);
	const NullableDatum *right = (const NullableDatum *) DatumGetPointer(b);

	return ApplySortComparator(left->value, left->isnull, right->value,
							   right->isnull, order);
}

static Datum
store_value(const TopSource *self, NullableDatum *entry, NullableDatum value)
{
	*entry = value;
	if (!value.isnull)
		entry->value = datumCopy(value.value, self->by_value, self->length);
	return PointerGetDatum(entry);
}

/* Could a row with this value be among the first? */
static bool
admit(TopSource *self, NullableDatum value)
{
	NullableDatum *worst;
	int comparison;

	if (self->best->bh_size < self->spec->count)
	{
		binaryheap_add(self->best,
					   store_value(self, palloc(sizeof(NullableDatum)), value));
		return true;
	}
	worst = (NullableDatum *) DatumGetPointer(binaryheap_first(self->best));
	comparison = compare_values(PointerGetDatum(&value), PointerGetDatum(worst),
								&self->order);
	if (comparison >= 0)
		return comparison == 0;
	if (!self->by_value && !worst->isnull)
		pfree(DatumGetPointer(worst->value));
	binaryheap_replace_first(self->best, store_value(self, worst, value));
	return true;
}

static int
top_next(Source *source, Demand demand)
{
	TopSource *self = (TopSource *) source;
	int npassed = 0;
	int count;

	while (npassed == 0 && (count = source_next(self->input, demand)) > 0)
	{
		MemoryContext caller;
		Vector keys;

		source_read(self->input, self->spec->column, all_rows, count, &keys);
		caller = MemoryContextSwitchTo(self->context);
		if (self->best == NULL)
			self->best = binaryheap_allocate(self->spec->count, compare_values,
											 &self->order);
		for (int i = 0; i < count; i++)
			if (admit(self, (NullableDatum){keys.values[i], keys.isnull[i]}))
				self->passed[npassed++] = i;
		MemoryContextSwitchTo(caller);
		*self->rows_dropped += count - npassed;
	}
	return npassed;
}

static void
top_read(Source *source, int column, const RowIndex *rows, int count,
		 Vector *result)
{
	TopSource *self = (TopSource *) source;

	source_pass_read(self->input, column, self->passed, rows, count, result);
}

/* The input is its owner's to start over. */
static void
top_reset(Source *source)
{
	TopSource *self = (TopSource *) source;

	self->best = NULL;
	MemoryContextReset(self->context);
}

static const SourceOps top_ops = {
	.next = top_next, .read = top_read, .reset = top_reset};

/* "column" describes the input's column that the spec names. */
Source *
top_source_create(Source *input, const TopSpec *spec, Form_pg_attribute column,
				  int64 *rows_dropped)
{
	TopSource *self = palloc0(sizeof(TopSource));

	Assert(spec->count > 0);
	self->source.ops = &top_ops;
	self->input = input;
	self->spec = spec;
	self->length = column->attlen;
	self->by_value = column->attbyval;
	self->rows_dropped = rows_dropped;
	self->context = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel first rows", ALLOCSET_SMALL_SIZES);
	self->order.ssup_cxt = CurrentMemoryContext;
	self->order.ssup_collation = spec->collation;
	self->order.ssup_nulls_first = spec->nulls_first;
	PrepareSortSupportFromOrderingOp(spec->ordering, &self->order);
	return &self->source;
}
