/*
 * inequality_desc.h
 *	  The form of some Inequalities inside a CustomScan.
 */
#ifndef HASHREL_PLAN_INEQUALITY_DESC_H
#define HASHREL_PLAN_INEQUALITY_DESC_H

#include "keys/inequality.h"

extern List *inequalities_pack(const List *inequalities, List **expressions);
extern List *inequalities_unpack(const List *packed, const List *expressions);
extern Node *params_as_columns(Node *node, void *params);

#endif
