/*
 * hashrel.c
 *	  The library's entry point, which calls each part's set-up.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/plancache.h"

#include "base/exclusion.h"
#include "base/settings.h"
#include "batch/vector.h"
#include "compat.h"
#include "executor/agg_node.h"
#include "executor/demand.h"
#include "executor/input_node.h"
#include "executor/join_node.h"
#include "executor/subquery.h"
#include "inspect/preload.h"
#include "planner/agg/offer.h"
#include "planner/join/offer.h"
#include "planner/sublink/statement.h"

PG_MODULE_MAGIC;

void
_PG_init(void)
{
	preload_note_loading();
	exclusion_define_setting();
	settings_define();
	vector_initialize();
	join_node_register();
	subquery_cache_register();
	hashed_rescan_register();
	agg_node_register();
	input_node_register();
	offer_install_hook();
	agg_offer_install_hook();
	sublink_install_hooks();
	demand_install_hook();

	/* Last, so that it runs first and can switch off the others. */
	exclusion_install_hook();

	/* Statements prepared before a LOAD get the benefit too. */
	ResetPlanCache();
}
