/*
 * input_desc.h
 *	  The BatchInput, which reads its child in batches for a node of core's.
 *
 * It has no description beyond that child.
 */
#ifndef HASHREL_INPUT_DESC_H
#define HASHREL_INPUT_DESC_H

#define INPUT_NODE_NAME "BatchInput"

#endif
