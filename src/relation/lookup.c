/*
 * lookup.c
 *	  Searching a sealed relation, a batch of keys at a time.
 *
 * Each dependent memory access is its own loop over the batch, preceded by
 * one that prefetches, so that cache misses overlap.  Loops narrow a
 * selection without branching on the outcome.
 */
#include "postgres.h"

#include "compat.h"
#include "expr/program.h"
#include "relation/builder.h"
#include "relation/index.h"

/* The relation must be sealed, and must outlive the view. */
RelationView *
relation_attach(const HashedRelation *relation, const RelationSpec *spec,
				const Arena *arena)
{
	RelationView *view =
		MemoryContextAllocZero(arena->context, sizeof(RelationView));

	view->relation = *relation;
	view->spec = spec;
	view->arena = arena;
	view->bitmap = arena_address(arena, relation->bitmap.pointer);
	view->ranks = arena_address(arena, relation->ranks.pointer);
	view->slots = arena_address(arena, relation->slots.pointer);
	view->bloom = arena_address(arena, relation->bloom.pointer);
	view->starts = arena_address(arena, relation->starts.pointer);
	view->start_stride = sizeof(uint32);
	view->entries = arena_address(arena, relation->entries.pointer);
	view->entry_stride = relation->entry_width;

	if (relation->kind != RELATION_DENSE && relation->grouped)
	{
		view->starts = view->slots + SLOT_WORD_BYTES;
		view->start_stride = relation->slot_width;
	}
	else if (relation->kind != RELATION_DENSE)
	{
		view->entries = view->slots + SLOT_WORD_BYTES;
		view->entry_stride = relation->slot_width;
	}

	if (relation->referenced)
		view->chunks =
			chunk_list_addresses(&relation->records[ROWS_KEYED], arena);
	attach_order(view);
	return view;
}

/* Free the view.  The relation stays. */
void
relation_detach(RelationView *view)
{
	if (view->chunks != NULL)
		pfree(view->chunks);
	pfree(view);
}

/* Select the stream rows that could match at all, and make their words. */
static int
stream_words(const RelationView *view, const Vector *keys, int count,
			 RowIndex *rows, uint64 *words)
{
	const KeySet *set = view->spec->keys;

	count = keys_select_matchable(set, keys, count, rows);
	if (view->relation.packed)
		return keys_pack(set, &view->relation.packing, STREAM, keys, rows,
						 count, words);
	keys_to_words(set, STREAM, keys, rows, count, words);
	return count;
}

static VECTORIZED void
dense_test(const RelationView *view, const uint64 *restrict words, int count,
		   uint8 *restrict present)
{
	const uint64 base = view->relation.base;
	const uint64 span = view->relation.span;
	const uint64 *restrict bitmap = view->bitmap;

	if (view->relation.nkeys > span)
		for (int i = 0; i < count; i++)
			present[i] = words[i] - base <= span;
	else
		for (int i = 0; i < count; i++)
		{
			uint64 distance = words[i] - base;
			uint64 within = distance <= span;

			present[i] =
				within & bitmap[(distance & -within) / 64] >> distance % 64;
		}
}

/* Keep the rows whose word is in the bitmap, and those words. */
static int
dense_select(const RelationView *view, uint64 *words, int count, RowIndex *rows)
{
	bool present[BATCH_ROWS];
	RowIndex positions[BATCH_ROWS];
	int kept;

	dense_test(view, words, count, (uint8 *) present);
	kept = flags_select(present, count, positions);
	for (int i = 0; i < kept && kept < count; i++)
	{
		rows[i] = rows[positions[i]];
		words[i] = words[positions[i]];
	}
	return kept;
}

static int
dense_lookup(const RelationView *view, uint64 *words, int count,
			 Candidates *found)
{
	const uint64 base = view->relation.base;
	const uint64 *bitmap = view->bitmap;
	const uint32 *ranks = view->ranks;

	count = dense_select(view, words, count, found->rows);
	for (int i = 0; i < count; i++)
		found->first[i] = dense_rank(bitmap, ranks, words[i] - base);
	return count;
}

/*
 * Linear probing, in rounds: each looks at one slot for every search that is
 * still going.  A loop for each key would mispredict on every collision.
 */
static int
sparse_lookup(const RelationView *view, const uint64 *words, int count,
			  Candidates *found)
{
	const SlotTable table =
		slot_table(&view->relation, view->slots, view->spec->keys);
	uint32 *slots = found->first;
	RowIndex searching[BATCH_ROWS];
	int nsearching = count;
	int kept = 0;

	slots_prefetch(table, words, count, slots);
	memcpy(searching, all_rows, count * sizeof(RowIndex));
	while (nsearching > 0)
	{
		int nleft = 0;

		for (int j = 0; j < nsearching; j++)
		{
			int i = searching[j];
			uint64 stored = load_word(table.slots + slots[i] * table.width);
			bool collided =
				(stored != (words[i] ^ table.vacant)) & (stored != 0);
			uint32 next = slots[i] + collided;

			slots[i] = next == table.nslots ? 0 : next;
			searching[nleft] = i;
			nleft += collided;
		}
		nsearching = nleft;
	}

	for (int i = 0; i < count; i++)
	{
		uint32 slot = slots[i];

		found->rows[kept] = found->rows[i];
		slots[kept] = slot;
		kept += !slot_is_free(table, slot);
	}
	return kept;
}

/*
 * Find the candidates for "count" stream rows, and return how many rows have
 * any.  Candidates from a bytes relation may yet differ in their keys.
 */
int
relation_lookup(const RelationView *view, const Vector *keys, int count,
				Candidates *found)
{
	uint64 words[BATCH_ROWS];

	Assert(count <= BATCH_ROWS);
	count = stream_words(view, keys, count, found->rows, words);
	if (view->relation.kind == RELATION_DENSE)
		count = dense_lookup(view, words, count, found);
	else
		count = sparse_lookup(view, words, count, found);

	if (view->relation.grouped)
	{
		const char *starts = view->starts;
		const Size stride = view->start_stride;

		for (int i = 0; i < count; i++)
		{
			const char *start = starts + found->first[i] * stride;

			found->first[i] = load_uint32(start);
			found->end[i] = load_uint32(start + stride);
			Assert(found->first[i] < found->end[i] &&
				   found->end[i] <= view->relation.row_limit);
		}
	}
	return count;
}

static int
bloom_select(const RelationView *view, const uint64 *words, int count,
			 RowIndex *rows)
{
	const uint64 base = view->relation.base;
	const uint64 span = view->relation.span;
	const uint64 hash_mask = view->spec->keys->hash_mask;
	const uint64 *bloom = view->bloom;
	const uint32 nwords = view->relation.bloom.size / sizeof(uint64);
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		uint64 hash = hash_spread(words[i]) & hash_mask;
		bool possible = words[i] - base <= span;

		if (bloom != NULL)
			possible &=
				(bloom_bits(hash) & ~bloom[hash_reduce(hash, nwords)]) == 0;
		rows[kept] = rows[i];
		kept += possible;
	}
	return kept;
}

/* Select, from "count" stream rows, a superset of those that have a match. */
int
relation_filter(const RelationView *view, const Vector *keys, int count,
				RowIndex *rows)
{
	uint64 words[BATCH_ROWS];

	count = stream_words(view, keys, count, rows, words);
	if (view->relation.kind == RELATION_DENSE)
		return dense_select(view, words, count, rows);
	return bloom_select(view, words, count, rows);
}

/* Find the fields of rows, for records_read(), and start them loading. */
void
relation_fetch(const RelationView *view, const uint32 *row_numbers, int count,
			   const char **fields)
{
	const char *entries = view->entries;
	const Size stride = view->entry_stride;
	Chunk *const *chunks = view->chunks;
	uint32 reordered[BATCH_ROWS];

	if (view->order != NULL)
	{
		for (int i = 0; i < count; i++)
			reordered[i] = view->order[row_numbers[i]];
		row_numbers = reordered;
	}
	for (int i = 0; i < count; i++)
	{
		Assert(row_numbers[i] < view->relation.row_limit || stride == 0);
		fields[i] = entries + row_numbers[i] * stride;
		prefetch(fields[i]);
	}
	if (!view->relation.referenced)
		return;
	for (int i = 0; i < count; i++)
	{
		fields[i] = reference_fields(chunks, load_uint32(fields[i]));
		prefetch(fields[i]);
		prefetch(fields[i] + 31);
	}
}
