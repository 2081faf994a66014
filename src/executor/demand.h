/*
 * demand.h
 *	  Whether all of a node's rows will be asked for.
 */
#ifndef HASHREL_DEMAND_H
#define HASHREL_DEMAND_H

#include "nodes/execnodes.h"

extern void demand_install_hook(void);
extern bool node_is_drained(const PlanState *node);

#endif
