/*
 * key_lookup.h
 *	  Recognizing a join that only fetches what belongs to one row.
 */
#ifndef HASHREL_KEY_LOOKUP_H
#define HASHREL_KEY_LOOKUP_H

#include "nodes/plannodes.h"

extern bool join_is_key_lookup(const Plan *plan);

#endif
