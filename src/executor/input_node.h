/*
 * input_node.h
 *	  The BatchInput plan node, and the way of a join's keys to it.
 */
#ifndef HASHREL_INPUT_NODE_H
#define HASHREL_INPUT_NODE_H

#include "executor/node.h"

/* input_node.c */
extern void input_node_register(void);

/* sorted_groups.c */
extern Source *sorted_groups_source_create(PlanState *node);

#endif
