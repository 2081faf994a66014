/*
 * whole_groups.c
 *	  Applying runtime filters so that a group is kept or dropped as a whole.
 *
 * A filter on the keys of an aggregate or a window may go to the scans below
 * it.  But a scan need not test every row, so a group that the join does not
 * want may get some of its rows, and computing anything from those might raise
 * an error.  Whoever passes the filter on must therefore apply it too, always
 * and exactly, before anything is computed.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "filter/whole_groups.h"
#include "rules/equality.h"

struct GroupFilter
{
	const RuntimeFilter *filter;
	int *columns;
	Vector *keys;
};

/*
 * Is it a join's filter on "columns" in which all rows of a group, by these
 * keys, have the very same values?
 */
bool
filter_drops_whole_groups(const RuntimeFilter *filter, const int *columns,
						  const KeySpec *keys, int nkeys)
{
	if (filter->threshold != NULL || !filter_is_plain(filter))
		return false;
	for (int c = 0; c < filter->keys->count; c++)
	{
		int k = 0;

		while (k < nkeys && keys[k].column != columns[c])
			k++;
		if (k == nkeys ||
			!equality_is_identity(keys[k].equality, keys[k].collation))
			return false;
	}
	return true;
}

/* Prepare to apply "filter" to a source's "columns".  No key may be opaque. */
GroupFilter *
group_filter_create(const RuntimeFilter *filter, const int *columns)
{
	GroupFilter *self = palloc(sizeof(GroupFilter));
	int count = filter->keys->count;

	Assert(!key_set_has_opaque(filter->keys));
	self->filter = filter;
	self->columns =
		memcpy(palloc(count * sizeof(int)), columns, count * sizeof(int));
	self->keys = palloc(count * sizeof(Vector));
	return self;
}

/* Narrow the ascending "rows" of the source's batch to those that pass. */
int
group_filter_run(const GroupFilter *self, Source *source, RowIndex *rows,
				 int count)
{
	const RuntimeFilter *filter = self->filter;
	Candidates found;
	int kept;

	if (filter->view == NULL || count == 0)
		return count;
	source_read_columns(source, self->columns, filter->keys->count, rows, count,
						self->keys);
	kept = relation_lookup(filter->view, self->keys, count, &found);
	for (int i = 0; i < kept; i++)
	{
		Assert(found.rows[i] >= i);
		rows[i] = rows[found.rows[i]];
	}
	*filter->rows_removed += count - kept;
	return kept;
}
