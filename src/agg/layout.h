/*
 * layout.h
 *	  The stored form of a group, in a table and in a bucket.
 *
 *	  key words | kept columns and accumulators' states
 *
 * A group has a fixed size, and all zeros mean NULL keys, NULL columns and no
 * rows yet.  A "kept" column holds its value in the group's first row.
 * Anything of variable size hangs off a "reference", which is a Datum at a
 * known offset and zero if there is no value.
 */
#ifndef HASHREL_LAYOUT_H
#define HASHREL_LAYOUT_H

#include "fmgr.h"

#include "batch/source.h"
#include "keys/key_form.h"
#include "keys/key_words.h"

/* The field of some type at an offset in a group. */
#define GROUP_FIELD(type, group, offset) (*(type *) ((group) + (offset)))

typedef struct KeptColumn
{
	int column;
	int key; /* its position among the keys, or -1 */
	int16 length;
	bool by_value;
	int offset;
	int flag; /* offset of a "not NULL" byte; a reference needs none */
} KeptColumn;

typedef struct Reference
{
	int offset;
	int16 length;
} Reference;

typedef struct GroupLayout
{
	int size;
	int nwords;
	int nkeys;
	GroupKey *keys;
	KeyBits set_number; /* of the grouping set; of zero width without sets */
	uint64 hash_mask;	/* zero makes all hashes collide */
	List *kept;			/* of KeptColumn */
	int nreferences;
	Reference *references;
	List *accumulators;		   /* of Accumulator */
	bool has_opaque_states;	   /* an aggregate's own, outside the group */
	bool has_unbounded_states; /* one row can make them any size */
	bool has_open_numerics; /* of no declared precision: rarely, so can these */
	bool has_sparse_states; /* a flushed group has rows in few of them */

	/* While it is being laid out: what is left of a partly used word. */
	KeyBits spare_bits;
	int spare_offset;
	int spare_bytes;
} GroupLayout;

/* Groups as a source, with the column numbers of the rows that made them. */
typedef struct GroupBatch
{
	Source source;
	const GroupLayout *layout;
	int count;
	char *groups[BATCH_ROWS];
} GroupBatch;

/* All key bits must be reserved before anything else. */
extern KeyBits layout_reserve_bits(GroupLayout *layout, int width);
extern int layout_reserve(GroupLayout *layout, int bytes);
extern void layout_add_reference(GroupLayout *layout, int offset, int length);
extern void layout_keep_column(GroupLayout *layout, TupleDesc columns,
							   int column);
extern const KeptColumn *layout_find_kept(const GroupLayout *layout,
										  int column);

extern GroupBatch *group_batch_create(const GroupLayout *layout);
extern TupleDesc columns_with(TupleDesc columns, List *expressions);
extern Datum flatten_value(Datum value, int length);

static inline uint64
key_bits_mask(KeyBits bits)
{
	return bits.width == 0 ? 0
						   : PG_UINT64_MAX >> (64 - bits.width) << bits.shift;
}

static inline uint64
group_bits(const char *group, KeyBits bits)
{
	return (((const uint64 *) group)[bits.word] & key_bits_mask(bits)) >>
		   bits.shift;
}

/* Set a kept column, without copying what the value points to. */
static inline void
group_set_column(char *group, const KeptColumn *kept, Datum value, bool isnull)
{
	GROUP_FIELD(Datum, group, kept->offset) = isnull ? (Datum) 0 : value;
	if (kept->by_value)
		GROUP_FIELD(bool, group, kept->flag) = !isnull;
}

#endif
