/*
 * partial_match.h
 *	  NOT IN on several keys: comparing rows that have NULLs.
 */
#ifndef HASHREL_PARTIAL_MATCH_H
#define HASHREL_PARTIAL_MATCH_H

#include "join/joiner.h"

/* The share of the join's memory that is left to the Joiner. */
#define EXACT_MATCH_MEMORY(limit) ((limit) / 2)

extern Source *partial_match_create(const JoinSpec *spec, Joiner *exact);
extern void partial_match_discard(Source *source);

#endif
