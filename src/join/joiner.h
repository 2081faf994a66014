/*
 * joiner.h
 *	  A whole hash join of two sources, itself a source.
 */
#ifndef HASHREL_JOINER_H
#define HASHREL_JOINER_H

#include "filter/sieve.h"
#include "join/broadcast.h"
#include "store/replay.h"

typedef struct Joiner Joiner;

extern Joiner *joiner_create(const JoinSpec *spec);
extern Source *joiner_rows(Joiner *joiner);
extern void joiner_set_residual(Joiner *joiner, Sieve *residual);
extern RuntimeFilter *joiner_own_filter(Joiner *joiner);
extern bool joiner_push_own_filter(Joiner *joiner);

extern void joiner_start(Joiner *joiner, SharedBuild *shared, dsa_area *dsa);
extern bool joiner_is_nearly_full(const Joiner *joiner, int64 nrows);
extern int64 joiner_estimate_keys(const Joiner *joiner);
extern bool joiner_has_reusable_relation(const Joiner *joiner);
extern const HashedRelation *joiner_find_loan(const Joiner *joiner,
											  const Joiner *lender,
											  SharedBuild *shared);
extern void joiner_discard(Joiner *joiner);

/* For partial matching, which needs the build rows again. */
extern const RecordLayout *joiner_build_layout(const Joiner *joiner);
extern StoredRows joiner_build_rows(Joiner *joiner, bool keyless_only);
extern int64 joiner_count_build_rows(const Joiner *joiner);

#endif
