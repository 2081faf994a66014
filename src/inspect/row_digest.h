/*
 * row_digest.h
 *	  A destination for a query's rows that keeps only a digest of them.
 */
#ifndef HASHREL_ROW_DIGEST_H
#define HASHREL_ROW_DIGEST_H

#include "tcop/dest.h"

/* Equal for two results with the same rows, in whatever order. */
typedef struct RowDigest
{
	int64 rows;
	uint64 sum_of_hashes;
} RowDigest;

extern DestReceiver *row_digest_receiver(RowDigest *digest);

static inline bool
row_digests_equal(RowDigest a, RowDigest b)
{
	return a.rows == b.rows && a.sum_of_hashes == b.sum_of_hashes;
}

#endif
