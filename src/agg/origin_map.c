/*
 * origin_map.c
 *	  Finding a row's group by the build rows that its keys come from.
 *
 * If all keys are columns of joins' build sides, the numbers of those rows
 * decide the group.  An array remembers it for each combination of numbers, so
 * the keys are read and hashed only the first time that one turns up.
 */
#include "postgres.h"

#include "agg/origin_map.h"

/* A larger array would miss the cache more often than the keys do. */
#define MAX_MAP_BYTES ((Size) 2 * 1024 * 1024)

/* The array is made once there has been a row for this many of its slots. */
#define SLOTS_PER_ROW_SEEN 8

/* The table must be empty, and must keep its groups until origin_map_stop(). */
void
origin_map_start(OriginMap *map, const GroupTable *table, Size max_bytes)
{
	const GroupLayout *layout = table->layout;
	Assert(map->slots == NULL);
	*map = (OriginMap){.arena = table->arena};

	/* A lone integer is as easily looked up as a row's number. */
	if (layout->nkeys > 1 ||
		(layout->nkeys == 1 && layout->keys[0].key.class != KEY_INTEGER))
		map->max_bytes = Min(max_bytes, MAX_MAP_BYTES);
}

static void
forget_groups(OriginMap *map)
{
	arena_free(map->arena, &map->memory);
	map->slots = NULL;

	map->rows_seen = 0;
}

/* Forget all groups, and remember none from now on. */
void
origin_map_stop(OriginMap *map)
{
	forget_groups(map);
	map->max_bytes = 0;
}

/*
 * List the keys' different origins, with a column from each.  Returns how many
 * slots their combinations need, or zero if they will not do.
 */
static Size
find_origins(OriginMap *map, const GroupLayout *layout, Source *source)
{
	int norigins = 0;
	uint64 nslots = 1;

	for (int k = 0; k < layout->nkeys; k++)
	{
		Origin origin = source_trace(source, layout->keys[k].column, all_rows,
									 all_rows, 0, NULL);
		int o = 0;

		while (o < norigins && map->origins[o].id != origin.id)
			o++;
		if (o < norigins)
			continue;
		nslots *= origin.nrows;
		if (nslots == 0 || nslots > map->max_bytes / sizeof(uint32) ||
			o == MAX_ORIGINS)
			return 0;
		if (map->origins[o].id != origin.id)
			forget_groups(map);
		map->origins[o] = origin;
		map->columns[norigins++] = layout->keys[k].column;
	}
	if (norigins != map->norigins)
		forget_groups(map);
	map->norigins = norigins;
	return nslots;
}

static void
find_slots(const OriginMap *map, Source *source, const RowIndex *rows,
		   int count, uint32 *slots)
{
	uint32 numbers[BATCH_ROWS];

	memset(slots, 0, count * sizeof(uint32));
	for (int o = 0; o < map->norigins; o++)
	{
		source->ops->trace(source, map->columns[o], rows, count, numbers);
		for (int i = 0; i < count; i++)
			slots[i] = slots[i] * map->origins[o].nrows + numbers[i];
	}
}

/*
 * Do what table_find() does with insertion, for rows whose keys have not been
 * read.  Returns false, having done nothing, if the map is of no use for them.
 */
bool
origin_map_find(OriginMap *map, GroupTable *table, KeyBatch *keys,
				Source *source, const RowIndex *rows, int count, char **groups)
{
	const Size size = table->layout->size;
	uint32 slots[BATCH_ROWS];
	RowIndex unknown[BATCH_ROWS];
	RowIndex unknown_rows[BATCH_ROWS];
	int nunknown = 0;
	Size nslots;

	if (map->max_bytes == 0 ||
		(nslots = find_origins(map, table->layout, source)) == 0)
		return false;
	map->rows_seen += count;
	if (map->rows_seen * SLOTS_PER_ROW_SEEN < (double) nslots)
		return false;
	if (map->slots == NULL)
	{
		map->memory = arena_alloc_zero(map->arena, nslots * sizeof(uint32));
		map->slots = arena_address(map->arena, map->memory.pointer);
	}

	find_slots(map, source, rows, count, slots);
	for (int i = 0; i < count; i++)
	{
		Assert(slots[i] < nslots);
		if (unlikely(map->slots[slots[i]] == 0))
		{
			unknown[nunknown] = i;
			unknown_rows[nunknown++] = rows[i];
		}
	}
	if (nunknown > 0)
	{
		key_batch_from_rows(keys, source, unknown_rows, nunknown);
		table_find(table, keys, true, groups);
		for (int u = 0; u < nunknown; u++)
			map->slots[slots[unknown[u]]] =
				(groups[u] - table->groups) / size + 1;
	}
	for (int i = 0; i < count; i++)
		groups[i] = table->groups + (map->slots[slots[i]] - 1) * size;
	return true;
}
