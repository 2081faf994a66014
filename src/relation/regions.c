/*
 * regions.c
 *	  Dividing an index into regions that can be built independently.
 *
 * A region of a dense index is a stretch of its bitmap, and one of a sparse
 * index is a stretch of hash values, and so of slots.  All rows of a key
 * belong to one region.  To let a task find its region's rows quickly, the
 * records of each chunk are first sorted by region, in place, and an array of
 * Runs says where each region's begin.
 *
 * A sealer that works alone has a single region, and sorts nothing.
 */
#include "postgres.h"

#include "relation/builder.h"

/* Fewer rows are sealed in less time than it takes to share out the steps. */
#define MIN_SHARED_ROWS 65536
#define MIN_REGION_ROWS 4096

/* The runs may take at most this fraction of what is left of the budget. */
#define ROOM_PER_RUNS_BYTE 8

StaticAssertDecl(MAX_REGIONS <= PG_UINT8_MAX + 1, "a region must fit in uint8");

/* Decide whether the team is to be used, and with how many regions. */
void
regions_choose(Builder *builder)
{
	const ChunkList *list = &builder->relation->records[ROWS_KEYED];
	SealPlan *plan = builder->plan;
	int64 nregions;

	plan->nregions = 1;
	if (builder->team == NULL || builder->team->nmembers < 2 ||
		list->nrows < MIN_SHARED_ROWS)
		return;

	nregions = Min(list->nrows / MIN_REGION_ROWS, MAX_REGIONS);
	nregions =
		Min(nregions, (int64) (arena_room(builder->arena) / ROOM_PER_RUNS_BYTE /
							   sizeof(Run) / list->nchunks));
	if (nregions < 2)
		return;
	plan->nregions = (int) (nregions - nregions % 2);
	plan->runs = arena_alloc(builder->arena, (Size) list->nchunks *
												 plan->nregions * sizeof(Run));
}

/* Do any further steps alone. */
void
regions_abandon(Builder *builder)
{
	arena_free(builder->arena, &builder->plan->runs);
	builder->plan->nregions = 1;
}

static void
find_regions(const Builder *builder, int count, uint8 *regions)
{
	const uint64 *words = builder->words;
	const uint64 base = builder->relation->base;
	const uint64 hash_mask = builder->spec->keys->hash_mask;
	const int shift = builder->plan->region_shift;
	const uint32 nregions = builder->plan->nregions;

	if (builder->relation->kind == RELATION_DENSE)
		for (int i = 0; i < count; i++)
			regions[i] = (words[i] - base) >> shift;
	else
		for (int i = 0; i < count; i++)
			regions[i] =
				hash_reduce(hash_spread(words[i]) & hash_mask, nregions);
}

/* Move each record of a chunk to ends[its region], and advance that. */
static void
reorder_chunk(const RecordLayout *shared_layout, Chunk *chunk,
			  const uint8 *regions, uint32 *ends)
{
	const RecordLayout layout = *shared_layout;
	const int count = chunk->count;
	char *copy = palloc(chunk->used);
	const char *record = copy + CHUNK_HEADER_BYTES;

	memcpy(copy, chunk, chunk->used);
	for (int i = 0; i < count; i++)
	{
		uint32 size = record_size(&layout, record + RECORD_WORD_BYTES);

		Assert(ends[regions[i]] + size <= chunk->used);
		record_copy((char *) chunk + ends[regions[i]], record, size);
		ends[regions[i]] += size;
		record += size;
	}
	pfree(copy);
}

static void
sort_chunk(Builder *builder, int position, Run *runs)
{
	const RecordLayout layout = *builder->spec->layout;
	const int nregions = builder->plan->nregions;
	uint32 bytes[MAX_REGIONS] = {0};
	int32 counts[MAX_REGIONS] = {0};
	uint32 ends[MAX_REGIONS];
	uint32 offset = CHUNK_HEADER_BYTES;
	uint8 previous = 0;
	bool in_order = true;
	Chunk *chunk;
	uint8 *regions;
	int count;

	builder_begin_chunks(builder, position, position + 1);
	chunk = builder->chunks[position];
	regions = palloc(chunk->count);
	for (uint8 *next = regions; (count = builder_next_batch(builder)) > 0;
		 next += count)
	{
		find_regions(builder, count, next);
		for (int i = 0; i < count; i++)
		{
			uint8 region = next[i];

			Assert(region < nregions);
			counts[region]++;
			if (layout.variable)
				bytes[region] += record_size(&layout, builder->fields[i]);
			in_order &= region >= previous;
			previous = region;
		}
	}

	for (int region = 0; region < nregions; region++)
	{
		runs[region] = (Run){offset, counts[region]};
		ends[region] = offset;
		offset += layout.variable ? bytes[region]
								  : counts[region] * record_size(&layout, NULL);
	}
	Assert(offset == chunk->used);
	if (!in_order)
		reorder_chunk(&layout, chunk, regions, ends);
	pfree(regions);
}

/* STEP_SORT_CHUNKS: sort the task's chunks by region, and note their Runs. */
void
task_sort_chunks(Builder *builder, int task)
{
	const SealPlan *plan = builder->plan;
	Run *runs = arena_address(builder->arena, plan->runs.pointer);
	int nchunks = builder->relation->records[ROWS_KEYED].nchunks;
	int end = (int) share_start(builder, nchunks, task + 1);

	for (int i = (int) share_start(builder, nchunks, task); i < end; i++)
		sort_chunk(builder, i, runs + (Size) i * plan->nregions);
}

/*
 * Prepare for passes by region, for an index of the kind that the relation
 * now has.  Records move, so no references to them may exist yet.
 */
void
regions_sort(Builder *builder)
{
	const HashedRelation *relation = builder->relation;
	SealPlan *plan = builder->plan;

	/* No two regions may share a word of the bitmap. */
	plan->region_shift = pg_leftmost_one_pos32(64);
	if (relation->kind == RELATION_DENSE)
		while (relation->span >> plan->region_shift >= (uint64) plan->nregions)
			plan->region_shift++;
	if (plan->nregions > 1)
		builder_run_step(builder, STEP_SORT_CHUNKS);
}
