/*
 * census.h
 *	  Checking a table's statistics against a sample of its pages.
 */
#ifndef HASHREL_CENSUS_H
#define HASHREL_CENSUS_H

#include "nodes/execnodes.h"

extern double share_of_rows_left(EState *estate, Index relid);

#endif
