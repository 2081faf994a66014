/*
 * subquery_desc.c
 *	  The forms of a CacheDesc and a RescanDesc inside a CustomScan.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"

#include "plan/inequality_desc.h"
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
	List *compared;
	List *inequalities = inequalities_pack(desc->range.inequalities, &compared);

	Assert((scan->scan.plan.righttree != NULL) ==
		   (desc->mode == RESCAN_SCAN || desc->mode == RESCAN_GROUPS));
	scan->custom_exprs = lappend(
		list_make5(desc->alternatives, desc->conditions, desc->projection,
				   desc->groups.no_group, desc->groups.having),
		compared);
	plan_set_description(scan, NODE_RESCAN, desc, sizeof(RescanDesc),
						 inequalities);
}

/* The description of a HashedRescan's plan. */
RescanDesc
rescan_desc_load(const CustomScan *scan)
{
	List *inequalities;
	RescanDesc *desc = plan_description(scan, &inequalities);

	desc->alternatives = linitial(scan->custom_exprs);
	desc->conditions = lsecond(scan->custom_exprs);
	desc->projection = lthird(scan->custom_exprs);
	desc->groups.no_group = lfourth(scan->custom_exprs);
	desc->groups.having = list_nth(scan->custom_exprs, 4);
	desc->range.inequalities =
		inequalities_unpack(inequalities, llast(scan->custom_exprs));
	return *desc;
}

/* The operands of the equalities that are a row's, and not a probe's. */
List *
row_operands(const List *alternatives)
{
	List *operands = NIL;
	ListCell *alternative;
	ListCell *cell;

	foreach(alternative, alternatives)
		foreach(cell, lfirst_node(List, alternative))
		{
			const List *args = lfirst_node(OpExpr, cell)->args;

			operands = lappend(
				operands, list_nth(args, !contain_var_clause(linitial(args))));
		}
	return operands;
}
