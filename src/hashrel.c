/*
 * hashrel.c
 *	  The library's entry point, which calls each part's set-up.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/plancache.h"

#include "base/activation.h"
#include "base/exclusion.h"
#include "base/settings.h"
#include "batch/vector.h"
#include "cache/area.h"
#include "compat.h"
#include "executor/agg_node.h"
#include "executor/join_node.h"
#include "executor/row_nodes.h"
#include "executor/subquery.h"
#include "hooks.h"

PG_MODULE_MAGIC;

/* Runs once in each process that loads the library, by whatever means. */
void
_PG_init(void)
{
	activation_note_loading();
	exclusion_define_setting();
	settings_define();
	cache_area_request();
	vector_initialize();
	join_node_register();
	subquery_cache_register();
	hashed_rescan_register();
	agg_node_register();
	set_node_register();
	input_node_register();
	sort_node_register();
	window_node_register();
	hooks_install();

	/* Statements prepared before a LOAD get the benefit too. */
	ResetPlanCache();
}
