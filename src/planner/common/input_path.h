/*
 * input_path.h
 *	  The path and the plan of a BatchInput.
 */
#ifndef HASHREL_INPUT_PATH_H
#define HASHREL_INPUT_PATH_H

#include "nodes/pathnodes.h"

extern Path *input_path_create(PlannerInfo *root, Path *child);

#endif
