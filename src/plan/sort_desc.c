/*
 * sort_desc.c
 *	  A SortDesc's form inside a CustomScan.
 */
#include "postgres.h"

#include "plan/registry.h"
#include "plan/sort_desc.h"

/* The description of a sort that does what core's does. */
SortDesc
sort_desc_like(const Sort *sort)
{
	SortDesc desc = {sort->numCols, palloc0(sort->numCols * sizeof(OrderSpec))};

	for (int k = 0; k < desc.nkeys; k++)
		desc.keys[k] =
			(OrderSpec){sort->sortColIdx[k] - 1, sort->sortOperators[k],
						sort->collations[k], sort->nullsFirst[k]};
	return desc;
}

/* Make "scan" a BatchSort. */
void
sort_desc_store(const SortDesc *desc, CustomScan *scan)
{
	scan->scan.plan.parallel_aware = desc->sharing != SHARE_NOTHING;
	scan->custom_exprs = desc->count_terms;
	plan_set_description(
		scan, NODE_SORT, desc, sizeof(SortDesc),
		list_make1(pack_bytes(desc->keys, desc->nkeys * sizeof(OrderSpec))));
}

/* The description of a BatchSort's plan. */
SortDesc *
sort_desc_load(const CustomScan *scan)
{
	List *parts;
	SortDesc *desc = plan_description(scan, &parts);

	desc->keys = unpack_bytes(linitial(parts));
	desc->count_terms = scan->custom_exprs;
	return desc;
}
