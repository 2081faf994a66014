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
#include "utils/lsyscache.h"

#include "base/privileges.h"
#include "compat.h"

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

/*
 * For a function that we would call where core calls none.  A plan may be run
 * by another role, so all must have the right.
 */
bool
may_execute(Oid function)
{
	return object_aclcheck(ProcedureRelationId, function, ACL_ID_PUBLIC,
						   ACL_EXECUTE) == ACLCHECK_OK;
}
