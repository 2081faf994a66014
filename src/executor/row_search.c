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

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"

#include "base/hash.h"
#include "executor/row_search.h"
#include "keys/key.h"

/* The row's operand is the key's BUILD side, and the probe its STREAM. */
typedef struct Equality
{
	Key key;
	ExprState *operands[NUM_SIDES];
} Equality;

/* Equalities that must all hold, and the rows hashed by their row sides. */
typedef struct Alternative
{
	List *equalities;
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
	const Arena *arena;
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
	int64 returned; /* the number of the stored row that was last returned */
};

static Equality *
prepare_equality(const OpExpr *clause, PlanState *node)
{
	Equality *equality = palloc0(sizeof(Equality));
	bool row_is_left = contain_var_clause(linitial(clause->args));
	Expr *operands[] = {[STREAM] = list_nth(clause->args, row_is_left),
						[BUILD] = list_nth(clause->args, !row_is_left)};

	key_init(&equality->key, clause->opno, clause->inputcollid, operands,
			 !row_is_left);
	for (int side = 0; side < NUM_SIDES; side++)
		equality->operands[side] = ExecInitExpr(operands[side], node);
	return equality;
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
	search->arena = arena_create(memory_limit, &search->stats.peak_bytes);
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
			alternative->equalities = lappend(
				alternative->equalities, prepare_equality(lfirst(cell), node));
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
		search->alternatives[a].table = tuple_table_create(
			search->arena, search->table_limit, &search->stats.disk_bytes);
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
hash_operands(const Alternative *alternative, Side side, ExprContext *context,
			  uint32 *hash)
{
	MemoryContext caller;
	uint64 state = 0;
	bool isnull = false;

	ResetExprContext(context);
	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	for (int k = 0; k < list_length(alternative->equalities) && !isnull; k++)
	{
		Equality *equality = list_nth(alternative->equalities, k);
		Datum value = ExecEvalExpr(equality->operands[side], context, &isnull);

		if (!isnull)
			state = key_absorb(&equality->key, side, state, value);
	}
	MemoryContextSwitchTo(caller);
	*hash = (uint32) (hash_spread(state) >> 32);
	return !isnull;
}

static void
hash_probes(RowSearch *search)
{
	for (int a = 0; a < search->count; a++)
	{
		Alternative *alternative = &search->alternatives[a];

		alternative->probe_is_null = !hash_operands(
			alternative, STREAM, search->context, &alternative->probe);
	}
}

/* Returns whether the row was worth keeping. */
static bool
add_row_with_null(RowSearch *search, TupleTableSlot *slot)
{
	if (search->with_nulls == NULL)
		search->with_nulls = tuple_table_create(
			search->arena, search->table_limit, &search->stats.disk_bytes);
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

		if (hash_operands(alternative, BUILD, search->context, &hash))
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
 * The first row for a probe with a NULL.  It has no hash and equals no row, so
 * core would compare it with them all.  With several keys, we finish storing
 * the input's rows and then rescan the input to return each of them.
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

/* Begin a search, once the parameters that the probes use have new values. */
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

/* Totals since the search was created. */
RowSearchStats
row_search_stats(const RowSearch *search)
{
	return search->stats;
}
