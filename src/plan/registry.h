/*
 * registry.h
 *	  Making a CustomScan one of our nodes, and finding its executor again.
 */
#ifndef HASHREL_REGISTRY_H
#define HASHREL_REGISTRY_H

#include "nodes/extensible.h"

#include "pg/node_traits.h"

extern void registry_add(NodeKind kind, Node *(*create_state)(CustomScan *) );
extern void plan_set_description(CustomScan *scan, NodeKind kind,
								 List *description);
extern List *plan_description(const CustomScan *scan);

#endif
