/*
 * rollup.c
 *	  Grouping sets, computed from the groups by all keys together.
 *
 * Each of those finest groups is merged into every set's totals, with NULL for
 * the keys that the set lacks.  All sets share one grouper: the set's number is
 * part of a group's key words, and tells such NULLs from real ones.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "agg/packing.h"
#include "agg/rollup.h"

static void
put_in_set(const GroupLayout *layout, GroupBatch *batch, int number)
{
	const KeyBits bits = layout->set_number;

	for (int i = 0; bits.width > 0 && i < batch->count; i++)
		((uint64 *) batch->groups[i])[bits.word] |= (uint64) number
													<< bits.shift;
}

static void
blank_key(const GroupLayout *layout, const GroupKey *key, GroupBatch *batch)
{
	const KeptColumn *kept = layout_find_kept(layout, key->column);
	const uint64 head = key_bits_mask(key->head);
	const uint64 tail = key_bits_mask(key->tail);

	for (int i = 0; i < batch->count; i++)
	{
		uint64 *words = (uint64 *) batch->groups[i];

		words[key->head.word] &= ~head;
		words[key->tail.word] &= ~tail;
		if (kept != NULL)
			group_set_column(batch->groups[i], kept, (Datum) 0, true);
	}
}

/* The copies refer to the same data as the originals. */
static void
add_to_sets(const AggSpec *spec, const GroupBatch *finest, Grouper *totals)
{
	const GroupLayout *layout = finest->layout;
	GroupBatch *copies = group_batch_create(layout);
	char *space = palloc((Size) finest->count * layout->size);

	copies->count = finest->count;
	for (int i = 0; i < finest->count; i++)
		copies->groups[i] = space + (Size) i * layout->size;
	for (int number = 0; number < list_length(spec->sets); number++)
	{
		for (int i = 0; i < finest->count; i++)
			copy_group(layout, finest->groups[i], copies->groups[i]);
		for (int k = 0; k < layout->nkeys; k++)
			if (!list_member_int(list_nth(spec->sets, number), k))
				blank_key(layout, &layout->keys[k], copies);
		put_in_set(layout, copies, number);
		grouper_add_groups(totals, copies);
	}
}

/* The groupers have the same layout.  The input of "finest" must have ended. */
void
roll_up(const AggSpec *spec, Grouper *finest, Grouper *totals)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel rollup", ALLOCSET_DEFAULT_SIZES);
	GroupBatch *batch;

	while ((batch = grouper_next(finest)) != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);

		grouper_seal(finest, batch);
		add_to_sets(spec, batch, totals);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
	grouper_discard(finest);
}

/* See to it that each set without keys has its group, even without input. */
void
add_empty_sets(const AggSpec *spec, const GroupLayout *layout, Grouper *totals)
{
	for (int number = 0; number < list_length(spec->sets); number++)
	{
		GroupBatch *batch;

		if (list_nth(spec->sets, number) != NIL)
			continue;
		batch = group_batch_create(layout);
		batch->groups[batch->count++] = palloc0(layout->size);
		put_in_set(layout, batch, number);
		grouper_add_groups(totals, batch);
		pfree(batch->groups[0]);
		pfree(batch);
	}
}

/* The result of a call of GROUPING(), for each set. */
int32 *
grouping_values(const AggSpec *spec, const List *call)
{
	int32 *values = palloc0(list_length(spec->sets) * sizeof(int32));

	for (int number = 0; number < list_length(spec->sets); number++)
		for (int a = 0; a < list_length(call); a++)
			values[number] = values[number] << 1 |
							 !list_member_int(list_nth(spec->sets, number),
											  list_nth_int(call, a));
	return values;
}
