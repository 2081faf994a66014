/*
 * relation.h
 *	  The hashed relation: build rows indexed by their key word.
 *
 * A word is first turned into a key index.  A dense relation has a bitmap of
 * the words between its smallest and largest, and the key index is the word's
 * rank in it.  A sparse one has an open-addressing table, and the key index
 * is the slot.  A bytes relation is a sparse one whose words are hashes.
 *
 * With one row a key, the key index is the row number.  Otherwise the
 * relation is "grouped": the rows of a key lie together, and the key index
 * leads to the first row number.
 *
 * A row number leads to an entry, which is a copy of the record's fields if
 * they are few, and a reference to the collected record if not.  A sparse
 * table keeps the entry, or the first row number, in the slot beside the
 * word, so that one cache miss fetches both.
 *
 * A grouped relation may also be "ordered", for a join with inequalities: see
 * ordering.c.  Its row numbers then lead to the entries through "order".
 */
#ifndef HASHREL_RELATION_H
#define HASHREL_RELATION_H

#include "keys/key_set.h"
#include "relation/comparands.h"
#include "store/stored_rows.h"

/* Keeps row numbers and references within 32 bits.  Larger builds spill. */
#define MAX_RELATION_BYTES Min(UINT64CONST(12) << 30, SIZE_MAX / 2)

/* With this much room for each row, and this much more, sealing succeeds. */
#define INDEX_BYTES_PER_ROW 21
#define INDEX_FIXED_BYTES 256
#define ORDER_BYTES_PER_ROW 40

#define TREE_FANOUT_BITS 3
#define TREE_FANOUT (1 << TREE_FANOUT_BITS)
#define MAX_TREE_HEIGHT (32 / TREE_FANOUT_BITS + 1)

typedef enum RelationKind
{
	RELATION_DENSE,
	RELATION_SPARSE,
	RELATION_BYTES
} RelationKind;

/* What is to be indexed, and what the join will ask of it. */
typedef struct RelationSpec
{
	const KeySet *keys;
	const RecordLayout *layout;
	const int *key_columns; /* not stored under WORD_EXACT, unless ... */
	bool keep_records;		/* ... the records are wanted whole afterwards */
	bool first_row_only;	/* one row of each key will do */
	bool wants_filter;		/* relation_filter() will be called */
	int match_bitsets;		/* how many to leave room for */
	Comparands *comparands; /* the build side's, if there are inequalities */
	bool orders_always;		/* however few rows a key has */
} RelationSpec;

/* A sealed relation does not change and has no addresses, so can be shared. */
typedef struct HashedRelation
{
	RelationKind kind;
	bool unique;	 /* no word came twice */
	bool grouped;	 /* a key may have several rows */
	bool packed;	 /* words are made by "packing" */
	bool referenced; /* entries are references to "records" */
	bool has_nulls;	 /* some record has a null bit set */
	uint32 nrows;	 /* keyed rows that were collected */
	uint32 nkeys;
	uint32 row_limit; /* all row numbers are below this */
	int entry_width;

	uint64 base; /* every word w has w - base <= span */
	uint64 span;
	KeyPacking packing;

	Allocation bitmap; /* dense */
	Allocation ranks;  /* dense: bits set before each bitmap word */
	Allocation starts; /* dense and grouped: first row numbers */

	Allocation slots; /* sparse */
	uint32 nslots;
	int slot_width;
	uint64 vacant;	  /* no key; a slot holds word ^ vacant, so 0 is free */
	Allocation bloom; /* sparse, if a filter is wanted */

	Allocation order; /* ordered: the entry of each row number */
	Allocation words; /* ordered: all rows' first words, then their second */
	Allocation tree;  /* ordered, unless the second words descend */

	Allocation entries; /* unless they are in the slots */
	ChunkList records[NUM_ROW_CLASSES];
} HashedRelation;

/* One process's read-only window on a sealed relation. */
typedef struct RelationView
{
	HashedRelation relation;
	const RelationSpec *spec;
	const Arena *arena;
	const uint64 *bitmap;
	const uint32 *ranks;
	const char *slots;
	const uint64 *bloom;
	const char *starts;
	Size start_stride;
	const char *entries;
	Size entry_stride;
	Chunk **chunks; /* addresses, for following references */

	const uint32 *order; /* NULL unless the relation is ordered */
	const uint64 *first_words;
	const uint64 *second_words[MAX_TREE_HEIGHT + 1]; /* by level */
	int tree_height;
} RelationView;

/* For the stream rows that have candidates, their row numbers [first, end). */
typedef struct Candidates
{
	RowIndex rows[BATCH_ROWS];
	uint32 first[BATCH_ROWS];
	uint32 end[BATCH_ROWS]; /* set only if the relation is grouped */
} Candidates;

typedef struct SealTeam SealTeam; /* see seal_team.h */

/* The room that sealing needs for each row. */
static inline Size
index_bytes_per_row(const RelationSpec *spec)
{
	return INDEX_BYTES_PER_ROW +
		   (spec->comparands != NULL ? ORDER_BYTES_PER_ROW : 0);
}

/* seal.c */
extern bool relation_seal(HashedRelation *relation, const RelationSpec *spec,
						  const Arena *arena, bool must_succeed,
						  SealTeam *team);
extern bool relation_seal_from_disk(HashedRelation *relation,
									const RelationSpec *spec,
									const Arena *arena, StoredRows rows);
extern Size relation_bytes(const HashedRelation *relation);
extern void relation_free(HashedRelation *relation, const Arena *arena);

/* lookup.c */
extern RelationView *relation_attach(const HashedRelation *relation,
									 const RelationSpec *spec,
									 const Arena *arena);
extern void relation_detach(RelationView *view);
extern int relation_lookup(const RelationView *view, const Vector *keys,
						   int count, Candidates *found);
extern int relation_filter(const RelationView *view, const Vector *keys,
						   int count, RowIndex *rows);
extern void relation_fetch(const RelationView *view, const uint32 *row_numbers,
						   int count, const char **fields);

/* ordering.c */
extern int relation_narrow(const RelationView *view, ComparandWords words,
						   Candidates *found, int count);
extern uint32 relation_skip(const RelationView *view, uint32 from, uint32 end,
							uint64 word);

/* enumerate.c */
extern int relation_next_unmatched(const RelationView *view,
								   const uint64 *matched, uint64 *position,
								   uint64 end, const char **fields);
extern bool relation_can_list_key(const RelationView *view, int keyno);
extern bool relation_key_range(const RelationView *view, int keyno, Datum *min,
							   Datum *max);
extern int relation_next_keys(const RelationView *view, uint64 *position,
							  Vector *keys);

#endif
