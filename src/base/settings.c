/*
 * settings.c
 *	  The configuration parameters.  docs/reference.md describes them.
 */
#include "postgres.h"

#include <limits.h>

#include "utils/guc.h"
#include "utils/plancache.h"

#include "base/settings.h"
#include "compat.h"

bool hashrel_enabled = true;
bool hashrel_enable_aggregate = true;
bool hashrel_enable_ranges = true;
bool hashrel_enable_scan = true;
bool hashrel_enable_setop = true;
bool hashrel_enable_sort = true;
bool hashrel_enable_window = true;
bool hashrel_force = false;
bool hashrel_enable_subqueries = true;
int hashrel_broadcast_threshold = -1;
bool hashrel_collide_hashes = false;
int hashrel_cache_size = 0;
bool hashrel_enable_cache = true;
bool hashrel_check_cache = false;
double hashrel_trial_share = 1;
int hashrel_track = TRACK_NOTHING;

static const struct config_enum_entry track_options[] = {
	{"off", TRACK_NOTHING},
	{"on", TRACK_TOP_LEVEL},
	{"all", TRACK_ALL},
	{"false", TRACK_NOTHING, true},
	{"none", TRACK_NOTHING, true},
	{"true", TRACK_TOP_LEVEL, true},
	{"top", TRACK_TOP_LEVEL, true},
	{NULL}};

static bool enabled_setting = true;
static bool suspended = false;

/*
 * Core's planner settings leave prepared statements alone.  This one replans
 * them, because whoever switches hashrel off wants it gone now.
 */
static void
assign_enabled(bool value, void *extra)
{
	if (value != enabled_setting)
		ResetPlanCache();
	hashrel_enabled = value && !suspended;
}

static void
assign_trial_share(double value, void *extra)
{
	if (value != hashrel_trial_share)
		ResetPlanCache();
}

/* Only a plan that is made while we track says which side it is on. */
static void
assign_track(int value, void *extra)
{
	if (value <= hashrel_track)
		return;
	ResetPlanCache();
	EnableQueryId();
}

static bool
check_cache_size(int *kilobytes, void **extra, GucSource source)
{
	GUC_check_errdetail("It must be 0, or at least 1MB.");
	return *kilobytes == 0 || *kilobytes >= 1024;
}

/* Keep hashrel_enabled false, or stop doing so.  Returns the former state. */
bool
settings_suspend(bool suspend)
{
	bool was_suspended = suspended;

	suspended = suspend;
	hashrel_enabled = enabled_setting && !suspended;
	return was_suspended;
}

/* The variable's present value becomes the default. */
static void
define_switch(const char *name, const char *description, bool *variable)
{
	DefineCustomBoolVariable(name, description, NULL, variable, *variable,
							 PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
}

/*
 * Define the settings, and reserve their prefix.  Call this once, at loading.
 */
void
settings_define(void)
{
	DefineCustomBoolVariable(
		"hashrel.enabled", "Enables the planner's use of hashrel.",
		"Changing it also replans prepared statements.", &enabled_setting, true,
		PGC_USERSET, GUC_EXPLAIN, NULL, assign_enabled, NULL);

	define_switch("hashrel.enable_aggregate",
				  "Enables the planner's use of batch aggregates.",
				  &hashrel_enable_aggregate);
	define_switch("hashrel.enable_ranges",
				  "Enables searches by inequalities in joins and subqueries.",
				  &hashrel_enable_ranges);
	define_switch("hashrel.enable_scan",
				  "Enables batch scans below PostgreSQL's own nodes.",
				  &hashrel_enable_scan);
	define_switch("hashrel.enable_setop",
				  "Enables the planner's use of batch set operations.",
				  &hashrel_enable_setop);
	define_switch("hashrel.enable_sort",
				  "Enables the planner's use of batch sorts.",
				  &hashrel_enable_sort);
	define_switch("hashrel.enable_window",
				  "Enables the planner's use of batch window functions.",
				  &hashrel_enable_window);
	define_switch(
		"hashrel.enable_subqueries",
		"Enables NOT IN as a join, and the caching and hashing of plans that run many times.",
		&hashrel_enable_subqueries);
	define_switch(
		"hashrel.force",
		"Gives every eligible step to hashrel, whatever its cost or size.",
		&hashrel_force);
	DefineCustomIntVariable(
		"hashrel.broadcast_threshold",
		"Sets the largest estimated relation for which a broadcast hash join is offered.",
		"-1 means no limit.", &hashrel_broadcast_threshold, -1, -1,
		MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB | GUC_EXPLAIN, NULL, NULL,
		NULL);

	DefineCustomBoolVariable(
		"hashrel.debug_collide_hashes",
		"Makes all hashes in hashrel's joins and aggregates collide.",
		"For testing the slow paths: they take quadratic time.",
		&hashrel_collide_hashes, false, PGC_USERSET,
		GUC_EXPLAIN | GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);

	DefineCustomIntVariable(
		"hashrel.cache_size",
		"Sets the shared memory in which columns of tables are cached.",
		"0 means no cache.", &hashrel_cache_size, 0, 0, MAX_KILOBYTES,
		PGC_SIGHUP, GUC_UNIT_KB, check_cache_size, NULL, NULL);
	define_switch("hashrel.enable_cache",
				  "Enables this session's use of the column cache.",
				  &hashrel_enable_cache);
	DefineCustomBoolVariable(
		"hashrel.debug_check_cache",
		"Compares each page that is read from the column cache with the heap.",
		NULL, &hashrel_check_cache, false, PGC_USERSET, GUC_NOT_IN_SAMPLE, NULL,
		NULL, NULL);

	DefineCustomRealVariable(
		"hashrel.trial_share",
		"Sets the share of plannings that may use hashrel.",
		"Changing it also replans prepared statements.", &hashrel_trial_share,
		1, 0, 1, PGC_USERSET, GUC_EXPLAIN, NULL, assign_trial_share, NULL);
	DefineCustomEnumVariable(
		"hashrel.track",
		"Collects the times of statements with hashrel and without.", NULL,
		&hashrel_track, TRACK_NOTHING, track_options, PGC_SUSET, 0, NULL,
		assign_track, NULL);

	MarkGUCPrefixReserved("hashrel");
}
