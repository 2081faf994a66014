/*
 * subquery_desc.c
 *	  The forms of a CacheDesc and a RescanDesc inside a CustomScan.
 */
#include "postgres.h"

#include "nodes/extensible.h"

#include "plan/registry.h"
#include "plan/subquery_desc.h"

void
cache_desc_store(const CacheDesc *desc, CustomScan *scan)
{
	scan->custom_exprs = desc->params;
	plan_set_description(
		scan, NODE_CACHE,
		list_make3_int(desc->is_exists, desc->is_cheap, desc->reads_state));
}

CacheDesc
cache_desc_load(const CustomScan *scan)
{
	return (CacheDesc){.params = scan->custom_exprs,
					   .is_exists = linitial_int(plan_description(scan)),
					   .is_cheap = lsecond_int(plan_description(scan)),
					   .reads_state = lthird_int(plan_description(scan))};
}

void
rescan_desc_store(const RescanDesc *desc, CustomScan *scan)
{
	const GroupsDesc *groups = &desc->groups;

	scan->custom_exprs =
		list_make5(desc->alternatives, desc->conditions, desc->projection,
				   groups->no_group, groups->having);
	plan_set_description(
		scan, NODE_RESCAN,
		list_make3(list_make5_int(desc->patience, desc->memory_share,
								  desc->probe_param, desc->wanted_param,
								  desc->shows_unknown),
				   list_make5_int(groups->grouping_work, groups->table_pages,
								  groups->search_work, desc->sure_calls,
								  desc->caller_id),
				   list_make1_int(desc->reads_state)));
}

RescanDesc
rescan_desc_load(const CustomScan *scan)
{
	List *numbers = linitial(plan_description(scan));
	List *work = lsecond(plan_description(scan));

	return (RescanDesc){
		.alternatives = linitial(scan->custom_exprs),
		.conditions = lsecond(scan->custom_exprs),
		.projection = lthird(scan->custom_exprs),
		.patience = linitial_int(numbers),
		.memory_share = lsecond_int(numbers),
		.probe_param = lthird_int(numbers),
		.wanted_param = lfourth_int(numbers),
		.shows_unknown = llast_int(numbers),
		.reads_state = linitial_int(lthird(plan_description(scan))),
		.sure_calls = lfourth_int(work),
		.caller_id = llast_int(work),
		.groups = {linitial_int(work), lsecond_int(work), lthird_int(work),
				   lfourth(scan->custom_exprs), llast(scan->custom_exprs)}};
}
