/*
 * set_operation.h
 *	  INTERSECT and EXCEPT as an aggregation.
 */
#ifndef HASHREL_SET_OPERATION_H
#define HASHREL_SET_OPERATION_H

#include "access/tupdesc.h"
#include "nodes/nodes.h"
#include "nodes/pg_list.h"

#include "batch/source.h"

/* What to aggregate. */
typedef struct SetInput
{
	Source *source;
	TupleDesc columns;
	List *aggregates;
} SetInput;

extern SetInput set_input_create(Source *left, Source *right,
								 TupleDesc left_columns);
extern Source *set_results_create(Source *groups, SetOpCmd command,
								  int ncolumns);

#endif
