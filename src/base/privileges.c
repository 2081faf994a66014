/*
 * privileges.c
 *	  The right to execute functions that our nodes stand in for.
 *
 * Core checks it when it compiles a call.  Where we do a function's work
 * without calling it, we must make the same check at the same time.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
#include "utils/syscache.h"

#include "base/privileges.h"
#include "compat.h"

/* The PROCOID hash values of the few functions given to may_execute(). */
static List *borrowed_functions;

/*
 * Raise core's error, about an object of "type", unless the role may execute
 * the function.  InvalidOid passes.
 */
void
check_execute(Oid function, Oid role, ObjectType type)
{
	AclResult result;

	if (!OidIsValid(function))
		return;
	result = object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE);
	if (result != ACLCHECK_OK)
		aclcheck_error(result, type, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

/* As check_execute(), for the current user and an operator's function. */
void
check_equality_permission(Oid function)
{
	check_execute(function, GetUserId(), OBJECT_FUNCTION);
}

/* Core does not note that a plan depends on one of its own functions. */
static void
forget_plans(Datum argument, int cache, uint32 hash)
{
	if (list_member_int(borrowed_functions, (int) hash))
		ResetPlanCache();
}

/*
 * For a function that we would call where core calls none.  A plan may be run
 * by another role, so all must have the right.  Plans are made anew if the
 * function's rights change.
 */
bool
may_execute(Oid function)
{
	uint32 hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	if (borrowed_functions == NIL)
		CacheRegisterSyscacheCallback(PROCOID, forget_plans, (Datum) 0);
	borrowed_functions = list_append_unique_int(borrowed_functions, (int) hash);
	MemoryContextSwitchTo(caller);
	return object_aclcheck(ProcedureRelationId, function, ACL_ID_PUBLIC,
						   ACL_EXECUTE) == ACLCHECK_OK;
}
