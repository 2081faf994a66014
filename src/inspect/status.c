/*
 * status.c
 *	  hashrel_status(), and the warning of CREATE EXTENSION.
 *
 * Calling either loads the library if it was not loaded, so its presence now
 * proves nothing.  We report how it came to be here, and whether it will be in
 * new connections.
 */
#include "postgres.h"

#include "funcapi.h"
#include "optimizer/cost.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "base/activation.h"
#include "base/exclusion.h"
#include "base/settings.h"
#include "cache/area.h"
#include "compat.h"
#include "inspect/preload.h"
#include "inspect/verdicts.h"

#define LIBRARY_VERSION "0.3.0"

SQL_FUNCTION(hashrel_status);
SQL_FUNCTION(hashrel_warn_unless_preloaded);

static void
add_sentence(StringInfo text, const char *sentence)
{
	appendStringInfo(text, " %s", sentence);
}

static void
describe_switches(StringInfo advice)
{
	static const char *const ours[] = {
		"aggregate", "subqueries", "ranges", "scan", "setop", "sort", "window"};

	if (!enable_hashjoin)
		add_sentence(advice, "enable_hashjoin is off, which hashrel obeys.");
	for (size_t s = 0; s < lengthof(ours); s++)
		if (strcmp(GetConfigOption(psprintf("hashrel.enable_%s", ours[s]),
								   false, false),
				   "off") == 0)
			appendStringInfo(advice, " hashrel.enable_%s is off.", ours[s]);
	if (!enable_hashagg)
		add_sentence(advice, "enable_hashagg is off, which hashrel obeys.");
}

static void
describe_trial(StringInfo advice)
{
	const int nexcluded = count_exclusions();

	if (hashrel_trial_share < 1)
		appendStringInfo(
			advice,
			" A trial is on: hashrel.trial_share lets %g%% of plannings use hashrel.",
			100 * hashrel_trial_share);
	if (hashrel_track)
		add_sentence(
			advice,
			IsQueryIdEnabled()
				? "Statements are tracked in pg_stat_hashrel_statements."
				: "hashrel.track has no effect while compute_query_id is off.");
	if (nexcluded > 0 && IsQueryIdEnabled())
		appendStringInfo(
			advice, " hashrel.excluded_query_ids leaves %d %s to PostgreSQL.",
			nexcluded, nexcluded == 1 ? "statement" : "statements");
	else if (nexcluded > 0)
		add_sentence(
			advice,
			"hashrel.excluded_query_ids has no effect while compute_query_id is off.");
}

static void
describe_cache(StringInfo advice)
{
	if (hashrel_cache_size == 0)
		return;
	if (cache_area_problem() != NULL)
		appendStringInfo(advice, " There is no column cache: %s.",
						 cache_area_problem());
	else if (!hashrel_enable_cache)
		add_sentence(advice, "hashrel.enable_cache is off.");
	else
		appendStringInfo(
			advice, " The column cache has %s.",
			GetConfigOptionByName("hashrel.cache_size", NULL, false));
}

static char *
advise(bool preloaded, bool hook_active)
{
	StringInfoData advice;

	initStringInfo(&advice);
	if (!hook_active)
		add_sentence(
			&advice,
			"Another library has displaced hashrel's join hook: load hashrel after it, last in shared_preload_libraries or else only in session_preload_libraries.");
	if (!hashrel_enabled && library_is_dormant())
		add_sentence(
			&advice,
			"hashrel is not active in this connection: LOAD it, or set hashrel.enabled.");
	else if (!hashrel_enabled)
		add_sentence(&advice, "hashrel.enabled is off.");
	describe_switches(&advice);
	describe_trial(&advice);
	describe_cache(&advice);
	describe_role_settings(&advice);
	if (preloaded && library_was_loaded_late())
		add_sentence(
			&advice,
			"This connection began without hashrel. Other connections as old run without it until they reconnect.");
	if (!preloaded)
	{
		add_sentence(&advice, "hashrel is not preloaded.");
		add_sentence(&advice, preload_advice());
	}
	if (advice.len == 0)
		add_sentence(&advice, "Nothing to do.");
	return advice.data + strlen(" ");
}

/* SQL: one row with the version, how the library is loaded, and advice. */
Datum
hashrel_status(PG_FUNCTION_ARGS)
{
	bool preloaded = library_is_preloaded();
	bool hook_active = join_hook_is_active();
	Datum values[] = {CStringGetTextDatum(LIBRARY_VERSION),
					  BoolGetDatum(preloaded), BoolGetDatum(hook_active),
					  CStringGetTextDatum(advise(preloaded, hook_active))};
	bool nulls[lengthof(values)] = {0};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(desc, values, nulls)));
}

/*
 * Called by the extension's script.  It has to be a WARNING, because the server
 * suppresses anything milder while a script runs.
 */
Datum
hashrel_warn_unless_preloaded(PG_FUNCTION_ARGS)
{
	if (!library_is_preloaded())
		ereport(WARNING, (errmsg("hashrel is active in this connection only"),
						  errhint("%s", preload_advice())));
	PG_RETURN_VOID();
}
