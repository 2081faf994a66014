/*
 * subquery_desc.c
 *	  The forms of a CacheDesc and a RescanDesc inside a CustomScan.
 */
#include "postgres.h"

#include "plan/registry.h"
#include "plan/subquery_desc.h"

/* Make "scan" a SubqueryCache. */
void
cache_desc_store(const CacheDesc *desc, CustomScan *scan)
{
	scan->custom_exprs = desc->params;
	plan_set_description(scan, NODE_CACHE, desc, sizeof(CacheDesc), NIL);
}

/* The description of a SubqueryCache's plan. */
CacheDesc
cache_desc_load(const CustomScan *scan)
{
	CacheDesc *desc = plan_description(scan, NULL);

	desc->params = scan->custom_exprs;
	return *desc;
}

/* Make "scan" a HashedRescan. */
void
rescan_desc_store(const RescanDesc *desc, CustomScan *scan)
{
	Assert((scan->scan.plan.righttree != NULL) ==
		   (desc->mode == RESCAN_SCAN || desc->mode == RESCAN_GROUPS));
	scan->custom_exprs =
		list_make5(desc->alternatives, desc->conditions, desc->projection,
				   desc->groups.no_group, desc->groups.having);
	plan_set_description(scan, NODE_RESCAN, desc, sizeof(RescanDesc), NIL);
}

/* The description of a HashedRescan's plan. */
RescanDesc
rescan_desc_load(const CustomScan *scan)
{
	RescanDesc *desc = plan_description(scan, NULL);

	desc->alternatives = linitial(scan->custom_exprs);
	desc->conditions = lsecond(scan->custom_exprs);
	desc->projection = lthird(scan->custom_exprs);
	desc->groups.no_group = lfourth(scan->custom_exprs);
	desc->groups.having = llast(scan->custom_exprs);
	return *desc;
}
