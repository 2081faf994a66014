/*
 * matches.c
 *	  Which build rows have found a match.
 *
 * Each participant marks rows in a bitset of its own, which needs no atomic
 * operations, and adds it to the shared one when it has finished probing.
 * Once all have done so, those that emit unmatched rows claim stretches of row
 * numbers.  A right semi join emits a row on its first match instead, so it
 * must settle that in the shared bitset at once: see matches_claim().
 */
#include "postgres.h"

#include "join/matches.h"

#define STRETCH_WORDS 128

/* A search over fewer words than this is quick enough without skips. */
#define MIN_SKIPPED_WORDS 8

/* Allocate the shared bitset, all clear.  "arena" must be shared memory. */
void
shared_matches_allocate(SharedMatches *shared, uint32 row_limit,
						const Arena *arena)
{
	Size nwords = BITSET_WORDS(row_limit);
	pg_atomic_uint64 *words;

	Assert(arena->dsa != NULL && shared->bits.pointer == 0);
	shared->bits = arena_alloc(arena, nwords * sizeof(pg_atomic_uint64));
	words = arena_address(arena, shared->bits.pointer);
	for (Size i = 0; i < nwords; i++)
		pg_atomic_init_u64(&words[i], 0);
}

/* Start with no row of the relation matched.  "arena" is backend memory. */
void
matches_begin(Matches *matches, const RelationView *view, const Arena *arena,
			  SharedMatches *shared)
{
	uint32 row_limit = view->relation.row_limit;

	Assert(matches->bits == NULL);
	*matches =
		(Matches){.row_limit = row_limit, .arena = arena, .shared = shared};
	matches->bits_memory = arena_alloc_zero(arena, BITSET_BYTES(row_limit));
	matches->bits = arena_address(arena, matches->bits_memory.pointer);
	if (shared != NULL)
		matches->shared_bits = arena_address(view->arena, shared->bits.pointer);
}

/* Free the bitset.  This may be called again, or on a struct of zeros. */
void
matches_end(Matches *matches)
{
	arena_free(matches->arena, &matches->bits_memory);
	arena_free(matches->arena, &matches->skips);
	*matches = (Matches){0};
}

/*
 * The first word at or after "word" that is not full.  The last word never is,
 * since it has a bit for row_limit.
 */
static Size
skip_full_words(const uint64 *bits, uint32 *skips, Size word)
{
	Size found = word;

	while (bits[found] == PG_UINT64_MAX)
		found += skips[found] + 1;
	while (word < found)
	{
		Size next = word + skips[word] + 1;

		skips[word] = found - word - 1;
		word = next;
	}
	return found;
}

/*
 * The first row in [from, end) that we have not marked, or else "end".
 *
 * A key with very many rows is searched for each stream row that has it.  To
 * keep that from taking quadratic time, skips[w] remembers how many more full
 * words are known to follow the full word w.
 */
uint32
matches_find_unmatched(Matches *matches, uint32 from, uint32 end)
{
	Size skips_bytes = BITSET_WORDS(matches->row_limit) * sizeof(uint32);
	uint64 next_word = (uint64) from / 64 + 1;
	uint64 row;

	Assert(from <= end && end <= matches->row_limit);
	if (end - from < MIN_SKIPPED_WORDS * 64)
		return bitset_find(matches->bits, false, from, end);

	row = bitset_find(matches->bits, false, from, next_word * 64);
	if (row < next_word * 64)
		return row;
	if (matches->skips.pointer == 0)
		matches->skips = arena_alloc_zero(matches->arena, skips_bytes);
	next_word = skip_full_words(
		matches->bits, arena_address(matches->arena, matches->skips.pointer),
		next_word);
	return bitset_find(matches->bits, false, next_word * 64, end);
}

/* Add this participant's matches to the shared ones. */
void
matches_publish(const Matches *matches)
{
	Size nwords = BITSET_WORDS(matches->row_limit);

	for (Size i = 0; i < nwords; i++)
		if (matches->bits[i] != 0)
			pg_atomic_fetch_or_u64(&matches->shared_bits[i], matches->bits[i]);
}

/*
 * Claim the next stretch of row numbers, and make our bits for it those of all
 * participants, who must have published them.  Returns false if none is left.
 * Exactly one stretch, which may be empty, ends at row_limit.
 */
bool
matches_claim_stretch(Matches *matches)
{
	const uint64 stretch_rows = STRETCH_WORDS * 64;
	uint64 first = 0;
	uint64 end = matches->row_limit;

	if (matches->all_claimed)
		return false;
	if (matches->shared != NULL)
	{
		first = stretch_rows *
				pg_atomic_fetch_add_u32(&matches->shared->next_stretch, 1);
		if (first >= Max(end, 1))
			return false;
		end = Min(end, first + stretch_rows);
		for (Size i = first / 64; i * 64 < end; i++)
			matches->bits[i] = pg_atomic_read_u64(&matches->shared_bits[i]);
	}
	matches->position = first;
	matches->stretch_end = end;
	matches->all_claimed = end == matches->row_limit;
	return true;
}
