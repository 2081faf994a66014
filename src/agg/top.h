/*
 * top.h
 *	  Dropping rows that cannot be among the first of an ORDER BY.
 */
#ifndef HASHREL_TOP_H
#define HASHREL_TOP_H

#include "agg/spec.h"

extern Source *top_source_create(Source *input, const TopSpec *spec,
								 Form_pg_attribute column, int64 *rows_dropped);

#endif
