/*
 * rounds.h
 *	  Cutting a build side into parts that fit in memory.
 */
#ifndef HASHREL_ROUNDS_H
#define HASHREL_ROUNDS_H

#include "join/joiner.h"

typedef struct Rounds
{
	Source source; /* the build side, up to the end of the current round */
	Source *input;
	const Joiner *joiner;
	List *indexes; /* of LookupIndex, for the stream's tables */
	bool may_spill;
	Demand demand; /* on the join */

	int64 nrows;   /* in this round */
	bool has_more; /* this round has ended before the input did */
	bool is_last;  /* it takes all the rest, and spills if need be */
	int nrounds;   /* before this one */
	int64 nkeys;   /* the sum of each full round's distinct keys */
} Rounds;

extern Rounds *rounds_create(Source *input, const Joiner *joiner, List *indexes,
							 bool may_spill);
extern void rounds_advance(Rounds *rounds);

#endif
