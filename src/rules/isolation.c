/*
 * isolation.c
 *	  Keeping cached plans that scan in place of lookups out of SERIALIZABLE.
 *
 * The plan cache knows nothing of isolation levels.  So a plan that was made
 * under a weaker level depends on a function that does not exist, and we
 * announce a change to that function before a serializable transaction.
 */
#include "postgres.h"

#include "nodes/plannodes.h"
#include "utils/inval.h"
#include "utils/syscache.h"

#include "rules/isolation.h"

/* Set while some cached plan may have this dependency. */
static bool has_dependents;
static uint32 dependency_hash;

/* Call this for each node whose choice heeds reads_take_predicate_locks(). */
void
isolation_note_plan(PlannerGlobal *statement)
{
	PlanInvalItem *item;

	if (reads_take_predicate_locks())
		return;
	item = makeNode(PlanInvalItem);
	item->cacheId = PROCOID;
	item->hashValue = dependency_hash =
		GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(InvalidOid));
	statement->invalItems = lappend(statement->invalItems, item);
	has_dependents = true;
}

/* Call this after anything that may have changed the isolation level. */
void
isolation_check_plans(void)
{
	if (has_dependents &&
		(IsolationIsSerializable() || DefaultXactIsoLevel == XACT_SERIALIZABLE))
	{
		has_dependents = false;
		CallSyscacheCallbacks(PROCOID, dependency_hash);
	}
}
