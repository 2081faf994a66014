/*
 * bound_search.c
 *	  Routing a relation's keys through the bounds of a partitioned table.
 *
 * If the keys are few, each is routed as an INSERT would route a row with it.
 * If not, the partitions between the smallest and the largest can still be
 * found with two searches.
 */
#include "postgres.h"

#include "access/transam.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/partcache.h"

#include "filter/bound_search.h"

/* One call of a support function, which for text may go through a collation. */
#define BY_VALUE_CALL_COST (3 * cpu_operator_cost)
#define BY_REFERENCE_CALL_COST (24 * cpu_operator_cost)

typedef struct BoundSearch
{
	PartitionKey key;
	PartitionBoundInfo bounds;
	int nknown; /* leading columns of the partition key that are join keys */
	int keynos[PARTITION_MAX_KEYS]; /* which ones */
	bool *reached;
	int nunreached;
} BoundSearch;

/*
 * The join key that is a column of the partition key, or -1.  A user's support
 * function might fail on a value that is in no row of the table.
 */
static int
find_join_key(const RelationView *view, Relation table, const char **key_names,
			  int position)
{
	PartitionKey key = RelationGetPartitionKey(table);
	Form_pg_attribute column;

	if (key->partattrs[position] == InvalidAttrNumber ||
		key->partsupfunc[position].fn_oid >= FirstGenbkiObjectId)
		return -1;
	column =
		TupleDescAttr(RelationGetDescr(table), key->partattrs[position] - 1);
	for (int k = 0; k < view->spec->keys->count; k++)
		if (key_names[k] != NULL &&
			strcmp(key_names[k], NameStr(column->attname)) == 0)
			return k;
	return -1;
}

/* A negative index stands for the default partition, if there is one. */
static void
reach(BoundSearch *search, int index)
{
	if (index < 0)
		index = search->bounds->default_index;
	if (index < 0 || search->reached[index])
		return;
	search->reached[index] = true;
	search->nunreached--;
}

/* How many range bounds are below these leading values, or also equal. */
static int
count_bounds_below(const BoundSearch *search, Datum *values, int nvalues,
				   bool or_equal)
{
	int low = 0;
	int high = search->bounds->ndatums;

	while (low < high)
	{
		int middle = (low + high) / 2;
		int order = partition_rbound_datum_cmp(
			search->key->partsupfunc, search->key->partcollation,
			search->bounds->datums[middle], search->bounds->kind[middle],
			values, nvalues);

		if (order < 0 || (order == 0 && or_equal))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Reach the range partitions with leading values from "min" to "max". */
static void
reach_range(BoundSearch *search, Datum *min, Datum *max, int nvalues)
{
	bool whole_key = nvalues == search->key->partnatts;
	int last = count_bounds_below(search, max, nvalues, true);
	int first = whole_key && min == max
					? last
					: count_bounds_below(search, min, nvalues, whole_key);

	for (int i = first; i <= last; i++)
		reach(search, search->bounds->indexes[i]);

	/* A row with a NULL in one of the other columns is in the default. */
	if (!whole_key)
		reach(search, -1);
}

static int
list_position(const BoundSearch *search, Datum value, bool *is_listed)
{
	int position = partition_list_bsearch(search->key->partsupfunc,
										  search->key->partcollation,
										  search->bounds, value, is_listed);

	*is_listed = position >= 0 && *is_listed;
	return position;
}

static void
route_key(BoundSearch *search, Datum *values, bool *isnull)
{
	PartitionKey key = search->key;
	PartitionBoundInfo bounds = search->bounds;

	if (key->strategy == PARTITION_STRATEGY_HASH)
	{
		uint64 hash =
			compute_partition_hash_value(key->partnatts, key->partsupfunc,
										 key->partcollation, values, isnull);

		reach(search, bounds->indexes[hash % bounds->nindexes]);
	}
	else if (memchr(isnull, true, search->nknown) != NULL)
		reach(search, bounds->null_index);
	else if (key->strategy == PARTITION_STRATEGY_RANGE)
		reach_range(search, values, values, search->nknown);
	else
	{
		bool is_listed = false;
		int position = list_position(search, values[0], &is_listed);

		reach(search, is_listed ? bounds->indexes[position] : -1);
	}
}

static Cost
cost_of_routing(const BoundSearch *search, const RelationView *view)
{
	const HashedRelation *relation = &view->relation;
	int calls = search->key->strategy == PARTITION_STRATEGY_HASH
					? search->nknown
					: pg_leftmost_one_pos32(search->bounds->ndatums + 1) + 1;

	/* A bytes relation lists a key once for each of its rows. */
	return (relation->kind == RELATION_BYTES ? relation->nrows
											 : relation->nkeys) *
		   (double) calls *
		   (search->key->parttypbyval[0] ? BY_VALUE_CALL_COST
										 : BY_REFERENCE_CALL_COST);
}

static void
route_each_key(BoundSearch *search, const RelationView *view)
{
	Vector *keys = palloc(view->spec->keys->count * sizeof(Vector));
	MemoryContext scratch = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel bound search", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	uint64 position = 0;
	int count;

	while (search->nunreached > 0 &&
		   (count = relation_next_keys(view, &position, keys)) > 0)
	{
		for (int i = 0; i < count && search->nunreached > 0; i++)
		{
			Datum values[PARTITION_MAX_KEYS];
			bool isnull[PARTITION_MAX_KEYS];

			for (int c = 0; c < search->nknown; c++)
			{
				values[c] = keys[search->keynos[c]].values[i];
				isnull[c] = keys[search->keynos[c]].isnull[i];
			}
			route_key(search, values, isnull);
		}
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	pfree(keys);
}

/* Does this comparison function order values as signed integers? */
static bool
orders_as_integers(Oid function)
{
	return function == F_BTINT2CMP || function == F_BTINT4CMP ||
		   function == F_BTINT8CMP || function == F_DATE_CMP ||
		   function == F_TIME_CMP || function == F_TIMESTAMP_CMP ||
		   function == F_TIMESTAMPTZ_CMP;
}

/* Returns false if the range of the first column is of no use. */
static bool
route_range_of_keys(BoundSearch *search, const RelationView *view)
{
	int keyno = search->keynos[0];
	Datum min;
	Datum max;

	if (search->key->strategy == PARTITION_STRATEGY_HASH ||
		!orders_as_integers(search->key->partsupfunc[0].fn_oid) ||
		!relation_key_range(view, keyno, &min, &max))
		return false;

	if (search->key->strategy == PARTITION_STRATEGY_RANGE)
		reach_range(search, &min, &max, 1);
	else
	{
		bool is_listed = false;
		int last = list_position(search, max, &is_listed);
		int first = list_position(search, min, &is_listed);

		for (int i = is_listed ? first : first + 1; i <= last; i++)
			reach(search, search->bounds->indexes[i]);
		reach(search, -1);
	}
	if (view->spec->keys->keys[keyno].null_rule == NULL_MATCHES_NULL)
		reach(search, search->bounds->null_index);
	return true;
}

/*
 * Returns an array that says, for each of the table's partitions, whether its
 * bounds might admit one of the relation's keys.  key_names[k] is the table's
 * column for key k, or NULL if relation_can_list_key() does not accept it.
 * About "allowance" may be spent on finding out.
 */
bool *
search_bounds(const RelationView *view, Relation table,
			  PartitionDesc partitions, const char **key_names, Cost allowance)
{
	BoundSearch search = {.key = RelationGetPartitionKey(table),
						  .bounds = partitions->boundinfo,
						  .reached = palloc0(partitions->nparts * sizeof(bool)),
						  .nunreached = partitions->nparts};
	bool usable;

	Assert(partitions->nparts > 0);
	while (search.nknown < search.key->partnatts &&
		   (search.keynos[search.nknown] =
				find_join_key(view, table, key_names, search.nknown)) >= 0)
		search.nknown++;
	usable = search.key->strategy == PARTITION_STRATEGY_RANGE
				 ? search.nknown > 0
				 : search.nknown == search.key->partnatts;

	if (usable && cost_of_routing(&search, view) <= allowance)
		route_each_key(&search, view);
	else if (!usable || !route_range_of_keys(&search, view))
		memset(search.reached, true, partitions->nparts * sizeof(bool));
	return search.reached;
}
