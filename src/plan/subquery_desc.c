/*
 * subquery_desc.c
 *	  The forms of a CacheDesc and a RescanDesc inside a CustomScan.
 */
#include "postgres.h"

#include "nodes/extensible.h"

#include "plan/subquery_desc.h"

void
cache_desc_store(const CacheDesc *desc, CustomScan *scan)
{
	scan->methods = GetCustomScanMethods(CACHE_NODE_NAME, false);
	scan->custom_exprs = desc->params;
	scan->custom_private = list_make2_int(desc->is_exists, desc->is_cheap);
}

CacheDesc
cache_desc_load(const CustomScan *scan)
{
	return (CacheDesc){.params = scan->custom_exprs,
					   .is_exists = linitial_int(scan->custom_private),
					   .is_cheap = lsecond_int(scan->custom_private)};
}

void
rescan_desc_store(const RescanDesc *desc, CustomScan *scan)
{
	const GroupsDesc *groups = &desc->groups;

	scan->methods = GetCustomScanMethods(RESCAN_NODE_NAME, false);
	scan->custom_exprs =
		list_make5(desc->alternatives, desc->conditions, desc->projection,
				   groups->no_group, groups->having);
	scan->custom_private = list_make2(
		list_make5_int(desc->patience, desc->memory_share, desc->probe_param,
					   desc->wanted_param, desc->shows_unknown),
		list_make5_int(groups->grouping_work, groups->table_pages,
					   groups->search_work, desc->sure_calls, desc->caller_id));
}

RescanDesc
rescan_desc_load(const CustomScan *scan)
{
	List *numbers = linitial(scan->custom_private);
	List *work = lsecond(scan->custom_private);

	return (RescanDesc){
		.alternatives = linitial(scan->custom_exprs),
		.conditions = lsecond(scan->custom_exprs),
		.projection = lthird(scan->custom_exprs),
		.patience = linitial_int(numbers),
		.memory_share = lsecond_int(numbers),
		.probe_param = lthird_int(numbers),
		.wanted_param = lfourth_int(numbers),
		.shows_unknown = llast_int(numbers),
		.sure_calls = lfourth_int(work),
		.caller_id = llast_int(work),
		.groups = {linitial_int(work), lsecond_int(work), lthird_int(work),
				   lfourth(scan->custom_exprs), llast(scan->custom_exprs)}};
}

/* Is it a CustomScan of this kind? */
bool
plan_is_named(const Plan *plan, const char *name)
{
	return IsA(plan, CustomScan) &&
		   strcmp(((const CustomScan *) plan)->methods->CustomName, name) == 0;
}
