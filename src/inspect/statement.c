/*
 * statement.c
 *	  Turning the text that a user passes to our functions into queries.
 *
 * The text is parsed and analyzed with the caller's rights.  A command that
 * only wraps a query, such as CREATE TABLE AS, EXECUTE or REFRESH MATERIALIZED
 * VIEW, is not run: we find its query, and note how it would have it planned.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "commands/prepare.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/analyze.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "base/exclusion.h"
#include "compat.h"
#include "inspect/statement.h"

/* plancache.c makes this many custom plans before it tries a generic one. */
#define FIRST_CUSTOM_PLANS 5

static void find_queries(Statement *statement, Query *query);

/* An error's position is in our argument, not in the caller's statement. */
static void
point_into_text(void *statement)
{
	int position = geterrposition();

	if (position > 0 && geterrcode() == ERRCODE_UNDEFINED_PARAMETER)
		errhint(
			"PREPARE the statement, and pass an EXECUTE of it with values for its parameters.");
	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(((Statement *) statement)->text);
	}
}

static ParamExternData
evaluate_argument(ParseState *parse, Node *raw, Oid type, int number)
{
	Node *given = transformExpr(parse, raw, EXPR_KIND_EXECUTE_PARAMETER);
	Node *coerced =
		coerce_to_target_type(parse, given, exprType(given), type, -1,
							  COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	Const *value;

	if (coerced == NULL)
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("parameter $%d must be of type %s, not %s",
							   number, format_type_be(type),
							   format_type_be(exprType(given)))));
	assign_expr_collations(parse, coerced);
	value = castNode(Const, evaluate_expr(expression_planner((Expr *) coerced),
										  type, -1, exprCollation(coerced)));
	return (ParamExternData){value->constvalue, value->constisnull,
							 PARAM_FLAG_CONST, type};
}

static ParamListInfo
evaluate_arguments(const ExecuteStmt *execute, const char *text,
				   const Oid *types, int count)
{
	ParseState *parse = make_parsestate(NULL);
	ParamListInfo arguments = makeParamList(count);

	if (list_length(execute->params) != count)
		ereport(
			ERROR,
			(errcode(ERRCODE_SYNTAX_ERROR),
			 errmsg_plural(
				 "prepared statement \"%s\" takes %d parameter, not %d",
				 "prepared statement \"%s\" takes %d parameters, not %d", count,
				 execute->name, count, list_length(execute->params))));
	parse->p_sourcetext = text;
	for (int n = 0; n < count; n++)
		arguments->params[n] = evaluate_argument(
			parse, list_nth(execute->params, n), types[n], n + 1);
	return arguments;
}

/* Has the plan cache settled on the generic plan?  It has no call to ask. */
static bool
runs_generic_plan(const CachedPlanSource *source)
{
	if (plan_cache_mode != PLAN_CACHE_MODE_AUTO)
		return plan_cache_mode == PLAN_CACHE_MODE_FORCE_GENERIC_PLAN;
	return source->num_custom_plans >= FIRST_CUSTOM_PLANS &&
		   source->generic_cost >= 0 &&
		   source->generic_cost <
			   source->total_custom_cost / (double) source->num_custom_plans;
}

static void
find_prepared_queries(Statement *statement, const ExecuteStmt *execute)
{
	const CachedPlanSource *source =
		FetchPreparedStatement(execute->name, true)->plansource;
	RawStmt *raw = copyObject(source->raw_parse_tree);
	int count = source->num_params;
	Oid *types = palloc(count * sizeof(Oid));
	char *prepared_text = pstrdup(source->query_string);

	/* Copy all that we need first, as an argument might deallocate it. */
	for (int n = 0; n < count; n++)
		types[n] = source->param_types[n];
	statement->is_generic = runs_generic_plan(source);
	statement->arguments =
		evaluate_arguments(execute, statement->text, types, count);
	statement->text = prepared_text;

	/* A client can prepare an empty statement. */
	if (raw != NULL)
		find_queries(statement, parse_analyze_fixedparams(raw, prepared_text,
														  types, count, NULL));
}

/* REFRESH plans its query as the view's owner, whose row policies apply. */
static void
act_as_owner(Statement *statement, Oid owner)
{
	GetUserIdAndSecContext(&statement->caller, &statement->caller_context);
	SetUserIdAndSecContext(owner, statement->caller_context |
									  SECURITY_RESTRICTED_OPERATION);
	RestrictSearchPath();
}

static void
find_refresh_queries(Statement *statement, const RefreshMatViewStmt *refresh)
{
	Relation view = table_openrv(refresh->relation, AccessShareLock);
	Oid owner = view->rd_rel->relowner;
	Query *query;

	if (view->rd_rel->relkind != RELKIND_MATVIEW)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a materialized view",
							   RelationGetRelationName(view))));
	if (!has_privs_of_role(GetUserId(), owner))
		aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_MATVIEW,
					   RelationGetRelationName(view));
	Assert(view->rd_rules != NULL && view->rd_rules->numLocks == 1);
	query = copyObject(linitial_node(Query, view->rd_rules->rules[0]->actions));
	table_close(view, NoLock);
	if (refresh->skipData)
		return;

	act_as_owner(statement, owner);
	AcquireRewriteLocks(query, true, false);
	statement->queries = QueryRewrite(query);
}

static void
find_queries(Statement *statement, Query *query)
{
	Node *utility = query->utilityStmt;
	ListCell *cell;

	check_stack_depth();
	if (statement->command == CMDTAG_UNKNOWN ||
		statement->command == CMDTAG_EXECUTE)
		statement->command = CreateCommandTag((Node *) query);
	if (utility == NULL)
		statement->queries = QueryRewrite(query);
	else if (IsA(utility, CreateTableAsStmt) &&
			 ((CreateTableAsStmt *) utility)->into->skipData)
		statement->queries = NIL;
	else if (IsA(utility, CreateTableAsStmt))
		find_queries(statement,
					 castNode(Query, ((CreateTableAsStmt *) utility)->query));
	else if (IsA(utility, DeclareCursorStmt))
	{
		statement->options = ((DeclareCursorStmt *) utility)->options;
		find_queries(statement,
					 castNode(Query, ((DeclareCursorStmt *) utility)->query));
	}
	else if (IsA(utility, ExecuteStmt))
		find_prepared_queries(statement, (ExecuteStmt *) utility);
	else if (IsA(utility, RefreshMatViewStmt))
		find_refresh_queries(statement, (RefreshMatViewStmt *) utility);
	else
		statement->is_planless = true;

	/* The planner would learn this from the running command. */
	if (query_is_excluded(query))
		foreach(cell, statement->queries)
			lfirst_node(Query, cell)->queryId = query->queryId;
}

/* The first argument of a function that takes a statement. */
char *
statement_text_argument(FunctionCallInfo fcinfo)
{
	if (PG_ARGISNULL(0))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("query must not be null")));
	return text_to_cstring(PG_GETARG_TEXT_PP(0));
}

/*
 * Analyze "text", which must be one statement.  Parameters such as $1, if they
 * are allowed, get their types from their use and have no values.
 *
 * Until statement_close(), errors point into the text, and the current user
 * is the one who would plan the queries.
 */
void
statement_open(Statement *statement, const char *text, bool allow_parameters)
{
	List *parsed;
	Oid *types = NULL;
	int count = 0;

	*statement = (Statement){
		.command = CMDTAG_UNKNOWN,
		.text = text,
		.options = CURSOR_OPT_PARALLEL_OK,
		.outer_call = current_call,
		.error_callback = {error_context_stack, point_into_text, statement}};
	error_context_stack = &statement->error_callback;

	/* Plan as for a client, and not for the function that we are. */
	current_call = (ExecutorCall){0};

	/* The caller wants to know what hashrel would do, so no lot is drawn. */
	statement->guc_level = NewGUCNestLevel();
	(void) set_config_option("hashrel.trial_share", "1", PGC_USERSET,
							 PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);

	parsed = pg_parse_query(text);
	if (list_length(parsed) != 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("query must be exactly one statement, not %d",
							   list_length(parsed))));
	find_queries(
		statement,
		allow_parameters
			? parse_analyze_varparams(linitial(parsed), text, &types, &count,
									  NULL)
			: parse_analyze_fixedparams(linitial(parsed), text, NULL, 0, NULL));
}

/* Undo statement_open().  After an error, aborting the transaction does so. */
void
statement_close(Statement *statement)
{
	AtEOXact_GUC(false, statement->guc_level);
	if (OidIsValid(statement->caller))
		SetUserIdAndSecContext(statement->caller, statement->caller_context);
	error_context_stack = statement->error_callback.previous;
	current_call = statement->outer_call;
}
