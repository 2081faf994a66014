/*
 * compat.h
 *	  Every test of the server's version, and of the compiler.
 *
 * Where an interface changed, older servers get a shim with the newest one.
 */
#ifndef HASHREL_COMPAT_H
#define HASHREL_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "hashrel supports PostgreSQL 15 to 18"
#endif

#include "access/genam.h"
#include "commands/explain.h"
#include "common/int.h"
#include "executor/executor.h"
#include "nodes/pathnodes.h"
#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "pgstat.h"
#include "storage/buffile.h"
#include "utils/acl.h"
#include "utils/datetime.h"
#include "utils/guc_tables.h"
#include "utils/pg_locale.h"
#include "utils/rel.h"

#if PG_VERSION_NUM >= 160000
#include "nodes/queryjumble.h"
#include "varatt.h"
#else
#include "utils/queryjumble.h"
#endif
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* Does the planner know the order of a materialized CTE's rows? */
#define CTE_SCAN_KEEPS_ORDER (PG_VERSION_NUM >= 170000)

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void) (address))
#endif

/*
 * Compile a function's loops for AVX2 as well as for the baseline, and let the
 * loader choose.  GCC vectorizes few loops at -O2 unless it is asked to.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && \
	!defined(__clang__)
#define VECTORIZED \
	__attribute__((target_clones("avx2", "default"), \
				   optimize("tree-vectorize", "vect-cost-model=dynamic")))
#else
#define VECTORIZED
#endif

/* The widest integer there is.  The macros return true on overflow. */
#if defined(HAVE_INT128) && defined(HAVE__BUILTIN_OP_OVERFLOW)
typedef int128 WideInt;
#define wide_add_overflow __builtin_add_overflow
#define wide_sub_overflow __builtin_sub_overflow
#define wide_mul_overflow __builtin_mul_overflow
#else
typedef int64 WideInt;
#define wide_add_overflow pg_add_s64_overflow
#define wide_sub_overflow pg_sub_s64_overflow
#define wide_mul_overflow pg_mul_s64_overflow
#endif

#if PG_VERSION_NUM < 160000
extern PGDLLEXPORT void _PG_init(void);

#define guc_malloc(level, size) malloc(size)
#define guc_free(pointer) free(pointer)

#define object_aclcheck(catalog, function, role, mode) \
	pg_proc_aclcheck(function, role, mode)

static inline void
BufFileReadExact(BufFile *file, void *data, size_t size)
{
	if (BufFileRead(file, data, size) != size)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read from temporary file")));
}
#endif

/* Returns TZ, DTZ, DYNTZ or UNKNOWN_FIELD.  The first two set *offset. */
static inline int
decode_zone_abbreviation(char *lowercase, int *offset)
{
	pg_tz *zone;
#if PG_VERSION_NUM >= 160000
	DateTimeErrorExtra extra;
	int type;

	return DecodeTimezoneAbbrev(0, lowercase, &type, offset, &zone, &extra) == 0
			   ? type
			   : DYNTZ;
#else
	return DecodeTimezoneAbbrev(0, lowercase, offset, &zone);
#endif
}

/* pgstat_count_heap_getnext(), many times over. */
static inline void
count_heap_rows_read(Relation relation, int count)
{
	if (!pgstat_should_count_relation(relation))
		return;
#if PG_VERSION_NUM >= 160000
	relation->pgstat_info->counts.tuples_returned += count;
#else
	relation->pgstat_info->t_counts.t_tuples_returned += count;
#endif
}

static inline IndexScanDesc
begin_index_scan(Relation table, Relation index, Snapshot snapshot, int nkeys)
{
#if PG_VERSION_NUM >= 180000
	return index_beginscan(table, index, snapshot, NULL, nkeys, 0);
#else
	return index_beginscan(table, index, snapshot, nkeys, 0);
#endif
}

#if PG_VERSION_NUM >= 180000
#define EXECUTOR_RUN_PARAMETERS \
	QueryDesc *query, ScanDirection direction, uint64 count
#define EXECUTOR_RUN_ARGUMENTS query, direction, count
#define executor_run_to_end(query) ExecutorRun(query, ForwardScanDirection, 0)
#else
#define EXECUTOR_RUN_PARAMETERS \
	QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define EXECUTOR_RUN_ARGUMENTS query, direction, count, once
#define executor_run_to_end(query) \
	ExecutorRun(query, ForwardScanDirection, 0, true)
#endif

#if PG_VERSION_NUM < 170000
#define WaitEventExtensionNew(name) PG_WAIT_EXTENSION
#define RestrictSearchPath() ((void) 0)
#endif

/*
 * Let core find the conditions without columns, which it puts in a Result
 * above the join.  Before 17 it keeps such joins from the hook instead.
 */
static inline void
path_set_restrictions(CustomPath *path, List *restrictions)
{
#if PG_VERSION_NUM >= 170000
	path->custom_restrictinfo = restrictions;
#endif
}

/*
 * Is it safe to offer a custom join with these conditions? 15.0 to 15.3 call
 * the hook even if one has no columns, and would then lose that condition.
 */
static inline bool
custom_join_keeps_conditions(List *restrictions)
{
#if PG_VERSION_NUM < 170000
	ListCell *cell;

	foreach(cell, restrictions)
		if (lfirst_node(RestrictInfo, cell)->pseudoconstant)
			return false;
#endif
	return true;
}

/* Before 18 a disabled node adds disable_cost, which a parent inherits. */
static inline void
path_inherit_disabled(Path *path, const Path *a, const Path *b, bool disabled)
{
#if PG_VERSION_NUM >= 180000
	path->disabled_nodes = a->disabled_nodes + b->disabled_nodes + disabled;
#else
	if (disabled)
	{
		path->startup_cost += disable_cost;
		path->total_cost += disable_cost;
	}
#endif
}

/* Could an unsorted, unparameterized path with these costs be kept? */
static inline bool
path_is_promising(RelOptInfo *rel, const Path *path, bool partial)
{
#if PG_VERSION_NUM >= 180000
	if (partial)
		return add_partial_path_precheck(rel, path->disabled_nodes,
										 path->total_cost, NIL);
	return add_path_precheck(rel, path->disabled_nodes, path->startup_cost,
							 path->total_cost, NIL, NULL);
#else
	if (partial)
		return add_partial_path_precheck(rel, path->total_cost, NIL);
	return add_path_precheck(rel, path->startup_cost, path->total_cost, NIL,
							 NULL);
#endif
}

static inline int
path_disabled_nodes(const Path *path)
{
#if PG_VERSION_NUM >= 180000
	return path->disabled_nodes;
#else
	return 0;
#endif
}

/*
 * The keys of GROUP BY or DISTINCT.  From 16 on, redundant ones are left out.
 */
#if PG_VERSION_NUM >= 160000
#define group_clauses(root) ((root)->processed_groupClause)
#define distinct_clauses(root) ((root)->processed_distinctClause)
#else
#define group_clauses(root) ((root)->parse->groupClause)
#define distinct_clauses(root) ((root)->parse->distinctClause)
#endif

/* Does EXPLAIN show a key's columns with the names of their tables? */
static inline bool
explain_qualifies_columns(const ExplainState *es)
{
#if PG_VERSION_NUM >= 180000
	return es->verbose || es->rtable_size > 1;
#else
	return es->verbose || list_length(es->rtable) > 1;
#endif
}

/* The privileges on tables and columns, as the executor checks them. */
static inline void
check_statement_privileges(const PlannedStmt *statement)
{
#if PG_VERSION_NUM >= 160000
	ExecCheckPermissions(statement->rtable, statement->permInfos, true);
#else
	ExecCheckRTPerms(statement->rtable, true);
#endif
}

/* One of core's settings, whoever is asking. */
static inline const struct config_generic *
find_setting(const char *name)
{
#if PG_VERSION_NUM >= 160000
	return find_option(name, false, false, ERROR);
#else
	struct config_generic **setting = get_guc_variables();

	while (strcmp((*setting)->name, name) != 0)
		setting++;
	return *setting;
#endif
}
/* Do strings sort as their bytes do? */
static inline bool
collation_orders_bytes(Oid collation)
{
#if PG_VERSION_NUM >= 180000
	return OidIsValid(collation) &&
		   pg_newlocale_from_collation(collation)->collate_is_c;
#else
	return lc_collate_is_c(collation);
#endif
}
/* The inputs of an INTERSECT or EXCEPT, or one path that appends them. */
static inline List *
set_operation_inputs(const SetOpPath *path)
{
#if PG_VERSION_NUM >= 180000
	return list_make2(path->leftpath, path->rightpath);
#else
	return list_make1(path->subpath);
#endif
}

static inline int
set_operation_keys(const SetOpPath *path)
{
#if PG_VERSION_NUM >= 180000
	return list_length(path->groupList);
#else
	return list_length(path->distinctList);
#endif
}

/* Before 17, VACUUM could be allowed to ignore old snapshots. */
#if PG_VERSION_NUM >= 170000
#define snapshots_may_expire() false
#else
#define snapshots_may_expire() OldSnapshotThresholdActive()
#endif

/* Take back the count of a scan that has just been begun or restarted. */
static inline void
uncount_heap_scan(Relation relation)
{
	if (!pgstat_should_count_relation(relation))
		return;
#if PG_VERSION_NUM >= 160000
	relation->pgstat_info->counts.numscans--;
#else
	relation->pgstat_info->t_counts.t_numscans--;
#endif
}

#if PG_VERSION_NUM >= 160000
#define jumble_query(query, text) JumbleQuery(query)
#else
#define jumble_query(query, text) JumbleQuery(query, text)
#endif

/* From 16 on, core may sort an aggregate's whole input by one ORDER BY. */
#if PG_VERSION_NUM >= 160000
#define aggregate_is_presorted(aggref) ((aggref)->aggpresorted)
#else
#define aggregate_is_presorted(aggref) false
#endif

#endif
