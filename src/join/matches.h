/*
 * matches.h
 *	  Which build rows have found a match.
 */
#ifndef HASHREL_MATCHES_H
#define HASHREL_MATCHES_H

#include "base/bitset.h"
#include "relation/relation.h"

/* The matches of all participants, in shared memory. */
typedef struct SharedMatches
{
	Allocation bits; /* pg_atomic_uint64s, with a bit for each row number */
	pg_atomic_uint32 next_stretch; /* whose unmatched rows are to be emitted */
} SharedMatches;

/* The matches of one participant. */
typedef struct Matches
{
	uint64 *bits; /* by row number */
	uint32 row_limit;
	const Arena *arena;
	Allocation bits_memory;
	Allocation skips; /* uint32s; see matches_find_unmatched() */

	SharedMatches *shared; /* NULL if there are no other participants */
	pg_atomic_uint64 *shared_bits;

	/* What is left of the stretch of row numbers that we have claimed. */
	uint64 position;
	uint64 stretch_end;
	bool all_claimed;
} Matches;

extern void shared_matches_allocate(SharedMatches *shared, uint32 row_limit,
									const Arena *arena);

extern void matches_begin(Matches *matches, const RelationView *view,
						  const Arena *arena, SharedMatches *shared);
extern void matches_end(Matches *matches);
extern uint32 matches_find_unmatched(Matches *matches, uint32 from, uint32 end);
extern void matches_publish(const Matches *matches);
extern bool matches_claim_stretch(Matches *matches);

/* Mark a row, and return whether no participant has done so before. */
static inline bool
matches_claim(Matches *matches, uint32 row)
{
	uint64 bit = BITSET_MASK(row);

	Assert(row < matches->row_limit);
	if (bitset_test(matches->bits, row))
		return false;
	bitset_add(matches->bits, row);
	return matches->shared == NULL ||
		   !(pg_atomic_fetch_or_u64(&matches->shared_bits[row / 64], bit) &
			 bit);
}

#endif
