/*
 * cache.c
 *	  The SQL functions that show, warm and empty the column cache.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/activation.h"
#include "scan/range_reader.h"

SQL_FUNCTION(hashrel_cache_contents);
SQL_FUNCTION(hashrel_cache_warm);
SQL_FUNCTION(hashrel_cache_reset);

static int
compare_tables(const ListCell *a, const ListCell *b)
{
	return memcmp(&((RangeSummary *) lfirst(a))->table,
				  &((RangeSummary *) lfirst(b))->table, sizeof(TableKey));
}

/* Sizes tell of values, so the role must be able to read every row. */
static bool
may_be_shown(Oid table)
{
	bool is_missing = false;

	return pg_class_aclcheck_ext(table, GetUserId(), ACL_SELECT, &is_missing) ==
			   ACLCHECK_OK &&
		   check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
}

/*
 * What was cached before a TRUNCATE or a rewrite is only waiting to be evicted.
 */
static bool
is_current_file(const TableKey *key)
{
	return GetSysCacheOid1(RELOID, Anum_pg_class_relfilenode,
						   ObjectIdGetDatum(key->table)) == key->file &&
		   get_rel_tablespace(key->table) == key->tablespace;
}

static Datum
name_columns(Oid table, const Bitmapset *attributes)
{
	ArrayBuildState *names =
		initArrayResult(TEXTOID, CurrentMemoryContext, false);

	for (int a = -1; (a = bms_next_member(attributes, a)) >= 0;)
	{
		char *name = get_attname(table, (AttrNumber) (a + 1), true);

		if (name != NULL && get_attnum(table, name) != InvalidAttrNumber)
			accumArrayResult(names, CStringGetTextDatum(name), false, TEXTOID,
							 CurrentMemoryContext);
	}
	return makeArrayResult(names, CurrentMemoryContext);
}

static void
show_table(ReturnSetInfo *result, const RangeSummary *total)
{
	Datum values[] = {ObjectIdGetDatum(total->table.table),
					  name_columns(total->table.table, total->attributes),
					  Int64GetDatum(total->bytes),
					  Int64GetDatum(total->filled_pages),
					  Float8GetDatum((double) total->stale_pages /
									 Max(total->filled_pages, 1)),
					  Int64GetDatum(total->reads.cached + total->reads.skipped),
					  Int64GetDatum(total->reads.from_heap)};
	bool nulls[lengthof(values)] = {0};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

static List *
list_ranges(void)
{
	CacheArea *area = cache_area_acquire();
	List *volatile ranges = NIL;

	if (area == NULL)
		return NIL;
	PG_TRY();
	{
		ranges = cache_list_ranges(area);
	}
	PG_FINALLY();
	{
		cache_area_release();
	}
	PG_END_TRY();
	return ranges;
}

/* SQL: a row for each table of this database that has cached pages. */
Datum
hashrel_cache_contents(PG_FUNCTION_ARGS)
{
	List *ranges = list_ranges();

	InitMaterializedSRF(fcinfo, 0);
	list_sort(ranges, compare_tables);
	for (int next = 0; next < list_length(ranges);)
	{
		const ListCell *first = list_nth_cell(ranges, next++);
		RangeSummary *total = lfirst(first);

		for (; next < list_length(ranges) &&
			   compare_tables(first, list_nth_cell(ranges, next)) == 0;
			 next++)
		{
			const RangeSummary *range = list_nth(ranges, next);

			total->filled_pages += range->filled_pages;
			total->stale_pages += range->stale_pages;
			total->bytes += range->bytes;
			total->attributes =
				bms_add_members(total->attributes, range->attributes);
		}
		if (may_be_shown(total->table.table) && is_current_file(&total->table))
			show_table((ReturnSetInfo *) fcinfo->resultinfo, total);
	}
	return (Datum) 0;
}

/* The named columns of a table, or with NULL all of them. */
static Bitmapset *
find_attributes(Relation table, ArrayType *names)
{
	Bitmapset *attributes = NULL;
	ArrayIterator iterator =
		names != NULL ? array_create_iterator(names, 0, NULL) : NULL;
	Datum name;
	bool isnull;

	for (int a = 0; names == NULL && a < RelationGetNumberOfAttributes(table);
		 a++)
		if (!TupleDescAttr(RelationGetDescr(table), a)->attisdropped)
			attributes = bms_add_member(attributes, a);
	while (iterator != NULL && array_iterate(iterator, &name, &isnull))
	{
		const char *column = isnull ? "" : TextDatumGetCString(name);
		AttrNumber number = get_attnum(RelationGetRelid(table), column);

		if (number < 1)
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_COLUMN),
					 errmsg("column \"%s\" of relation \"%s\" does not exist",
							column, RelationGetRelationName(table))));
		attributes = bms_add_member(attributes, number - 1);
	}
	if (bms_num_members(attributes) > MAX_CACHED_COLUMNS)
		ereport(ERROR,
				(errcode(ERRCODE_TOO_MANY_COLUMNS),
				 errmsg("cannot cache more than %d columns of \"%s\"",
						MAX_CACHED_COLUMNS, RelationGetRelationName(table)),
				 errhint("Name the columns that your reports read.")));
	return attributes;
}

/* Returns the number of pages that are now cached. */
static int64
warm_table(Relation table, const Bitmapset *attributes)
{
	CacheUser *user = cache_enter(table);
	RangeReader *reader;
	int64 npages = 0;

	if (user == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("there is no column cache: %s", cache_area_problem())));
	reader = range_reader_create(table, RelationGetNumberOfBlocks(table), user,
								 attributes);
	reader->budget.is_unlimited = true;
	for (uint32 range = 0; range_length(range, reader->nblocks) > 0; range++)
	{
		range_reader_open(reader, range, EFFORT_FILL);
		npages += page_set_count(reader->usable);
	}
	cache_note_full_scan(user, attributes);
	cache_leave(user);
	return npages;
}

/*
 * SQL: cache columns of a table and of its partitions, as far as there is room.
 */
Datum
hashrel_cache_warm(PG_FUNCTION_ARGS)
{
	ArrayType *names = PG_ARGISNULL(1) ? NULL : PG_GETARG_ARRAYTYPE_P(1);
	Oid top = PG_GETARG_OID(0);
	int64 npages = 0;
	ListCell *cell;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	if (pg_class_aclcheck(top, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE, get_rel_name(top));
	LockRelationOid(top, AccessShareLock);
	foreach(cell, find_all_inheritors(top, AccessShareLock, NULL))
	{
		Relation table = table_open(lfirst_oid(cell), NoLock);

		if (table_is_cacheable(table, GetActiveSnapshot()))
			npages += warm_table(table, find_attributes(table, names));
		else if (lfirst_oid(cell) == top &&
				 table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
			ereport(
				ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE),
				 errmsg("\"%s\" cannot be cached",
						RelationGetRelationName(table)),
				 errdetail(
					 "It must be a permanent heap table that this transaction has not created or altered.")));
		table_close(table, NoLock);
	}
	PG_RETURN_INT64(npages);
}

/* SQL: empty the cache, for all databases. */
Datum
hashrel_cache_reset(PG_FUNCTION_ARGS)
{
	CacheArea *area = cache_area_acquire();

	if (area != NULL)
	{
		cache_clear(area);
		cache_area_release();
	}
	PG_RETURN_VOID();
}
