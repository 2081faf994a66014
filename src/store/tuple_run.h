/*
 * tuple_run.h
 *	  Tuples on disk in the order of their hashes.
 */
#ifndef HASHREL_TUPLE_RUN_H
#define HASHREL_TUPLE_RUN_H

#include "access/htup.h"

typedef struct HashedTuple
{
	int64 number; /* orders the tuples of one hash */
	MinimalTuple tuple;
	uint32 hash;
} HashedTuple;

typedef struct TupleRun TupleRun;

extern TupleRun *tuple_run_write(const HashedTuple *tuples, int count,
								 Size directory_limit);
extern TupleRun *tuple_run_merge(List *runs, Size directory_limit);
extern void tuple_run_seek(TupleRun *run, uint32 hash);
extern const HashedTuple *tuple_run_next(TupleRun *run, uint32 hash);
extern int64 tuple_run_bytes(const TupleRun *run);
extern void tuple_run_free(TupleRun *run);

#endif
