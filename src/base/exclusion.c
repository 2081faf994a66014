/*
 * exclusion.c
 *	  Leaving chosen statements to core, by their query ids.
 *
 * hashrel.excluded_query_ids lists ids as pg_stat_statements shows them.  Our
 * planner hook clears hashrel_enabled while a listed statement is planned, so
 * that no other code need know of the list.  A change of the list discards
 * cached plans.
 */
#include "postgres.h"

#include "utils/guc.h"
#include "utils/plancache.h"

#include "base/exclusion.h"
#include "base/nesting.h"
#include "compat.h"

typedef struct QueryIds
{
	int count;
	int64 ids[FLEXIBLE_ARRAY_MEMBER]; /* ascending */
} QueryIds;

static char *setting_text;
static const QueryIds *excluded; /* NULL if there are none */

static int
compare_ids(const void *left, const void *right)
{
	int64 a = *(const int64 *) left;
	int64 b = *(const int64 *) right;

	return (a > b) - (a < b);
}

/* Zero is not an id: it is what a statement has while none is computed. */
static bool
parse_id(const char *item, int64 *id)
{
	char *end;

	errno = 0;
	*id = strtoi64(item, &end, 10);
	return errno == 0 && *end == '\0' && *id != 0;
}

static bool
parse_ids(const List *items, QueryIds *result)
{
	ListCell *cell;

	result->count = 0;
	foreach(cell, items)
		if (!parse_id(lfirst(cell), &result->ids[result->count++]))
		{
			GUC_check_errdetail("\"%s\" is not a query id.",
								(char *) lfirst(cell));
			GUC_check_errhint(
				"List values of the column queryid of pg_stat_statements, separated by commas.");
			return false;
		}
	qsort(result->ids, result->count, sizeof(int64), compare_ids);
	return true;
}

/* Unlike core's list parsers, this keeps any item for the error to name. */
static List *
split_at_commas(char *text)
{
	List *items = NIL;

	for (char *item = text, *comma; item != NULL; item = comma)
	{
		char *end;

		comma = strchr(item, ',');
		if (comma != NULL)
			*comma++ = '\0';
		while (isspace((unsigned char) *item))
			item++;
		end = item + strlen(item);
		while (end > item && isspace((unsigned char) end[-1]))
			*--end = '\0';
		if (*item != '\0')
			items = lappend(items, item);
	}
	return items;
}

static bool
check_ids(char **value, void **extra, GucSource source)
{
	char *text = pstrdup(*value);
	List *items = split_at_commas(text);
	bool valid = true;

	if (items != NIL)
	{
		QueryIds *ids = guc_malloc(LOG, offsetof(QueryIds, ids) +
											list_length(items) * sizeof(int64));

		valid = ids != NULL && parse_ids(items, ids);
		if (valid)
			*extra = ids;
		else
			guc_free(ids);
	}
	list_free(items);
	pfree(text);
	return valid;
}

/* Core also calls this hook for a reload that changes nothing. */
static void
assign_ids(const char *value, void *extra)
{
	if (setting_text != NULL && strcmp(value, setting_text) != 0)
		ResetPlanCache();
	excluded = extra;

	/* Under compute_query_id = auto, ids are computed only on request. */
	if (excluded != NULL)
		EnableQueryId();
}

/*
 * Define hashrel.excluded_query_ids.  Call this before settings_define(), which
 * reserves the prefix.
 */
void
exclusion_define_setting(void)
{
	DefineCustomStringVariable(
		"hashrel.excluded_query_ids",
		"Lists the query ids of statements that are planned without hashrel.",
		"Changing it also replans prepared statements.", &setting_text, "",
		PGC_USERSET, GUC_LIST_INPUT, check_ids, assign_ids, NULL);
}

static bool
is_listed(int64 id)
{
	return excluded != NULL && bsearch(&id, excluded->ids, excluded->count,
									   sizeof(int64), compare_ids) != NULL;
}

/* Is the query's own id listed? */
bool
query_is_excluded(const Query *query)
{
	return is_listed((int64) query->queryId);
}

/* How many ids are listed. */
int
count_exclusions(void)
{
	return excluded != NULL ? excluded->count : 0;
}

/* Must the query that is about to be planned be left to core? */
bool
statement_is_excluded(const Query *query)
{
	return excluded != NULL &&
		   (query_is_excluded(query) || is_listed(current_nesting.command_id));
}
