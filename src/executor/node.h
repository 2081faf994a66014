/*
 * node.h
 *	  The BroadcastHashJoin plan node.
 */
#ifndef HASHREL_NODE_H
#define HASHREL_NODE_H

#include "nodes/extensible.h"

extern const CustomScanMethods node_plan_methods;

extern void node_register(void);

#endif
