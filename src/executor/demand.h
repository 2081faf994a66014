/*
 * demand.h
 *	  Whether all of a node's rows will be asked for.
 */
#ifndef HASHREL_DEMAND_H
#define HASHREL_DEMAND_H

#include "batch/source.h"

extern void demand_install_hook(void);
extern Demand demand_on_node(const EState *estate, int plan_node_id);
extern bool parent_holds_all_rows(const PlanState *node);

#endif
