/*
 * subquery_cache.c
 *	  Running a correlated subquery once for each value of its parameters.
 *
 * The node sits on top of the plan of a subquery that gives at most one row.
 * Core's SubPlan sets the parameters, rescans us and reads the result as it
 * always does.  For values that we have not seen, we pass the plan's rows on
 * and remember them.  So an error is raised when core would raise it, and a
 * result with a second row is never remembered.
 *
 * Values are compared by their bytes: 1.0 and 1.00 may give different results.
 * When memory is full we start afresh.
 *
 * Remembering the result of a single index lookup costs a fifth of repeating
 * it. So a cheap subquery must earn its entries with hits.  While it has no
 * credit we cache only a sample of the values, whose hits show when caching
 * would pay.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "compat.h"
#include "executor/node.h"
#include "executor/subquery.h"
#include "plan/registry.h"
#include "plan/subquery_desc.h"
#include "rules/demand.h"
#include "store/arena.h"

/* Longer parameters or results could cost more to copy than to compute. */
#define MAX_KEY_BYTES 1024
#define MAX_RESULT_BYTES 8192

/* Credit is counted in entries. */
#define INITIAL_CREDIT 256
#define MAX_CREDIT 4096
#define CREDIT_PER_HIT 4
#define SAMPLE_BITS 4

typedef struct CacheKey
{
	char *bytes;
	int length;
} CacheKey;

typedef struct CacheEntry
{
	CacheKey key;
	MinimalTuple row; /* unless the subquery is an EXISTS */
	uint32 hash;
	bool has_row;
	char status;
} CacheEntry;

#define SH_PREFIX results
#define SH_ELEMENT_TYPE CacheEntry
#define SH_KEY_TYPE CacheKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) \
	hash_bytes((unsigned char *) (key).bytes, (key).length)
#define SH_EQUAL(table, a, b) \
	((a).length == (b).length && memcmp((a).bytes, (b).bytes, (a).length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef enum CachePhase
{
	CACHE_LOOK_UP,	  /* the parameters have just been set */
	CACHE_RECORD_END, /* the plan has given a row; is it the only one? */
	CACHE_PASS_ON,
	CACHE_DONE
} CachePhase;

typedef struct CacheParam
{
	const ParamExecData *data;
	int16 length;
	bool by_value;
} CacheParam;

typedef struct SubqueryCache
{
	CustomScanState css;
	CacheDesc desc;
	CacheParam *params;
	Bitmapset *param_ids;
	TupleTableSlot *row_slot;

	CachePhase phase;
	char key_bytes[MAX_KEY_BYTES];
	CacheKey key;
	uint32 hash;
	MinimalTuple pending_row; /* in "context" */

	MemoryContext context;
	results_hash *results; /* NULL while there are none */
	const Arena *arena;
	Size charged;
	int64 peak_bytes;
	uint64 call; /* the executor call in which the node was last used */

	int64 hits;
	int64 misses;
	int credit;
} SubqueryCache;

static void
forget_results(SubqueryCache *cache)
{
	MemoryContextReset(cache->context);
	cache->results = NULL;
}

/* Returns false if the parameters cannot be a key. */
static bool
make_key(SubqueryCache *cache)
{
	Size used = 0;

	for (int p = 0; p < list_length(cache->desc.params); p++)
	{
		const CacheParam *param = &cache->params[p];
		const Datum *value = &param->data->value;
		const void *bytes = value;
		Size size = param->data->isnull ? 0 : sizeof(Datum);

		if (!param->data->isnull && !param->by_value)
		{
			bytes = DatumGetPointer(*value);

			/* A pointer into memory says nothing about what it points to. */
			if (param->length == -1 && VARATT_IS_EXTERNAL(bytes) &&
				!VARATT_IS_EXTERNAL_ONDISK(bytes))
				return false;
			size = datumGetSize(*value, false, param->length);
		}
		if (used + 1 + size > MAX_KEY_BYTES)
			return false;
		cache->key_bytes[used++] = (char) param->data->isnull;
		memcpy(cache->key_bytes + used, bytes, size);
		used += size;
	}
	cache->key = (CacheKey){cache->key_bytes, (int) used};
	cache->hash = hash_bytes((unsigned char *) cache->key_bytes, (int) used);
	return true;
}

static void
remember(SubqueryCache *cache, bool has_row, MinimalTuple row)
{
	CacheKey key = {MemoryContextAlloc(cache->context, cache->key.length),
					cache->key.length};
	CacheEntry *entry;
	bool found;

	memcpy(key.bytes, cache->key.bytes, key.length);
	if (cache->results == NULL)
		cache->results = results_create(cache->context, 16, NULL);
	entry = results_insert_hash(cache->results, key, cache->hash, &found);
	Assert(!found);
	entry->has_row = has_row;
	entry->row = row;
	cache->phase = CACHE_DONE;
}

static TupleTableSlot *
run_and_record(SubqueryCache *cache)
{
	TupleTableSlot *slot = ExecProcNode(outerPlanState(cache));
	MemoryContext caller;

	/* The table needs as much again for a moment when it grows. */
	arena_charge(cache->arena, &cache->charged,
				 MemoryContextMemAllocated(cache->context, false));
	if (arena_room(cache->arena) < cache->charged)
		forget_results(cache);
	if (TupIsNull(slot) || cache->desc.is_exists)
	{
		remember(cache, !TupIsNull(slot), NULL);
		return slot;
	}

	caller = MemoryContextSwitchTo(cache->context);
	cache->pending_row = ExecCopySlotMinimalTuple(slot);
	MemoryContextSwitchTo(caller);
	if (cache->pending_row->t_len <= MAX_RESULT_BYTES)
		cache->phase = CACHE_RECORD_END;
	else
		pfree(cache->pending_row);
	return slot;
}

static TupleTableSlot *
look_up(SubqueryCache *cache)
{
	PlanState *plan = outerPlanState(cache);
	/*
	 * In the recheck of a locked row, parameters of outer levels change without
	 * showing in chgParam, so the cache is not used.
	 */
	bool has_key = plan->state->es_epq_active == NULL && make_key(cache);
	bool in_sample = cache->hash >> (32 - SAMPLE_BITS) == 0;
	bool is_cached = has_key && (in_sample || cache->credit > 0);
	CacheEntry *entry = NULL;

	if (is_cached && cache->results != NULL)
		entry = results_lookup_hash(cache->results, cache->key, cache->hash);
	if (entry != NULL)
	{
		int earned = CREDIT_PER_HIT << (in_sample ? SAMPLE_BITS : 0);

		cache->credit = Min(cache->credit + earned, MAX_CREDIT);
		cache->hits++;
		cache->phase = CACHE_DONE;
		if (!entry->has_row)
			return NULL;
		if (cache->desc.is_exists)
			return ExecStoreAllNullTuple(cache->css.ss.ps.ps_ResultTupleSlot);
		return ExecStoreMinimalTuple(entry->row, cache->row_slot, false);
	}

	cache->misses++;
	if (is_cached && !in_sample && cache->desc.is_cheap)
		cache->credit--;
	cache->phase = CACHE_PASS_ON;
	if (plan->chgParam == NULL)
		ExecReScan(plan);
	return is_cached ? run_and_record(cache) : ExecProcNode(plan);
}

static TupleTableSlot *
cache_exec(CustomScanState *css)
{
	SubqueryCache *cache = (SubqueryCache *) css;
	TupleTableSlot *slot;

	if (cache->phase == CACHE_LOOK_UP)
		return look_up(cache);
	if (cache->phase == CACHE_DONE)
		return NULL;

	slot = ExecProcNode(outerPlanState(cache));
	if (cache->phase == CACHE_RECORD_END && TupIsNull(slot))
		remember(cache, true, cache->pending_row);
	else
		cache->phase = CACHE_PASS_ON;
	return slot;
}

static void
cache_rescan(CustomScanState *css)
{
	SubqueryCache *cache = (SubqueryCache *) css;

	/* The results also depend on the parameters of levels further out. */
	if (cache->results != NULL &&
		(bms_nonempty_difference(css->ss.ps.chgParam, cache->param_ids) ||
		 (cache->desc.reads_state && cache->call != current_call.number)))
		forget_results(cache);
	cache->call = current_call.number;
	cache->phase = CACHE_LOOK_UP;
}

static void
cache_begin(CustomScanState *css, EState *estate, int eflags)
{
	SubqueryCache *cache = (SubqueryCache *) css;
	PlanState *node = &css->ss.ps;

	cache->desc = cache_desc_load((CustomScan *) node->plan);
	cache->params =
		palloc(list_length(cache->desc.params) * sizeof(CacheParam));
	for (int p = 0; p < list_length(cache->desc.params); p++)
	{
		const Param *param = list_nth_node(Param, cache->desc.params, p);

		cache->params[p].data = &estate->es_param_exec_vals[param->paramid];
		get_typlenbyval(param->paramtype, &cache->params[p].length,
						&cache->params[p].by_value);
		cache->param_ids = bms_add_member(cache->param_ids, param->paramid);
	}
	outerPlanState(node) = ExecInitNode(outerPlan(node->plan), estate, eflags);
	cache->row_slot = ExecInitExtraTupleSlot(estate, ExecGetResultType(node),
											 &TTSOpsMinimalTuple);
	cache->credit = INITIAL_CREDIT;
	cache->arena = arena_create(get_hash_memory_limit(), &cache->peak_bytes);
	cache->context =
		AllocSetContextCreate(CurrentMemoryContext, "hashrel subquery cache",
							  ALLOCSET_START_SMALL_SIZES);

	/* We return the plan's slots as well as our own. */
	node->resultopsset = true;
	node->resultopsfixed = false;
	node->ExecProcNode = (ExecProcNodeMtd) cache_exec;
}

static void
cache_end(CustomScanState *css)
{
	Counts counts = {0};

	counts.of[COUNTER_SUBQUERY_CACHE_HITS] = ((SubqueryCache *) css)->hits;
	counters_add(&counts, false);
	ExecEndNode(outerPlanState(css));
}

static void
cache_explain(CustomScanState *css, List *ancestors, ExplainState *es)
{
	SubqueryCache *cache = (SubqueryCache *) css;

	explain_expressions("Cache Key", cache->desc.params, &css->ss.ps, ancestors,
						es);
	if (!es->analyze)
		return;
	explain_count("Cache Hits", NULL, (double) cache->hits, es);
	explain_count("Cache Misses", NULL, (double) cache->misses, es);
}

static const CustomExecMethods exec_methods = {.CustomName = "hashrel",
											   .BeginCustomScan = cache_begin,
											   .ExecCustomScan = cache_exec,
											   .EndCustomScan = cache_end,
											   .ReScanCustomScan = cache_rescan,
											   .ExplainCustomScan =
												   cache_explain};

static Node *
create_state(CustomScan *plan)
{
	CustomScanState *css =
		(CustomScanState *) newNode(sizeof(SubqueryCache), T_CustomScanState);

	css->methods = &exec_methods;
	return (Node *) css;
}

/* Call this once, when the library is loaded. */
void
subquery_cache_register(void)
{
	registry_add(NODE_CACHE, create_state);
}
