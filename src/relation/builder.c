/*
 * builder.c
 *	  What every step of sealing needs: passes over the records, and memory.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/builder.h"

#define CLEARED_BETWEEN_INTERRUPTS ((Size) 32 * 1024 * 1024)

/*
 * Set up one participant's Builder.  A helper may do this before the sealer has
 * filled in the relation.
 */
void
builder_begin(Builder *builder, HashedRelation *relation,
			  const RelationSpec *spec, const Arena *arena, SealTeam *team,
			  SealPlan *plan)
{
	memset(builder, 0, offsetof(Builder, fields));
	builder->relation = relation;
	builder->spec = spec;
	builder->arena = arena;
	builder->team = team;
	builder->plan = plan;
	record_reader_init(&builder->reader, spec->layout);
	if (spec->keys->word_kind == WORD_PACKABLE)
		builder->key_values = palloc(spec->keys->count * sizeof(Vector));
}

/* Free the builder's own memory.  The relation is left as it is. */
void
builder_end(Builder *builder)
{
	record_reader_end(&builder->reader);
	if (builder->chunks != NULL)
		pfree(builder->chunks);
	if (builder->key_values != NULL)
		pfree(builder->key_values);
}

/* Begin a pass over all records in the chunks [first, end), or on disk. */
void
builder_begin_chunks(Builder *builder, int first, int end)
{
	const ChunkList *list = &builder->relation->records[ROWS_KEYED];

	Assert(first >= 0 && first <= end && end <= list->nchunks);
	if (builder->on_disk != NULL)
		record_reader_start(&builder->reader, *builder->on_disk);
	else if (builder->chunks == NULL)
		builder->chunks = chunk_list_addresses(list, builder->arena);
	builder->region = ALL_REGIONS;
	builder->chunk = first - 1;
	builder->end_chunk = end;
	builder->rest.count = 0;
}

/* Begin a pass over the records of one region, in all chunks. */
void
builder_begin_region(Builder *builder, int region)
{
	Assert(region >= 0 && region < builder->plan->nregions);
	builder_begin_chunks(builder, 0,
						 builder->relation->records[ROWS_KEYED].nchunks);
	if (builder->plan->nregions > 1)
		builder->region = region;
}

static RecordSpan
records_of_pass(const Builder *builder)
{
	const SealPlan *plan = builder->plan;
	const Chunk *chunk = builder->chunks[builder->chunk];
	const Run *runs;
	Run run;

	if (builder->region == ALL_REGIONS)
		return chunk_records(chunk);
	runs = arena_address(builder->arena, plan->runs.pointer);
	run = runs[builder->chunk * plan->nregions + builder->region];
	Assert(run.offset <= chunk->used && run.count <= chunk->count);
	return (RecordSpan){(const char *) chunk + run.offset, run.count};
}

static int
next_records(Builder *builder)
{
	if (builder->on_disk != NULL)
		return record_reader_next(&builder->reader, builder->fields);

	CHECK_FOR_INTERRUPTS();
	while (builder->rest.count == 0)
	{
		if (builder->chunk + 1 == builder->end_chunk)
			return 0;
		builder->chunk++;
		builder->rest = records_of_pass(builder);
	}
	return record_span_next(builder->spec->layout, &builder->rest,
							builder->fields);
}

/* Read the keys of the current batch into key_values. */
void
builder_read_keys(Builder *builder, int count)
{
	const RelationSpec *spec = builder->spec;

	Assert(spec->keys->word_kind == WORD_PACKABLE);
	for (int k = 0; k < spec->keys->count; k++)
		records_read(spec->layout, spec->key_columns[k], builder->fields,
					 all_rows, count, true, &builder->key_values[k]);
}

/*
 * Fetch the next records of the pass, all from one chunk, and their words.
 * Returns zero at the end.
 *
 * A packed word is not written back to its record.  If sealing fails, the
 * records must go to buckets by the word that the stream's rows will have.
 */
int
builder_next_batch(Builder *builder)
{
	const RelationSpec *spec = builder->spec;
	int count = next_records(builder);

	if (builder->relation->packed)
	{
		RowIndex rows[BATCH_ROWS];
		int npacked PG_USED_FOR_ASSERTS_ONLY;

		builder_read_keys(builder, count);
		memcpy(rows, all_rows, count * sizeof(RowIndex));
		npacked = keys_pack(spec->keys, &builder->relation->packing, BUILD,
							builder->key_values, rows, count, builder->words);
		Assert(npacked == count);
		return count;
	}
	for (int i = 0; i < count; i++)
		builder->words[i] = record_word(builder->fields[i]);
	return count;
}

/*
 * The budget that is left once bitsets over "row_limit" rows, and any order,
 * are set aside.
 */
Size
builder_room(const Builder *builder, Size row_limit)
{
	Size reserved =
		builder->spec->match_bitsets * BITSET_BYTES(row_limit) +
		builder->relation->nrows *
			(index_bytes_per_row(builder->spec) - INDEX_BYTES_PER_ROW);
	Size left = arena_room(builder->arena);

	return left > reserved ? left - reserved : 0;
}

/* STEP_CLEAR: zero the task's share of plan->to_clear. */
void
task_clear(Builder *builder, int task)
{
	Allocation allocation = builder->plan->to_clear;
	char *memory = arena_address(builder->arena, allocation.pointer);
	Size end = share_start(builder, allocation.size, task + 1);

	for (Size done = share_start(builder, allocation.size, task); done < end;
		 done += CLEARED_BETWEEN_INTERRUPTS)
	{
		CHECK_FOR_INTERRUPTS();
		memset(memory + done, 0, Min(CLEARED_BETWEEN_INTERRUPTS, end - done));
	}
}

/*
 * Allocate, and have the team zero the memory: the first touch of new pages is
 * costly enough to be worth sharing.
 */
void
builder_allocate_zeroed(Builder *builder, Allocation *allocation, Size size)
{
	Assert(allocation->pointer == 0);
	*allocation = builder->plan->to_clear = arena_alloc(builder->arena, size);
	builder_run_step(builder, STEP_CLEAR);
}

/* Replace each task's total by the sum of those before it; return all. */
uint32
builder_accumulate_totals(Builder *builder)
{
	SealPlan *plan = builder->plan;
	uint32 sum = 0;

	for (int task = 0; task < plan->nregions; task++)
	{
		uint32 total = plan->totals[task];

		plan->totals[task] = sum;
		sum += total;
	}
	Assert(sum <= builder->relation->nrows);
	return sum;
}
