/*
 * row_nodes.h
 *	  The plan nodes that return rows of one child: scanned, sorted or windowed.
 */
#ifndef HASHREL_ROW_NODES_H
#define HASHREL_ROW_NODES_H

#include "nodes/execnodes.h"

#include "batch/source.h"

/* Call each once, when the library is loaded. */
extern void input_node_register(void);
extern void sort_node_register(void);
extern void window_node_register(void);

/* sorted_groups.c */
extern Source *sorted_groups_source_create(PlanState *node);

#endif
