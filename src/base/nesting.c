/*
 * nesting.c
 *	  What a statement is a part of, as pg_stat_statements sees it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/exclusion.h"
#include "base/nesting.h"
#include "base/settings.h"
#include "compat.h"

Nesting current_nesting;

static bool
has_query(const Node *command)
{
	return IsA(command, CreateTableAsStmt) ||
		   IsA(command, RefreshMatViewStmt) ||
		   IsA(command, DeclareCursorStmt) || IsA(command, ExplainStmt) ||
		   (IsA(command, CopyStmt) &&
			((const CopyStmt *) command)->query != NULL);
}

/* pg_stat_statements clears a command's id for good, so we compute it again. */
static int64
compute_id(const PlannedStmt *command, const char *text)
{
	Query *query = makeNode(Query);

	query->commandType = CMD_UTILITY;
	query->utilityStmt = command->utilityStmt;
	query->stmt_location = command->stmt_location;
	query->stmt_len = command->stmt_len;
	jumble_query(query, text);
	return (int64) query->queryId;
}

/* As nesting_enter(), for a utility command.  An EXECUTE is its statement. */
void
nesting_enter_command(const PlannedStmt *command, const char *text)
{
	if (IsA(command->utilityStmt, ExecuteStmt))
		return;
	nesting_enter();
	if (!has_query(command->utilityStmt) || !IsQueryIdEnabled() ||
		(!hashrel_track && count_exclusions() == 0))
		return;
	current_nesting.command_id = compute_id(command, text);
	current_nesting.command_role = GetUserId();
}
