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

#include "base/activation.h"
#include "base/exclusion.h"
#include "base/settings.h"
#include "inspect/preload.h"
#include "inspect/verdicts.h"

#define LIBRARY_VERSION "0.2.0"

SQL_FUNCTION(hashrel_status);
SQL_FUNCTION(hashrel_warn_unless_preloaded);

static void
add_sentence(StringInfo text, const char *sentence)
{
	appendStringInfo(text, text->len > 0 ? " %s" : "%s", sentence);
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
	if (!enable_hashjoin)
		add_sentence(&advice, "enable_hashjoin is off, which hashrel obeys.");
	if (!hashrel_enable_aggregate)
		add_sentence(&advice, "hashrel.enable_aggregate is off.");
	if (!hashrel_enable_subqueries)
		add_sentence(&advice, "hashrel.enable_subqueries is off.");
	if (!enable_hashagg)
		add_sentence(&advice, "enable_hashagg is off, which hashrel obeys.");
	if (exclusions_lack_query_ids())
		add_sentence(
			&advice,
			"hashrel.excluded_query_ids has no effect while compute_query_id is off.");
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
	return advice.data;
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
