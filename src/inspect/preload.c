/*
 * preload.c
 *	  Whether later connections will load the library.
 *
 * This session's value of session_preload_libraries may be out of date, since
 * ALTER DATABASE, ALTER ROLE and a reload affect only later connections.  So we
 * work out what a new connection of the same role would get: the most specific
 * row of pg_db_role_setting, or else the server's own value.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_db_role_setting.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/varlena.h"

#include "base/activation.h"
#include "compat.h"
#include "inspect/preload.h"

#define LIBRARY "hashrel"
#define SETTING "session_preload_libraries"

/* A value of the setting, and where it was given. */
typedef struct Preloads
{
	const char *value;
	GucSource source;
} Preloads;

static const char *
value_in_files(void)
{
	ConfigVariable *head = NULL;
	ConfigVariable *tail = NULL;
	const char *value = "";

	/* Like pg_file_settings, keep complaints about the files to ourselves. */
	ParseConfigFile(ConfigFileName, true, NULL, 0, 0, DEBUG3, &head, &tail);
	ParseConfigFile(PG_AUTOCONF_FILENAME, false, NULL, 0, 0, DEBUG3, &head,
					&tail);
	for (ConfigVariable *item = head; item != NULL; item = item->next)
		if (!item->ignore && pg_strcasecmp(item->name, SETTING) == 0)
			value = item->value;
	return value;
}

/*
 * The value for connections that have no row in pg_db_role_setting.  It is our
 * own reset value, unless such a row or the client overrode that when we
 * connected.  Then we have to read the files.
 */
static const char *
value_of_server(void)
{
	const struct config_generic *setting = find_setting(SETTING);

	if (setting->reset_source > PGC_S_ARGV)
		return value_in_files();
	return ((const struct config_string *) setting)->reset_val;
}

/* The value that a row of pg_db_role_setting gives a setting, or NULL. */
static const char *
value_in_row(Relation catalog, HeapTuple row, const char *name)
{
	const char *prefix = psprintf("%s=", name);
	bool is_null;
	Datum item = heap_getattr(row, Anum_pg_db_role_setting_setconfig,
							  RelationGetDescr(catalog), &is_null);
	ArrayIterator iterator =
		is_null ? NULL
				: array_create_iterator(DatumGetArrayTypeP(item), 0, NULL);

	while (iterator != NULL && array_iterate(iterator, &item, &is_null))
	{
		const char *assignment = is_null ? "" : TextDatumGetCString(item);

		if (pg_strncasecmp(assignment, prefix, strlen(prefix)) == 0)
			return assignment + strlen(prefix);
	}
	return NULL;
}

/*
 * The precedence of a row of pg_db_role_setting.  A row for another role or
 * database gets the lowest, so that it never applies.
 */
static GucSource
source_of_row(const FormData_pg_db_role_setting *row)
{
	bool for_database = OidIsValid(row->setdatabase);
	bool for_role = OidIsValid(row->setrole);

	if ((for_database && row->setdatabase != MyDatabaseId) ||
		(for_role && row->setrole != GetSessionUserId()))
		return PGC_S_DEFAULT;
	if (for_role)
		return for_database ? PGC_S_DATABASE_USER : PGC_S_USER;
	return for_database ? PGC_S_DATABASE : PGC_S_GLOBAL;
}

static Preloads
next_session_preloads(void)
{
	Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
	TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
	Preloads preloads = {value_of_server(), PGC_S_FILE};
	HeapTuple row;

	while ((row = heap_getnext(scan, ForwardScanDirection)) != NULL)
	{
		GucSource source =
			source_of_row((Form_pg_db_role_setting) GETSTRUCT(row));
		const char *value = value_in_row(catalog, row, SETTING);

		if (value != NULL && source >= preloads.source)
			preloads = (Preloads){value, source};
	}
	table_endscan(scan);
	table_close(catalog, AccessShareLock);
	return preloads;
}

/* The server loads nothing from a list that it cannot parse. */
static List *
split_libraries(const char *value)
{
	List *libraries = NIL;

	if (value == NULL ||
		!SplitDirectoriesString(pstrdup(value), ',', &libraries))
		return NIL;
	return libraries;
}

static bool
lists_us(const char *value)
{
	List *libraries = split_libraries(value);
	ListCell *cell;

	foreach(cell, libraries)
		if (is_our_library(lfirst(cell)))
			return true;
	return false;
}

/* Would a new connection of this role to this database load the library? */
bool
library_is_preloaded(void)
{
	return lists_us(shared_preload_libraries_string) ||
		   lists_us(next_session_preloads().value);
}

/*
 * The statement that adds us to the preloads now in force.  Each library is a
 * literal of its own, because the server takes a literal for a single name.
 */
static char *
preload_statement(void)
{
	Preloads preloads = next_session_preloads();
	List *libraries = split_libraries(preloads.value);
	StringInfoData statement;
	ListCell *cell;

	initStringInfo(&statement);
	appendStringInfoString(&statement, "ALTER ");
	if (preloads.source > PGC_S_DATABASE)
		appendStringInfo(
			&statement, "ROLE %s IN ",
			quote_identifier(GetUserNameFromId(GetSessionUserId(), false)));
	appendStringInfo(&statement, "DATABASE %s SET " SETTING " = ",
					 quote_identifier(get_database_name(MyDatabaseId)));
	foreach(cell, libraries)
		if (*(char *) lfirst(cell) != '\0')
			appendStringInfo(&statement, "%s, ",
							 quote_literal_cstr(lfirst(cell)));
	appendStringInfoString(&statement, "'" LIBRARY "';");
	return statement.data;
}

/*
 * A sentence on how to have new connections load the library.  The statement
 * would reveal the other preloads, so only those who may read them get it.
 */
char *
preload_advice(void)
{
	if (!has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_SETTINGS))
		return pstrdup(
			"To load it in new connections, ask a superuser to add hashrel to session_preload_libraries.");
	return psprintf("To load it in new connections, run: %s",
					preload_statement());
}

/*
 * Add a sentence for each role that has a setting of its own for this database.
 */
void
describe_role_settings(StringInfo text)
{
	Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
	TableScanDesc scan = table_beginscan_catalog(catalog, 0, NULL);
	HeapTuple row;

	while ((row = heap_getnext(scan, ForwardScanDirection)) != NULL)
	{
		const FormData_pg_db_role_setting *key =
			(Form_pg_db_role_setting) GETSTRUCT(row);
		const char *role = OidIsValid(key->setrole)
							   ? GetUserNameFromId(key->setrole, true)
							   : NULL;
		const char *scope =
			OidIsValid(key->setdatabase) ? " in this database" : "";
		const char *preloads = value_in_row(catalog, row, SETTING);
		const char *enabled = value_in_row(catalog, row, "hashrel.enabled");

		if (OidIsValid(key->setdatabase) && key->setdatabase != MyDatabaseId)
			continue;
		if (role == NULL && enabled != NULL)
			appendStringInfo(text,
							 " All roles%s start with hashrel.enabled = %s.",
							 scope, quote_literal_cstr(enabled));
		if (role == NULL)
			continue;
		if (preloads != NULL && !lists_us(shared_preload_libraries_string))
			appendStringInfo(text,
							 " Role %s has its own " SETTING "%s, %s hashrel.",
							 quote_identifier(role), scope,
							 lists_us(preloads) ? "with" : "without");
		if (enabled != NULL)
			appendStringInfo(
				text, " Role %s has its own hashrel.enabled%s, which is %s.",
				quote_identifier(role), scope, quote_literal_cstr(enabled));
	}
	table_endscan(scan);
	table_close(catalog, AccessShareLock);
}
