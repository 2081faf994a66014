/*
 * set_desc.c
 *	  A SetDesc's form inside a CustomScan.
 */
#include "postgres.h"

#include "plan/registry.h"
#include "plan/set_desc.h"

/* Make "scan" a BatchSetOp. */
void
set_desc_store(const SetDesc *desc, CustomScan *scan)
{
	plan_set_description(
		scan, NODE_SET_OPERATION, desc, sizeof(SetDesc),
		list_make1(pack_bytes(desc->keys, desc->nkeys * sizeof(KeySpec))));
}

/* The description of a BatchSetOp's plan. */
SetDesc *
set_desc_load(const CustomScan *scan)
{
	List *parts;
	SetDesc *desc = plan_description(scan, &parts);

	desc->keys = unpack_bytes(linitial(parts));
	return desc;
}
