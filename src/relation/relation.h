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
 */
#ifndef HASHREL_RELATION_H
#define HASHREL_RELATION_H

#include "keys/key_set.h"
#include "store/stored_rows.h"

/* Keeps row numbers and references within 32 bits.  Larger builds spill. */
#define MAX_RELATION_BYTES Min(UINT64CONST(12) << 30, SIZE_MAX / 2)

/* With this much room for each row, and this much more, sealing succeeds. */
#define INDEX_BYTES_PER_ROW 21
#define INDEX_FIXED_BYTES 256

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
} RelationView;

/* For the stream rows that have candidates, their row numbers [first, end). */
typedef struct Candidates
{
	RowIndex rows[BATCH_ROWS];
	uint32 first[BATCH_ROWS];
	uint32 end[BATCH_ROWS]; /* set only if the relation is grouped */
} Candidates;

typedef struct SealTeam SealTeam; /* see seal_team.h */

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
