/*
 * statement.h
 *	  Turning the text that a user passes to our functions into queries.
 */
#ifndef HASHREL_STATEMENT_H
#define HASHREL_STATEMENT_H

#include "fmgr.h"
#include "nodes/params.h"
#include "nodes/parsenodes.h"
#include "tcop/cmdtag.h"

#include "rules/demand.h"

/* What a statement would hand to the planner if it were run. */
typedef struct Statement
{
	CommandTag command;		 /* for EXECUTE, that of the prepared statement */
	bool is_planless;		 /* a kind of command that has no query */
	List *queries;			 /* rewritten; rules may make several, or none */
	const char *text;		 /* that the queries' locations refer to */
	int options;			 /* for the planner */
	ParamListInfo arguments; /* of an EXECUTE, else NULL */
	bool is_generic;		 /* the planner would not see the arguments */

	/* The rest is private to statement.c. */
	ErrorContextCallback error_callback;
	ExecutorCall outer_call;
	int guc_level;
	Oid caller; /* set while we act as a view's owner */
	int caller_context;
} Statement;

extern char *statement_text_argument(FunctionCallInfo fcinfo);
extern void statement_open(Statement *statement, const char *text,
						   bool allow_parameters);
extern void statement_close(Statement *statement);

static inline ParamListInfo
statement_planner_arguments(const Statement *statement)
{
	return statement->is_generic ? NULL : statement->arguments;
}

#endif
