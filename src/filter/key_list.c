/*
 * key_list.c
 *	  A runtime filter's distinct keys, in the order of an index.
 *
 * Sorted keys meet the index's pages in order, and often the table's too.
 * They must be distinct, or a row would be fetched twice.  All participants of
 * a parallel join arrive at the same list, so they can share it out by
 * position.
 *
 * The filter keeps the last list, since the next partition will want the same.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/bitset.h"
#include "filter/key_list.h"

static int
compare_entries(const void *left, const void *right, void *arg)
{
	const KeyList *list = arg;
	int order = 0;

	for (int c = 0; c < list->width && order == 0; c++)
		order = ApplySortComparator(((const Datum *) left)[c], false,
									((const Datum *) right)[c], false,
									&list->orders[c]);
	return order;
}

static void
collect_entries(KeyList *list, const RelationView *view)
{
	const HashedRelation *relation = &view->relation;
	Size most =
		relation->kind == RELATION_BYTES ? relation->nrows : relation->nkeys;
	uint64 position = 0;
	int count;

	list->values = MemoryContextAllocHuge(list->memory,
										  most * list->width * sizeof(Datum));
	while ((count = relation_next_keys(view, &position, list->vectors)) > 0)
	{
		Datum *entries = list->values + list->count * list->width;

		Assert(list->count + count <= most);
		for (int c = 0; c < list->width; c++)
		{
			const Vector *key = &list->vectors[list_nth_int(list->keys, c)];

			for (int i = 0; i < count; i++)
			{
				Assert(!key->isnull[i]);
				entries[i * list->width + c] = key->values[i];
			}
		}
		list->count += count;
	}
}

static void
remove_duplicates(KeyList *list)
{
	const int width = list->width;
	int64 kept = Min(list->count, 1);

	for (int64 e = 1; e < list->count; e++)
	{
		const Datum *entry = list->values + e * width;

		CHECK_FOR_INTERRUPTS();
		if (compare_entries(list->values + (kept - 1) * width, entry, list) !=
			0)
			memmove(list->values + kept++ * width, entry,
					width * sizeof(Datum));
	}
	list->count = kept;
}

static Oid
ordering_operator(Relation index, int column)
{
	return get_opfamily_member(
		index->rd_opfamily[column], index->rd_opcintype[column],
		index->rd_opcintype[column], BTLessStrategyNumber);
}

static bool
list_suits(const KeyList *list, const LookupIndex *lookup, Relation index)
{
	if (!equal(list->keys, lookup->keys))
		return false;
	for (int c = 0; c < list->width; c++)
		if (list->operators[c] != ordering_operator(index, c) ||
			list->orders[c].ssup_collation != index->rd_indcollation[c])
			return false;
	return true;
}

static KeyList *
make_list(const RuntimeFilter *filter, const LookupIndex *lookup,
		  Relation index)
{
	KeyList *list = palloc0(sizeof(KeyList));

	list->memory = CurrentMemoryContext;
	list->epoch = filter->epoch;
	list->keys = lookup->keys;
	list->width = list_length(lookup->keys);
	list->vectors = palloc(filter->keys->count * sizeof(Vector));
	list->orders = palloc0(list->width * sizeof(SortSupportData));
	for (int c = 0; c < list->width; c++)
	{
		list->operators[c] = ordering_operator(index, c);
		list->orders[c].ssup_cxt = CurrentMemoryContext;
		list->orders[c].ssup_collation = index->rd_indcollation[c];
		PrepareSortSupportFromOrderingOp(list->operators[c], &list->orders[c]);
	}
	collect_entries(list, filter->view);
	qsort_interruptible(list->values, list->count, list->width * sizeof(Datum),
						compare_entries, list);
	remove_duplicates(list);
	return list;
}

/*
 * The filter's distinct keys, sorted for "index", the open index of "lookup".
 * The filter must have a view.  The list is valid until the view is withdrawn,
 * or the next call for the filter.
 */
const KeyList *
key_list_for(RuntimeFilter *filter, const LookupIndex *lookup, Relation index)
{
	KeyList *list = filter->key_list;
	MemoryContext caller;

	Assert(filter->view != NULL);
	if (list != NULL && list->epoch == filter->epoch &&
		list_suits(list, lookup, index))
		return list;
	if (list != NULL)
		MemoryContextDelete(list->memory);
	filter->key_list = NULL;
	caller = MemoryContextSwitchTo(
		AllocSetContextCreate(GetMemoryChunkContext(filter->indexes),
							  "hashrel key list", ALLOCSET_DEFAULT_SIZES));
	filter->key_list = make_list(filter, lookup, index);
	MemoryContextSwitchTo(caller);
	return filter->key_list;
}

/*
 * Have all build rows with this key found their one match?  The filter must
 * track matches, and the list have all of its keys.
 */
bool
key_is_settled(const RuntimeFilter *filter, const KeyList *list, int64 entry)
{
	Candidates found;
	uint32 end;

	Assert(filter->matched != NULL && list->width == filter->keys->count);
	for (int c = 0; c < list->width; c++)
		vector_fill(&list->vectors[list_nth_int(list->keys, c)], 1,
					list->values[entry * list->width + c], false);
	if (relation_lookup(filter->view, list->vectors, 1, &found) == 0)
		return true;
	end = filter->view->relation.grouped ? found.end[0] : found.first[0] + 1;
	return bitset_find(filter->matched, false, found.first[0], end) == end;
}
