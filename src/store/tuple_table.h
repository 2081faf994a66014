/*
 * tuple_table.h
 *	  Tuples that can be found by hash, one hash at a time, at any size.
 */
#ifndef HASHREL_TUPLE_TABLE_H
#define HASHREL_TUPLE_TABLE_H

#include "executor/tuptable.h"

#include "store/arena.h"
#include "store/tuple_run.h"

typedef struct TupleTable TupleTable;

extern TupleTable *tuple_table_create(const Arena *arena, Size memory_limit,
									  int64 *disk_bytes);
extern void tuple_table_add(TupleTable *table, uint32 hash, int64 number,
							TupleTableSlot *slot);
extern void tuple_table_compact(TupleTable *table);
extern const HashedTuple *tuple_table_first(TupleTable *table, uint32 hash);
extern const HashedTuple *tuple_table_next(TupleTable *table);
extern void tuple_table_free(TupleTable *table);

#endif
