/*
 * grouper_input.c
 *	  Adding rows and groups to a grouper's table.
 *
 * A batch is taken in slices for which the table has room.  If it is frozen,
 * whatever finds no group there goes to buckets; grouper.c has the whole story.
 */
#include "postgres.h"

#include "agg/grouper_state.h"

/* Store the rows at these positions of the keys, in the layout for rows. */
static void
store_rows(Grouper *self, const RowIndex *positions, int count, char **stored)
{
	const GroupLayout *layout = self->row_spill.rows->layout;
	char *rows = palloc0((Size) count * layout->size);
	Vector vector;
	ListCell *cell;

	for (int i = 0; i < count; i++)
		stored[i] = rows + (Size) i * layout->size;
	foreach(cell, layout->kept)
	{
		const KeptColumn *kept = lfirst(cell);

		source_read_mapped(self->keys->source, kept->column, self->keys->rows,
						   positions, count, &vector);
		for (int i = 0; i < count; i++)
		{
			Datum value = vector.values[i];

			if (!vector.isnull[i])
				value = flatten_value(value, kept->length);
			group_set_column(stored[i], kept, value, vector.isnull[i]);
		}
	}
}

/*
 * Look up the keys in a frozen table, and send those that it lacks to buckets.
 * "others" are the groups that they came from, or NULL for rows.  Returns how
 * many were found, with their groups and their rows.
 */
static int
find_or_spill(Grouper *self, char *const *others, char **groups, RowIndex *rows)
{
	KeyBatch *keys = self->keys;
	RowIndex missing[BATCH_ROWS];
	char *spilled[BATCH_ROWS];
	int nmissing = 0;
	int nfound = 0;

	table_find(self->table, keys, false, groups);
	for (int i = 0; i < keys->count; i++)
	{
		char *group = groups[i];

		missing[nmissing] = i;
		nmissing += group == NULL;
		groups[nfound] = group;
		rows[nfound] = keys->rows[i];
		nfound += group != NULL;
	}
	if (nmissing == 0)
		return nfound;

	key_batch_hash(keys);
	if (others == NULL)
		store_rows(self, missing, nmissing, spilled);
	for (int m = 0; m < nmissing; m++)
	{
		if (others != NULL)
			spilled[m] = others[keys->rows[missing[m]]];
		keys->hashes[m] = keys->hashes[missing[m]];
	}
	grouper_spill(self, others == NULL ? CONTENTS_ROWS : CONTENTS_GROUPS,
				  spilled, keys->hashes, nmissing);
	return nfound;
}

/* Without keys, table_find() has set only the first group. */
static void
repeat_only_group(char **groups, int count)
{
	for (int i = 1; i < count; i++)
		groups[i] = groups[0];
}

static void
accumulate(Grouper *self, Feed *feed, const RowIndex *rows, char **groups,
		   int count)
{
	bool one_group = self->layout->nwords == 0;

	while (count > 0 && feed->accumulators != NIL)
	{
		Targets targets = {groups, evaluator_run(feed->evaluator, rows, count),
						   self->table->values};
		bool repeated = false;
		FewGroups few;
		ListCell *cell;

		if (!one_group &&
			few_groups_find(&few, self->table->groups,
							(int) self->table->ngroups, self->layout->size,
							groups, targets.count))
			targets.few = &few;
		foreach(cell, feed->accumulators)
		{
			Accumulator *accumulator = lfirst(cell);

			if (one_group && accumulator->ops->add_to_first != NULL)
			{
				accumulator->ops->add_to_first(accumulator, feed->evaluator,
											   &targets);
				continue;
			}
			if (one_group && !repeated)
				repeat_only_group(groups, targets.count);
			repeated = true;
			accumulator->ops->add(accumulator, feed->evaluator, &targets);
		}
		rows += targets.count;
		groups += one_group ? 0 : targets.count;
		count -= targets.count;
	}
}

static void
find_groups(Grouper *self, Source *source, const RowIndex *rows, int count,
			char **groups)
{
	if (origin_map_find(&self->origin_map, self->table, self->keys, source,
						rows, count, groups))
	{
		self->spec->stats->rows_by_origin += count;
		return;
	}
	key_batch_from_rows(self->keys, source, rows, count);
	table_find(self->table, self->keys, true, groups);
}

/* Add some rows of the current batch of the feed's source. */
void
grouper_add_rows(Grouper *self, Feed *feed, const RowIndex *rows, int count)
{
	MemoryContext caller = MemoryContextSwitchTo(self->scratch);
	char *groups[BATCH_ROWS];
	RowIndex found[BATCH_ROWS];

	while (count > 0)
	{
		int slice = grouper_make_room(self, feed, count);

		if (self->frozen)
		{
			key_batch_from_rows(self->keys, feed->source, rows, slice);
			accumulate(self, feed, found, groups,
					   find_or_spill(self, NULL, groups, found));
		}
		else
		{
			find_groups(self, feed->source, rows, slice, groups);
			accumulate(self, feed, rows, groups, slice);
		}
		rows += slice;
		count -= slice;
	}
	MemoryContextSwitchTo(caller);
}

/* Merge in sealed groups that have our layout. */
void
grouper_add_groups(Grouper *self, GroupBatch *groups)
{
	MemoryContext caller = MemoryContextSwitchTo(self->scratch);
	char *ours[BATCH_ROWS];
	char *others[BATCH_ROWS];
	RowIndex found[BATCH_ROWS];

	for (int done = 0; done < groups->count; done += self->keys->count)
	{
		int slice = grouper_make_room(self, NULL, groups->count - done);
		const RowIndex *rows = all_rows + done;
		Targets targets = {ours, slice, self->table->values};
		ListCell *cell;

		key_batch_from_groups(self->keys, groups, rows, slice);
		if (self->frozen)
		{
			targets.count = find_or_spill(self, groups->groups, ours, found);
			rows = found;
		}
		else
			table_find(self->table, self->keys, true, ours);
		if (self->layout->nwords == 0)
			repeat_only_group(ours, slice);

		for (int i = 0; i < targets.count; i++)
			others[i] = groups->groups[rows[i]];
		foreach(cell, self->layout->accumulators)
			((Accumulator *) lfirst(cell))
				->ops->merge(lfirst(cell), others, &targets);
	}
	MemoryContextSwitchTo(caller);
}
