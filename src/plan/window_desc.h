/*
 * window_desc.h
 *	  What the planner tells the executor about a window.
 *
 * A BatchWindow's lefttree is core's WindowAgg, which is never run but has the
 * window's definition, checks privileges and shows it in EXPLAIN.  Its row, the
 * node's scan tuple, is its input's columns and then the window functions.
 */
#ifndef HASHREL_WINDOW_DESC_H
#define HASHREL_WINDOW_DESC_H

typedef struct WindowDesc
{
	bool input_is_harmless; /* see WindowInput */
} WindowDesc;

#endif
