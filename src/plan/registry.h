/*
 * registry.h
 *	  Making a CustomScan one of our nodes, and finding its executor again.
 */
#ifndef HASHREL_REGISTRY_H
#define HASHREL_REGISTRY_H

#include "nodes/extensible.h"

#include "pg/node_traits.h"

extern void registry_add(NodeKind kind, Node *(*create_state)(CustomScan *) );
extern Node *pack_bytes(const void *data, Size size);
extern void *unpack_bytes(const Node *node);
extern void plan_set_description(CustomScan *scan, NodeKind kind,
								 const void *description, Size size,
								 List *parts);
extern void *plan_description(const CustomScan *scan, List **parts);

#endif
