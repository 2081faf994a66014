/*
 * dry_run.c
 *	  Doing something with hashrel off or on, and then undoing it.
 *
 * A dry run is a read-only subtransaction that is always rolled back.  That
 * stops any function which it calls from writing, and restores all settings.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/guc.h"
#include "utils/resowner.h"

#include "inspect/dry_run.h"

static void
set_locally(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_SUSET, PGC_S_SESSION,
							 GUC_ACTION_LOCAL, true, 0, false);
}

/*
 * Call "action" in a memory context that is deleted afterwards.  Returns the
 * error that it raised, for the caller to rethrow or to report, or NULL.
 */
ErrorData *
dry_run(bool with_hashrel, void (*action)(void *argument), void *argument)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		set_locally("transaction_read_only", "on");
		set_locally("hashrel.enabled", with_hashrel ? "on" : "off");

		set_locally("hashrel.track", "off");
		action(argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	return error;
}
