/*
 * masked.h
 *	  Stored rows with some of their keys blanked out.
 */
#ifndef HASHREL_MASKED_H
#define HASHREL_MASKED_H

#include "keys/key_set.h"
#include "store/replay.h"

/* Bit n is set if the n'th null-aware key is NULL, or is to be made so. */
typedef uint16 NullPattern;

/*
 * Yields each row once for each of "masks".  Its columns are the keys, and
 * then the row's position among the stored rows.
 */
typedef struct MaskedSource
{
	Source source;
	const KeySet *keys;
	const int *key_columns;
	Source *input;

	int only_pattern; /* skip rows with any other; -1 takes all */
	const NullPattern *masks;
	int nmasks;
	const uint64 *settled; /* positions to leave out; may grow, or be NULL */
	int next_mask;
	int64 first_position;
	int input_rows;
	int count;
	RowIndex rows[BATCH_ROWS];
} MaskedSource;

extern void read_null_patterns(Source *source, const KeySet *keys,
							   const int *key_columns, int count,
							   NullPattern *patterns);
extern MaskedSource *masked_source_create(const KeySet *keys,
										  const int *key_columns,
										  const RecordLayout *layout);
extern void masked_source_start(MaskedSource *self, StoredRows rows,
								int only_pattern, const NullPattern *masks,
								int nmasks, const uint64 *settled);

#endif
