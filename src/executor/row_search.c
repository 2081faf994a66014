/*
 * row_search.c
 *	  Finding the rows of a plan that may satisfy some equalities.
 *
 * The input is read once, and hashed as it goes by.  A search returns the
 * stored rows whose hash is the probe's, and only then reads on.  So rows come
 * in the input's order, and no row is read that a plain scan would not have
 * read.
 *
 * Only hashes are compared.  The caller must still test the equalities.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "executor/row_search.h"

/* One side of an equality. */
typedef struct Operand
{
	ExprState *value;
	FmgrInfo hash;
	Oid collation;
} Operand;

/* Equalities that must all hold, and the rows hashed by their row sides. */
typedef struct Alternative
{
	List *row_side; /* of Operand */
	List *probe_side;
	TupleTable *table;

	bool probe_is_null;
	uint32 probe;
	const HashedTuple *found; /* the next stored row for the probe */
} Alternative;

typedef enum SearchPhase
{
	SEARCH_BEGIN,
	SEARCH_STORED,
	SEARCH_WITH_NULLS,
	SEARCH_INPUT,
	SEARCH_EVERY_ROW,
	SEARCH_DONE
} SearchPhase;

struct RowSearch
{
	int count;
	Alternative *alternatives;
	ExprContext *context;
	Size table_limit; /* the memory for each table */
	RowSearchStats stats;

	PlanState *input; /* NULL while stopped */
	bool input_ended;
	int64 rows_read;
	TupleTableSlot *stored_slot;

	/*
	 * An IN may need to see the rows whose comparison is NULL.  Those have a
	 * NULL in a key, unless the probe has one.  With a single key they all give
	 * the same result, so one is enough.
	 */
	bool shows_unknown;
	bool one_is_enough;
	TupleTable *with_nulls; /* under one hash; NULL while there are none */
	TupleTableSlot *any_row;

	SearchPhase phase;
	int64 returned; /* the number of the last stored row that was */
};

static List *
add_operand(List *operands, const OpExpr *equality, int n, PlanState *node)
{
	Operand *operand = palloc(sizeof(Operand));
	RegProcedure functions[2];

	if (!get_op_hash_functions(equality->opno, &functions[0], &functions[1]))
		elog(ERROR, "could not find hash function for hash operator %u",
			 equality->opno);
	fmgr_info(functions[n], &operand->hash);
	operand->value = ExecInitExpr(list_nth(equality->args, n), node);
	operand->collation = equality->inputcollid;
	return lappend(operands, operand);
}

/*
 * "alternatives" are as in a RescanDesc.  Call this before the node has
 * children, so that expressions are not compiled for one type of slot.
 */
RowSearch *
row_search_create(PlanState *node, List *alternatives, bool shows_unknown,
				  Size memory_limit)
{
	RowSearch *search = palloc0(sizeof(RowSearch));

	Assert(outerPlanState(node) == NULL && innerPlanState(node) == NULL);
	search->count = list_length(alternatives);
	search->alternatives = palloc0(search->count * sizeof(Alternative));
	search->context = CreateExprContext(node->state);
	search->shows_unknown = shows_unknown;
	search->one_is_enough = list_length(linitial(alternatives)) == 1;
	search->table_limit =
		memory_limit /
		(search->count + (shows_unknown && !search->one_is_enough));
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];
		ListCell *cell;

		foreach(cell, list_nth_node(List, alternatives, a))
		{
			const OpExpr *equality = lfirst_node(OpExpr, cell);
			bool row_is_left = contain_var_clause(linitial(equality->args));

			alternative->row_side = add_operand(alternative->row_side, equality,
												!row_is_left, node);
			alternative->probe_side = add_operand(alternative->probe_side,
												  equality, row_is_left, node);
		}
	}
	return search;
}

/* "input" must be at its start, and is ours until row_search_stop(). */
void
row_search_start(RowSearch *search, PlanState *input)
{
	EState *estate = input->state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	TupleDesc descriptor = ExecGetResultType(input);

	Assert(search->input == NULL);
	if (search->stored_slot == NULL)
	{
		search->stored_slot =
			ExecInitExtraTupleSlot(estate, descriptor, &TTSOpsMinimalTuple);
		search->any_row =
			ExecInitExtraTupleSlot(estate, descriptor, &TTSOpsMinimalTuple);
	}
	for (int a = 0; a < search->count; a++)
		search->alternatives[a].table = tuple_table_create(search->table_limit);
	search->input = input;
	search->input_ended = false;
	search->rows_read = 0;
	MemoryContextSwitchTo(caller);
}

/* Forget the rows, and let go of memory and files. */
void
row_search_stop(RowSearch *search)
{
	if (search->input == NULL)
		return;
	search->stats = row_search_stats(search);
	ExecClearTuple(search->stored_slot);
	ExecClearTuple(search->any_row);
	for (int a = 0; a < search->count; a++)
		tuple_table_free(search->alternatives[a].table);
	if (search->with_nulls != NULL)
		tuple_table_free(search->with_nulls);
	search->with_nulls = NULL;
	search->input = NULL;
}

/* Returns false if an operand is NULL, and so equals nothing. */
static bool
hash_operands(List *operands, ExprContext *context, uint32 *hash)
{
	MemoryContext caller;
	bool isnull = false;

	ResetExprContext(context);
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	*hash = 0;
	for (int k = 0; k < list_length(operands) && !isnull; k++)
	{
		Operand *operand = list_nth(operands, k);
		Datum value = ExecEvalExpr(operand->value, context, &isnull);

		if (!isnull)
			*hash = murmurhash32(
				*hash ^ DatumGetUInt32(FunctionCall1Coll(
							&operand->hash, operand->collation, value)));
	}
	MemoryContextSwitchTo(caller);
	return !isnull;
}

static void
hash_probes(RowSearch *search)
{
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		alternative->probe_is_null = !hash_operands(
			alternative->probe_side, search->context, &alternative->probe);
	}
}

/* Returns whether the row was worth keeping. */
static bool
add_row_with_null(RowSearch *search, TupleTableSlot *slot)
{
	if (search->with_nulls == NULL)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(search->input->state->es_query_cxt);

		search->with_nulls = tuple_table_create(search->table_limit);
		MemoryContextSwitchTo(caller);
	}
	else if (search->one_is_enough)
		return false;
	tuple_table_add(search->with_nulls, 0, search->rows_read, slot);
	return true;
}

/* Store a new row.  Returns whether the current search should see it. */
static bool
add_row(RowSearch *search, TupleTableSlot *slot)
{
	bool wanted = false;

	if (search->shows_unknown && search->rows_read == 0)
		ExecCopySlot(search->any_row, slot);
	search->context->ecxt_outertuple = search->context->ecxt_innertuple = slot;
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];
		uint32 hash;

		if (hash_operands(alternative->row_side, search->context, &hash))
		{
			tuple_table_add(alternative->table, hash, search->rows_read, slot);
			wanted |= alternative->probe_is_null ? search->shows_unknown
												 : hash == alternative->probe;
		}
		else if (search->shows_unknown)
			wanted |= add_row_with_null(search, slot);
	}
	search->rows_read++;
	search->stats.rows_hashed++;
	return wanted;
}

static TupleTableSlot *
next_from_input(RowSearch *search)
{
	while (!search->input_ended)
	{
		TupleTableSlot *slot = ExecProcNode(search->input);

		if (TupIsNull(slot))
		{
			search->input_ended = true;
			for (int a = 0; a < search->count; a++)
				tuple_table_compact(search->alternatives[a].table);
			if (search->with_nulls != NULL)
				tuple_table_compact(search->with_nulls);
			break;
		}

		/* A probe may fail, and core computes it only to compare a row. */
		if (search->rows_read == 0)
			hash_probes(search);
		if (add_row(search, slot))
			return slot;
	}
	search->phase = SEARCH_DONE;
	return NULL;
}

/* Return a row that has a NULL, or go on to the input after the last. */
static TupleTableSlot *
show_with_nulls(RowSearch *search, const HashedTuple *row)
{
	search->phase = row != NULL ? SEARCH_WITH_NULLS : SEARCH_INPUT;
	if (row == NULL)
		return next_from_input(search);
	return ExecStoreMinimalTuple(row->tuple, search->stored_slot, false);
}

/* Merge the alternatives' rows by number, so that none is returned twice. */
static TupleTableSlot *
next_stored(RowSearch *search)
{
	const HashedTuple *oldest = NULL;

	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		if (alternative->found != NULL &&
			alternative->found->number == search->returned)
			alternative->found = tuple_table_next(alternative->table);
		if (alternative->found != NULL &&
			(oldest == NULL || alternative->found->number < oldest->number))
			oldest = alternative->found;
	}
	if (oldest == NULL)
		return show_with_nulls(search,
							   search->with_nulls != NULL
								   ? tuple_table_first(search->with_nulls, 0)
								   : NULL);
	search->returned = oldest->number;
	return ExecStoreMinimalTuple(oldest->tuple, search->stored_slot, false);
}

/*
 * A probe with a NULL has no hash, and equals no row, so core would compare it
 * with them all.  Once we have stored the input's rows, it may read them again.
 */
static TupleTableSlot *
first_for_null_probe(RowSearch *search)
{
	search->phase = SEARCH_DONE;
	if (search->one_is_enough)
		return search->any_row;
	while (!search->input_ended)
		next_from_input(search);
	ExecReScan(search->input);
	search->phase = SEARCH_EVERY_ROW;
	return ExecProcNode(search->input);
}

static TupleTableSlot *
first_row(RowSearch *search)
{
	search->stats.searches++;
	if (search->rows_read == 0)
	{
		search->phase = SEARCH_INPUT;
		return next_from_input(search);
	}

	hash_probes(search);
	if (search->shows_unknown && search->alternatives[0].probe_is_null)
		return first_for_null_probe(search);
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		alternative->found =
			alternative->probe_is_null
				? NULL
				: tuple_table_first(alternative->table, alternative->probe);
	}
	search->returned = -1;
	search->phase = SEARCH_STORED;
	return next_stored(search);
}

/* The parameters that the probes use have new values. */
void
row_search_begin(RowSearch *search)
{
	search->phase = SEARCH_BEGIN;
}

/* The next row that may satisfy the equalities, or NULL. */
TupleTableSlot *
row_search_next(RowSearch *search)
{
	Assert(search->input != NULL);
	CHECK_FOR_INTERRUPTS();
	switch (search->phase)
	{
		case SEARCH_BEGIN:
			return first_row(search);
		case SEARCH_STORED:
			return next_stored(search);
		case SEARCH_WITH_NULLS:
			return show_with_nulls(search,
								   tuple_table_next(search->with_nulls));
		case SEARCH_INPUT:
			return next_from_input(search);
		case SEARCH_EVERY_ROW:
			return ExecProcNode(search->input);
		case SEARCH_DONE:
			break;
	}
	return NULL;
}

static void
add_usage(TupleTableUsage *total, const TupleTable *table)
{
	TupleTableUsage usage = tuple_table_usage(table);

	total->memory_bytes += usage.memory_bytes;
	total->disk_bytes += usage.disk_bytes;
}

RowSearchStats
row_search_stats(const RowSearch *search)
{
	RowSearchStats stats = search->stats;
	TupleTableUsage total = {0};

	for (int a = 0; search->input != NULL && a < search->count; a++)
		add_usage(&total, search->alternatives[a].table);
	if (search->with_nulls != NULL)
		add_usage(&total, search->with_nulls);
	stats.peak.memory_bytes = Max(stats.peak.memory_bytes, total.memory_bytes);
	stats.peak.disk_bytes = Max(stats.peak.disk_bytes, total.disk_bytes);
	return stats;
}

/* The expressions that rows are hashed by. */
List *
row_search_keys(const RowSearch *search)
{
	List *keys = NIL;
	ListCell *cell;

	for (int a = 0; a < search->count; a++)
		foreach(cell, search->alternatives[a].row_side)
			keys = lappend(keys, ((Operand *) lfirst(cell))->value->expr);
	return keys;
}
