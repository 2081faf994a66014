/*
 * set_desc.h
 *	  What the planner tells the executor about a UNION, INTERSECT or EXCEPT.
 *
 * The node's scan tuple is its lefttree's row, whose leading columns are the
 * keys.  A UNION has no righttree: its lefttree appends all inputs.
 */
#ifndef HASHREL_SET_DESC_H
#define HASHREL_SET_DESC_H

#include "nodes/plannodes.h"

#include "keys/key.h"

typedef struct SetDesc
{
	SetOpCmd command; /* unless it is a UNION */
	int nkeys;
	KeySpec *keys;
	bool collide_hashes;
	int expected_groups;
} SetDesc;

extern void set_desc_store(const SetDesc *desc, CustomScan *scan);
extern SetDesc *set_desc_load(const CustomScan *scan);

#endif
