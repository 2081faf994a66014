/*
 * activation.c
 *	  Whether loading the library switches hashrel on.
 *
 * Preloading, LOAD and CREATE EXTENSION do.  But core also loads the library
 * for whoever uses one of our functions, and anyone may read pg_stat_hashrel.
 * That must not change the connection's plans, so it leaves the library
 * "dormant": hashrel.enabled is off, unless it has been set explicitly.
 *
 * _PG_init() is not told why it runs.  However, when core has loaded a library
 * for a function, the very next thing it does is to ask for the function's
 * calling convention.  After a LOAD, another statement comes first.
 */
#include "postgres.h"

#include "commands/extension.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"

#include "base/activation.h"
#include "base/settings.h"
#include "compat.h"

#define LIBRARY "hashrel"

static bool loaded_late;
static bool just_loaded;
static bool dormant;

/*
 * Set the default of hashrel.enabled.  That outlasts the transaction, and
 * yields to any other source of the value.
 */
static void
set_dormant(bool value)
{
	dormant = value;
	(void) set_config_option("hashrel.enabled", value ? "off" : "on",
							 PGC_USERSET, PGC_S_DYNAMIC_DEFAULT,
							 GUC_ACTION_SAVE, true, 0, false);
}

/* To be called while the library is being loaded. */
void
activation_note_loading(void)
{
	just_loaded = !process_shared_preload_libraries_in_progress;
	loaded_late = debug_query_string != NULL;
}

/* To be called as any statement is planned or run.  "utility" may be NULL. */
void
activation_note_statement(const Node *utility)
{
	just_loaded = false;
	if (dormant && utility != NULL && IsA(utility, LoadStmt) &&
		is_our_library(((const LoadStmt *) utility)->filename))
		set_dormant(false);

	/*
	 * Core forgets our default when a line is taken out of its settings' files.
	 */
	if (dormant && hashrel_enabled &&
		find_setting("hashrel.enabled")->source == PGC_S_DEFAULT)
		set_dormant(true);
}

/* Core is about to use one of our functions. */
const Pg_finfo_record *
activation_note_function(void)
{
	static const Pg_finfo_record version_1 = {1};
	bool for_our_script =
		creating_extension &&
		strcmp(get_extension_name(CurrentExtensionObject), LIBRARY) == 0;

	if (just_loaded || for_our_script)
		set_dormant(!for_our_script);
	just_loaded = false;
	return &version_1;
}

/* Did this connection start without the library, and load it on demand? */
bool
library_was_loaded_late(void)
{
	return loaded_late;
}

/* Was the library loaded only for a function, and not switched on since? */
bool
library_is_dormant(void)
{
	return dormant;
}

/* "path" is as LOAD or a list of preloads would take it. */
bool
is_our_library(const char *path)
{
	const char *separator = last_dir_separator(path);
	const char *file = separator != NULL ? separator + 1 : path;

	return strcmp(file, LIBRARY) == 0 || strcmp(file, LIBRARY DLSUFFIX) == 0;
}
