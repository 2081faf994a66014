/*
 * hashable.h
 *	  Whether an equality that is marked hashable can really be a key.
 */
#ifndef HASHREL_HASHABLE_H
#define HASHREL_HASHABLE_H

#include "nodes/primnodes.h"

extern bool equality_is_hashable(const OpExpr *equality);

#endif
