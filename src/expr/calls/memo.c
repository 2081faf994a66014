/*
 * memo.c
 *	  Calling a costly immutable function once for each value that repeats.
 *
 * A call is remembered in the one slot that its arguments hash to.  If few
 * calls are found there, the memo rests for a while.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "expr/calls/quick_call.h"
#include "keys/image.h"

#define MAX_VARYING_ARGUMENTS 3
#define NUM_SLOTS 8192

/* Larger values are not remembered, and no more bytes in all. */
#define MAX_VALUE_BYTES 1024
#define MAX_MEMO_BYTES (1024 * 1024)

/* A short query is done before the first rest is over. */
#define FIRST_REST 100
#define CALLS_BETWEEN_REVIEWS 4096
#define MIN_HITS (CALLS_BETWEEN_REVIEWS / 6)
#define REST (32 * CALLS_BETWEEN_REVIEWS)

/* The bytes of its values follow. */
typedef struct Entry
{
	uint64 hash;
	Size bytes;
	NullableDatum values[MAX_VARYING_ARGUMENTS + 1]; /* then the result */
} Entry;

struct Memo
{
	int nvarying;
	int positions[MAX_VARYING_ARGUMENTS];
	ColumnType types[MAX_VARYING_ARGUMENTS + 1];

	int rest; /* calls until it is used again */
	int calls;
	int hits;

	Entry **slots; /* made on first use */
	Size bytes;
};

/* Core prices these like an addition. */
static bool
is_underpriced(Oid function)
{
	switch (function)
	{
		case F_BPCHARICREGEXEQ:
		case F_BPCHARICREGEXNE:
		case F_BPCHARREGEXEQ:
		case F_BPCHARREGEXNE:
		case F_INITCAP:
		case F_LOWER_TEXT:
		case F_MD5_TEXT:
		case F_REGEXP_COUNT_TEXT_TEXT:
		case F_REGEXP_LIKE_TEXT_TEXT:
		case F_REGEXP_LIKE_TEXT_TEXT_TEXT:
		case F_REGEXP_MATCH_TEXT_TEXT:
		case F_REGEXP_MATCH_TEXT_TEXT_TEXT:
		case F_REGEXP_REPLACE_TEXT_TEXT_TEXT:
		case F_REGEXP_REPLACE_TEXT_TEXT_TEXT_TEXT:
		case F_REGEXP_SPLIT_TO_ARRAY_TEXT_TEXT:
		case F_REGEXP_SUBSTR_TEXT_TEXT:
		case F_SHA256:
		case F_SUBSTRING_TEXT_TEXT:
		case F_TEXTICLIKE:
		case F_TEXTICNLIKE:
		case F_TEXTICREGEXEQ:
		case F_TEXTICREGEXNE:
		case F_TEXTREGEXEQ:
		case F_TEXTREGEXNE:
		case F_TRANSLATE:
		case F_UPPER_TEXT:
			return true;
		default:
			return false;
	}
}

static bool
is_worth_remembering(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	bool is_worth = false;

	if (HeapTupleIsValid(tuple))
	{
		Form_pg_proc form = (Form_pg_proc) GETSTRUCT(tuple);

		is_worth = form->provolatile == PROVOLATILE_IMMUTABLE &&
				   (form->procost > 1 || is_underpriced(function));
		ReleaseSysCache(tuple);
	}
	return is_worth;
}

/* Returns NULL unless the function's results should be remembered. */
Memo *
memo_create(const FmgrInfo *function, const List *args)
{
	Memo memo = {.rest = FIRST_REST};

	if (!is_worth_remembering(function->fn_oid))
		return NULL;
	for (int n = 0; n < list_length(args); n++)
	{
		if (IsA(strip_relabel(list_nth(args, n)), Const))
			continue;
		if (memo.nvarying == MAX_VARYING_ARGUMENTS)
			return NULL;
		memo.positions[memo.nvarying] = n;
		memo.types[memo.nvarying++] = column_type(list_nth(args, n));
	}
	memo.types[memo.nvarying] = column_type((const Expr *) function->fn_expr);
	return memcpy(palloc(sizeof(Memo)), &memo, sizeof(Memo));
}

/* The bytes that a copy takes, or too many if it would not be the value. */
static inline Size
bytes_to_keep(NullableDatum value, ColumnType type)
{
	if (value.isnull || type.by_value)
		return 0;
	if (type.length == -1 && VARATT_IS_EXTERNAL(DatumGetPointer(value.value)))
		return MAX_VALUE_BYTES + 1;
	return MAXALIGN(image_bytes(value.value, type).length);
}

static void
remember(Memo *memo, Entry **slot, uint64 hash, const NullableDatum *values)
{
	Size bytes = sizeof(Entry);
	Entry *entry;
	char *next;

	for (int v = 0; v <= memo->nvarying; v++)
		bytes += bytes_to_keep(values[v], memo->types[v]);
	if (*slot != NULL)
	{
		memo->bytes -= (*slot)->bytes;
		pfree(*slot);
		*slot = NULL;
	}
	if (bytes > MAX_VALUE_BYTES || memo->bytes + bytes > MAX_MEMO_BYTES)
		return;
	entry = *slot = MemoryContextAlloc(GetMemoryChunkContext(memo), bytes);
	entry->hash = hash;
	memo->bytes += entry->bytes = bytes;
	next = (char *) (entry + 1);
	for (int v = 0; v <= memo->nvarying; v++)
	{
		KeyBytes image;

		entry->values[v] = values[v];
		if (values[v].isnull || memo->types[v].by_value)
			continue;
		image = image_bytes(values[v].value, memo->types[v]);
		entry->values[v].value =
			PointerGetDatum(memcpy(next, image.data, image.length));
		next += MAXALIGN(image.length);
	}
}

static bool
entry_matches(const Memo *memo, const Entry *entry, uint64 hash,
			  const NullableDatum *values)
{
	if (entry == NULL || entry->hash != hash)
		return false;
	for (int v = 0; v < memo->nvarying; v++)
		if (!images_equal(entry->values[v], values[v], memo->types[v]))
			return false;
	return true;
}

/* The function of a QuickCall that has a memo. */
Datum
call_through_memo(PG_FUNCTION_ARGS)
{
	const QuickCall *quick = quick_call_of(fcinfo);
	Memo *memo = quick->memo;
	const ColumnType type = memo->types[memo->nvarying];
	NullableDatum values[MAX_VARYING_ARGUMENTS + 1] = {0};
	NullableDatum result;
	uint64 hash = 0;
	Entry **slot;

	if (++memo->calls == CALLS_BETWEEN_REVIEWS)
	{
		memo->rest = memo->hits < MIN_HITS ? REST : 0;
		memo->calls = memo->hits = 0;
	}
	if (memo->rest > 0)
	{
		memo->rest--;
		memo->calls = 0;
		return quick->original(fcinfo);
	}
	for (int v = 0; v < memo->nvarying; v++)
	{
		values[v] = fcinfo->args[memo->positions[v]];
		if (bytes_to_keep(values[v], memo->types[v]) > MAX_VALUE_BYTES)
			return quick->original(fcinfo);
		hash = image_absorb(hash, values[v], memo->types[v]);
	}
	if (memo->slots == NULL)
		memo->slots = MemoryContextAllocZero(GetMemoryChunkContext(memo),
											 NUM_SLOTS * sizeof(Entry *));
	slot = &memo->slots[hash_reduce(hash_spread(hash), NUM_SLOTS)];
	if (!entry_matches(memo, *slot, hash, values))
	{
		result.value = quick->original(fcinfo);
		result.isnull = fcinfo->isnull;
		values[memo->nvarying] = result;
		remember(memo, slot, hash, values);
		return result.value;
	}

	/* A copy, since the next call may take the slot. */
	memo->hits++;
	result = (*slot)->values[memo->nvarying];
	fcinfo->isnull = result.isnull;
	return result.isnull || type.by_value
			   ? result.value
			   : datumCopy(result.value, false, type.length);
}
